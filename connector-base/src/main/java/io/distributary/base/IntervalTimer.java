package io.distributary.base;

/** Says when a recurring job is due. It is due at first. */
public final class IntervalTimer {
  private final TimeSource time;
  private final long intervalMs;
  private long nextMs;

  public IntervalTimer(TimeSource time, long intervalMs) {
    this.time = time;
    this.intervalMs = intervalMs;
    this.nextMs = time.elapsedMs();
  }

  /** If the job is due, starts the next interval and returns true. */
  public boolean fires() {
    long nowMs = time.elapsedMs();
    if (nowMs < nextMs) {
      return false;
    }
    nextMs = nowMs + intervalMs;
    return true;
  }
}
