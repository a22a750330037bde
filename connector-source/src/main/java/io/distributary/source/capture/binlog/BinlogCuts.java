package io.distributary.source.capture.binlog;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.MySqlPool;
import io.distributary.source.capture.Changes;
import io.distributary.source.capture.cascade.CascadeGraph;
import io.distributary.source.capture.cascade.Cascades;
import io.distributary.source.connection.ReadDeferredException;
import io.distributary.source.connection.ViewConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes the binlog's changes in cuts. A cut notes which commits are surely visible, opens a read
 * view, and notes the binlog's end, before which all that the view shows was logged. It has the
 * changes up to that end. Those that were not surely visible come again with the next cut.
 *
 * <p>A backlog does not keep the view: its cut comes in parts, which later reads serve as well.
 */
final class BinlogCuts {
  private static final long LONGEST_WAIT_FOR_BINLOG_MS = 50;

  /** The larger a backlog's part, the more of a key's changes become one message. */
  private static final long MOST_GATHERED_BYTES =
      Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 24);

  private static final long LONGEST_GATHERING_MS = 2_000;

  /** The view that is kept for cascades is renewed at least this often. */
  private static final long OLDEST_VIEW_MS = 5_000;

  private final BinlogChangeQueue queue;
  private final CommitVisibility visibility;
  private final ViewConnection reads;
  private final Cascades cascades;
  private final MySqlPool pool;
  private final BinlogBounds bounds;
  private final TimeSource time;
  private final long intervalMs;

  /**
   * By dataset, the last transaction that may have been read before its present layout was known.
   */
  private final Map<String, TransactionId> followedAfter = new HashMap<>();

  private @Nullable Cut cut;
  private Changes gathered = new Changes();
  private long gatherUntilMs;
  private boolean tookWholeCut;
  private long lastStartedMs;
  private long wantedMark = 1;
  private long nextCutMs;
  private long renewalMs;
  private long retryMs;

  private record Cut(Predicate<TransactionId> visible, BinlogPosition high, long startedMs) {}

  /** Capture resumes at {@code position} once the changes are published. */
  record CutChanges(Changes changes, BinlogPosition position) {}

  BinlogCuts(
      BinlogChangeQueue queue,
      CommitVisibility visibility,
      ViewConnection reads,
      Cascades cascades,
      MySqlPool pool,
      BinlogBounds bounds,
      TimeSource time,
      long intervalMs) {
    this.queue = queue;
    this.reads = reads;
    this.cascades = cascades;
    this.pool = pool;
    this.bounds = bounds;
    this.time = time;
    this.intervalMs = intervalMs;
    this.visibility = visibility;
    this.nextCutMs = time.elapsedMs();
  }

  /** The binlog's thread reads all transactions after {@code latest} under the new graph. */
  void follow(CascadeGraph graph, TransactionId latest) {
    cascades.follow(graph).forEach(dataset -> followedAfter.put(dataset, latest));
  }

  long mark() {
    wantedMark = Math.max(time.nowMs(), lastStartedMs + 1);
    return wantedMark;
  }

  boolean isInViewOfCut() {
    return tookWholeCut && reads.hasView();
  }

  BooleanSupplier passedCommitsVisible() {
    return visibility.ofAllLogged();
  }

  void await(long ms) throws InterruptedException {
    if (cut != null) {
      return;
    }
    long pauseMs = nextCutMs - time.elapsedMs();
    if (pauseMs > 0) {
      time.sleep(Math.min(ms, pauseMs));
    } else if (!isWanted()) {
      queue.awaitNews(ms);
    }
  }

  @Nullable CutChanges take() throws InterruptedException {
    queue.requireHealthy();
    tookWholeCut = false;
    if (cut == null && time.elapsedMs() >= nextCutMs) {
      cut = begin();
      gatherUntilMs = time.elapsedMs() + LONGEST_GATHERING_MS;
    }
    Cut current = cut;
    if (current == null) {
      return null;
    }
    queue.awaitReadTo(current.high(), LONGEST_WAIT_FOR_BINLOG_MS);
    BinlogChangeQueue.CutPart part = queue.take(current.visible(), current.high());
    Changes changes = gathered;
    add(part.transactions(), changes);
    if (part.isLast()) {
      tookWholeCut = true;
      cascades.endCut(changes);
      changes.pass(current.startedMs());
      cut = null;
      nextCutMs = time.elapsedMs() + (changes.datasets().isEmpty() ? 0 : intervalMs);
    } else {
      cascades.limitMemory(changes);
      changes.reach(Math.min(part.reachedMs(), current.startedMs()));
      if (part.transactions().isEmpty() && queue.isFull()) {
        // What fills the queue was not yet visible, so only a later cut can take it.
        cut = null;
        wantedMark = Math.max(wantedMark, lastStartedMs + 1);
      } else if (changes.bytes() < MOST_GATHERED_BYTES && time.elapsedMs() < gatherUntilMs) {
        return null;
      }
    }
    gathered = new Changes();
    gatherUntilMs = time.elapsedMs() + LONGEST_GATHERING_MS;
    ServerText.decode(pool, changes);
    return new CutChanges(changes, part.position());
  }

  private boolean isWanted() {
    return wantedMark > lastStartedMs || (cascades.needsViews() && time.elapsedMs() >= renewalMs);
  }

  private @Nullable Cut begin() {
    TransactionId oldest = queue.oldest();
    if (oldest == null && !isWanted()) {
      return null;
    }
    long startedMs = Math.max(Math.max(time.nowMs(), wantedMark), lastStartedMs);
    try {
      Predicate<TransactionId> visible = visibility.now();
      if (oldest != null && !visible.test(oldest) && !isWanted()) {
        retrySoon();
        return null;
      }
      followedAfter.values().removeIf(visible);
      cascades.beginCut(followedAfter.keySet());
      reads.openView(ViewConnection.IDLE_SECONDS_WITH_LOCKS);
      BinlogPosition high = bounds.noteCut();
      lastStartedMs = startedMs;
      renewalMs = time.elapsedMs() + OLDEST_VIEW_MS;
      retryMs = 0;
      return new Cut(visible, high, startedMs);
    } catch (ReadDeferredException e) {
      retrySoon();
      return null;
    }
  }

  /** A commit usually shows within a moment of its event. */
  private void retrySoon() {
    retryMs = Math.min(intervalMs, 2 * retryMs + 1);
    nextCutMs = time.elapsedMs() + retryMs;
  }

  private void add(List<BinlogChangeQueue.QueuedTransaction> transactions, Changes changes) {
    for (BinlogChangeQueue.QueuedTransaction transaction : transactions) {
      for (LoggedChange change : transaction.changes()) {
        if (change instanceof LoggedChange.WatchedValues row) {
          Subscriptions.Subscription to = row.subscription();
          if (to.watch().isOnParent()) {
            cascades.noteParent(to.dataset(), to.watch(), row.values(), transaction.committedMs());
          } else {
            changes.add(to.dataset(), to.watch(), row.values(), transaction.committedMs());
          }
        } else if (change instanceof LoggedChange.LinkedRow row) {
          cascades.note(row.change());
        } else if (change instanceof LoggedChange.UnnamedRows rows) {
          changes.doubt(rows.dataset(), rows.reason());
        } else if (change instanceof LoggedChange.AlteredTable altered) {
          changes.noteDdl(altered.dataset());
        }
      }
    }
  }
}
