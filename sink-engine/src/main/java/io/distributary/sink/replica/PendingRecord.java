package io.distributary.sink.replica;

import io.distributary.sink.handoff.IncomingRecord;
import io.distributary.sink.input.InputFormat;
import io.distributary.sink.lifecycle.ReplicaState;
import io.distributary.sink.routing.Route;
import io.distributary.sink.state.Position;
import io.distributary.sink.store.Write;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record in a batch, what is to become of it, and the state of its partition after it. */
final class PendingRecord {
  enum Outcome {
    APPLIED,
    SKIPPED,
    REJECTED
  }

  final Replica replica;

  /** Where its writes go. Null if it needed no target. */
  @Nullable Route route;

  /** Whether a snapshot will bring the row again, so that a refusal loses nothing. */
  boolean provisional;

  /** Whether its write empties the target, which needs a permit. */
  boolean truncates;

  /** Whether it has been sent to the dead-letter topic. */
  boolean reported;

  /** A snapshot makes up for the bad records below this offset. */
  long mendsBelow = Position.UNKNOWN;

  /** The request of {@code distributary wait} that it answers, or 0. */
  long servedWait;

  /** Whether it only tells how far the source has come. */
  boolean isHeartbeat;

  private IncomingRecord record;
  private Outcome outcome = Outcome.SKIPPED;
  private List<Write> writes = List.of();
  private String cause = "";
  private ReplicaState stateAfter;
  private long epoch;
  private long seq;
  private int count = 1;

  PendingRecord(Replica replica, IncomingRecord record) {
    this.replica = replica;
    this.record = record;
    this.stateAfter = replica.state();
  }

  IncomingRecord record() {
    return record;
  }

  /** Makes up for decoding that the task's thread put off. */
  IncomingRecord decodeWith(InputFormat format) {
    record = record.decoded(format);
    return record;
  }

  void apply(List<Write> its) {
    outcome = Outcome.APPLIED;
    writes = its;
  }

  void reject(String why) {
    outcome = provisional ? Outcome.SKIPPED : Outcome.REJECTED;
    writes = List.of();
    truncates = false;
    cause = why;
  }

  /** For when all its events have been raised. */
  void noteStateAfter() {
    stateAfter = replica.state();
    epoch = replica.sequence.epoch();
    seq = replica.sequence.seq();
  }

  /**
   * Takes the place of the record before it, if both only move the partition's position. A routine
   * snapshot has millions of those. Returns whether it did.
   */
  boolean absorb(PendingRecord previous) {
    boolean absorbs = replica == previous.replica && isPassedOver() && previous.isPassedOver();
    count += absorbs ? previous.count : 0;
    return absorbs;
  }

  private boolean isPassedOver() {
    return outcome == Outcome.SKIPPED && record.isUndecoded();
  }

  /** The records that it stands for. */
  int count() {
    return count;
  }

  Outcome outcome() {
    return outcome;
  }

  List<Write> writes() {
    return writes;
  }

  String cause() {
    return cause;
  }

  ReplicaState stateAfter() {
    return stateAfter;
  }

  Position positionAfter() {
    return new Position(record.offset() + 1, true, record.timestamp(), epoch, seq);
  }

  /** When the source committed the change; unknown for a snapshot's row. */
  long commitMs() {
    return record.origin() != null ? record.origin().ts() : record.timestamp();
  }
}
