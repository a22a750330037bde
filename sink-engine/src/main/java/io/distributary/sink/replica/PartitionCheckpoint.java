package io.distributary.sink.replica;

import io.distributary.base.TimeSource;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.handoff.PartitionClaim;
import io.distributary.sink.lifecycle.ReplicaPhase;
import io.distributary.sink.lifecycle.ReplicaState;
import io.distributary.sink.replica.PendingRecord.Outcome;
import io.distributary.sink.state.Consistency;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.PartitionState.Counts;
import io.distributary.sink.state.Position;
import io.distributary.sink.state.RebuildShare;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.store.Lease;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * What the store holds of one partition. The next save must find it unchanged: that is the lease.
 */
final class PartitionCheckpoint {
  /** Longer delays are no idle partition's, and must show as its own. */
  private static final long LONGEST_IDLE_DELAY_MS = 5_000;

  /** A successor reads the unsaved heartbeats again, so each partition saves every hour or two. */
  private static final int LONGEST_UNSAVED_MS = 3_600_000;

  final PartitionClaim claim;
  final Lease lease;

  private final String id;
  private final String topicsIds;
  private final TimeSource time;
  private @Nullable StateDocument document;
  private ReplicaState state;
  private Position position;
  private Counts counts;
  private @Nullable Consistency consistency;
  private boolean hasUnsavedConsistency;
  private long confirmedAtMs;
  private long writtenAtMs;
  private final long staggerMs;

  /** Reads the state. The first save fences whoever held the partition. */
  PartitionCheckpoint(PartitionClaim claim, Store store, SinkConfig config, TimeSource time) {
    this.claim = claim;
    this.time = time;
    this.id = StateFormat.id(config.connectorName(), claim.partition);
    this.topicsIds = StateFormat.partitionsOf(config.connectorName(), claim.partition.topic());
    this.staggerMs = new SplittableRandom(id.hashCode()).nextInt(LONGEST_UNSAVED_MS);
    this.document = store.read(id);
    this.lease = StateFormat.leaseAfter(document, time);
    PartitionState stored =
        document == null
            ? PartitionState.startingAt(startWithoutState(claim, config))
            : StateFormat.read(id, document, PartitionState.class);
    this.state = ReplicaState.of(stored);
    this.position = stored.position();
    this.counts = stored.counts();
    this.consistency = stored.consistency();
    claim.harmlessSkip = stored.harmlessSkip();
  }

  private static Position startWithoutState(PartitionClaim claim, SinkConfig config) {
    if (claim.isRenewal) {
      return Position.wholeHistory();
    }
    return Position.from(config.startFrom() == SinkConfig.StartFrom.GROUP ? Position.UNKNOWN : 0);
  }

  ReplicaState state() {
    return state;
  }

  Position position() {
    return position;
  }

  /** As the store holds it. */
  @Nullable Consistency consistency() {
    return counts.consistency();
  }

  /** Every save from now on has it, so it must be true of each record that is not saved yet. */
  void setConsistency(@Nullable Consistency next) {
    hasUnsavedConsistency |= !Objects.equals(consistency, next);
    consistency = next;
  }

  boolean hasUnsavedConsistency() {
    return hasUnsavedConsistency;
  }

  long savedAtMs() {
    return counts.savedAtMs();
  }

  /** What a write that saves no state must compare. */
  StateChange leaseCheck() {
    return StateChange.unchanged(id, document);
  }

  /** Connect does not tell a task, but each partition has its state from when one claims it. */
  boolean topicHasOtherPartitions(Store store) {
    return claim.partition.partition() > 0 || store.readSome(topicsIds, 2).size() > 1;
  }

  /** The stored states of all its topic's partitions, by id. */
  Map<String, StateDocument> readTopic(Store store) {
    Map<String, StateDocument> found = new HashMap<>(store.readAll(topicsIds));
    // Otherwise it is of a connector whose name goes on after a slash.
    found.keySet().removeIf(other -> other.indexOf('/', topicsIds.length()) >= 0);
    return found;
  }

  /** Checks their leases, in one read. */
  static void requireHeld(Store store, List<PartitionCheckpoint> checkpoints) {
    Map<String, StateDocument> found =
        checkpoints.isEmpty()
            ? Map.of()
            : store.read(checkpoints.stream().map(its -> its.id).toList());
    for (PartitionCheckpoint its : checkpoints) {
      if (!Objects.equals(its.document, found.get(its.id))) {
        throw new StaleStateException(
            "the state of " + its.claim.partition + " has changed or is gone");
      }
      its.confirmedAtMs = its.time.elapsedMs();
    }
  }

  /** The elapsed time at which a write or a read last showed that the lease holds. */
  long confirmedAtMs() {
    return confirmedAtMs;
  }

  Counts counts() {
    return counts;
  }

  /**
   * Saves the state as it will be after these records, which are the partition's own.
   *
   * @param idleReport the token of the report that may stand in for saves of heartbeats, or null
   */
  Save prepare(List<PendingRecord> records, @Nullable String idleReport) {
    PendingRecord last = records.get(records.size() - 1);
    ReplicaState after = last.stateAfter();
    if (after.phase() instanceof ReplicaPhase.ServingChanges) {
      RebuildShare share = Objects.requireNonNull(after.share()).servedTo(last.positionAfter());
      return new Save(after.withShare(share), position, records, null, time.nowMs());
    }
    return new Save(
        after, last.positionAfter(), records, isIdle(records) ? idleReport : null, time.nowMs());
  }

  Save prepare(ReplicaState next, Position at) {
    return new Save(next, at, List.of(), null, time.nowMs());
  }

  /** Saves the heartbeats that an idle report has stood in for, as of the last of them. */
  Save prepareAsLastHeard() {
    return new Save(state, position, List.of(), null, counts.savedAtMs());
  }

  private boolean isIdle(List<PendingRecord> records) {
    return state.phase() instanceof ReplicaPhase.Live
        && state.share() == null
        && records.stream()
            .allMatch(
                record ->
                    record.isHeartbeat
                        && record.stateAfter().equals(state)
                        && time.nowMs() - record.commitMs() <= LONGEST_IDLE_DELAY_MS);
  }

  /** An attempt to save. The checkpoint advances only once the store has taken it. */
  final class Save {
    /** Null if an idle report stands in for it. */
    final @Nullable StateChange change;

    private final ReplicaState nextState;
    private final PartitionState next;
    private int records;
    private int applied;
    private int rejected;
    private long commitMs = Position.UNKNOWN;

    private Save(
        ReplicaState nextState,
        Position at,
        List<PendingRecord> carried,
        @Nullable String idleReport,
        long savedAtMs) {
      Long unmended = counts.unmendedOffset();
      long servedWait = counts.servedWait();
      for (PendingRecord record : carried) {
        servedWait = Math.max(servedWait, record.servedWait);
        records += record.count();
        if (unmended != null && unmended < record.mendsBelow) {
          unmended = null;
        }
        if (record.outcome() == Outcome.APPLIED) {
          applied++;
        } else if (record.outcome() == Outcome.REJECTED) {
          rejected++;
          unmended = record.stateAfter().dataset() == null ? null : record.record().offset();
        }
        if (record.commitMs() > 0) {
          commitMs = record.commitMs();
          claim.metrics.waiting(commitMs);
        }
      }
      this.nextState = nextState;

      this.next =
          nextState.toStored(
              at,
              new Counts(
                  claim.harmlessSkip,
                  counts.recordsApplied() + applied,
                  counts.recordsRejected() + rejected,
                  delayMs(),
                  savedAtMs,
                  unmended,
                  consistency,
                  servedWait,
                  idleReport));
      this.change =
          isReported() ? null : new StateChange(id, document, StateFormat.write(next, lease));
    }

    private boolean isReported() {
      return next.idleReport() != null
          && next.idleReport().equals(counts.idleReport())
          && next.servedWait() == counts.servedWait()
          && Consistency.areAlike(next.consistency(), counts.consistency())
          && time.elapsedMs() - writtenAtMs < LONGEST_UNSAVED_MS + staggerMs;
    }

    private long delayMs() {
      return commitMs > 0 ? Math.max(0, time.nowMs() - commitMs) : counts.delayMs();
    }

    void succeeded() {
      if (change != null) {
        document = change.replacement();
        writtenAtMs = time.elapsedMs();
        confirmedAtMs = writtenAtMs;
      }
      state = nextState;
      position = next.position();
      counts = next.counts();
      hasUnsavedConsistency = false;
    }

    /** Tells the consumer group and the metrics, which must never be ahead of the target. */
    void publish() {
      claim.savedOffset = next.position().offset();
      claim.metrics.saved(next, delayMs(), applied, records - applied - rejected, rejected);
    }
  }
}
