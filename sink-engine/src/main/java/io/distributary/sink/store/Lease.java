package io.distributary.sink.store;

import io.distributary.base.TimeSource;

/**
 * One task's hold on one partition, as a source of versions. They rise within a lease and from each
 * lease to the next. They follow the clock, so they also rise after the state was wiped.
 */
public final class Lease {
  private static final int COUNTER_BITS = 20;

  // The previous holder may have used versions after the last that it saved.
  private static final long UNSAVED_VERSIONS = 1L << 24;

  private final TimeSource time;
  private long version;

  public Lease(long lastSavedVersion, TimeSource time) {
    this.time = time;
    this.version = lastSavedVersion;
    renew();
  }

  public long nextVersion() {
    return ++version;
  }

  /** Moves past the versions of every lease that was taken or renewed before now. */
  public void renew() {
    version = Math.max(version + UNSAVED_VERSIONS, time.nowMs() << COUNTER_BITS);
  }
}
