package io.distributary.source.dataset;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.KeyPredicates;
import io.distributary.source.state.GroupSizes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Publishes the dirty groups of a dataset without a key, as many as it can from one scan. */
final class GroupChanges {
  /** Through an index, each group costs a lookup. Without one, a scan serves any number. */
  private static final int MOST_BY_INDEX = 10_000;

  /** For more groups, fetching every row is cheaper than the server's comparing them. */
  private static final int MOST_FILTERED = 30_000;

  private static final int MOST_MESSAGES = 4_000;
  private static final int MOST_REMEMBERED = 10_000;

  private final DatasetLayout layout;
  private final GroupScanner scanner;
  private final GroupSizes sizes;
  private final Consumer<String> onStart;

  /** What the copies hold of groups with duplicates, which spares most of their messages. */
  private final Map<String, Held> held = new LinkedHashMap<>();

  private @Nullable Batch batch;
  private long scanMs;

  /** {@code digest} is that of every row, or empty if they differ. */
  private record Held(long count, String digest) {
    static Held of(ScannedGroups.Group group) {
      return new Held(group.count(), group.rows().size() == 1 ? group.rows().get(0).digest() : "");
    }
  }

  /** The groups of a scan that are yet to be published. They stay dirty until then. */
  private static final class Batch {
    final Set<List<String>> dirty;
    final NavigableMap<String, List<String>> valuesById;
    final ScannedGroups groups;
    @Nullable GroupPublication current;

    Batch(
        Set<List<String>> dirty,
        NavigableMap<String, List<String>> valuesById,
        ScannedGroups groups) {
      this.dirty = dirty;
      this.valuesById = valuesById;
      this.groups = groups;
    }
  }

  /** {@code onStart} is told each group's id before its first message. */
  GroupChanges(
      DatasetLayout layout, GroupScanner scanner, GroupSizes sizes, Consumer<String> onStart) {
    this.layout = layout;
    this.scanner = scanner;
    this.sizes = sizes;
    this.onStart = onStart;
  }

  /** See {@link DatasetRows#scanMs}. */
  long scanMs() {
    return batch == null ? scanMs : 0;
  }

  /** See {@link DatasetRows#readSome}. */
  @SuppressWarnings(
      "ReferenceEquality") // Another set has later changes, which a scan may not show.
  List<EncodedRow> readSome(
      DatasetQueries queries, boolean inBackground, Set<List<String>> dirty, int mostGroups) {
    Batch open = batch;
    if (open == null || open.dirty != dirty) {
      dropBatch();
      open = scan(queries, inBackground, dirty, mostGroups);
      batch = open;
    }
    List<String> ids = open.valuesById.keySet().stream().limit(KeyPredicates.MOST_KEYS).toList();
    Map<String, Long> most = sizes.most(ids);
    GroupPublication.Portion portion = new GroupPublication.Portion(MOST_MESSAGES);
    for (String id : ids) {
      if (portion.isFull()) {
        break;
      }
      GroupPublication current =
          open.current == null ? start(open.groups, id, most.getOrDefault(id, 1L)) : open.current;
      current.addTo(portion, scanner);
      open.current = current.isDone() ? null : current;
      if (current.isDone()) {
        dirty.remove(open.valuesById.remove(id));
        remember(current.group, most.containsKey(id));
      }
    }
    sizes.raise(portion.sizes);
    if (open.valuesById.isEmpty()) {
      dropBatch();
    }
    return portion.messages;
  }

  /**
   * A snapshot has scanned the table. Older rows must not follow its pages, and a copy that it
   * fills holds other rows than were last published as changes.
   */
  void forget() {
    dropBatch();
    held.clear();
  }

  private Batch scan(
      DatasetQueries queries, boolean inBackground, Set<List<String>> dirty, int mostGroups) {
    boolean hasIndex = !layout.rootKey().indexed().isEmpty();
    int mostByIndex =
        Math.min(mostGroups, layout.query() == null ? MOST_BY_INDEX : KeyPredicates.MOST_KEYS);
    NavigableMap<String, List<String>> valuesById = new TreeMap<>();
    dirty.stream()
        .limit(hasIndex ? mostByIndex : Integer.MAX_VALUE)
        .forEach(values -> valuesById.put(scanner.idOf(values), values));
    String filter =
        valuesById.size() > MOST_FILTERED ? null : GroupFilter.of(layout, valuesById.values());
    long startNs = TimeSource.SYSTEM.elapsedNs();
    ScannedGroups groups = scanner.scan(queries, inBackground, filter, valuesById::containsKey);
    scanMs = hasIndex ? 0 : TimeUnit.NANOSECONDS.toMillis(TimeSource.SYSTEM.elapsedNs() - startNs);
    return new Batch(dirty, valuesById, groups);
  }

  private GroupPublication start(ScannedGroups groups, String id, long most) {
    onStart.accept(id);
    ScannedGroups.Group group = groups.get(id);
    Held before = held.remove(id);
    if (before == null) {
      return new GroupPublication(groups, group, 0, most);
    }
    boolean sameRows =
        !before.digest().isEmpty() && before.digest().equals(Held.of(group).digest());
    return new GroupPublication(groups, group, sameRows ? before.count() : 0, before.count());
  }

  private void remember(ScannedGroups.Group group, boolean hadDuplicates) {
    if (hadDuplicates || group.count() > 1) {
      held.put(group.id(), Held.of(group));
    }
    if (held.size() > MOST_REMEMBERED) {
      held.remove(held.keySet().iterator().next());
    }
  }

  private void dropBatch() {
    if (batch != null) {
      batch.groups.close();
      batch = null;
    }
  }
}
