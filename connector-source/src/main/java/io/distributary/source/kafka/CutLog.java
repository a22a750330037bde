package io.distributary.source.kafka;

import io.distributary.protocol.CutMark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Numbers a session's cuts and partitions, and knows which cut last changed each partition. */
public final class CutLog {
  private static final long MOST_GATHERED_BYTES = 64 * 1024;

  // The letter keeps Connect's header converter from reading a number.
  private final String session = "s" + Long.toHexString(ThreadLocalRandom.current().nextLong());
  private final BitSet unmarked = new BitSet();
  private final Map<Long, List<CutMark.Touched>> touchedBySince = new HashMap<>();
  private long[] lastTouches = new long[0];
  private long cut;
  private long timeMs;
  private boolean isEndNear;
  private long gatheredBytes;

  /** Whether something has been sent, or has happened to a dataset, since the last cut ended. */
  public boolean hasUnmarked() {
    return !unmarked.isEmpty();
  }

  /** While a cut is about to end, each partition keeps its last row back to carry the mark. */
  public void setEndNear(boolean near) {
    isEndNear = near;
    gatheredBytes = 0;
  }

  /** A cut that changed nothing only renews the time of the one before. */
  public void endCut(long itsTimeMs) {
    timeMs = Math.max(timeMs, itsTimeMs);
    if (hasUnmarked()) {
      cut++;
      unmarked.stream().forEach(index -> lastTouches[index] = cut);
      unmarked.clear();
      touchedBySince.clear();
    }
  }

  /**
   * Whether a row of this size may wait for the cut's end. A small cut then takes one request to
   * the broker and one fetch, instead of one for each of its tables.
   */
  boolean gathers(int bytes) {
    gatheredBytes += bytes;
    return isEndNear && gatheredBytes <= MOST_GATHERED_BYTES;
  }

  boolean isEndNear() {
    return isEndNear;
  }

  /** Returns the first index of so many further partitions. The next cut touches them. */
  int register(int partitions) {
    int first = lastTouches.length;
    lastTouches = Arrays.copyOf(lastTouches, first + partitions);
    unmarked.set(first, first + partitions);
    return first;
  }

  void touch(int index) {
    unmarked.set(index);
  }

  boolean isUnmarked(int index) {
    return unmarked.get(index);
  }

  long lastTouchOf(int index) {
    return lastTouches[index];
  }

  /** The mark of the last cut, for a partition whose previous mark was of {@code since}. */
  CutMark markOf(int index, long since, CutMark.@Nullable Flaw flaw) {
    return new CutMark(
        session,
        cut,
        since,
        timeMs,
        index,
        flaw,
        touchedBySince.computeIfAbsent(since, this::touchedAfter));
  }

  private List<CutMark.Touched> touchedAfter(long since) {
    List<CutMark.Touched> runs = new ArrayList<>();
    for (int first = 0, end; first < lastTouches.length; first = end) {
      end = first + 1;
      while (end < lastTouches.length && lastTouches[end] == lastTouches[first]) {
        end++;
      }
      if (lastTouches[first] > since) {
        runs.add(new CutMark.Touched(first, end - 1, lastTouches[first]));
      }
    }
    return runs;
  }
}
