package io.distributary.source.publish;

import io.distributary.base.IntervalTimer;
import io.distributary.base.TimeSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;

/**
 * Looks for DDL that capture does not report, and for the return of tables that datasets wait for.
 * It fails the task once no dataset is usable; a single one shows in the log, status and metrics.
 */
final class LayoutCheck {
  private static final long INTERVAL_MS = 2_000;
  private static final int DATASETS_A_TURN = 10;

  /** A migration may leave a table unusable for a moment. */
  private static final long FAULT_PATIENCE_MS = 10_000;

  private final TaskDatasets datasets;
  private final boolean captureReportsDdl;
  private final TimeSource time;
  private final IntervalTimer timer;
  private final Deque<DatasetPublisher> unchecked = new ArrayDeque<>();
  private long usableMs;

  LayoutCheck(TaskDatasets datasets, boolean captureReportsDdl, TimeSource time) {
    this.datasets = datasets;
    this.captureReportsDdl = captureReportsDdl;
    this.time = time;
    this.timer = new IntervalTimer(time, INTERVAL_MS);
    // A task that has never had a usable dataset fails at once.
    this.usableMs = time.elapsedMs() - FAULT_PATIENCE_MS;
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
    if (datasets.all().stream().anyMatch(dataset -> dataset.fault() == null)) {
      usableMs = time.elapsedMs();
    } else if (time.elapsedMs() - usableMs >= FAULT_PATIENCE_MS) {
      throw Objects.requireNonNull(datasets.all().iterator().next().fault());
    }
  }
}
