package io.distributary.source.publish;

/**
 * How long a snapshot has been worked on, and so how long the source rests after it. An outage or a
 * pause does not count: after a day of either, a replica must not wait a day for the next snapshot.
 */
final class SnapshotEffort {
  private static final long LONGEST_TURN_MS = 5_000;

  private long lastPageMs;
  private long ms;

  void pageRead(long nowMs) {
    ms += lastPageMs == 0 ? 0 : Math.min(nowMs - lastPageMs, LONGEST_TURN_MS);
    lastPageMs = nowMs;
  }

  long ms() {
    return ms;
  }
}
