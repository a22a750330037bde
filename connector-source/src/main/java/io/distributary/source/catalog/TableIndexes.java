package io.distributary.source.catalog;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.KeyPager;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.TableDescription;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table's indexes, as far as they find rows. */
public final class TableIndexes {
  private final TableDescription table;

  /** In the server's order, which has the best key first and is kept when an index is added. */
  private final Map<String, List<IndexPart>> byName = new LinkedHashMap<>();

  /** {@code part} is null for an expression. */
  private record IndexPart(
      String index, boolean unique, boolean findsRows, TableDescription.@Nullable KeyPart part) {}

  public TableIndexes(Connection connection, TableDescription table) throws SQLException {
    this.table = table;
    for (IndexPart part :
        Sql.query(connection, "SHOW INDEX FROM " + table.name().quoted(), this::read)) {
      byName.computeIfAbsent(part.index(), name -> new ArrayList<>()).add(part);
    }
  }

  /** The primary key, and then the unique keys of non-null columns that a query can use. */
  List<TableDescription.UniqueIndex> keys() {
    List<TableDescription.UniqueIndex> keys = new ArrayList<>();
    if (!table.primaryKey().isEmpty()) {
      keys.add(new TableDescription.UniqueIndex(KeyPager.PRIMARY, table.primaryKey(), false));
    }
    byName.forEach(
        (name, parts) -> {
          if (!name.equals(KeyPager.PRIMARY) && parts.stream().allMatch(TableIndexes::isOfKey)) {
            keys.add(
                new TableDescription.UniqueIndex(
                    name,
                    parts.stream().map(each -> Objects.requireNonNull(each.part())).toList(),
                    false));
          }
        });
    return keys;
  }

  /**
   * The columns by which every row image tells its row, also a minimal one. Without a primary key
   * the server takes the first unique key of whole columns, and without that all columns.
   */
  public List<Column> loggedKey() {
    return keys().stream()
        .filter(
            key ->
                key.name().equals(KeyPager.PRIMARY)
                    || key.parts().stream().allMatch(part -> part.prefixLength() == 0))
        .findFirst()
        .map(TableIndexes::columnsOf)
        .orElse(table.columns());
  }

  /** Whether an index starts with the column. */
  boolean findsRowsBy(Column column) {
    return byName.values().stream()
        .map(parts -> parts.get(0))
        .anyMatch(
            first ->
                first.findsRows() && first.part() != null && first.part().column().equals(column));
  }

  static List<Column> columnsOf(TableDescription.UniqueIndex index) {
    return index.parts().stream().map(TableDescription.KeyPart::column).toList();
  }

  private static boolean isOfKey(IndexPart each) {
    return each.unique()
        && each.findsRows()
        && each.part() != null
        && !each.part().column().nullable();
  }

  private IndexPart read(ResultSet row) throws SQLException {
    String type = row.getString("Index_type");
    // On other engines, a hash is MariaDB's check of a long unique key, which no query uses.
    boolean findsRows =
        type.equals("BTREE") || (type.equals("HASH") && table.engine().equalsIgnoreCase("MEMORY"));
    ResultSetMetaData shape = row.getMetaData();
    for (int i = 1; i <= shape.getColumnCount(); i++) {
      String state = shape.getColumnLabel(i) + "=" + row.getString(i);
      findsRows &= !state.equals("Visible=NO") && !state.equals("Ignored=YES");
    }
    int prefixLength = row.getInt("Sub_part");
    boolean descending = "D".equals(row.getString("Collation"));
    return new IndexPart(
        row.getString("Key_name"),
        row.getInt("Non_unique") == 0,
        findsRows,
        Optional.ofNullable(row.getString("Column_name"))
            .flatMap(table::column)
            .map(column -> new TableDescription.KeyPart(column, prefixLength, descending))
            .orElse(null));
  }
}
