package io.distributary.sink.lifecycle;

import io.distributary.sink.lifecycle.ReplicaPhase.AwaitingFirstSnapshot;
import io.distributary.sink.lifecycle.ReplicaPhase.AwaitingRepair;
import io.distributary.sink.lifecycle.ReplicaPhase.Building;
import io.distributary.sink.lifecycle.ReplicaPhase.InSnapshot;
import io.distributary.sink.lifecycle.ReplicaPhase.Live;
import io.distributary.sink.lifecycle.ReplicaPhase.New;
import io.distributary.sink.lifecycle.ReplicaPhase.OfDataset;
import io.distributary.sink.lifecycle.ReplicaPhase.Refilling;
import io.distributary.sink.lifecycle.ReplicaPhase.Repairing;
import io.distributary.sink.lifecycle.ReplicaPhase.Streaming;
import io.distributary.sink.state.Consistency;
import io.distributary.sink.state.Inconsistency;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.PartitionState.Counts;
import io.distributary.sink.state.PartitionState.Snapshot;
import io.distributary.sink.state.PartitionState.Written;
import io.distributary.sink.state.Phase;
import io.distributary.sink.state.Position;
import io.distributary.sink.state.RebuildShare;
import io.distributary.sink.store.Dataset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one partition knows of its topic and its targets after some record. With a position and the
 * counts it makes a {@link PartitionState}, which describes the fields.
 */
public record ReplicaState(
    ReplicaPhase phase,
    @Nullable Dataset dataset,
    List<Written> written,
    long drift,
    long unswept,
    long endedSnapshot) {
  public static ReplicaState of(PartitionState stored) {
    return new ReplicaState(
        phaseOf(stored),
        stored.dataset(),
        stored.written(),
        stored.drift(),
        stored.unswept(),
        stored.endedSnapshot());
  }

  private static ReplicaPhase phaseOf(PartitionState stored) {
    Snapshot snapshot = stored.snapshot();
    long generation =
        Math.max(stored.generation(), snapshot == null ? Position.UNKNOWN : snapshot.generation());
    if (stored.dataset() == null) {
      if (stored.replay() != null) {
        return new Refilling(stored.replay());
      }
      return stored.phase() == Phase.NEW
          ? new New(stored.position().offset() == Position.UNKNOWN)
          : new Streaming();
    }
    return switch (stored.phase()) {
      case NEW, BUILDING ->
          snapshot == null
              ? new AwaitingFirstSnapshot(generation)
              : new Building(snapshot, generation);
      case REPAIRING ->
          snapshot == null ? new AwaitingRepair(generation) : new Repairing(snapshot, generation);
      case LIVE -> new Live(generation);
    };
  }

  public PartitionState toStored(Position position, Counts counts) {
    if (phase instanceof ReplicaPhase.ServingChanges serving) {
      return in(serving.paused()).toStored(position, counts);
    }
    return new PartitionState(
        phase.storedAs(),
        position,
        counts.harmlessSkip(),
        dataset,
        phase instanceof OfDataset of ? of.generation() : Position.UNKNOWN,
        phase instanceof InSnapshot in ? in.snapshot() : null,
        phase instanceof Refilling refilling ? refilling.replay() : null,
        written,
        counts.recordsApplied(),
        counts.recordsRejected(),
        drift,
        counts.delayMs(),
        counts.savedAtMs(),
        unswept,
        counts.unmendedOffset(),
        consistencyWith(counts),
        (phase.storedAs() == Phase.LIVE || phase instanceof ReplicaPhase.AwaitingSweep)
            ? counts.servedWait()
            : 0,
        phase.storedAs() == Phase.LIVE ? counts.idleReport() : null,
        // One that is not live may have to read that snapshot again.
        phase.storedAs() == Phase.LIVE ? endedSnapshot : 0);
  }

  /** The write that takes a replica out of step says so itself, whatever led to it. */
  private @Nullable Consistency consistencyWith(Counts counts) {
    Consistency consistency = counts.consistency();
    if (consistency == null || consistency.reason() == Inconsistency.STORE) {
      return consistency;
    }
    if (phase.storedAs() != Phase.LIVE) {
      return Consistency.lacking(Inconsistency.SNAPSHOT);
    }
    if (unswept > 0) {
      return Consistency.lacking(Inconsistency.STALE);
    }
    return counts.unmendedOffset() == null
        ? consistency
        : Consistency.lacking(Inconsistency.REJECTED);
  }

  public ReplicaState in(ReplicaPhase next) {
    return new ReplicaState(next, dataset, written, drift, unswept, endedSnapshot);
  }

  public ReplicaState following(@Nullable Dataset other) {
    return new ReplicaState(phase, other, written, drift, unswept, endedSnapshot);
  }

  public ReplicaState withWritten(List<Written> others) {
    return new ReplicaState(phase, dataset, List.copyOf(others), drift, unswept, endedSnapshot);
  }

  public @Nullable RebuildShare share() {
    return RebuildShare.in(written);
  }

  /** Only once the partition has a target. */
  public ReplicaState withShare(@Nullable RebuildShare share) {
    List<Written> others = new ArrayList<>(written);
    others.add(others.remove(others.size() - 1).with(share));
    return withWritten(others);
  }

  /** With what a whole snapshot has shown of the target. */
  public ReplicaState found(long driftedRows, long unsweptRows) {
    return new ReplicaState(phase, dataset, written, driftedRows, unsweptRows, endedSnapshot);
  }

  public ReplicaState afterEndOf(long snapshotId) {
    return new ReplicaState(phase, dataset, written, drift, unswept, snapshotId);
  }
}
