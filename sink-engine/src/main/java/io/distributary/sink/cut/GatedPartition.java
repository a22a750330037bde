package io.distributary.sink.cut;

import io.distributary.protocol.Action;
import io.distributary.protocol.CutMark;
import io.distributary.protocol.Message;
import io.distributary.protocol.Origin;
import io.distributary.sink.handoff.Discontinuity;
import io.distributary.sink.handoff.IncomingRecord;
import io.distributary.sink.lifecycle.MessageSequence;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One partition before the gate. While it is in a {@link CutGroup}, its changes wait for their
 * marks.
 */
public final class GatedPartition {
  final GatedReplica replica;
  final Deque<HeldPart> held = new ArrayDeque<>();
  @Nullable CutGroup group;

  /** The last mark that it has applied; null once something has changed its rows since. */
  @Nullable CutMark applied;

  /** The last mark that it has applied, or holds. */
  @Nullable CutMark received;

  /** As {@link #received}, among the marks of its group's session. */
  long receivedInSession;

  /** For how long its group has waited for it in vain. */
  long awaitedMs;

  /** Runs ahead of the replica's, over the records that are held. */
  private MessageSequence sequence;

  GatedPartition(GatedReplica replica) {
    this.replica = replica;
    this.sequence = new MessageSequence(replica.position());
  }

  /** All its records must have been saved, the last of them at or after {@link #applied}. */
  void join(CutGroup joined) {
    if (group == null) {
      sequence = new MessageSequence(replica.position());
      receivedInSession = Objects.requireNonNull(applied).cut();
      awaitedMs = 0;
    }
    group = joined;
    joined.members.add(this);
  }

  /** How a member's record is dealt with. */
  enum Admission {
    HELD,
    /** It changes no row and follows nothing that is held. */
    PASSES,
    /** The partition can stay in no group. */
    ENDS_MEMBERSHIP
  }

  Admission admit(IncomingRecord record) {
    Origin origin = record.origin();
    if (origin == null || record.precededBy() != Discontinuity.NONE) {
      return Admission.ENDS_MEMBERSHIP;
    }
    MessageSequence.Verdict verdict = sequence.admit(origin, record.timestamp(), false);
    Message keyless = keylessIn(record);
    if (verdict == MessageSequence.Verdict.STALE) {
      // The replica takes a snapshot of a later generation up even from a stale message.
      boolean mayRepair =
          keyless != null
              && keyless.action() == Action.SNAPSHOT_BEGIN
              && !replica.staysLiveAfter(keyless);
      return mayRepair ? Admission.ENDS_MEMBERSHIP : hold(record, false, null, false);
    }
    CutMark mark = record.headers().mark();
    if (verdict == MessageSequence.Verdict.AFTER_GAP
        || (keyless != null && !(record.headers().marksCuts() && replica.staysLiveAfter(keyless)))
        || (mark != null && (mark.flaw() != null || !follows(mark, received)))) {
      return Admission.ENDS_MEMBERSHIP;
    }
    if (mark != null) {
      received = mark;
      if (mark.session().equals(Objects.requireNonNull(group).session())) {
        receivedInSession = mark.cut();
      }
    }
    boolean isSchema = keyless != null && keyless.action() == Action.SCHEMA && !origin.isFlagged();
    return hold(record, mark != null || (keyless == null && !origin.isFlagged()), mark, isSchema);
  }

  /** The message of a record that is about the dataset as a whole; else null. */
  static @Nullable Message keylessIn(IncomingRecord record) {
    List<Message> messages = record.messages();
    Message message = messages == null ? null : messages.get(0);
    return message == null || message.action() == Action.PUT || message.action() == Action.DELETE
        ? null
        : message;
  }

  /** Whether no mark of the partition lies between the two. */
  static boolean follows(CutMark mark, @Nullable CutMark before) {
    return (before != null && before.session().equals(mark.session()))
        ? (mark.since() == before.cut() && mark.index() == before.index())
        : mark.since() == 0;
  }

  private Admission hold(
      IncomingRecord record, boolean isOfCut, @Nullable CutMark mark, boolean isSchema) {
    HeldPart last = held.peekLast();
    if (last == null && !isOfCut) {
      return Admission.PASSES;
    }
    if (last == null || last.mark() != null || (isOfCut && !last.isOfCut())) {
      last = new HeldPart(isOfCut);
      held.add(last);
      if (isOfCut && record.origin() != null && record.origin().ts() > 0) {
        replica.claim().metrics.waiting(record.origin().ts());
      }
    }
    last.add(record, mark, isSchema);
    return Admission.HELD;
  }
}
