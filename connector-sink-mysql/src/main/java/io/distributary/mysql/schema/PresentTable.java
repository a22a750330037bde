package io.distributary.mysql.schema;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.definition.ColumnTraits;
import io.distributary.jdbc.definition.CreateTable;
import io.distributary.jdbc.definition.Index;
import io.distributary.jdbc.definition.TableDefinition;
import io.distributary.jdbc.definition.TableDefinitions;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.table.PrimaryKey;
import io.distributary.mysql.table.Table;
import io.distributary.protocol.ColumnType;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A copy's table as it is now, in the terms of {@link SourceTable}. */
final class PresentTable {
  private final Table table;
  private final CreateTable created;
  private final List<ColumnShape> columns;
  private final Map<String, ColumnShape> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  PresentTable(ReplicaConnection connection, Table table) throws SQLException {
    this.table = table;
    this.created = new CreateTable(table.definition());
    List<Column> described =
        table.description().columns().stream()
            .filter(column -> !column.name().equals(PrimaryKey.SPELLING))
            .toList();
    TableDefinition definition =
        TableDefinitions.ofTable(connection.jdbc(), table.description(), described);
    this.columns = described.stream().map(column -> shapeOf(column, definition)).toList();
    columns.forEach(column -> byName.put(column.name(), column));
  }

  Table table() {
    return table;
  }

  /** Without the key's {@link PrimaryKey#SPELLING}. */
  List<ColumnShape> columns() {
    return columns;
  }

  Optional<ColumnShape> column(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  KeyShape key() {
    List<Index.Part> parts =
        table.description().primaryKey().stream()
            .filter(part -> !part.column().name().equals(PrimaryKey.SPELLING))
            .map(
                part ->
                    new Index.Part(
                        part.column().name(), null, part.prefixLength(), part.descending()))
            .toList();
    return new KeyShape(parts, table.key().hasSpellingColumn());
  }

  List<Index> indexes() {
    return created.indexes();
  }

  String commentOf(Index index) {
    return created.commentOf(index);
  }

  private ColumnShape shapeOf(Column column, TableDefinition definition) {
    ColumnTraits traits = definition.traitsOf(column.name());
    // A definition leaves out expressions that a copy could not rely on, but this table has them.
    ColumnTraits printed = created.traitsOf(column.name());
    return new ColumnShape(
        column.name(),
        traits.type() == null ? column.type() : ColumnType.parse(traits.type()),
        column.nullable(),
        traits.withGenerated(printed.generated(), printed.stored()));
  }
}
