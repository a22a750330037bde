package io.distributary.source.catalog;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableDescription.ForeignKey;
import io.distributary.source.dataset.JoinPath;
import io.distributary.source.dataset.WatchedColumns;
import io.distributary.source.dataset.WatchedColumns.Effect;
import io.distributary.source.dataset.WatchedColumns.On;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A foreign key's cascade changes rows unseen by triggers and binlog, so the parents are watched
 * too. Where a parent's values do not name the dataset's keys, its change is a doubt, unless binlog
 * capture can name them from an earlier read view.
 */
final class CascadeWatches {
  private final DatasetTables tables;
  private final Map<String, WatchedColumns> watches = new LinkedHashMap<>();

  CascadeWatches(DatasetTables tables) {
    this.tables = tables;
  }

  List<WatchedColumns> watches() {
    return List.copyOf(watches.values());
  }

  /**
   * Adds a watch on the table at the end of {@code path}, and on each parent that cascades to it.
   */
  void add(WatchedColumns watch, JoinPath path) throws SQLException {
    watches.putIfAbsent(watch.id(), watch);
    follow(watch, path);
  }

  private void follow(WatchedColumns watch, @Nullable JoinPath path) throws SQLException {
    for (ForeignKey key : watch.table().foreignKeys()) {
      boolean changesWatched =
          watch.columns().stream().anyMatch(column -> position(key, column) >= 0);
      boolean anyChange = watch.on() == On.ANY_CHANGE;
      boolean seesUpdate = anyChange || (watch.on() == On.NEW_VALUE && changesWatched);
      if (key.onDelete().equals("CASCADE")
          ? watch.on() != On.NEW_VALUE
          : key.onDelete().startsWith("SET") && seesUpdate) {
        addParent(onParent(watch, key, On.DELETE));
      }
      if (seesUpdate && key.onUpdate().equals("CASCADE") && !changesWatched && path != null) {
        // The children keep their keys, and are found by the parent's new values.
        TableDescription parent = tables.get(key.parent());
        Effect lookup = new WatchedColumns.Lookup(path, watch.table().columnsNamed(key.columns()));
        addParent(
            new WatchedColumns(
                parent, parent.columnsNamed(key.parentColumns()), On.NEW_VALUE, lookup));
      } else if (seesUpdate
          && (key.onUpdate().equals("CASCADE") || key.onUpdate().startsWith("SET"))) {
        addParent(onParent(watch, key, On.NEW_VALUE));
      }
    }
  }

  private void addParent(WatchedColumns watch) throws SQLException {
    if (watches.putIfAbsent(watch.id(), watch) == null) {
      follow(watch, null);
    }
  }

  private WatchedColumns onParent(WatchedColumns child, ForeignKey key, On on) throws SQLException {
    TableDescription parent = tables.get(key.parent());
    List<Column> referenced = parent.columnsNamed(key.parentColumns());
    boolean namesKeys =
        !(child.effect() instanceof WatchedColumns.Doubt)
            && !child.namesGroups()
            && child.columns().stream().allMatch(column -> position(key, column) >= 0)
            && (on == On.DELETE || child.columns().size() == referenced.size())
            && (child.effect() instanceof WatchedColumns.Lookup
                || child.columns().stream().allMatch(CascadeWatches::isExact));
    if (namesKeys) {
      List<Column> same =
          child.columns().stream().map(column -> referenced.get(position(key, column))).toList();
      return new WatchedColumns(parent, same, on, child.effect());
    }
    String reason = "a change in " + parent.name() + " cascaded to " + child.table().name();
    return new WatchedColumns(parent, referenced, on, new WatchedColumns.Doubt(reason));
  }

  /**
   * A child's text can differ from its parent's in case or trailing spaces, and so be another key.
   */
  private static boolean isExact(Column column) {
    return column.collation() == null;
  }

  private static int position(ForeignKey key, Column column) {
    return key.columns().indexOf(column.name());
  }
}
