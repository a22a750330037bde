package io.distributary.sink.cut;

import io.distributary.base.TimeSource;
import io.distributary.sink.handoff.IncomingRecord;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the partitions that have held their group up for too long. A source that has died holds
 * nobody up, so a partition counts as stuck only while the source is seen to go on without it.
 */
final class StuckPartitions {
  private static final long LONGEST_WAIT_MS = 5_000;

  /** A dying source leaves no more than this between its partitions' last marks. */
  private static final long GOES_ON_AFTER_MS = 2_000;

  /** While the writer is busy for longer, as in an outage, nothing is fetched. */
  private static final long LONGEST_COUNTED_WRITE_MS = 500;

  private final TimeSource time;
  private final Set<CutGroup> counted = new HashSet<>();
  private long deliveredMs;
  private long idleFromMs;
  private long passedMs;

  StuckPartitions(TimeSource time) {
    this.time = time;
    this.deliveredMs = time.elapsedMs();
    this.idleFromMs = deliveredMs;
  }

  /** A backlog is fetched a few partitions at a time, so the others' silence then means nothing. */
  void noteDelivery(List<IncomingRecord> records) {
    long nowMs = time.elapsedMs();
    boolean isBacklog =
        !records.isEmpty() && time.nowMs() - records.get(0).timestamp() > LONGEST_WAIT_MS;
    long busyMs = Math.max(0, idleFromMs - deliveredMs);
    passedMs = isBacklog ? 0 : nowMs - deliveredMs - Math.max(0, busyMs - LONGEST_COUNTED_WRITE_MS);
    deliveredMs = nowMs;
    counted.clear();
  }

  void noteIdle() {
    idleFromMs = time.elapsedMs();
  }

  void noteHeardFrom(GatedPartition partition) {
    partition.awaitedMs = 0;
  }

  /** For a group that has no whole cut. */
  List<GatedPartition> of(CutGroup group) {
    if (counted.add(group)) {
      // Members that now come from different source tasks are heard from, and never meet again.
      boolean isSplit = !group.awaited.isEmpty() && !group.hasOneSession();
      group.splitMs = isSplit ? later(group.splitMs) : 0;
      for (GatedPartition member : group.members) {
        member.awaitedMs = !isSplit && group.awaited.contains(member) ? later(member.awaitedMs) : 0;
      }
    }
    List<GatedPartition> overdue =
        group.awaited.stream()
            .filter(member -> Math.max(member.awaitedMs, group.splitMs) >= LONGEST_WAIT_MS)
            .toList();
    boolean sourceGoesOn =
        !overdue.isEmpty()
            && (group.heldSpanMs(group.latestSession()) >= GOES_ON_AFTER_MS
                || group.members.stream().anyMatch(member -> member.replica.claim().isFarAhead));
    return sourceGoesOn ? overdue : List.of();
  }

  /** The first look only starts the count. */
  private long later(long waitedMs) {
    return waitedMs == 0 ? 1 : waitedMs + passedMs;
  }
}
