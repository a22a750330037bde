package io.distributary.sink.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import io.distributary.sink.store.Dataset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a replica keeps in its store about one partition. The field names are a stored format.
 *
 * @param harmlessSkip the most offsets in a row that the topic is known to skip without a loss
 * @param generation the latest of the dataset that the replica has heard of
 * @param drift the rows that differed from the last snapshot that was compared
 * @param delayMs from the source's commit to the write, for the last change or heartbeat
 * @param unswept the rows that the last repair found unmentioned, and had no permit to remove
 * @param unmendedOffset that of the last bad record on a dataset's topic, until a later snapshot
 *     has been applied or compared
 * @param consistency null unless the topic marks the source's cuts
 * @param servedWait the last request of {@code distributary wait} that it has caught up with, but
 *     for a sweep if it is not live; else 0
 * @param idleReport the token of the {@link IdleReport} that tells of heartbeats after this
 *     position
 * @param endedSnapshot while it is live, the last snapshot whose end it has read; else 0
 */
public record PartitionState(
    Phase phase,
    Position position,
    long harmlessSkip,
    @Nullable Dataset dataset,
    long generation,
    @Nullable Snapshot snapshot,
    @Nullable Replay replay,
    List<Written> written,
    long recordsApplied,
    long recordsRejected,
    long drift,
    long delayMs,
    long savedAtMs,
    @JsonInclude(Include.NON_DEFAULT) long unswept,
    @JsonInclude(Include.NON_NULL) @Nullable Long unmendedOffset,
    @JsonInclude(Include.NON_NULL) @Nullable Consistency consistency,
    @JsonInclude(Include.NON_DEFAULT) long servedWait,
    @JsonInclude(Include.NON_NULL) @Nullable String idleReport,
    @JsonInclude(Include.NON_DEFAULT) long endedSnapshot)
    implements StoredState {
  /**
   * The snapshot that is being applied.
   *
   * @param restart the position before its begin if it ends in a sweep, since a task that starts
   *     midway has not seen which rows it mentioned; else null
   */
  public record Snapshot(long id, long generation, @Nullable Position restart) {}

  /** A target that this partition has written to, in the life that it had then. */
  public record Written(
      SourceLocation source,
      String topic,
      String target,
      String life,
      @JsonInclude(Include.NON_NULL) @Nullable RebuildShare share) {

    public Written(SourceLocation source, String topic, String target, String life) {
      this(source, topic, target, life, null);
    }

    public Written with(@Nullable RebuildShare other) {
      return new Written(source, topic, target, life, other);
    }
  }

  /** Below {@code until}, only the records of one wiped target's source are applied. */
  public record Replay(SourceLocation source, long until) {}

  /** The fields that each save works out from the records that it carries. */
  public record Counts(
      long harmlessSkip,
      long recordsApplied,
      long recordsRejected,
      long delayMs,
      long savedAtMs,
      @Nullable Long unmendedOffset,
      @Nullable Consistency consistency,
      long servedWait,
      @Nullable String idleReport) {}

  /** That of a partition that has had no record. */
  public static PartitionState startingAt(Position position) {
    return new PartitionState(
        Phase.NEW,
        position,
        0,
        null,
        Position.UNKNOWN,
        null,
        null,
        List.of(),
        0,
        0,
        0,
        0,
        0,
        0,
        null,
        null,
        0,
        null,
        0);
  }

  public Counts counts() {
    return new Counts(
        harmlessSkip,
        recordsApplied,
        recordsRejected,
        delayMs,
        savedAtMs,
        unmendedOffset,
        consistency,
        servedWait,
        idleReport);
  }

  /** Null if it has a {@link Consistency#group}. */
  public @Nullable Inconsistency inconsistency() {
    if (consistency == null) {
      return phase == Phase.LIVE ? Inconsistency.UNMARKED : Inconsistency.SNAPSHOT;
    }
    return consistency.reason();
  }

  @Override
  public boolean fitsVersion1() {
    return (dataset == null || (dataset.identity() == null && dataset.partitionsSince() == 0))
        && unswept == 0
        && unmendedOffset == null
        && RebuildShare.in(written) == null
        && consistency == null
        && idleReport == null
        && servedWait == 0
        && endedSnapshot == 0;
  }
}
