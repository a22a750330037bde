package io.distributary.source.state;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the metadata table keeps of a dataset, as JSON. Any field may be missing there. All but
 * {@code progress} and {@code acknowledged} is saved before anything that depends on it is sent.
 *
 * @param table the root table
 * @param identity what the topic and the copies know the dataset by; empty until a task has set it
 * @param boundEpoch the epoch in which this row took its topic. Of several rows that name one
 *     topic, the last to take it holds it
 * @param adopting whether the operator allows the next task to take another source's topic
 * @param layout the fingerprint of the layout that the published rows follow
 * @param columns those of that layout; null if none is excluded
 * @param snapshot the id of the snapshot that is under way, whole, or else still owed
 * @param doubt why the next snapshot must raise the generation
 * @param problem why the dataset cannot be read at present
 * @param readBound capture's bound on the reads behind all that {@code acknowledged} covers; empty
 *     if there is none. Later records carry their own
 * @param progress covers only what Kafka has acknowledged
 * @param acknowledged for each partition, the end of what Kafka has acknowledged. It is at or after
 *     all that {@code progress} covers, and before any record that has not been accounted for
 */
public record DatasetState(
    String table,
    String topic,
    String topicId,
    int partitions,
    String identity,
    long boundEpoch,
    boolean adopting,
    String layout,
    @Nullable ColumnSplit columns,
    long generation,
    long snapshot,
    @Nullable String doubt,
    @Nullable String problem,
    String readBound,
    Progress progress,
    List<PartitionEnd> acknowledged) {

  public static final DatasetState NEW =
      new DatasetState(
          "", "", "", 0, "", 0, false, "", null, 0, 0, null, null, "", Progress.NONE, List.of());

  public DatasetState {
    table = Objects.requireNonNullElse(table, "");
    topic = Objects.requireNonNullElse(topic, "");
    topicId = Objects.requireNonNullElse(topicId, "");
    identity = Objects.requireNonNullElse(identity, "");
    layout = Objects.requireNonNullElse(layout, "");
    readBound = Objects.requireNonNullElse(readBound, "");
    progress = Objects.requireNonNullElse(progress, Progress.NONE);
    acknowledged = List.copyOf(Objects.requireNonNullElse(acknowledged, List.of()));
  }

  /** The snapshot that a task can resume, unless a later one has replaced it. */
  public @Nullable Snapshot resumableSnapshot() {
    Snapshot running = progress.running();
    return running != null && running.id() == snapshot ? running : null;
  }

  /** For a dataset that no task publishes. It misses changes meanwhile, so it is in doubt. */
  public DatasetState withProblem(String why) {
    return new DatasetState(
        table,
        topic,
        topicId,
        partitions,
        identity,
        boundEpoch,
        adopting,
        layout,
        columns,
        generation,
        snapshot,
        Objects.requireNonNullElse(doubt, "it could not be published for a while"),
        why,
        readBound,
        progress,
        acknowledged);
  }

  public DatasetState withAdoptionAllowed() {
    return new DatasetState(
        table,
        topic,
        topicId,
        partitions,
        identity,
        boundEpoch,
        true,
        layout,
        columns,
        generation,
        snapshot,
        doubt,
        problem,
        readBound,
        progress,
        acknowledged);
  }

  /**
   * How far the dataset has come.
   *
   * @param position where capture resumes, in its own spelling
   * @param whole the last snapshot that ended
   * @param bytesSinceSnapshot of the changes that were published since the last snapshot began
   * @param caughtUpMs every commit before this time has been published
   */
  public record Progress(
      @Nullable String position,
      @Nullable Snapshot running,
      @Nullable Snapshot whole,
      long bytesSinceSnapshot,
      long publishedMs,
      long caughtUpMs,
      WithheldRows withheld) {
    public static final Progress NONE = new Progress(null, null, null, 0, 0, 0, WithheldRows.NONE);

    public Progress {
      withheld = Objects.requireNonNullElse(withheld, WithheldRows.NONE);
    }

    /** With a row that a change has withheld. */
    public Progress withholding(String name, String reason) {
      return new Progress(
          position,
          running,
          whole,
          bytesSinceSnapshot,
          publishedMs,
          caughtUpMs,
          withheld.with(name, reason, false));
    }

    public Progress withPosition(@Nullable String other) {
      return new Progress(
          other, running, whole, bytesSinceSnapshot, publishedMs, caughtUpMs, withheld);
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
