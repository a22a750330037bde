package io.distributary.source.publish;

import io.distributary.base.TimeSource;
import io.distributary.source.state.DatasetState;
import io.distributary.source.state.DatasetState.Progress;
import io.distributary.source.state.DatasetState.Snapshot;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Outlives sessions, so that lag keeps growing during an outage. */
public final class DatasetMetrics implements DatasetMetricsMXBean {
  private final TimeSource time;
  private final long createdMs;
  private final AtomicLong changes = new AtomicLong();
  private final AtomicLong snapshotRows = new AtomicLong();
  private final LongSupplier retryingMs;
  private volatile Reading last = new Reading(Progress.NONE, 0, -1, 0, false, false);

  private record Reading(
      Progress progress,
      long generation,
      long intervalMs,
      int dirtyKeys,
      boolean inDoubt,
      boolean unreadable) {}

  public DatasetMetrics(LongSupplier retryingMs, TimeSource time) {
    this.time = time;
    this.createdMs = time.nowMs();
    this.retryingMs = retryingMs;
  }

  void update(DatasetState state, long intervalMs, int dirtyKeys) {
    last =
        new Reading(
            state.progress(),
            state.generation(),
            intervalMs,
            dirtyKeys,
            state.doubt() != null,
            state.problem() != null);
  }

  void countChanges(int messages) {
    changes.addAndGet(messages);
  }

  void countSnapshotRows(int rows) {
    snapshotRows.addAndGet(rows);
  }

  @Override
  public long getCaptureLagMs() {
    long caughtUpMs = last.progress().caughtUpMs();
    return Math.max(0, time.nowMs() - (caughtUpMs == 0 ? createdMs : caughtUpMs));
  }

  @Override
  public long getDirtyKeys() {
    return last.dirtyKeys();
  }

  @Override
  public long getChangesPublished() {
    return changes.get();
  }

  @Override
  public long getSnapshotRowsPublished() {
    return snapshotRows.get();
  }

  @Override
  public double getSnapshotProgress() {
    Snapshot running = last.progress().running();
    return running == null ? 1 : running.fraction();
  }

  @Override
  public long getSnapshotAgeMs() {
    Snapshot whole = last.progress().whole();
    return whole == null ? -1 : time.nowMs() - whole.startedMs();
  }

  @Override
  public long getSnapshotIntervalMs() {
    return last.intervalMs();
  }

  @Override
  public long getGeneration() {
    return last.generation();
  }

  @Override
  public int getInDoubt() {
    return last.inDoubt() ? 1 : 0;
  }

  @Override
  public int getUnreadable() {
    return last.unreadable() ? 1 : 0;
  }

  @Override
  public long getWithheldRows() {
    return last.progress().withheld().count();
  }

  @Override
  public long getRetryingMs() {
    return retryingMs.getAsLong();
  }
}
