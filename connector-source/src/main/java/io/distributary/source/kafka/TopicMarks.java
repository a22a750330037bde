package io.distributary.source.kafka;

import io.distributary.protocol.CutMark;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One topic's part in the {@link CutLog}: what its partitions have been told, and still owe. */
public final class TopicMarks {
  static final TextHeader NO_MARK = new TextHeader(CutMark.HEADER, CutMark.NO_MARK);

  private final CutLog log;
  private final int firstIndex;
  private final long[] marked;
  private CutMark.@Nullable Flaw flaw;

  TopicMarks(CutLog log, int partitions) {
    this.log = log;
    this.firstIndex = log.register(partitions);
    this.marked = new long[partitions];
  }

  public CutMark.@Nullable Flaw flaw() {
    return flaw;
  }

  /** Sinks commit no later cut before they have seen a change of the flaw. */
  public void setFlaw(CutMark.@Nullable Flaw present) {
    if (present != flaw) {
      flaw = present;
      touchAll();
    }
  }

  void touchAll() {
    for (int partition = 0; partition < marked.length; partition++) {
      touch(partition);
    }
  }

  public boolean hasUnmarked() {
    return IntStream.range(firstIndex, firstIndex + marked.length).anyMatch(log::isUnmarked);
  }

  void touch(int partition) {
    log.touch(firstIndex + partition);
  }

  boolean gathers(int bytes) {
    return log.gathers(bytes);
  }

  boolean isEndNear() {
    return log.isEndNear();
  }

  boolean owesMark(int partition) {
    int index = firstIndex + partition;
    return log.lastTouchOf(index) > marked[partition] && !log.isUnmarked(index);
  }

  /** The last cut's mark, unless the partition has changed since. The caller must send it. */
  TextHeader next(int partition) {
    if (log.isUnmarked(firstIndex + partition)) {
      return NO_MARK;
    }
    CutMark mark = log.markOf(firstIndex + partition, marked[partition], flaw);
    marked[partition] = mark.cut();
    return new TextHeader(CutMark.HEADER, mark.text());
  }
}
