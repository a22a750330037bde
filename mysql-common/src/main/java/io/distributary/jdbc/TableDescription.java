package io.distributary.jdbc;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the server says of a table.
 *
 * @param columns in the table's order
 * @param primaryKey in the index's order; empty if there is none
 * @param uniqueKeys those other than the primary key
 * @param foreignKeys those that this table declares
 * @param triggers their names; MySQL shows them only to a user with the TRIGGER privilege
 * @param engine empty for an SQL view
 * @param rowEnd in a table with MariaDB's system versioning, the column that says when a row's
 *     version ended, which may be hidden; else null
 */
public record TableDescription(
    TableName name,
    List<Column> columns,
    List<KeyPart> primaryKey,
    List<UniqueIndex> uniqueKeys,
    List<ForeignKey> foreignKeys,
    List<String> triggers,
    String engine,
    String comment,
    @Nullable String rowEnd) {

  /** One column of an index. {@code prefixLength} is 0 if the whole value is indexed. */
  public record KeyPart(Column column, int prefixLength, boolean descending) {}

  /** {@code parts} leaves out expressions, which {@code functional} tells of. */
  public record UniqueIndex(String name, List<KeyPart> parts, boolean functional) {}

  /** The rules are as in SQL: CASCADE, SET NULL, SET DEFAULT, RESTRICT or NO ACTION. */
  public record ForeignKey(
      List<String> columns,
      TableName parent,
      List<String> parentColumns,
      String onDelete,
      String onUpdate) {}

  /** Column names ignore letter case. */
  public Optional<Column> column(String columnName) {
    return columns.stream()
        .filter(column -> column.name().equalsIgnoreCase(columnName))
        .findFirst();
  }

  /** The table must have them all. */
  public List<Column> columnsNamed(List<String> names) {
    return names.stream().map(columnName -> column(columnName).orElseThrow()).toList();
  }

  public List<Column> keyColumns() {
    return primaryKey.stream().map(KeyPart::column).toList();
  }

  public boolean isTransactional() {
    return engine.equalsIgnoreCase("InnoDB") || engine.equalsIgnoreCase("RocksDB");
  }
}
