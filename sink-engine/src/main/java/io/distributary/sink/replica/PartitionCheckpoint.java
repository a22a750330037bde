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
import org.jspecify.annotations.Nullable;

/**
 * What the store holds of one partition. The next save must find it unchanged: that is the lease.
 */
final class PartitionCheckpoint {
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

  /** Reads the state. The first save fences whoever held the partition. */
  PartitionCheckpoint(PartitionClaim claim, Store store, SinkConfig config, TimeSource time) {
    this.claim = claim;
    this.time = time;
    this.id = StateFormat.id(config.connectorName(), claim.partition);
    this.topicsIds = StateFormat.partitionsOf(config.connectorName(), claim.partition.topic());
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

  long servedWait() {
    return counts.servedWait();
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

  /** Checks the lease, unless a save has done so within the given time. */
  void requireHeld(Store store, long withinMs) {
    if (time.nowMs() - counts.savedAtMs() >= withinMs
        && !Objects.equals(document, store.read(id))) {
      throw new StaleStateException("the state of " + claim.partition + " has changed or is gone");
    }
  }

  /** Saves the state as it will be after these records, which are the partition's own. */
  Save prepare(List<PendingRecord> records) {
    PendingRecord last = records.get(records.size() - 1);
    ReplicaState after = last.stateAfter();
    if (after.phase() instanceof ReplicaPhase.ServingChanges) {
      RebuildShare share = Objects.requireNonNull(after.share()).servedTo(last.positionAfter());
      return new Save(after.withShare(share), position, records);
    }
    return new Save(after, last.positionAfter(), records);
  }

  Save prepare(ReplicaState next, Position at) {
    return new Save(next, at, List.of());
  }

  /** An attempt to save. The checkpoint advances only once the store has taken it. */
  final class Save {
    final StateChange change;

    private final ReplicaState nextState;
    private final PartitionState next;
    private int records;
    private int applied;
    private int rejected;
    private long commitMs = Position.UNKNOWN;

    private Save(ReplicaState nextState, Position at, List<PendingRecord> carried) {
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
                  time.nowMs(),
                  unmended,
                  consistency,
                  servedWait));
      this.change = new StateChange(id, document, StateFormat.write(next, lease));
    }

    private long delayMs() {
      return commitMs > 0 ? Math.max(0, time.nowMs() - commitMs) : counts.delayMs();
    }

    void succeeded() {
      long delayMs = delayMs();
      document = change.replacement();
      state = nextState;
      position = next.position();
      counts = next.counts();
      hasUnsavedConsistency = false;
      claim.savedOffset = position.offset();
      claim.metrics.saved(next, delayMs, applied, records - applied - rejected, rejected);
    }
  }
}
