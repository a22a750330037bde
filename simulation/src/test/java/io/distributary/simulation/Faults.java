package io.distributary.simulation;

import io.distributary.base.UnavailableException;
import io.distributary.source.connection.ReadDeferredException;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What can happen to a task at each of its calls to a server. A stall needs no thread: the other
 * actors take their turns inside the call, and the task then goes on where it was.
 */
final class Faults {
  /** Unwinds a task whose process has died. No product code catches it. */
  static final class Crash extends Error {
    private static final long serialVersionUID = 1L;

    Crash() {
      super(null, null, false, false);
    }
  }

  private final SplittableRandom random;
  private final Runnable stall;
  private final Consumer<String> trace;
  private int oneIn;

  /** A fault strikes about one in {@code oneIn} calls, before it and again after it. */
  Faults(SplittableRandom random, int oneIn, Runnable stall, Consumer<String> trace) {
    this.random = random;
    this.oneIn = oneIn;
    this.stall = stall;
    this.trace = trace;
  }

  void end() {
    oneIn = 0;
  }

  boolean strikes() {
    return oneIn > 0 && random.nextInt(oneIn) == 0;
  }

  /** For a rare step that should often go wrong. */
  boolean oftenHappens() {
    return oneIn > 0 && random.nextInt(8) == 0;
  }

  /** A failure before the call loses the request, and one after it the reply. */
  <T> T call(String what, Supplier<T> call) {
    mayStrike("before", what);
    T result = call.get();
    mayStrike("after", what);
    return result;
  }

  /** A read may also meet a lock or its time limit. */
  <T> T read(String what, Supplier<T> read) {
    if (strikes()) {
      trace.accept("the server defers " + what);
      throw new ReadDeferredException(
          what,
          random.nextBoolean()
              ? ReadDeferredException.Hindrance.TIME_LIMIT
              : ReadDeferredException.Hindrance.LOCK);
    }
    return call(what, read);
  }

  void run(String what, Runnable call) {
    call(
        what,
        () -> {
          call.run();
          return null;
        });
  }

  /** For a step that cannot fail, but in which a task may still stall or die. */
  void mayInterrupt(String what) {
    if (strikes()) {
      interrupt("at " + what);
    }
  }

  /** For a rare step in whose middle much can go wrong. */
  void oftenStall(String what) {
    if (oneIn > 0 && random.nextInt(3) == 0) {
      stall("at " + what);
    }
  }

  private void mayStrike(String when, String what) {
    if (!strikes()) {
      return;
    }
    if (random.nextInt(4) == 0) {
      trace.accept("the connection breaks " + when + " " + what);
      throw new UnavailableException("The connection broke");
    }
    interrupt(when + " " + what);
  }

  private void interrupt(String where) {
    if (random.nextInt(4) == 0) {
      trace.accept("a crash " + where);
      throw new Crash();
    }
    stall(where);
  }

  private void stall(String where) {
    trace.accept("a stall " + where);
    stall.run();
    trace.accept("the stall ends " + where);
  }
}
