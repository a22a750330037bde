package io.distributary.sink.lifecycle;

import io.distributary.sink.handoff.Discontinuity;
import io.distributary.sink.state.Position;
import io.distributary.sink.state.SourceLocation;

/** What a transition asks to have done with the record at hand, or to the target. */
public sealed interface ReplicaEffect {
  /** The effects that need no argument. */
  enum Simple implements ReplicaEffect {
    /** Writes the record. If the store refuses it, it is a bad record. */
    APPLY,
    /** Writes the record. A refusal is passed over, since a snapshot will bring the row again. */
    APPLY_PROVISIONALLY,
    /** Compares the record with the target's row. */
    COMPARE,
    /** From here on, remembers each row that a message mentions. */
    TRACK_ROWS,
    /** Raises {@link ReplicaPhase#onTargetEmpty} if the target has no rows. */
    CHECK_TARGET_EMPTY,
    /** Lets the store do what it put off until a snapshot's rows were in, such as indexing. */
    COMPLETE_TARGET,
    /**
     * Has the partition's unmentioned rows removed, as far as a permit allows, and then raises
     * {@link ReplicaPhase#onSwept}.
     */
    SWEEP,
    START_COMPARISON,
    /** Counts the drift, and mends it if {@code snapshot.mode} asks for that. */
    FINISH_COMPARISON,
    /** A bad record: it has no origin, on a dataset's topic. */
    REFUSE_PLAIN_RECORD,
    /** A bad record: it has an origin, on a topic that holds no dataset. */
    REFUSE_DATASET_MESSAGE
  }

  /** As {@code APPLY} for a record of this source. Others, and bad ones, are passed over. */
  record ApplyOnly(SourceLocation source) implements ReplicaEffect {}

  /** Saves the next phase at this earlier position, and reads the partition from there. */
  record ReadFrom(Position position) implements ReplicaEffect {}

  /** Stops the task before the record, whatever {@code errors.tolerance} says. */
  record StopAt(Discontinuity kind) implements ReplicaEffect {}
}
