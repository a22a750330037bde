package io.distributary.source.capture.cascade;

import io.distributary.base.TimeSource;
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
  private final ChildLookup lookup;
  private final CollationWeights weights;
  private final Map<LinkedTable, List<RowValues>> fetched = new LinkedHashMap<>();
  private final Map<CascadeLink, Set<List<String>>> asked = new HashMap<>();
  private final Set<LinkedTable> failed = new HashSet<>();

  CascadeSearch(List<RowChange> events, ViewConnection previous, TimeSource time) {
    this.events = events;
    this.lookup = new ChildLookup(previous, time);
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
        foundMore |= fetch(each.getKey(), each.getValue());
      }
      if (!foundMore) {
        replay.failed.addAll(failed);
        return replay;
      }
    }
  }

  /** Returns whether it found any rows. */
  private boolean fetch(CascadeLink link, Set<List<String>> parents) throws InterruptedException {
    Set<List<String>> before = asked.computeIfAbsent(link, any -> new HashSet<>());
    List<List<String>> fresh = parents.stream().filter(before::add).toList();
    if (fresh.isEmpty() || failed.contains(link.child)) {
      return false;
    }
    List<RowValues> rows = lookup.childrenOf(link, fresh).orElse(null);
    if (rows == null) {
      failed.add(link.child);
      return false;
    }
    weights.learn(link.child, rows);
    fetched.computeIfAbsent(link.child, any -> new ArrayList<>()).addAll(rows);
    return !rows.isEmpty();
  }
}
