package io.distributary.sink.lifecycle;

import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.APPLY;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.APPLY_PROVISIONALLY;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.CHECK_TARGET_EMPTY;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.COMPARE;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.COMPLETE_TARGET;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.FINISH_COMPARISON;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.REFUSE_DATASET_MESSAGE;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.REFUSE_PLAIN_RECORD;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.START_COMPARISON;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.SWEEP;
import static io.distributary.sink.lifecycle.ReplicaEffect.Simple.TRACK_ROWS;
import static io.distributary.sink.state.Position.UNKNOWN;

import io.distributary.protocol.Origin;
import io.distributary.sink.config.SinkConfig.SnapshotMode;
import io.distributary.sink.handoff.Discontinuity;
import io.distributary.sink.lifecycle.ReplicaEffect.ApplyOnly;
import io.distributary.sink.lifecycle.ReplicaEffect.ReadFrom;
import io.distributary.sink.lifecycle.ReplicaEffect.StopAt;
import io.distributary.sink.state.PartitionState.Replay;
import io.distributary.sink.state.PartitionState.Snapshot;
import io.distributary.sink.state.Phase;
import io.distributary.sink.state.Position;
import io.distributary.sink.state.SourceLocation;

/**
 * The whole life cycle of one partition of a replica. Each {@code on} method is an event. It
 * changes nothing, and returns the next phase and the effects that must succeed to enter it. An
 * event that a phase does not mention leaves it as it is.
 *
 * <pre>
 * New ─plain record─▶ Streaming ─wipe─▶ Refilling ─caught up─▶ Streaming
 *  │
 *  └─dataset's message─▶ AwaitingFirstSnapshot ─begin─▶ Building ─end─▶ Live
 *
 * Live ─routine begin, if snapshot.mode asks─▶ Verifying ─end─▶ Live
 * Live ─gap or new generation─▶ AwaitingRepair ─begin─▶ Repairing ─end─▶ AwaitingSweep ─▶ Live
 * </pre>
 *
 * A gap in a snapshot leads back to the phase that awaited it. A wipe leads from any phase of a
 * dataset to AwaitingFirstSnapshot, and so does a rebuild in a new shape, which takes turns with
 * ServingChanges.
 */
public sealed interface ReplicaPhase {
  /** A task has taken the partition, and has none of its predecessor's memory. */
  default Transition onClaim() {
    return stay();
  }

  /** The offsets show a break in the history before a record that is no dataset's. */
  default Transition onHistoryBreak(Discontinuity kind, boolean acceptsLoss) {
    return stay();
  }

  /** A record that is no dataset's, or too malformed to tell. */
  Transition onPlainRecord(long offset, boolean isReadable);

  /** Comes before the event for the message itself. */
  default Transition onDatasetMessage(Discontinuity precededBy) {
    return stay();
  }

  /** The one message that made the topic look like a dataset's turns out to be a stray. */
  default Transition onFalseStart() {
    return stay();
  }

  /** Messages of the dataset may have been missed, or the operator has moved the offset. */
  default Transition onGap() {
    return stay();
  }

  default Transition onSnapshotBegin(long id, long generation, long offset, SnapshotMode mode) {
    return stay();
  }

  /** The answer to CHECK_TARGET_EMPTY, if it is yes. */
  default Transition onTargetEmpty() {
    return stay();
  }

  /** A put, delete or schema of the dataset: a change, or part of a snapshot. */
  default Transition onData(Origin origin, boolean isSchema) {
    return stay();
  }

  /** As {@link #onData}, where rows that serve beside a rebuild have yet to get the message. */
  default Transition onUnservedData(Origin origin, boolean isSchema) {
    return onData(origin, isSchema);
  }

  default Transition onSnapshotEnd(long id) {
    return stay();
  }

  /** The scan that this snapshot's end asked for is done. */
  default Transition onSwept(long snapshotId) {
    return stay();
  }

  default Transition onHeartbeat(long generation) {
    return stay();
  }

  /**
   * The target of this source was dropped or emptied, or is to be filled in a new shape, after the
   * records below the offset.
   */
  Transition onTargetWiped(SourceLocation source, long offset);

  /** How the phase is stored, and what operators see. */
  Phase storedAs();

  default Transition stay(ReplicaEffect... effects) {
    return Transition.to(this, effects);
  }

  /** The phases of a topic without snapshots, which cannot make up for a record that it lost. */
  sealed interface OfPlainTopic extends ReplicaPhase {
    @Override
    default Transition onHistoryBreak(Discontinuity kind, boolean acceptsLoss) {
      return switch (kind) {
        case NONE -> stay();
        case RECREATED -> Transition.to(this instanceof Refilling ? new Streaming() : this);
        case LOST, LOST_EARLIER -> acceptsLoss ? stay() : stay(new StopAt(kind));
        case REWOUND -> stay(new StopAt(kind));
      };
    }

    @Override
    default Transition onDatasetMessage(Discontinuity precededBy) {
      return precededBy == Discontinuity.RECREATED
          ? Transition.to(new AwaitingRepair(UNKNOWN))
          : stay(REFUSE_DATASET_MESSAGE);
    }

    @Override
    default Transition onTargetWiped(SourceLocation source, long offset) {
      long until = this instanceof Refilling refilling ? refilling.replay.until() : offset;
      return Transition.to(
          new Refilling(new Replay(source, until)), new ReadFrom(Position.wholeHistory()));
    }
  }

  /**
   * No record has shown what the topic holds.
   *
   * @param takesOver whether it goes on from another connector, whose rows are worth keeping
   *     current
   */
  record New(boolean takesOver) implements OfPlainTopic {
    @Override
    public Transition onPlainRecord(long offset, boolean isReadable) {
      return Transition.to(isReadable ? new Streaming() : this, APPLY);
    }

    @Override
    public Transition onDatasetMessage(Discontinuity precededBy) {
      return Transition.to(
          takesOver ? new AwaitingRepair(UNKNOWN) : new AwaitingFirstSnapshot(UNKNOWN));
    }

    @Override
    public Phase storedAs() {
      return Phase.NEW;
    }
  }

  /** Each record is applied, in order. */
  record Streaming() implements OfPlainTopic {
    @Override
    public Transition onPlainRecord(long offset, boolean isReadable) {
      return stay(APPLY);
    }

    @Override
    public Phase storedAs() {
      return Phase.LIVE;
    }
  }

  /** One wiped target gets its records again. The others have had theirs. */
  record Refilling(Replay replay) implements OfPlainTopic {
    @Override
    public Transition onPlainRecord(long offset, boolean isReadable) {
      return Transition.to(
          offset + 1 < replay.until() ? this : new Streaming(),
          offset < replay.until() ? new ApplyOnly(replay.source()) : APPLY);
    }

    @Override
    public Phase storedAs() {
      return Phase.BUILDING;
    }
  }

  /** The phases of a dataset, whose next snapshot makes up for whatever was missed. */
  sealed interface OfDataset extends ReplicaPhase {
    /** The source's latest generation that the replica has heard of, or UNKNOWN. */
    long generation();

    @Override
    default Transition onPlainRecord(long offset, boolean isReadable) {
      // Applying an unreadable record reports what is wrong with it.
      return stay(isReadable ? REFUSE_PLAIN_RECORD : APPLY);
    }

    /** The target has no rows that are worth keeping current unless it was once complete. */
    default ReplicaPhase awaiting(long generation) {
      return storedAs() == Phase.BUILDING
          ? new AwaitingFirstSnapshot(generation)
          : new AwaitingRepair(generation);
    }

    @Override
    default Transition onFalseStart() {
      return Transition.to(new New(storedAs() != Phase.BUILDING));
    }

    @Override
    default Transition onGap() {
      return Transition.to(awaiting(generation()));
    }

    /** A new generation has news that no change carried, and that earlier snapshots lack. */
    @Override
    default Transition onHeartbeat(long generation) {
      return generation == generation() ? stay() : Transition.to(awaiting(generation));
    }

    @Override
    default Transition onSnapshotBegin(long id, long generation, long offset, SnapshotMode mode) {
      if (storedAs() == Phase.LIVE && generation == generation()) {
        return mode == SnapshotMode.SKIP
            ? stay()
            : Transition.to(new Verifying(generation, id), START_COMPARISON);
      }
      Snapshot snapshot = new Snapshot(id, generation, Position.from(offset));
      return storedAs() == Phase.BUILDING
          ? Transition.to(new Building(snapshot, generation), TRACK_ROWS, CHECK_TARGET_EMPTY)
          : Transition.to(new Repairing(snapshot, generation), TRACK_ROWS);
    }

    @Override
    default Transition onTargetWiped(SourceLocation source, long offset) {
      return Transition.to(new AwaitingFirstSnapshot(generation()), new ReadFrom(Position.from(0)));
    }
  }

  /** The target lacks rows, so changes alone are of no use to it. */
  record AwaitingFirstSnapshot(long generation) implements OfDataset {
    @Override
    public Transition onUnservedData(Origin origin, boolean isSchema) {
      return new Transition(
          this, new AwaitingRepair(generation).onData(origin, isSchema).effects());
    }

    @Override
    public Phase storedAs() {
      return Phase.BUILDING;
    }
  }

  /** The target may have stale rows. Changes keep the others current. */
  record AwaitingRepair(long generation) implements OfDataset {
    /** The schema that a change needs may be among what was missed, so any schema is welcome. */
    @Override
    public Transition onData(Origin origin, boolean isSchema) {
      return !origin.isFlagged() || isSchema ? stay(APPLY_PROVISIONALLY) : stay();
    }

    @Override
    public Phase storedAs() {
      return Phase.REPAIRING;
    }
  }

  /**
   * A snapshot is being applied, with the changes among its rows. If a new generation overtakes it,
   * it is still applied to its end, but does not make the replica live.
   */
  sealed interface InSnapshot extends OfDataset {
    Snapshot snapshot();

    /** A sweep must know each row that the snapshot mentioned, and only memory held those. */
    @Override
    default Transition onClaim() {
      Position restart = snapshot().restart();
      return restart == null
          ? stay()
          : Transition.to(awaiting(generation()), new ReadFrom(restart));
    }

    @Override
    default Transition onData(Origin origin, boolean isSchema) {
      return !origin.isFlagged() || origin.snapshot() == snapshot().id() ? stay(APPLY) : stay();
    }

    @Override
    default Transition onSnapshotEnd(long id) {
      if (id != snapshot().id()) {
        return stay();
      }
      return snapshot().restart() == null
          ? Transition.to(afterSnapshot(), COMPLETE_TARGET)
          : Transition.to(
              new AwaitingSweep(snapshot(), generation(), storedAs()), COMPLETE_TARGET, SWEEP);
    }

    default ReplicaPhase afterSnapshot() {
      return generation() == snapshot().generation()
          ? new Live(generation())
          : new AwaitingRepair(generation());
    }
  }

  /** The first snapshot fills the target. */
  record Building(Snapshot snapshot, long generation) implements InSnapshot {
    @Override
    public Transition onHeartbeat(long latest) {
      return Transition.to(new Building(snapshot, latest));
    }

    /** Nothing in the target can be stale, so there is no sweep, and a restart goes on. */
    @Override
    public Transition onTargetEmpty() {
      Snapshot withoutSweep = new Snapshot(snapshot.id(), snapshot.generation(), null);
      return Transition.to(new Building(withoutSweep, generation));
    }

    @Override
    public Phase storedAs() {
      return Phase.BUILDING;
    }
  }

  /** A snapshot overwrites the target's rows, and those that it lacks are then swept. */
  record Repairing(Snapshot snapshot, long generation) implements InSnapshot {
    @Override
    public Transition onHeartbeat(long latest) {
      return Transition.to(new Repairing(snapshot, latest));
    }

    @Override
    public Phase storedAs() {
      return Phase.REPAIRING;
    }
  }

  /**
   * The snapshot has ended, and its sweep waits for the task's other partitions. It is stored as
   * the phase before it, so a restart reads the snapshot again.
   */
  record AwaitingSweep(Snapshot snapshot, long generation, Phase storedAs) implements InSnapshot {
    @Override
    public ReplicaPhase awaiting(long latest) {
      return new AwaitingRepair(latest);
    }

    @Override
    public Transition onHeartbeat(long latest) {
      return Transition.to(new AwaitingSweep(snapshot, latest, storedAs));
    }

    @Override
    public Transition onSnapshotBegin(long id, long latest, long offset, SnapshotMode mode) {
      return latest == generation && latest == snapshot.generation()
          ? stay()
          : awaiting(latest).onSnapshotBegin(id, latest, offset, mode);
    }

    @Override
    public Transition onSnapshotEnd(long id) {
      return stay();
    }

    @Override
    public Transition onSwept(long snapshotId) {
      return snapshotId == snapshot.id() ? Transition.to(afterSnapshot()) : stay();
    }
  }

  /** The target is complete. Snapshots of its generation hold nothing new. */
  record Live(long generation) implements OfDataset {
    @Override
    public Transition onData(Origin origin, boolean isSchema) {
      return origin.isFlagged() ? stay() : stay(APPLY);
    }

    @Override
    public Phase storedAs() {
      return Phase.LIVE;
    }
  }

  /**
   * A rebuild pauses for one claim, in which the latest changes go to the rows that serve. The
   * rebuild reads these messages too, and makes of them whatever else they call for.
   */
  record ServingChanges(OfDataset paused) implements OfDataset {
    @Override
    public long generation() {
      return paused.generation();
    }

    @Override
    public Transition onPlainRecord(long offset, boolean isReadable) {
      return stay();
    }

    @Override
    public Transition onGap() {
      return stay();
    }

    @Override
    public Transition onHeartbeat(long generation) {
      return stay();
    }

    @Override
    public Transition onSnapshotBegin(long id, long generation, long offset, SnapshotMode mode) {
      return stay();
    }

    @Override
    public Transition onData(Origin origin, boolean isSchema) {
      return !origin.isFlagged() || isSchema ? stay(APPLY_PROVISIONALLY) : stay();
    }

    @Override
    public Phase storedAs() {
      return paused.storedAs();
    }
  }

  /** As Live, while a routine snapshot is compared with the target. A restart drops that. */
  record Verifying(long generation, long snapshotId) implements OfDataset {
    @Override
    public Transition onData(Origin origin, boolean isSchema) {
      return !origin.isFlagged() ? stay(APPLY) : isSchema ? stay() : stay(COMPARE);
    }

    @Override
    public Transition onSnapshotEnd(long id) {
      return id == snapshotId ? Transition.to(new Live(generation), FINISH_COMPARISON) : stay();
    }

    @Override
    public Phase storedAs() {
      return Phase.LIVE;
    }
  }
}
