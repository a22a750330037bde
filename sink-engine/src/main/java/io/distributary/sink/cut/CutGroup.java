package io.distributary.sink.cut;

import io.distributary.protocol.CutMark;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Partitions that show one state of the source, and pass to the next one together.
 *
 * <p>A mark lists each partition that a cut has touched since the previous mark on its own. So once
 * all that a mark lists has come, the marks up to its cut are all there, on every member.
 */
final class CutGroup {
  private static final long NO_CUT = 0;

  final Set<GatedPartition> members = new LinkedHashSet<>();

  /** The members whose next marks the others need, as of the last {@link #nextWhole}. */
  final Set<GatedPartition> awaited = new LinkedHashSet<>();

  /** As in {@link Consistency#group}. */
  long id;

  /**
   * Whether partitions that it lacks may have its id in the store. It then needs another before it
   * goes on without them.
   */
  boolean sharesId;

  /** For how long its members' latest marks have been of different sessions. */
  long splitMs;

  private String session;

  CutGroup(long id, String session) {
    this.id = id;
    this.session = session;
  }

  /** Small enough for a metric, whose values are doubles. */
  static long newId() {
    return ThreadLocalRandom.current().nextLong(1, 1L << 48);
  }

  String session() {
    return session;
  }

  /** The session of the latest mark that any member has received. */
  String latestSession() {
    return members.stream()
        .map(member -> Objects.requireNonNull(member.received))
        .max(Comparator.comparingLong(CutMark::timeMs))
        .orElseThrow()
        .session();
  }

  boolean hasOneSession() {
    String latest = latestSession();
    return members.stream().allMatch(member -> isIn(member.received, latest));
  }

  /**
   * Takes the next whole cuts out of what the members hold: as many as fit in so many bytes, and at
   * least one. Empty if none is whole.
   */
  Map<GatedPartition, List<HeldPart>> nextWhole(long mostBytes) {
    awaited.clear();
    if (members.stream().allMatch(member -> member.held.isEmpty())) {
      return Map.of();
    }
    long whole =
        lastWholeCut(
            session,
            member -> Objects.requireNonNull(member.applied).index(),
            member -> member.receivedInSession);
    if (whole != NO_CUT) {
      return take(session, NO_CUT, whole, mostBytes);
    }
    String next = latestSession();
    if (next.equals(session) && hasOneSession()) {
      return Map.of();
    }
    // What a task left unfinished waits for its successor's first cut, which touches every member.
    awaited.clear();
    members.stream().filter(member -> !isIn(member.received, next)).forEach(awaited::add);
    if (!awaited.isEmpty()) {
      return Map.of();
    }
    long first = members.stream().mapToLong(member -> firstCutIn(member, next)).max().orElseThrow();
    whole =
        lastWholeCut(
            next,
            member -> Objects.requireNonNull(member.received).index(),
            member -> Objects.requireNonNull(member.received).cut());
    if (whole < first) {
      return Map.of();
    }
    session = next;
    members.forEach(
        member -> member.receivedInSession = Objects.requireNonNull(member.received).cut());
    return take(next, first, whole, mostBytes);
  }

  /** The time from the first to the last mark that the members hold of this session. */
  long heldSpanMs(String of) {
    LongSummaryStatistics times =
        members.stream()
            .flatMap(member -> member.held.stream())
            .map(HeldPart::mark)
            .filter(mark -> isIn(mark, of))
            .mapToLong(mark -> Objects.requireNonNull(mark).timeMs())
            .summaryStatistics();
    return times.getCount() == 0 ? 0 : times.getMax() - times.getMin();
  }

  private long lastWholeCut(
      String of, ToIntFunction<GatedPartition> indexOf, ToLongFunction<GatedPartition> receivedOf) {
    NavigableMap<Integer, GatedPartition> byIndex = new TreeMap<>();
    members.forEach(member -> byIndex.put(indexOf.applyAsInt(member), member));
    long whole = NO_CUT;
    for (GatedPartition member : members) {
      for (HeldPart part : member.held) {
        CutMark mark = part.mark();
        if (mark != null && isIn(mark, of)) {
          part.isWhole = part.isWhole || hasAllOf(mark, byIndex, receivedOf);
          if (!part.isWhole) {
            break;
          }
          whole = Math.max(whole, mark.cut());
        }
      }
    }
    return whole;
  }

  private boolean hasAllOf(
      CutMark mark,
      NavigableMap<Integer, GatedPartition> byIndex,
      ToLongFunction<GatedPartition> receivedOf) {
    boolean hasAll = true;
    for (CutMark.Touched run : mark.touched()) {
      for (GatedPartition member : byIndex.subMap(run.first(), true, run.last(), true).values()) {
        if (receivedOf.applyAsLong(member) < run.cut()) {
          awaited.add(member);
          hasAll = false;
        }
      }
    }
    return hasAll;
  }

  private Map<GatedPartition, List<HeldPart>> take(
      String of, long leastCut, long wholeCut, long mostBytes) {
    long last = lastCutWithin(of, leastCut, wholeCut, mostBytes);
    Map<GatedPartition, List<HeldPart>> taken = new LinkedHashMap<>();
    for (GatedPartition member : members) {
      List<HeldPart> parts = new ArrayList<>();
      for (int left = partsUpTo(member, of, last); left > 0; left--) {
        parts.add(member.held.remove());
      }
      if (!parts.isEmpty()) {
        taken.put(member, parts);
      }
    }
    return taken;
  }

  private long lastCutWithin(String of, long leastCut, long wholeCut, long mostBytes) {
    NavigableMap<Long, Long> bytesByCut = new TreeMap<>();
    for (GatedPartition member : members) {
      long bytes = 0;
      Iterator<HeldPart> parts = member.held.iterator();
      for (int left = partsUpTo(member, of, wholeCut); left > 0; left--) {
        HeldPart part = parts.next();
        bytes += part.bytes();
        CutMark mark = part.mark();
        if (mark != null && isIn(mark, of)) {
          bytesByCut.merge(Math.max(leastCut, mark.cut()), bytes, Long::sum);
          bytes = 0;
        }
      }
    }
    long last = bytesByCut.firstKey();
    long sum = 0;
    for (Map.Entry<Long, Long> cut : bytesByCut.entrySet()) {
      sum += cut.getValue();
      last = sum <= mostBytes ? cut.getKey() : last;
    }
    return last;
  }

  /** How many of the member's parts end with its last mark up to this cut. */
  private static int partsUpTo(GatedPartition member, String session, long cut) {
    int count = 0;
    int seen = 0;
    for (HeldPart part : member.held) {
      seen++;
      CutMark mark = part.mark();
      if (mark != null && isIn(mark, session)) {
        if (mark.cut() > cut) {
          break;
        }
        count = seen;
      }
    }
    return count;
  }

  private static long firstCutIn(GatedPartition member, String session) {
    return member.held.stream()
        .map(HeldPart::mark)
        .filter(mark -> isIn(mark, session))
        .mapToLong(mark -> Objects.requireNonNull(mark).cut())
        .findFirst()
        .orElseThrow();
  }

  static boolean isIn(@Nullable CutMark mark, String session) {
    return mark != null && mark.session().equals(session);
  }
}
