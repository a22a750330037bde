package io.distributary.source.capture.cascade;

import io.distributary.jdbc.Column;
import io.distributary.protocol.ColumnType;
import io.distributary.source.dataset.KeyText;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Replays row events in their order, with the cascades that they set off, over some rows of the
 * previous view.
 *
 * <p>A row is never removed: each version that it has had stays. So a cascade finds all the rows
 * that it really found, also if the view already shows some of the events, and at worst a few more.
 */
final class CascadeReplay {
  private static final int MOST_STEPS = 500_000;

  /** By link, the values that parents gave up. Their children in the previous view are needed. */
  final Map<CascadeLink, Set<List<String>>> vacated = new LinkedHashMap<>();

  /** The values of each watch in the rows that were reached, before and after. */
  final IdentityHashMap<LinkedTable.ReadingDataset, Set<List<String>>> dirty =
      new IdentityHashMap<>();

  /** The tables of which not all reached rows are known. */
  final Set<LinkedTable> failed = new HashSet<>();

  final ImageCompletion images = new ImageCompletion();

  private final CollationWeights weights;
  private final Map<CascadeLink, Children> children = new HashMap<>();
  private int steps;

  /** The rows that are known to have referred to each parent. */
  private final class Children {
    final Map<List<String>, Set<RowValues>> byParent = new HashMap<>();
    final Set<RowValues> ofUnknownParent = new LinkedHashSet<>();
    final List<Column> columns;

    Children(CascadeLink link) {
      this.columns = link.childColumns();
    }

    Set<RowValues> of(List<String> parent) {
      return RowValues.areKnown(parent)
          ? byParent.computeIfAbsent(weights.of(columns, parent), any -> new LinkedHashSet<>())
          : ofUnknownParent;
    }
  }

  CascadeReplay(CollationWeights weights) {
    this.weights = weights;
  }

  void add(LinkedTable table, RowValues row) {
    images.add(table, row);
    for (CascadeLink link : table.toParents) {
      List<String> parent = row.at(link.childPositions);
      if (parent != null) {
        children.computeIfAbsent(link, Children::new).of(parent).add(row);
      }
    }
  }

  void replay(RowChange event) {
    boolean lacksValues = ImageCompletion.lacksValues(event);
    List<RowChange> possible = lacksValues ? images.complete(event) : List.of(event);
    for (RowChange change : possible) {
      if (change.after() != null) {
        add(change.table(), change.after());
      }
      if (lacksValues) {
        change.table().readers.stream()
            .filter(reader -> reader.watch().byLoggedKey() != null)
            .forEach(reader -> markDirty(reader, change));
      }
    }
    (possible.isEmpty() ? List.of(event) : possible).forEach(this::followCascades);
  }

  private void followCascades(RowChange event) {
    Deque<RowChange> unfollowed = new ArrayDeque<>(List.of(event));
    // A table may refer to itself, and its rows to each other in a circle.
    Set<RowChange> seen = new HashSet<>();
    while (!unfollowed.isEmpty()) {
      RowChange change = unfollowed.remove();
      for (CascadeLink link : change.table().toChildren) {
        cascade(change, link).stream().filter(seen::add).forEach(unfollowed::add);
      }
    }
  }

  /** Returns what a parent's change does to its children. */
  private List<RowChange> cascade(RowChange change, CascadeLink link) {
    RowValues after = change.after();
    CascadeLink.ChildFate rule = after == null ? link.onDelete : link.onUpdate;
    List<String> old = change.before() == null ? null : change.before().at(link.parentPositions);
    if (rule == CascadeLink.ChildFate.UNTOUCHED
        || old == null
        || (after != null && old.equals(after.at(link.parentPositions)))) {
      return List.of();
    }
    if (!RowValues.areKnown(old)
        || !link.isComparable()
        || link.changesUnseen
        || steps > MOST_STEPS) {
      failed.add(link.child);
      return List.of();
    }
    vacated.computeIfAbsent(link, any -> new LinkedHashSet<>()).add(old);
    Children known = children.computeIfAbsent(link, Children::new);
    List<RowChange> caused = new ArrayList<>();
    for (RowValues row :
        Stream.concat(known.of(old).stream(), known.ofUnknownParent.stream()).toList()) {
      RowValues next =
          rule == CascadeLink.ChildFate.DELETED
              ? null
              : relinked(row, link, rule == CascadeLink.ChildFate.UPDATED ? after : null);
      if (next != null) {
        add(link.child, next);
      }
      RowChange result = new RowChange(link.child, row, next);
      markDirty(link, result);
      caused.add(result);
    }
    steps += caused.size();
    return caused;
  }

  private void markDirty(CascadeLink link, RowChange change) {
    for (LinkedTable.ReadingDataset reader : link.child.readers) {
      if (change.after() == null
          || Column.names(link.childColumns()).stream().anyMatch(reader.watch()::uses)) {
        markDirty(reader, change);
      }
    }
  }

  private void markDirty(LinkedTable.ReadingDataset reader, RowChange change) {
    for (RowValues image : change.images().toList()) {
      List<String> values = image.of(reader.watch(), reader.positions());
      if (values != null && !RowValues.areKnown(values)) {
        failed.add(change.table());
      } else if (values != null) {
        dirty.computeIfAbsent(reader, any -> new LinkedHashSet<>()).add(values);
      }
    }
  }

  /** The row with the parent's new values, or with NULLs if there is no parent. */
  private static RowValues relinked(RowValues row, CascadeLink link, @Nullable RowValues parent) {
    List<@Nullable String> values = new ArrayList<>(row.values());
    for (int i = 0; i < link.childPositions.length; i++) {
      String value = parent == null ? null : parent.values().get(link.parentPositions[i]);
      ColumnType type = link.child.columns().get(link.childPositions[i]).type();
      // A CHAR drops the trailing spaces that its parent's VARCHAR keeps.
      boolean isText = value != null && type.family() == ColumnType.Family.TEXT;
      values.set(
          link.childPositions[i], isText ? KeyText.of(type, Objects.requireNonNull(value)) : value);
    }
    return new RowValues(values);
  }
}
