package io.distributary.source.publish;

import io.distributary.base.IntervalTimer;
import io.distributary.base.TimeSource;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/**
 * Looks for DDL that capture does not report, and for the return of tables that datasets wait for.
 */
final class LayoutCheck {
  private static final long INTERVAL_MS = 2_000;
  private static final int DATASETS_A_TURN = 10;

  /** DDL on one parent can concern every dataset, so rechecks take turns with the changes. */
  private static final long RECHECKS_TURN_MS = 20;

  private final TaskDatasets datasets;
  private final boolean captureReportsDdl;

  private final IntervalTimer timer;
  private final Deque<DatasetPublisher> unchecked = new ArrayDeque<>();

  LayoutCheck(TaskDatasets datasets, boolean captureReportsDdl, TimeSource time) {
    this.datasets = datasets;
    this.captureReportsDdl = captureReportsDdl;

    this.timer = new IntervalTimer(time, INTERVAL_MS);
  }

  /** Rechecks datasets for one turn, and returns whether any layout is another now. */
  static boolean recheckSome(List<DatasetPublisher> due, TimeSource time) {
    long endMs = time.elapsedMs() + RECHECKS_TURN_MS;
    boolean relaidOut = false;
    due.sort(Comparator.comparing(dataset -> !dataset.awaitsRecheck()));
    for (DatasetPublisher dataset : due) {
      relaidOut |= dataset.recheckIfDue();
      if (time.elapsedMs() >= endMs) {
        break;
      }
    }
    return relaidOut;
  }

  void checkSome() {
    if (unchecked.isEmpty() && timer.fires()) {
      datasets.all().stream()
          .filter(dataset -> !captureReportsDdl || !dataset.isReadable())
          .forEach(unchecked::add);
    }
    for (int i = 0; i < DATASETS_A_TURN && !unchecked.isEmpty(); i++) {
      unchecked.remove().requestRecheck();
    }
  }
}
