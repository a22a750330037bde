package io.distributary.sink.cut;

import io.distributary.protocol.CutMark;
import java.util.Arrays;

/** What the marks that a task has applied say of one source session's cuts. */
final class SessionTouches {
  private long[] lastTouches = new long[0];

  /** Marks up to this cut may have been missed, so any partition may have changed until then. */
  private long unknownUntil;

  /** {@code followsLast} is whether the partition's mark before it was noted too. */
  void note(CutMark mark, boolean followsLast) {
    if (!followsLast) {
      unknownUntil = Math.max(unknownUntil, mark.since());
    }
    for (CutMark.Touched run : mark.touched()) {
      if (run.last() >= lastTouches.length) {
        lastTouches = Arrays.copyOf(lastTouches, run.last() + 1);
      }
      for (int index = run.first(); index <= run.last(); index++) {
        lastTouches[index] = Math.max(lastTouches[index], run.cut());
      }
    }
  }

  /** Whether a partition that stands at this mark is also in the state of the latest noted cut. */
  boolean isUpToDate(CutMark mark) {
    return mark.cut() >= unknownUntil
        && (mark.index() >= lastTouches.length || mark.cut() >= lastTouches[mark.index()]);
  }
}
