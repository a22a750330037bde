package io.distributary.source.capture.binlog;

import io.distributary.base.TimeSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Hands changes from the binlog's thread to the task's, by transaction. While it is full, the
 * binlog waits, so a large transaction passes in parts.
 */
final class BinlogChangeQueue {
  private static final long FULL_BYTES = 8 * 1024 * 1024;

  private final TimeSource time;
  private final Deque<QueuedTransaction> transactions = new ArrayDeque<>();
  private long bytes;
  private BinlogPosition boundary;
  private BinlogPosition readTo = BinlogPosition.BEFORE_ALL;
  private long readToMs;
  private @Nullable BinlogPosition awaited;
  private @Nullable RuntimeException failure;

  /** What a transaction, or a part of one, means for the task. */
  record QueuedTransaction(TransactionId id, long committedMs, List<LoggedChange> changes) {}

  /**
   * What was taken for a cut.
   *
   * @param position where capture resumes once these are published
   * @param reachedMs about when the commit before that position was made
   * @param isLast whether the cut has no further transactions
   */
  record CutPart(
      List<QueuedTransaction> transactions,
      BinlogPosition position,
      long reachedMs,
      boolean isLast) {}

  BinlogChangeQueue(BinlogPosition start, TimeSource time) {
    this.boundary = start;
    this.time = time;
  }

  synchronized void add(TransactionId id, LoggedChange change, long committedMs) {
    QueuedTransaction last = transactions.peekLast();
    if (last == null) {
      notifyAll();
    }
    if (last == null || !last.id().equals(id)) {
      last = new QueuedTransaction(id, committedMs, new ArrayList<>(4));
      transactions.add(last);
    }
    last.changes().add(change);
    bytes += change.bytes();
  }

  /** All that is logged before this point between transactions has been added. */
  synchronized void advance(BinlogPosition position, long committedMs) {
    readTo = position;
    boundary = position;
    readToMs = Math.max(readToMs, committedMs);
    if (awaited != null && !readTo.isBefore(awaited)) {
      awaited = null;
      notifyAll();
    }
  }

  synchronized void fail(RuntimeException cause) {
    failure = cause;
    notifyAll();
  }

  synchronized void requireHealthy() {
    if (failure != null) {
      throw failure;
    }
  }

  synchronized void awaitRoom() throws InterruptedException {
    while (isFull()) {
      notifyAll();
      wait();
    }
  }

  synchronized boolean isFull() {
    return bytes >= FULL_BYTES;
  }

  synchronized @Nullable TransactionId oldest() {
    return transactions.isEmpty() ? null : transactions.element().id();
  }

  /** It may return early. */
  synchronized void awaitNews(long ms) throws InterruptedException {
    if (transactions.isEmpty() && failure == null) {
      time.waitOn(this, ms);
    }
  }

  /** Waits until the binlog has been read to this position, or cannot be read on for now. */
  synchronized void awaitReadTo(BinlogPosition position, long ms) throws InterruptedException {
    long deadlineMs = time.elapsedMs() + ms;
    for (long leftMs = ms;
        leftMs > 0 && readTo.isBefore(position) && !isFull() && failure == null;
        leftMs = deadlineMs - time.elapsedMs()) {
      awaited = position;
      time.waitOn(this, leftMs);
    }
    awaited = null;
  }

  /**
   * Removes the oldest transactions before {@code high} as long as they are visible. Once the
   * binlog has been read to there it gives the others before it too, but keeps them for the next
   * cut.
   */
  synchronized CutPart take(Predicate<TransactionId> visible, BinlogPosition high) {
    List<QueuedTransaction> taken = new ArrayList<>();
    Predicate<QueuedTransaction> inCut = transaction -> transaction.id().start().isBefore(high);
    while (!transactions.isEmpty()
        && inCut.test(transactions.element())
        && visible.test(transactions.element().id())) {
      QueuedTransaction oldest = transactions.remove();
      for (LoggedChange change : oldest.changes()) {
        bytes -= change.bytes();
      }
      taken.add(oldest);
    }
    boolean isLast = !readTo.isBefore(high);
    if (isLast) {
      transactions.stream().takeWhile(inCut).forEach(taken::add);
    }
    notifyAll();
    QueuedTransaction next = transactions.peek();
    return next == null
        ? new CutPart(taken, boundary, readToMs, isLast)
        : new CutPart(taken, next.id().start(), next.committedMs(), isLast);
  }
}
