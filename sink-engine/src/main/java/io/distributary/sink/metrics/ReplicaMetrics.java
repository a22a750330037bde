package io.distributary.sink.metrics;

import io.distributary.base.Choices;
import io.distributary.base.TimeSource;
import io.distributary.sink.state.Consistency;
import io.distributary.sink.state.Inconsistency;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.Phase;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

/** Gathers one partition's figures. */
public final class ReplicaMetrics implements ReplicaMetricsMXBean {
  private final OutageTimer outages;
  private final TimeSource time;
  private final AtomicLong applied = new AtomicLong();
  private final AtomicLong skipped = new AtomicLong();
  private final AtomicLong rejected = new AtomicLong();
  private final AtomicLong swept = new AtomicLong();
  private volatile Phase phase = Phase.NEW;
  private volatile boolean followsDataset;
  private volatile long delayMs;
  private volatile long drift;
  private volatile Consistency consistency = Consistency.lacking(Inconsistency.SNAPSHOT);
  private volatile long waitingCommitMs;
  private volatile long lastRecordMs;

  public ReplicaMetrics(OutageTimer outages, TimeSource time) {
    this.time = time;
    this.lastRecordMs = time.nowMs();
    this.outages = outages;
  }

  /** A change that the source committed at this time is on its way to the store. */
  public void waiting(long commitMs) {
    if (waitingCommitMs == 0) {
      waitingCommitMs = commitMs;
    }
  }

  public void saved(
      PartitionState state, long itsDelayMs, long newlyApplied, long newlySkipped, long newlyBad) {
    applied.addAndGet(newlyApplied);
    skipped.addAndGet(newlySkipped);
    rejected.addAndGet(newlyBad);
    if (newlyApplied + newlySkipped + newlyBad > 0) {
      lastRecordMs = time.nowMs();
      waitingCommitMs = 0;
    }
    phase = state.phase();
    followsDataset = state.dataset() != null;
    delayMs = itsDelayMs;
    drift = state.drift();
    Inconsistency reason = state.inconsistency();
    consistency =
        reason == null ? Objects.requireNonNull(state.consistency()) : Consistency.lacking(reason);
  }

  public void swept(long rows) {
    swept.addAndGet(rows);
  }

  @Override
  public String getPhase() {
    return Choices.text(phase);
  }

  @Override
  public boolean getFollowsDataset() {
    return followsDataset;
  }

  @Override
  public long getDelayMs() {
    long waiting = waitingCommitMs;
    return Math.max(delayMs, waiting <= 0 ? 0 : time.nowMs() - waiting);
  }

  @Override
  public long getSilenceMs() {
    return time.nowMs() - lastRecordMs;
  }

  @Override
  public long getConsistencyGroup() {
    return consistency.group();
  }

  @Override
  public String getInconsistency() {
    Inconsistency reason = consistency.reason();
    return reason == null ? "none" : Choices.text(reason);
  }

  @Override
  public long getConsistentAsOfMs() {
    return consistency.timeMs();
  }

  @Override
  public long getRecordsApplied() {
    return applied.get();
  }

  @Override
  public long getRecordsSkipped() {
    return skipped.get();
  }

  @Override
  public long getRecordsRejected() {
    return rejected.get();
  }

  @Override
  public long getRowsSwept() {
    return swept.get();
  }

  @Override
  public long getDrift() {
    return drift;
  }

  @Override
  public long getRetryingMs() {
    return outages.presentMs();
  }

  @Override
  public long getRetryTotalMs() {
    return outages.totalMs();
  }
}
