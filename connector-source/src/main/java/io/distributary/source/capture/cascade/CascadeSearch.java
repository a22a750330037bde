package io.distributary.source.capture.cascade;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.Column;
import io.distributary.source.connection.ViewConnection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Names the rows that the cascades of some events reached, fetching children level by level. */
final class CascadeSearch {
  private final List<RowChange> events;
  private final PreviousRows lookup;
  private final CollationWeights weights;
  private final Map<LinkedTable, List<RowValues>> fetched = new LinkedHashMap<>();
  private final Map<Question, Set<List<String>>> asked = new HashMap<>();
  private final Set<LinkedTable> failed = new HashSet<>();

  /** A way to ask for a table's rows. */
  private record Question(LinkedTable table, List<Column> columns) {}

  CascadeSearch(List<RowChange> events, ViewConnection previous, TimeSource time) {
    this.events = events;
    this.lookup = new PreviousRows(previous, time);
    this.weights = new CollationWeights(previous);
  }

  /** Returns the first replay that needs no further rows. */
  CascadeReplay run() throws InterruptedException {
    events.stream()
        .collect(
            Collectors.groupingBy(
                RowChange::table, Collectors.flatMapping(RowChange::images, Collectors.toList())))
        .forEach(weights::learn);
    while (true) {
      CascadeReplay replay = new CascadeReplay(weights);
      fetched.forEach((table, rows) -> rows.forEach(row -> replay.add(table, row)));
      events.forEach(replay::replay);
      boolean foundMore = false;
      for (Map.Entry<CascadeLink, Set<List<String>>> each : replay.vacated.entrySet()) {
        foundMore |= fetch(each.getKey().child, each.getKey().childPositions, each.getValue());
      }
      for (Map.Entry<LinkedTable, Set<List<String>>> each : replay.images.incomplete.entrySet()) {
        foundMore |= fetch(each.getKey(), each.getKey().loggedKey, each.getValue());
      }
      if (!foundMore) {
        replay.failed.addAll(failed);
        return replay;
      }
    }
  }

  /** Returns whether it found any rows. */
  private boolean fetch(LinkedTable table, int[] positions, Set<List<String>> values)
      throws InterruptedException {
    List<Column> columns = table.columnsAt(positions);
    Set<List<String>> before =
        asked.computeIfAbsent(new Question(table, columns), any -> new HashSet<>());
    List<List<String>> fresh = values.stream().filter(before::add).toList();
    if (fresh.isEmpty() || failed.contains(table)) {
      return false;
    }
    List<RowValues> rows = lookup.rowsWith(table, columns, fresh).orElse(null);
    if (rows == null) {
      failed.add(table);
      return false;
    }
    weights.learn(table, rows);
    fetched.computeIfAbsent(table, any -> new ArrayList<>()).addAll(rows);
    return !rows.isEmpty();
  }
}
