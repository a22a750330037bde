package io.distributary.sink.cut;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Action;
import io.distributary.protocol.CutMark;
import io.distributary.protocol.Message;
import io.distributary.protocol.Origin;
import io.distributary.sink.handoff.IncomingRecord;
import io.distributary.sink.handoff.PartitionClaim;
import io.distributary.sink.input.InputFormat;
import io.distributary.sink.state.Consistency;
import io.distributary.sink.state.Inconsistency;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds a task's changes back until they make up whole cuts of their source, so that a copy passes
 * from one state of the database to another. One thread calls it.
 *
 * <p>Only live partitions that are in a {@link CutGroup} wait. The records of any other pass as
 * they come, and it joins a group at a moment when both are up to date with every mark that the
 * task has applied. A partition's stored {@link Consistency} loses its group no later than with the
 * first write, its own or another's, that would make it untrue.
 */
public final class CutGate implements AutoCloseable {
  private final CutTarget target;
  private final BooleanSupplier storeIsAtomic;
  private final long mostCommitBytes;
  private final HeldRecordLimits limits;
  private final StuckPartitions stuck;
  private final Map<PartitionClaim, GatedPartition> partitions = new LinkedHashMap<>();
  private final Set<CutGroup> groups = new LinkedHashSet<>();
  private final Map<String, SessionTouches> sessions = new HashMap<>();

  public CutGate(
      CutTarget target,
      BooleanSupplier storeIsAtomic,
      InputFormat format,
      long batchBytes,
      TimeSource time) {
    this.target = target;
    this.storeIsAtomic = storeIsAtomic;
    // What was held at the last delivery's end, and that delivery's successor.
    this.mostCommitBytes = 2 * batchBytes;
    this.limits = new HeldRecordLimits(new SpillFiles(format), batchBytes);
    this.stuck = new StuckPartitions(time);
  }

  /**
   * Takes a partition that has just been claimed. Those that were saved in one group form it again.
   */
  public void add(GatedReplica replica) {
    GatedPartition partition = new GatedPartition(replica);
    partitions.put(replica.claim(), partition);
    Consistency stored = replica.consistency();
    if (stored == null || stored.group() == 0) {
      replica.setConsistency(stored);
      return;
    }
    noteApplied(partition, stored.mark());
    partition.received = stored.mark();
    CutGroup group =
        groups.stream()
            .filter(its -> its.sharesId && its.id == stored.group())
            .findAny()
            .orElseGet(() -> new CutGroup(stored.group(), stored.mark().session()));
    group.sharesId = true;
    groups.add(group);
    partition.join(group);
  }

  /** Takes a delivery's records, and writes all that may be written by now. */
  public void accept(List<IncomingRecord> records) {
    stuck.noteDelivery(records);
    GatedPartition partition = null;
    for (IncomingRecord record : records) {
      if (partition == null || partition.replica.claim() != record.claim()) {
        partition = partitions.get(record.claim());
        if (partition != null) {
          stuck.noteHeardFrom(partition);
        }
      }
      if (partition != null && !record.claim().hasEnded()) {
        accept(partition, record);
      }
    }
    // Claims end one by one, so the other members' may be about to.
    if (!dropEnded()) {
      List.copyOf(groups).forEach(this::commitWholeCuts);
    }
    limits.enforce(groups);
  }

  /** For when all that has been passed on is saved. Lets partitions leave and join groups. */
  public void regroup() {
    boolean mayJoin = groups.size() > 1;
    for (GatedPartition partition : partitions.values()) {
      if (partition.group != null && !partition.replica.isLive()) {
        leave(partition, Inconsistency.CATCHING_UP);
      }
      mayJoin |= partition.group == null && isFit(partition);
    }
    if (mayJoin) {
      joinThoseUpToDate();
    }
    target.save();
    if (sessions.size() > partitions.size()) {
      sessions
          .keySet()
          .removeIf(
              session ->
                  partitions.values().stream()
                      .noneMatch(
                          its ->
                              CutGroup.isIn(its.received, session)
                                  || CutGroup.isIn(its.applied, session)));
    }
    stuck.noteIdle();
  }

  /** Forgets all partitions, and what it holds of them. */
  @Override
  public void close() {
    partitions.values().forEach(partition -> partition.held.forEach(HeldPart::discard));
    partitions.clear();
    groups.clear();
    sessions.clear();
  }

  private void accept(GatedPartition partition, IncomingRecord record) {
    if (partition.group != null) {
      GatedPartition.Admission admission = partition.admit(record);
      if (admission == GatedPartition.Admission.PASSES) {
        target.pass(record);
      }
      if (admission != GatedPartition.Admission.ENDS_MEMBERSHIP) {
        return;
      }
      leave(partition, reasonAfter(record.headers().mark()));
    }
    target.pass(record);
    Origin origin = record.origin();
    if (origin != null && partition.replica.hasJustAccepted(origin)) {
      notePassed(partition, record, origin);
    }
  }

  /** For a record of a partition that is in no group. */
  private void notePassed(GatedPartition partition, IncomingRecord record, Origin origin) {
    CutMark mark = record.headers().mark();
    Message keyless = GatedPartition.keylessIn(record);
    if (mark != null && !storeIsAtomic.getAsBoolean()) {
      partition.replica.setConsistency(Consistency.lacking(Inconsistency.STORE));
    } else if (mark != null) {
      noteApplied(partition, mark);
      partition.received = mark;
      partition.replica.setConsistency(Consistency.lacking(reasonAfter(mark)));
    } else if (keyless == null ? !origin.isFlagged() : keyless.action() == Action.SNAPSHOT_END) {
      partition.applied = null;
    } else if (keyless != null && !record.headers().marksCuts() && origin.epoch() > 0) {
      partition.applied = null;
      partition.replica.setConsistency(null);
    }
  }

  private static Inconsistency reasonAfter(@Nullable CutMark mark) {
    return mark == null || mark.flaw() == null
        ? Inconsistency.CATCHING_UP
        : Inconsistency.of(mark.flaw());
  }

  /** A member's marks follow one another, or it would have left. */
  private void noteApplied(GatedPartition partition, CutMark mark) {
    boolean follows = partition.group != null || GatedPartition.follows(mark, partition.received);
    sessions.computeIfAbsent(mark.session(), any -> new SessionTouches()).note(mark, follows);
    partition.applied = mark;
  }

  private void commitWholeCuts(CutGroup group) {
    while (!group.members.isEmpty()) {
      group.members.forEach(this::passUpToNextCut);
      Map<GatedPartition, List<HeldPart>> whole = group.nextWhole(mostCommitBytes);
      if (!whole.isEmpty()) {
        commit(group, whole);
        continue;
      }
      List<GatedPartition> silent = stuck.of(group);
      if (silent.isEmpty()) {
        return;
      }
      silent.forEach(partition -> leave(partition, Inconsistency.SILENT));
    }
  }

  private void passUpToNextCut(GatedPartition member) {
    while (!member.held.isEmpty() && !member.held.element().isOfCut()) {
      target.pass(member.held.element());
      member.held.remove();
    }
  }

  private void commit(CutGroup group, Map<GatedPartition, List<HeldPart>> whole) {
    List<HeldPart> parts = whole.values().stream().flatMap(List::stream).toList();
    try {
      takeOwnId(group);
      target.save();
      // This shows only if the store has to take the parts in several commits.
      whole
          .keySet()
          .forEach(
              member -> member.replica.setConsistency(Consistency.lacking(Inconsistency.LARGE)));
      target.commit(
          parts,
          parts.stream().mapToLong(HeldPart::bytes).sum() <= mostCommitBytes,
          () ->
              whole.forEach(
                  (member, its) -> {
                    its.stream()
                        .map(HeldPart::mark)
                        .filter(Objects::nonNull)
                        .forEach(mark -> noteApplied(member, mark));
                    sayConsistent(member, group);
                  }));
    } finally {
      parts.forEach(HeldPart::discard);
    }
  }

  private static void takeOwnId(CutGroup group) {
    if (group.sharesId) {
      group.id = CutGroup.newId();
      group.sharesId = false;
      group.members.forEach(member -> sayConsistent(member, group));
    }
  }

  private static void sayConsistent(GatedPartition member, CutGroup group) {
    member.replica.setConsistency(Consistency.at(Objects.requireNonNull(member.applied), group.id));
  }

  private void leave(GatedPartition partition, Inconsistency reason) {
    removeFromGroup(partition);
    partition.replica.setConsistency(Consistency.lacking(reason));
    // The marks that it holds go unnoted, and its next one shows that some are missing.
    partition.applied = null;
    partition.received = null;
    partition.replica.claim().isFarAhead = false;
    while (!partition.held.isEmpty()) {
      target.pass(partition.held.element());
      partition.held.remove();
    }
  }

  private void removeFromGroup(GatedPartition partition) {
    CutGroup group = Objects.requireNonNull(partition.group);
    partition.group = null;
    group.members.remove(partition);
    if (group.members.isEmpty()) {
      groups.remove(group);
    }
  }

  /** Returns whether a group has lost a member. */
  private boolean dropEnded() {
    boolean lostMember = false;
    for (Iterator<GatedPartition> each = partitions.values().iterator(); each.hasNext(); ) {
      GatedPartition partition = each.next();
      if (partition.replica.claim().hasEnded()) {
        each.remove();
        partition.held.forEach(HeldPart::discard);
        if (partition.group != null) {
          partition.group.sharesId = true;
          removeFromGroup(partition);
          lostMember = true;
        }
      }
    }
    return lostMember;
  }

  private static boolean isFit(GatedPartition partition) {
    return partition.applied != null
        && partition.applied.flaw() == null
        && partition.replica.isLive()
        && !partition.replica.claim().hasEnded();
  }

  /** Merges, for each session, the groups and the partitions that are all in its latest state. */
  private void joinThoseUpToDate() {
    Map<String, CutGroup> merged = new HashMap<>();
    List<CutGroup> largestFirst = new ArrayList<>(groups);
    largestFirst.sort(Comparator.comparingInt(group -> -group.members.size()));
    for (CutGroup group : largestFirst) {
      if (group.members.stream().allMatch(this::isUpToDate)) {
        CutGroup into = merged.computeIfAbsent(group.session(), any -> group);
        if (into != group) {
          groups.remove(group);
          group.members.forEach(member -> join(member, into));
        }
      }
    }
    for (GatedPartition partition : partitions.values()) {
      if (partition.group == null && isFit(partition) && isUpToDate(partition)) {
        String session = Objects.requireNonNull(partition.applied).session();
        join(
            partition,
            merged.computeIfAbsent(session, any -> new CutGroup(CutGroup.newId(), session)));
      }
    }
  }

  private void join(GatedPartition partition, CutGroup group) {
    takeOwnId(group);
    groups.add(group);
    partition.join(group);
    sayConsistent(partition, group);
  }

  private boolean isUpToDate(GatedPartition partition) {
    CutMark mark = Objects.requireNonNull(partition.applied);
    return Objects.requireNonNull(sessions.get(mark.session())).isUpToDate(mark);
  }
}
