package io.distributary.source.publish;

import io.distributary.base.TimeSource;
import org.jspecify.annotations.Nullable;

/**
 * When a dataset's layout is to be compared with the server's tables. The first time is at once.
 */
final class RecheckSchedule {
  private static final long AGAIN_MS = 1_000;

  private final TimeSource time;

  /** Null for never. */
  private @Nullable Long dueMs;

  private boolean blocksReads;

  RecheckSchedule(TimeSource time) {
    this.time = time;
    this.dueMs = time.elapsedMs();
    this.blocksReads = true;
  }

  /** Reads go on meanwhile, and each checks its own tables. */
  void soon() {
    if (dueMs == null) {
      dueMs = time.elapsedMs();
    }
  }

  void beforeAnyRead() {
    blocksReads = true;
    soon();
  }

  void postpone() {
    dueMs = time.elapsedMs() + AGAIN_MS;
  }

  void done() {
    dueMs = null;
    blocksReads = false;
  }

  boolean isPending() {
    return dueMs != null;
  }

  boolean isDue() {
    return dueMs != null && time.elapsedMs() >= dueMs;
  }

  boolean blocksReads() {
    return blocksReads;
  }
}
