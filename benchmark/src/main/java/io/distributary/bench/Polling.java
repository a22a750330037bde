package io.distributary.bench;

import io.distributary.sandbox.Io;
import io.distributary.sandbox.SandboxException;
import java.util.function.BooleanSupplier;

/**
 * Waits for the end of something that is being timed. Each poll takes CPU from it, so polls grow
 * rarer as the wait grows longer. That can overstate a wait by a hundredth.
 */
public final class Polling {
  public static final long PAUSE_MS = 5;

  private static final int POLLS_BETWEEN_CHECKS = 100;
  private static final long PATIENCE_NANOS = 20 * 60_000_000_000L;

  private Polling() {}

  /** Runs {@code requireNoFailure} now and then, which throws if waiting has become pointless. */
  public static void await(
      String what, long leastPauseMs, BooleanSupplier condition, Runnable requireNoFailure) {
    long start = System.nanoTime();
    for (int polls = 1; !condition.getAsBoolean(); polls++) {
      long waitedMs = (System.nanoTime() - start) / 1_000_000;
      Io.run(() -> Thread.sleep(Math.max(leastPauseMs, waitedMs / 100)));
      if (polls % POLLS_BETWEEN_CHECKS == 0) {
        requireNoFailure.run();
      }
      if (System.nanoTime() - start > PATIENCE_NANOS) {
        throw new SandboxException(what + " has made no end");
      }
    }
  }
}
