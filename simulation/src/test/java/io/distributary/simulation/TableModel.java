package io.distributary.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import io.distributary.protocol.ColumnType;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.DatasetReader;
import io.distributary.source.dataset.DatasetRows;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.dataset.EncodedRow;
import io.distributary.source.dataset.RootKey;
import io.distributary.source.dataset.TableRowEncoder;
import io.distributary.source.dataset.WatchedColumns;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** A source table {@code (id, v)}. No two writes in a schedule have the same {@code v}. */
final class TableModel {
  private static final Column ID = Column.of("id", ColumnType.parse("int"), false);
  private static final List<Column> COLUMNS =
      List.of(ID, Column.of("v", ColumnType.parse("bigint"), false));

  final DatasetSpec spec;
  final DatasetLayout layout;
  final NavigableMap<Integer, Long> rows = new TreeMap<>();

  /** For each row, the {@code v} that it was inserted with. */
  final Map<Integer, Long> insertedAs = new HashMap<>();

  TableModel(String name) {
    TableName table = new TableName("shop", name);
    TableDescription description =
        new TableDescription(
            table,
            COLUMNS,
            List.of(new TableDescription.KeyPart(ID, 0, false)),
            List.of(),
            List.of(),
            List.of(),
            "InnoDB",
            "",
            null);
    WatchedColumns key =
        new WatchedColumns(
            description, List.of(ID), WatchedColumns.On.ANY_CHANGE, new WatchedColumns.Keys());
    this.spec = new DatasetSpec(name, table, null);
    this.layout =
        new DatasetLayout(
            description,
            RootKey.primaryOf(description),
            null,
            List.of(ID),
            new TableRowEncoder(table, COLUMNS, List.of(ID)),
            List.of(key),
            Map.of(table, ""),
            Set.of(table),
            Map.of());
  }

  String name() {
    return spec.name();
  }

  @Override
  public String toString() {
    return name();
  }

  /** Each read takes a few rows, so that faults can fall between the reads of a batch. */
  DatasetRows reader(Faults faults, int rowsARead, Supplier<NavigableMap<Integer, Long>> visible) {
    return new DatasetRows() {
      @Override
      public DatasetLayout layout() {
        return layout;
      }

      @Override
      public List<EncodedRow> readSome(Set<List<String>> dirty, int mostKeys) {
        List<List<String>> keys = dirty.stream().limit(Math.min(rowsARead, mostKeys)).toList();
        List<EncodedRow> read =
            faults.read(
                "reading changed rows",
                () -> {
                  Map<Integer, Long> seen = visible.get();
                  return keys.stream()
                      .map(key -> encode(Integer.parseInt(key.get(0)), seen))
                      .toList();
                });
        keys.forEach(dirty::remove);
        return read;
      }

      @Override
      public DatasetReader.Page page(List<String> after, int mostRows) {
        return faults.read(
            "reading a page",
            () -> {
              int from = after.isEmpty() ? -1 : Integer.parseInt(after.get(0));
              List<Integer> ids =
                  rows.tailMap(from, false).keySet().stream().limit(rowsARead).toList();
              return new DatasetReader.Page(
                  ids.stream().map(id -> encode(id, rows)).toList(),
                  ids.isEmpty() ? after : List.of(ids.get(ids.size() - 1).toString()),
                  ids.size(),
                  ids.size() < rowsARead);
            });
      }

      @Override
      public Optional<List<List<String>>> lookUp(
          WatchedColumns.Lookup lookup, Collection<List<String>> values) {
        throw new AssertionError("A plain table has no lookups");
      }

      @Override
      public long estimateRows() {
        return rows.size();
      }
    };
  }

  private EncodedRow encode(int id, Map<Integer, Long> seen) {
    Long value = seen.get(id);
    String key = Integer.toString(id);
    return value == null
        ? layout.format().delete(List.of(key))
        : layout.format().put(new byte[][] {key.getBytes(UTF_8), value.toString().getBytes(UTF_8)});
  }
}
