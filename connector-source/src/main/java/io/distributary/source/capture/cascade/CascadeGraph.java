package io.distributary.source.capture.cascade;

import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.WatchedColumns;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The foreign keys whose cascades reach a task's datasets unseen by the binlog, and the tables
 * whose row images can lack a dataset's key. Immutable.
 */
public final class CascadeGraph {
  private final ServerInfo server;
  private final Map<TableName, LinkedTable> tables = new HashMap<>();
  private final Map<LinkName, CascadeLink> links = new HashMap<>();
  private final Map<LinkedTable, List<TableDescription.ForeignKey>> foreignKeys = new HashMap<>();
  private final Map<String, String> fingerprints = new HashMap<>();

  private record LinkName(LinkedTable child, TableDescription.ForeignKey key) {}

  public CascadeGraph(Map<String, DatasetLayout> layouts, ServerInfo server) {
    this.server = server;
    layouts.forEach(
        (dataset, layout) -> {
          if (layout.watches().stream()
              .anyMatch(watch -> watch.isOnParent() || watch.byLoggedKey() != null)) {
            add(dataset, layout);
          }
        });
    links.forEach(
        (name, link) ->
            link.changesUnseen = changeUnseen(name.child(), name.key().columns(), new HashSet<>()));
    tables.values().forEach(LinkedTable::decideOnNewRows);
  }

  public @Nullable LinkedTable table(TableName name) {
    return tables.get(server.fold(name));
  }

  /** The datasets that need the previous view. */
  public Set<String> datasets() {
    return fingerprints.keySet();
  }

  /** Whether the dataset has the same layout in both. */
  public boolean agreesWith(CascadeGraph other, String dataset) {
    return Objects.equals(fingerprints.get(dataset), other.fingerprints.get(dataset));
  }

  private void add(String dataset, DatasetLayout layout) {
    fingerprints.put(dataset, layout.fingerprint());
    for (WatchedColumns watch : layout.watches()) {
      LinkedTable table = tableOf(watch);
      table.datasets.add(dataset);
      foreignKeys.put(table, watch.table().foreignKeys());
      if (!watch.isOnParent()) {
        table.readers.add(
            new LinkedTable.ReadingDataset(dataset, watch, table.track(watch.columns())));
      }
      WatchedColumns byLoggedKey = watch.byLoggedKey();
      if (byLoggedKey != null) {
        table.loggedKey = table.track(byLoggedKey.columns());
      }
      for (TableDescription.ForeignKey key : watch.table().foreignKeys()) {
        // The layout watches a parent for just those kinds of change that can reach the dataset.
        layout.watches().stream()
            .filter(WatchedColumns::isOnParent)
            .filter(parent -> server.fold(parent.table().name()).equals(server.fold(key.parent())))
            .forEach(parent -> link(watch, key, parent));
      }
    }
  }

  private void link(WatchedColumns child, TableDescription.ForeignKey key, WatchedColumns parent) {
    boolean onDelete = parent.on() == WatchedColumns.On.DELETE;
    String rule = onDelete ? key.onDelete() : key.onUpdate();
    boolean sets = rule.startsWith("SET");
    if (!sets && !rule.equals("CASCADE")) {
      return;
    }
    CascadeLink link =
        links.computeIfAbsent(
            new LinkName(tableOf(child), key),
            name -> {
              CascadeLink made =
                  new CascadeLink(
                      tableOf(parent),
                      parent.table().columnsNamed(key.parentColumns()),
                      name.child(),
                      child.table().columnsNamed(key.columns()));
              made.parent.toChildren.add(made);
              made.child.toParents.add(made);
              return made;
            });
    if (onDelete) {
      link.onDelete = sets ? CascadeLink.ChildFate.NULLED : CascadeLink.ChildFate.DELETED;
    } else if (sets) {
      link.onUpdate = CascadeLink.ChildFate.NULLED;
    }
    // Even if no dataset shows it, a parent's new key decides which rows its delete then reaches.
    if (key.onUpdate().equals("CASCADE")) {
      link.onUpdate = CascadeLink.ChildFate.UPDATED;
    }
  }

  /** Whether an update can cascade to these columns from a table whose events are not replayed. */
  private boolean changeUnseen(LinkedTable table, List<String> columns, Set<LinkName> followed) {
    for (TableDescription.ForeignKey key : foreignKeys.getOrDefault(table, List.of())) {
      LinkName name = new LinkName(table, key);
      if (key.onUpdate().equals("CASCADE")
          && !Collections.disjoint(key.columns(), columns)
          && followed.add(name)) {
        CascadeLink link = links.get(name);
        if (link == null || changeUnseen(link.parent, key.parentColumns(), followed)) {
          return true;
        }
      }
    }
    return false;
  }

  private LinkedTable tableOf(WatchedColumns watch) {
    TableName name = watch.table().name();
    return tables.computeIfAbsent(server.fold(name), folded -> new LinkedTable(name));
  }
}
