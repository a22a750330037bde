package io.distributary.source.capture.binlog;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.TableName;
import io.distributary.source.capture.PositionLostException;
import io.distributary.source.capture.binlog.Subscriptions.Subscription;
import io.distributary.source.capture.cascade.RowChange;
import io.distributary.source.capture.cascade.RowValues;
import io.distributary.source.capture.statement.LoggedStatement;
import io.distributary.source.capture.statement.StatementEffect;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Follows the binlog's position, and queues what its events mean for each dataset: dirty values and
 * doubts. A task reads from the earliest position of its datasets, so each dataset is told only of
 * what becomes visible at or after its own.
 */
final class ChangeRecorder implements MappedTable.RowListener {
  private final BinlogChangeQueue queue;
  private final XaCommits xaCommits;
  private final TimeSource time;
  private final PreparedTransactions xa;
  private final OpenPrepares openPrepares = new OpenPrepares();
  private final BlockingQueue<BinlogPosition> crashes = new LinkedBlockingQueue<>();
  private volatile Subscriptions subscriptions;
  private volatile TransactionId transaction;

  /** The latest point between transactions. */
  private BinlogPosition position;

  private boolean stoppedCleanly;
  private long committedMs;

  ChangeRecorder(
      BinlogPosition start,
      Subscriptions subscriptions,
      BinlogChangeQueue queue,
      XaCommits xaCommits,
      TimeSource time) {
    this.position = start;
    this.transaction = new TransactionId(BinlogPosition.BEFORE_ALL, null, 0);
    this.subscriptions = subscriptions;
    this.queue = queue;
    this.xaCommits = xaCommits;
    this.time = time;
    this.xa = new PreparedTransactions(subscriptions);
  }

  /**
   * Returns the last transaction that may have been read under earlier subscriptions. Any thread
   * may call it.
   */
  TransactionId subscribe(Subscriptions replacement) {
    subscriptions = replacement;
    return transaction;
  }

  Subscriptions subscriptions() {
    return subscriptions;
  }

  OpenPrepares openPrepares() {
    return openPrepares;
  }

  BinlogPosition position() {
    return position;
  }

  /**
   * Where crashes have ended files. Each is here before the queue is past it. Any thread may call
   * it.
   */
  List<BinlogPosition> takeCrashes() {
    List<BinlogPosition> taken = new ArrayList<>();
    crashes.drainTo(taken);
    return taken;
  }

  /** Waits while the queue is full. */
  void beginEvent(long epochSecond) throws InterruptedException {
    queue.awaitRoom();
    // The header counts whole seconds. An event that arrives within its second has just happened.
    committedMs = Math.min(time.nowMs(), epochSecond * 1000 + 999);
  }

  /** Both servers open every transaction with an event for its id, also if it has none. */
  void beginTransaction(long offset, @Nullable Gtid gtid) {
    // Past 4 GiB an offset starts over.
    if (offset > position.offset()) {
      position = position.at(offset);
    }
    transaction = new TransactionId(position, gtid, 0);
    xa.beginTransaction(subscriptions);
  }

  @Override
  public void dirty(Subscription subscription, List<String> values) {
    if (RowValues.areKnown(values)) {
      record(new LoggedChange.WatchedValues(subscription, values));
    } else {
      doubtUnreadable(subscription.watch().table().name());
    }
  }

  @Override
  public void linkedRowChanged(RowChange change) {
    record(new LoggedChange.LinkedRow(change));
  }

  void statement(LoggedStatement statement) {
    statement.xaStep().ifPresent(this::follow);
    for (StatementEffect effect : statement.effects()) {
      if (effect instanceof StatementEffect.OnTable ddl) {
        subscriptions.changesOf(ddl).forEach(this::record);
      } else if (effect instanceof StatementEffect.OnAnyOf any) {
        doubt(any.tables(), any.reason());
      }
    }
  }

  void committedInOnePhase() {
    openPrepares.ended(xa.forgetLastPrepared(), position);
  }

  /** A transaction, or an event outside any, ends here. */
  void reachBoundary(long nextOffset) {
    // Events within a compressed transaction have no offset, nor have those that are in no file.
    if (nextOffset > position.offset()) {
      position = position.at(nextOffset);
      queue.advance(position, committedMs);
    }
  }

  void serverStopped() {
    stoppedCleanly = true;
  }

  /** A file that ends with neither a logged rotation nor a stop was cut short by a crash. */
  void rotate(String file, long offset, boolean logged) {
    if (!file.equals(position.file())) {
      if (!logged && !stoppedCleanly) {
        crashes.add(position);
      }
      position = new BinlogPosition(position.server(), file, offset, 0);
    }
    stoppedCleanly = false;
  }

  void fileOpened(long created) {
    if (position.created() != 0 && position.created() != created) {
      throw new PositionLostException("the binlog was reset");
    }
    position = new BinlogPosition(position.server(), position.file(), position.offset(), created);
    queue.advance(position, 0);
  }

  void doubtAll(String reason) {
    doubt(table -> true, reason);
  }

  /** Its position, and no earlier transaction's, is then saved until the doubt has been taken. */
  void doubtOutsideTransactions(String reason) {
    transaction = new TransactionId(position, null, 0);
    doubtAll(reason);
  }

  void doubtUnreadable(TableName table) {
    TableName name = table.lowerCase();
    doubt(
        other -> other.lowerCase().equals(name),
        "a row event of "
            + table
            + " does not fit its definition, lacks a watched column, or is too large");
  }

  private void follow(LoggedStatement.XaStep step) {
    openPrepares.ended(step.xid(), position);
    switch (step.verb()) {
      case END -> {
        openPrepares.prepared(step.xid(), position);
        xaCommits.preparedAgain(step.xid());
        xa.prepare(step.xid());
      }
      case ROLLBACK -> xa.remove(step.xid());
      case COMMIT -> {
        transaction =
            new TransactionId(
                transaction.start(), transaction.gtid(), xaCommits.logged(step.xid()));
        commit(xa.remove(step.xid()));
      }
    }
  }

  /** An XA transaction's changes become visible only now, so they are queued again. */
  private void commit(PreparedTransactions.@Nullable Prepared prepared) {
    String reason = "an XA transaction was committed whose keys are not known";
    if (prepared == null) {
      doubtAll(reason);
      return;
    }
    prepared.changes().forEach(this::enqueue);
    subscriptions
        .changedSince(prepared.subscriptions())
        .forEach(dataset -> enqueue(new LoggedChange.UnnamedRows(dataset, reason)));
  }

  private void doubt(Predicate<TableName> tables, String reason) {
    subscriptions
        .datasetsWatching(tables)
        .forEach(dataset -> record(new LoggedChange.UnnamedRows(dataset, reason)));
  }

  private void record(LoggedChange change) {
    xa.note(change);
    enqueue(change);
  }

  private void enqueue(LoggedChange change) {
    BinlogPosition since = BinlogPosition.BEFORE_ALL;
    if (change instanceof LoggedChange.WatchedValues row) {
      since = row.subscription().since();
    } else if (change instanceof LoggedChange.UnnamedRows rows) {
      since = subscriptions.since(rows.dataset());
    }
    if (!position.isBefore(since)) {
      queue.add(transaction, change, committedMs);
    }
  }
}
