package io.distributary.source.state;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the metadata table keeps of a dataset, as JSON. All but {@link #progress} is saved before
 * anything that depends on it is sent.
 */
public final class DatasetState {
  /** The root table. */
  public String table = "";

  public String topic = "";
  public String topicId = "";
  public int partitions;

  /** The fingerprint of the layout that the published rows follow. */
  public String layout = "";

  public long generation;

  /** The snapshot that is under way, whole, or else still owed. */
  public long snapshot;

  /** Why the next snapshot must raise the generation. */
  public @Nullable String doubt;

  /** Why the dataset cannot be read at present. */
  public @Nullable String problem;

  /** Covers only what Kafka has acknowledged. */
  public Progress progress = new Progress(null, null, null, 0, 0, 0);

  /**
   * How far the dataset has come.
   *
   * @param position where capture resumes, in its own spelling
   * @param whole the last snapshot that ended
   * @param bytesSinceSnapshot published since then
   * @param caughtUpMs every commit before this time has been published
   */
  public record Progress(
      @Nullable String position,
      @Nullable Snapshot running,
      @Nullable Snapshot whole,
      long bytesSinceSnapshot,
      long publishedMs,
      long caughtUpMs) {

    public Progress withoutPosition() {
      return new Progress(null, running, whole, bytesSinceSnapshot, publishedMs, caughtUpMs);
    }
  }

  /**
   * A snapshot, under way or whole.
   *
   * @param offsets for each partition, an offset at or just before its begin
   * @param after the last key that was read
   * @param endedMs 0 while it runs
   */
  public record Snapshot(
      long id,
      List<Long> offsets,
      long estimatedRows,
      long startedMs,
      List<String> after,
      long rows,
      long endedMs) {

    public Snapshot advanced(List<String> key, int moreRows) {
      return new Snapshot(id, offsets, estimatedRows, startedMs, key, rows + moreRows, 0);
    }

    /** From 0 to 1. The estimate is rough, so a running snapshot stays below 1. */
    public double fraction() {
      return endedMs > 0 ? 1 : Math.min(0.99, rows / Math.max(1.0, (double) estimatedRows));
    }

    public Snapshot ended(long nowMs) {
      return new Snapshot(id, offsets, estimatedRows, startedMs, List.of(), rows, nowMs);
    }
  }
}
