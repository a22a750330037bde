package io.distributary.source.publish;

import java.util.concurrent.TimeUnit;

/**
 * How many rows a dataset's next read may ask for, and whether it is quick, judging by the last.
 */
final class ReadPace {
  /** A read or a backlog that takes less holds nobody up. */
  private static final long QUICK_NS = TimeUnit.MILLISECONDS.toNanos(100);

  /** At this pace a dataset keeps its turn among the others, whatever its backlog. */
  private static final long QUICK_NS_A_ROW = TimeUnit.MICROSECONDS.toNanos(200);

  private static final long GROWS_FAST_BELOW_NS = TimeUnit.SECONDS.toNanos(1);
  private static final long GROWS_BELOW_NS = TimeUnit.SECONDS.toNanos(3);
  private static final int ANY_ROWS = 1_000_000;

  private int mostRows = ANY_ROWS;
  private long nsARow;
  private boolean deferred;

  int mostRows() {
    return mostRows;
  }

  /** Whether so many rows can be read on the task's own thread. */
  boolean isQuick(int rows) {
    return !deferred && (nsARow <= QUICK_NS_A_ROW || nsARow <= QUICK_NS / Math.max(1, rows));
  }

  void succeeded(int rows, long tookNs) {
    long measured = tookNs / Math.max(1, rows);
    // A short read is mostly the round trip, so it can only show that rows are quicker.
    nsARow = tookNs > QUICK_NS ? measured : Math.min(nsARow, measured);
    deferred = false;
    if (tookNs < GROWS_BELOW_NS && rows >= mostRows) {
      mostRows = Math.min(ANY_ROWS, mostRows * (tookNs < GROWS_FAST_BELOW_NS ? 4 : 2));
    }
  }

  void wasDeferred(boolean tookTooLong) {
    deferred = true;
    if (tookTooLong) {
      mostRows = 1;
      nsARow = QUICK_NS + 1;
    }
  }
}
