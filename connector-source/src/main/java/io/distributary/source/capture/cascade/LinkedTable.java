package io.distributary.source.capture.cascade;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableName;
import io.distributary.source.dataset.WatchedColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table that cascades start from or reach. Only {@link CascadeGraph}'s constructor changes it.
 */
public final class LinkedTable {
  final List<CascadeLink> toChildren = new ArrayList<>();
  final List<CascadeLink> toParents = new ArrayList<>();
  final List<ReadingDataset> readers = new ArrayList<>();

  /** The datasets that read this table or one that it cascades to. */
  final Set<String> datasets = new HashSet<>();

  /**
   * Where the columns are that every row image has; empty unless a dataset's key is not among them.
   */
  int[] loggedKey = {};

  private final TableName name;
  private final List<Column> columns = new ArrayList<>();
  private boolean needsNewRows;

  /** A dataset's watch on this table, and where its columns are among the tracked ones. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record ReadingDataset(String name, WatchedColumns watch, int[] positions) {}

  LinkedTable(TableName name) {
    this.name = name;
  }

  public TableName name() {
    return name;
  }

  /** The tracked columns: those of its links, and those that datasets watch. */
  public List<Column> columns() {
    return columns;
  }

  /** Whether any of its row events can matter to a cascade. */
  public boolean needsEvents() {
    return needsNewRows || needsDeletes();
  }

  /** Whether this event starts a cascade, or puts a row where a later one would find it. */
  public boolean needs(@Nullable RowValues before, @Nullable RowValues after) {
    if (before == null || after == null) {
      return before == null ? needsNewRows : needsDeletes();
    }
    return !before.equals(after);
  }

  /** Returns the columns' positions among the tracked ones. */
  int[] track(List<Column> wanted) {
    for (Column column : wanted) {
      if (positionOf(column) < 0) {
        columns.add(column);
      }
    }
    return wanted.stream().mapToInt(this::positionOf).toArray();
  }

  List<Column> columnsAt(int[] positions) {
    return Arrays.stream(positions).mapToObj(columns::get).toList();
  }

  private boolean needsDeletes() {
    return !toChildren.isEmpty() || loggedKey.length > 0;
  }

  /** -1 if it is not tracked. */
  int positionOf(Column column) {
    return Column.names(columns).indexOf(column.name());
  }

  /**
   * A row that is newer than the previous view is dirty by its own event, which is enough unless a
   * cascade goes on from it or changes its watched values, a view ignores that event, or it must
   * complete a later image.
   */
  void decideOnNewRows() {
    needsNewRows = loggedKey.length > 0;
    for (CascadeLink link : toParents) {
      needsNewRows |= !toChildren.isEmpty();
      for (ReadingDataset reader : readers) {
        for (String column : Column.names(link.childColumns())) {
          needsNewRows |=
              !reader.watch().uses(column)
                  || ((link.onUpdate == CascadeLink.ChildFate.UPDATED
                          || reader.watch().namesGroups())
                      && Column.names(reader.watch().columns()).contains(column));
        }
      }
    }
  }
}
