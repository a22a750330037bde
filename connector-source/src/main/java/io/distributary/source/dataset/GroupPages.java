package io.distributary.source.dataset;

import io.distributary.source.state.GroupSizes;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The pages of a snapshot of a dataset without a key. No range of such a table can be read alone,
 * so all come from one scan, in the order of their groups' ids. A group that has changed since the
 * scan is left out: the change has published all its rows, and newer ones.
 */
final class GroupPages {
  private static final int MOST_ROWS = 4_000;

  /** Past this many changed groups, it forgets them and scans again. */
  private static final int MOST_CHANGED = 200_000;

  private final GroupScanner scanner;
  private final GroupSizes sizes;
  private final Set<String> changed = new HashSet<>();
  private @Nullable ScannedGroups groups;
  private @Nullable GroupPublication current;

  /** Of the group that the last page ended with, or in. */
  private String reached = "";

  GroupPages(GroupScanner scanner, GroupSizes sizes) {
    this.scanner = scanner;
    this.sizes = sizes;
  }

  void noteChange(String id) {
    if (groups != null
        && id.compareTo(reached) >= 0
        && changed.add(id)
        && changed.size() > MOST_CHANGED) {
      close();
    }
  }

  /** Whether the last scan serves the page after this. */
  boolean continues(List<String> after) {
    return groups != null && after.equals(List.of(reached));
  }

  /** The group that {@code after} names comes again, since a page may have ended within it. */
  void scan(DatasetQueries queries, boolean inBackground, List<String> after) {
    close();
    String from = after.isEmpty() ? "" : after.get(0);
    groups = scanner.scan(queries, inBackground, null, id -> id.compareTo(from) >= 0);
    reached = "";
    sizes.forgetOld();
  }

  DatasetReader.Page next(int mostRows) {
    ScannedGroups scanned = Objects.requireNonNull(groups);
    GroupPublication.Portion portion = new GroupPublication.Portion(Math.min(MOST_ROWS, mostRows));
    while (!portion.isFull()) {
      if (current == null || current.isDone() || changed.contains(reached)) {
        String id = scanned.idAfter(reached);
        if (id == null) {
          close();
          break;
        }
        reached = id;
        current = new GroupPublication(scanned, scanned.get(id), 0, 0);
      } else {
        current.addTo(portion, scanner);
      }
    }
    sizes.raise(portion.sizes);
    return new DatasetReader.Page(
        portion.messages, List.of(reached), portion.messages.size(), groups == null);
  }

  private void close() {
    if (groups != null) {
      groups.close();
    }
    groups = null;
    current = null;
    changed.clear();
  }
}
