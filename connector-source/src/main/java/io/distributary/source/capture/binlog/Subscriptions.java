package io.distributary.source.capture.binlog;

import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.TableName;
import io.distributary.source.capture.cascade.CascadeGraph;
import io.distributary.source.capture.statement.StatementEffect;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.TableDependency;
import io.distributary.source.dataset.WatchedColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** The watches of a task's datasets, by table. Immutable. */
final class Subscriptions {
  private final Map<String, DatasetLayout> layouts;
  private final ResumePoints resumed;
  private final ServerInfo server;
  private final CascadeGraph cascades;
  private final Map<TableName, List<Subscription>> byTable = new HashMap<>();

  /** A dataset's watch. What became visible before {@code since} is published already. */
  record Subscription(String dataset, WatchedColumns watch, BinlogPosition since) {
    Subscription with(WatchedColumns other) {
      return new Subscription(dataset, other, since);
    }
  }

  Subscriptions(Map<String, DatasetLayout> layouts, ResumePoints resumed, ServerInfo server) {
    this.layouts = Map.copyOf(layouts);
    this.resumed = resumed;
    this.server = server;
    this.cascades = new CascadeGraph(layouts, server);
    layouts.forEach(
        (dataset, layout) ->
            layout
                .watches()
                .forEach(watch -> add(new Subscription(dataset, watch, since(dataset)))));
  }

  List<Subscription> to(TableName table) {
    return byTable.getOrDefault(server.fold(table), List.of());
  }

  CascadeGraph cascades() {
    return cascades;
  }

  BinlogPosition since(String dataset) {
    return resumed.since(dataset);
  }

  List<String> datasetsWatching(Predicate<TableName> table) {
    return byTable.entrySet().stream()
        .filter(watched -> table.test(watched.getKey()))
        .flatMap(watched -> watched.getValue().stream())
        .map(Subscription::dataset)
        .distinct()
        .toList();
  }

  /** What DDL on a table means for each dataset that watches it. */
  List<LoggedChange> changesOf(StatementEffect.OnTable ddl) {
    Map<String, LoggedChange> byDataset = new LinkedHashMap<>();
    for (Subscription to : to(ddl.table())) {
      TableName table = to.watch().table().name();
      TableDependency dependency =
          Objects.requireNonNull(
              Objects.requireNonNull(layouts.get(to.dataset())).dependencies().get(table));
      byDataset.put(
          to.dataset(),
          ddl.disturbs().test(dependency)
              ? new LoggedChange.UnnamedRows(
                  to.dataset(), "DDL may have changed the rows or columns of " + table)
              : new LoggedChange.AlteredTable(to.dataset()));
    }
    return List.copyOf(byDataset.values());
  }

  /** The datasets that had another layout then, or none. */
  List<String> changedSince(Subscriptions earlier) {
    return equals(earlier)
        ? List.of()
        : layouts.entrySet().stream()
            .filter(
                now -> {
                  DatasetLayout then = earlier.layouts.get(now.getKey());
                  return then == null || !then.fingerprint().equals(now.getValue().fingerprint());
                })
            .map(Map.Entry::getKey)
            .toList();
  }

  private void add(Subscription subscription) {
    byTable
        .computeIfAbsent(
            server.fold(subscription.watch().table().name()), table -> new ArrayList<>())
        .add(subscription);
  }
}
