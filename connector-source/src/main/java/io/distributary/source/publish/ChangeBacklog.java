package io.distributary.source.publish;

import io.distributary.jdbc.KeyPredicates;
import io.distributary.source.capture.Changes;
import io.distributary.source.dataset.DatasetRows;
import io.distributary.source.dataset.EncodedRow;
import io.distributary.source.dataset.ShardSet;
import io.distributary.source.dataset.WatchedColumns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A dataset's changes that are still to be read, and how far capture has come once they are. While
 * a read works on it, nothing else does.
 */
final class ChangeBacklog {
  /** Lookups pause at this many dirty keys, which bounds memory whatever they fan out to. */
  private static final int ENOUGH_KEYS = 20_000;

  /**
   * That of an index on numbers, or on texts of one length. The source and a MySQL copy are faster
   * with neighbouring rows.
   */
  private static final Comparator<List<String>> ROUGH_INDEX_ORDER =
      (one, other) -> {
        String a = one.get(0);
        String b = other.get(0);
        return a.length() == b.length() ? a.compareTo(b) : a.length() - b.length();
      };

  final List<Long> changeRows = new ArrayList<>();

  @Nullable String position;
  long reachedMs;
  long mark;

  private final IdentityHashMap<WatchedColumns.Lookup, Set<List<String>>> lookups =
      new IdentityHashMap<>();
  private Set<List<String>> dirty = new LinkedHashSet<>();
  private boolean isSorted;
  private long committedMs = Long.MAX_VALUE;

  /**
   * What one read gave.
   *
   * @param asked how many keys or values it settled
   * @param tooManyKeys whether a lookup led to more keys than can be kept
   */
  record Portion(List<EncodedRow> messages, int asked, boolean tooManyKeys) {}

  /** Values for a watch that DDL has done away with are covered by the snapshot that follows it. */
  void add(Changes.Dirty changes, List<WatchedColumns> watches) {
    committedMs = Math.min(committedMs, changes.oldestMs());
    changeRows.addAll(changes.changeRows());
    changes.forEach(
        (watch, values) -> {
          if (watches.stream().noneMatch(own -> own.accepts(watch)) || values.isEmpty()) {
            return;
          }
          if (watch.effect() instanceof WatchedColumns.Lookup lookup) {
            lookups.merge(lookup, values, ChangeBacklog::union);
          } else {
            dirty = union(dirty, ShardSet.inShard(watch.shard(), values));
          }
        });
  }

  void reach(Changes batch, String dataset) {
    String reached = batch.positionOf(dataset);
    position = reached == null ? position : reached;
    reachedMs = Math.max(reachedMs, batch.reachedMs());
    mark = Math.max(mark, batch.mark());
  }

  /** When the oldest of the changes was committed. */
  long committedMs() {
    return committedMs;
  }

  /** Its keys, and the values that lead to more. */
  int size() {
    int size = dirty.size();
    for (Set<List<String>> values : lookups.values()) {
      size += values.size();
    }
    return size;
  }

  /** One that reaches as far, with nothing to read. */
  ChangeBacklog withoutValues() {
    ChangeBacklog empty = new ChangeBacklog();
    empty.changeRows.addAll(changeRows);
    empty.position = position;
    empty.reachedMs = reachedMs;
    empty.mark = mark;
    return empty;
  }

  void dropLookups() {
    lookups.clear();
  }

  void dropKeys() {
    dirty.clear();
  }

  /** Does one read, and removes what that has settled. If it throws, nothing is removed. */
  Portion readSome(DatasetRows rows, int most) {
    if (!lookups.isEmpty() && dirty.size() < ENOUGH_KEYS) {
      return lookUp(rows, Math.min(most, KeyPredicates.MOST_KEYS));
    }
    int before = dirty.size();
    if (!isSorted && before > KeyPredicates.MOST_KEYS) {
      dirty =
          dirty.stream()
              .sorted(ROUGH_INDEX_ORDER)
              .collect(Collectors.toCollection(() -> new LinkedHashSet<>(2 * before)));
      isSorted = true;
    }
    List<EncodedRow> messages = before == 0 ? List.of() : rows.readSome(dirty, most);
    return new Portion(messages, before - dirty.size(), false);
  }

  private Portion lookUp(DatasetRows rows, int most) {
    WatchedColumns.Lookup lookup = lookups.keySet().iterator().next();
    Set<List<String>> all = Objects.requireNonNull(lookups.get(lookup));
    List<List<String>> values = all.stream().limit(most).toList();
    Optional<List<List<String>>> keys = rows.lookUp(lookup, values);
    values.forEach(all::remove);
    if (all.isEmpty()) {
      lookups.remove(lookup);
    }
    keys.ifPresent(dirty::addAll);
    return new Portion(List.of(), values.size(), keys.isEmpty());
  }

  private static Set<List<String>> union(Set<List<String>> older, Set<List<String>> newer) {
    if (older.isEmpty()) {
      return newer;
    }
    older.addAll(newer);
    return older;
  }
}
