package io.distributary.bench;

import io.distributary.sandbox.Io;

/** Wall-clock time. */
public final class Stopwatch {
  private Stopwatch() {}

  public static double seconds(Io.IoAction work) {
    long start = System.nanoTime();
    Io.run(work);
    return (System.nanoTime() - start) / 1e9;
  }
}
