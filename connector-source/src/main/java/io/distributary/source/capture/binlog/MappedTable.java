package io.distributary.source.capture.binlog;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableDescription;
import io.distributary.protocol.ColumnType;
import io.distributary.source.capture.binlog.Subscriptions.Subscription;
import io.distributary.source.capture.cascade.LinkedTable;
import io.distributary.source.capture.cascade.RowChange;
import io.distributary.source.capture.cascade.RowValues;
import io.distributary.source.dataset.Checksums;
import io.distributary.source.dataset.WatchedColumns;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads the watched columns out of one table's row events, and passes over the other cells. Columns
 * are found by their position in a layout that may be older or newer than the event, so the table
 * may have had fewer or more. An event from before or after DDL that moves the watched ones may
 * give wrong keys. That is harmless: a key is only a reason to read, and such DDL leads to a
 * snapshot.
 */
final class MappedTable {
  private static final int PARTIAL_JSON_OPTION = 1;

  private final CellType[] cells;
  private final @Nullable Column[] watched;
  private final boolean[] checksummed;
  private final List<Watch> watches;
  private final @Nullable LinkedTable linked;
  private final int[] linkedPositions;
  private final RowImage first;
  private final RowImage second;
  private final VersionedRows versioned;

  /** The kinds of row event. */
  enum RowOperation {
    INSERT,
    UPDATE,
    /** MySQL's update with differences of JSON values. */
    PARTIAL_UPDATE,
    DELETE;

    boolean isUpdate() {
      return this == UPDATE || this == PARTIAL_UPDATE;
    }
  }

  /** Is told of each changed row. */
  interface RowListener {
    void dirty(Subscription subscription, List<String> values);

    void linkedRowChanged(RowChange change);
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Watch(
      Subscription subscription, int[] positions, int[] used, @Nullable ByLoggedKey byLoggedKey) {}

  /**
   * For images that lack a key.
   *
   * @param present finds the key that the row has now
   * @param lost reports that it had another, which only an earlier read view can name
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record ByLoggedKey(int[] positions, Subscription present, Subscription lost) {}

  /** From the rest of a table map. Throws a RuntimeException if it does not fit the watches. */
  MappedTable(EventBytes map, List<Subscription> subscriptions, @Nullable LinkedTable linkedTable) {
    EventBytes codes = map.slice(map.packed());
    EventBytes meta = map.slice(map.packed());
    this.cells = new CellType[codes.remaining()];
    Arrays.setAll(cells, i -> CellType.read(codes.nextByte(), meta));
    this.watched = new Column[cells.length];
    this.checksummed = new boolean[cells.length];
    this.versioned = new VersionedRows(subscriptions.get(0).watch().table(), cells);
    this.first = new RowImage(cells, watched, checksummed);
    this.second = new RowImage(cells, watched, checksummed);
    this.watches = subscriptions.stream().map(this::watch).toList();
    this.linked = linkedTable != null && linkedTable.needsEvents() ? linkedTable : null;
    List<Column> linkedColumns = linked == null ? List.of() : linked.columns();
    this.linkedPositions = decode(linkedColumns);
    for (Subscription subscription : subscriptions) {
      for (Column column : linkedColumns) {
        subscription
            .watch()
            .table()
            .column(column.name())
            .ifPresent(own -> requireAlike(own, column));
      }
    }
  }

  /**
   * Reads from an event's column count on. Throws a RuntimeException if it does not fit the map.
   */
  void read(RowOperation operation, EventBytes event, boolean compressed, RowListener listener) {
    if (event.packed() != cells.length) {
      throw new IllegalArgumentException("column count");
    }
    BitSet inFirst = BitSet.valueOf(event.copy(RowImage.bitmapBytes(cells.length)));
    BitSet inSecond =
        operation.isUpdate()
            ? BitSet.valueOf(event.copy(RowImage.bitmapBytes(cells.length)))
            : inFirst;
    EventBytes rows = compressed ? event.inflate(EventReader.LARGEST_EVENT) : event;
    while (rows.remaining() > 0) {
      int left = rows.remaining();
      first.read(rows, inFirst, null);
      if (operation == RowOperation.PARTIAL_UPDATE) {
        skipJsonOptions(rows);
      }
      if (operation.isUpdate()) {
        second.read(rows, inSecond, first);
      }
      if (rows.remaining() == left) {
        throw new IllegalArgumentException("empty image");
      }
      RowOperation meant =
          operation.isUpdate() && versioned.isDelete(first, second, rows)
              ? RowOperation.DELETE
              : operation;
      for (Watch watch : watches) {
        report(meant, watch, rows, listener);
      }
      if (linked != null) {
        reportLinked(meant, linked, listener);
      }
    }
  }

  /** Null if the event cannot be made small enough to {@link #read}. */
  @Nullable EventBytes shorten(LargeRowEvent event, RowOperation operation, int type)
      throws IOException {
    return event.shortened(
        cells,
        cell -> watched[cell] != null || checksummed[cell],
        EventType.hasExtraData(type),
        operation.isUpdate());
  }

  private Watch watch(Subscription subscription) {
    WatchedColumns watch = subscription.watch();
    for (int i = 0; i < cells.length; i++) {
      // MariaDB's old format of fractional times has a size that the map does not tell.
      if (cells[i].isOldTemporal() && !hasWholeSeconds(watch.table(), i)) {
        throw new IllegalArgumentException("old temporal format");
      }
    }
    return new Watch(
        subscription,
        decode(watch.columns()),
        positionsOf(watch.used()),
        byLoggedKey(subscription));
  }

  private @Nullable ByLoggedKey byLoggedKey(Subscription subscription) {
    WatchedColumns present = subscription.watch().byLoggedKey();
    if (present == null) {
      return null;
    }
    WatchedColumns lost =
        new WatchedColumns(
            present.table(),
            present.columns(),
            WatchedColumns.On.DELETE,
            new WatchedColumns.Doubt(
                "a row image of " + present.table().name() + " lacks the key that its row had"));
    return new ByLoggedKey(
        decode(present.columns()), subscription.with(present), subscription.with(lost));
  }

  private static boolean hasWholeSeconds(TableDescription table, int position) {
    return table.columns().stream()
        .anyMatch(
            column ->
                column.position() == position
                    && column.type().name().contains("time")
                    && column.type().length() <= 0);
  }

  /** The datasets of a table follow its DDL one by one, and share the images meanwhile. */
  private static void requireAlike(@Nullable Column known, Column column) {
    if (known != null && !known.isStoredLike(column)) {
      throw new IllegalArgumentException("layouts of different ages");
    }
  }

  /** Has the images decode these columns, and returns where they keep their texts. */
  private int[] decode(List<Column> columns) {
    return columns.stream().mapToInt(this::decode).toArray();
  }

  private int decode(Column column) {
    int position = column.position();
    if (Checksums.is(column)) {
      checksummed[position] = true;
      return cells.length + position;
    }
    if (!cells[position].holds(column.type())) {
      throw new IllegalArgumentException("column type");
    }
    requireAlike(watched[position], column);
    watched[position] = column;
    return position;
  }

  private static int[] positionsOf(List<Column> columns) {
    return columns.stream().mapToInt(Column::position).toArray();
  }

  /** A partial update's second image starts with options, and then a bit for each JSON column. */
  private void skipJsonOptions(EventBytes rows) {
    if ((rows.packed() & PARTIAL_JSON_OPTION) != 0) {
      long jsonColumns =
          Arrays.stream(cells).filter(cell -> cell.family() == ColumnType.Family.JSON).count();
      rows.skip(RowImage.bitmapBytes((int) jsonColumns));
    }
  }

  private void report(RowOperation operation, Watch watch, EventBytes rows, RowListener listener) {
    WatchedColumns columns = watch.subscription().watch();
    List<String> values = first.valuesOf(columns, watch.positions());
    List<String> after =
        operation.isUpdate() ? second.valuesOf(columns, watch.positions()) : values;
    boolean changed = !Objects.equals(values, after);
    boolean counts =
        switch (columns.on()) {
          case ANY_CHANGE ->
              !operation.isUpdate()
                  || watch.used().length == 0
                  || second.mayDiffer(first, watch.used(), rows);
          case DELETE -> operation == RowOperation.DELETE;
          case NEW_VALUE -> changed;
        };
    if (!counts) {
      return;
    }
    ByLoggedKey byLoggedKey = watch.byLoggedKey();
    if (byLoggedKey != null && values != null && !RowValues.areKnown(values)) {
      reportByLoggedKey(operation, changed, byLoggedKey, listener);
      return;
    }
    if (values != null) {
      listener.dirty(watch.subscription(), values);
    }
    if (changed && after != null) {
      listener.dirty(watch.subscription(), after);
    }
  }

  private void reportByLoggedKey(
      RowOperation operation, boolean keyChanged, ByLoggedKey by, RowListener listener) {
    List<String> row =
        Objects.requireNonNull(
            (operation.isUpdate() ? second : first).valuesOf(by.present().watch(), by.positions()));
    if (operation != RowOperation.DELETE) {
      listener.dirty(by.present(), row);
    }
    if (operation == RowOperation.DELETE || keyChanged) {
      listener.dirty(by.lost(), row);
    }
  }

  private void reportLinked(RowOperation operation, LinkedTable table, RowListener listener) {
    RowValues before = operation == RowOperation.INSERT ? null : first.values(linkedPositions);
    RowValues after =
        operation == RowOperation.DELETE
            ? null
            : (operation.isUpdate() ? second : first).values(linkedPositions);
    if (table.needs(before, after)) {
      listener.linkedRowChanged(new RowChange(table, before, after));
    }
  }
}
