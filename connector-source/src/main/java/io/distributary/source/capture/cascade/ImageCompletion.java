package io.distributary.source.capture.cascade;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Fills in what minimal row images leave out, from the previous view's rows and the events since.
 * That view may already show the first events, so a row can have several possible versions.
 */
final class ImageCompletion {
  /** The logged keys of the rows whose images were incomplete. Those of the view are needed. */
  final Map<LinkedTable, Set<List<String>>> incomplete = new LinkedHashMap<>();

  private final Map<LinkedTable, Map<List<String>, Set<RowValues>>> versions = new HashMap<>();

  void add(LinkedTable table, RowValues row) {
    List<String> key = row.at(table.loggedKey);
    if (key != null && !key.isEmpty()) {
      rowsOf(table).computeIfAbsent(key, any -> new LinkedHashSet<>()).add(row);
    }
  }

  /** Whether {@link #complete} is needed for this event. */
  static boolean lacksValues(RowChange event) {
    return event.table().loggedKey.length > 0
        && event.before() != null
        && event.before().values().contains(RowValues.UNKNOWN);
  }

  /**
   * The event for each version that its row may have had, which it forgets. There is none if the
   * view shows the event's result already; the cut before has then named its keys.
   */
  List<RowChange> complete(RowChange event) {
    LinkedTable table = event.table();
    List<String> key = Objects.requireNonNull(event.before()).at(table.loggedKey);
    if (key == null || !RowValues.areKnown(key)) {
      return List.of(event);
    }
    incomplete.computeIfAbsent(table, any -> new LinkedHashSet<>()).add(key);
    return Objects.requireNonNullElse(rowsOf(table).remove(key), Set.<RowValues>of()).stream()
        .map(version -> event.map(table, image -> filled(image, version)))
        .toList();
  }

  private Map<List<String>, Set<RowValues>> rowsOf(LinkedTable table) {
    return versions.computeIfAbsent(table, any -> new HashMap<>());
  }

  private static RowValues filled(RowValues image, RowValues version) {
    List<@Nullable String> values = new ArrayList<>(image.values());
    for (int i = 0; i < values.size(); i++) {
      if (RowValues.UNKNOWN.equals(values.get(i))) {
        values.set(i, version.values().get(i));
      }
    }
    return new RowValues(values);
  }
}
