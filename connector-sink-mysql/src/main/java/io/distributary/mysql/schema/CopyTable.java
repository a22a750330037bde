package io.distributary.mysql.schema;

import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.schema.Concessions.Kind;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.table.Table;
import io.distributary.mysql.table.TableCache;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.sink.store.StaleStateException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates a copy's table or alters its columns and key, as far as the server takes that. */
final class CopyTable {
  private static final Logger log = LoggerFactory.getLogger(CopyTable.class);

  private final ReplicaConnection connection;
  private final TableCache tables;
  private final TableName name;
  private final SourceTable source;
  private final boolean inOrder;

  /** A statement that has failed would fail again, perhaps after copying the table. */
  private final Map<List<Object>, SQLException> refused = new HashMap<>();

  private @Nullable PresentTable present;

  /** {@code inOrder} is as for {@link KeyShape#of}. */
  CopyTable(
      ReplicaConnection connection,
      TableCache tables,
      TableName name,
      SourceTable source,
      boolean inOrder) {
    this.connection = connection;
    this.tables = tables;
    this.name = name;
    this.source = source;
    this.inOrder = inOrder;
  }

  TableName name() {
    return name;
  }

  PresentTable present() throws SQLException {
    Table table =
        tables
            .current(connection, name)
            .orElseThrow(() -> new StaleStateException(name + " has been dropped"));
    if (present == null || !present.table().definition().equals(table.definition())) {
      present = new PresentTable(connection, table);
    }
    return present;
  }

  /** Without secondary indexes. What the server refuses is left to {@link #alterTo}. */
  void create(String comment) throws SQLException {
    Concessions conceded = new Concessions();
    try {
      conceded.makeUntilTaken(
          () -> {
            List<ColumnShape> columns =
                sized(source.columns(), conceded).stream().map(conceded::stripped).toList();
            List<String> items = new ArrayList<>();
            columns.forEach(column -> items.add(column.sql(connection.server())));
            items.addAll(
                KeyShape.of(source.key(), columns, source, inOrder)
                    .items(columns, connection.server()));
            TableDdl.create(
                connection, name, String.join(", ", items), comment, conceded.has(Kind.ANY_WIDTH));
          });
    } catch (SQLException e) {
      TableDdl.requireRefusal(e);
      TableSchemas.create(connection, name, source.plain(), comment);
    }
  }

  /**
   * Returns false if rows were in the way of some part, so that a later try may succeed.
   *
   * @param key the key's columns, in the index's order
   * @param replaceable the columns whose values may go if the server cannot convert them
   */
  boolean alterTo(List<ColumnShape> wanted, List<String> key, List<String> replaceable)
      throws SQLException {
    List<ColumnShape> full = keepingSubstitutes(wanted);
    List<ColumnShape> columns = new ArrayList<>();
    Concessions conceded = new Concessions();
    conceded.makeUntilTaken(
        () -> {
          PresentTable before = present();
          columns.clear();
          for (ColumnShape column : sized(full, conceded)) {
            boolean stays = before.column(column.name()).filter(column::isLike).isPresent();
            columns.add(stays ? column : conceded.stripped(column));
          }
          alter(columns, key, conceded.has(Kind.NO_CONVERSION) ? replaceable : List.of(), conceded);
        });
    // One column's expression or default must not cost the others theirs.
    boolean settled = true;
    List<ColumnShape> whole = sized(full, conceded);
    for (int i = 0; i < columns.size(); i++) {
      ColumnShape stripped = columns.set(i, whole.get(i));
      try {
        if (!stripped.equals(whole.get(i))) {
          alter(columns, key, List.of(), conceded);
        }
      } catch (SQLException e) {
        TableDdl.requireRefusal(e);
        columns.set(i, stripped);
        settled &= !TableDdl.blamesRows(e);
        log.warn(
            "The column {} of {} goes without its source's default or expression: {}",
            stripped.name(),
            name,
            SqlFailure.of(e).message());
      }
    }
    return settled;
  }

  /** Renames columns whose values may be another writer's, so that they can be added anew. */
  void setAside(List<String> columns) throws SQLException {
    Table table = present().table();
    List<String> clauses =
        columns.stream().map(column -> Alterations.setAside(table, column)).toList();
    TableDdl.alter(connection, name, clauses, true);
  }

  private void alter(
      List<ColumnShape> columns, List<String> keyNames, List<String> replaced, Concessions conceded)
      throws SQLException {
    PresentTable before = present();
    // A table keeps the digest once it has it, so that it is not rebuilt back and forth.
    boolean needsSpelling =
        conceded.has(Kind.SPELLING)
            || (before.key().hasSpelling() && before.key().names().equals(keyNames));
    KeyShape key = KeyShape.of(keyNames, columns, source, inOrder && !needsSpelling);
    List<ColumnShape> converted = new ArrayList<>(columns);
    converted.removeIf(column -> replaced.contains(column.name()));
    run(
        before,
        ColumnChanges.storingVirtualColumns(before, converted),
        before.key(),
        List.of(),
        conceded);
    run(present(), columns, key, replaced, conceded);
  }

  private void run(
      PresentTable before,
      List<ColumnShape> columns,
      KeyShape key,
      List<String> replaced,
      Concessions conceded)
      throws SQLException {
    List<String> clauses =
        new ColumnChanges(before, columns, key, replaced, connection.server())
            .clauses(conceded.has(Kind.NO_INDEXES));
    boolean anyWidth = conceded.has(Kind.ANY_WIDTH);
    List<Object> statement = List.of(before.table().definition(), clauses, anyWidth);
    SQLException earlier = refused.get(statement);
    if (earlier != null) {
      throw earlier;
    }
    try {
      TableDdl.alter(connection, name, clauses, anyWidth);
    } catch (SQLException e) {
      refused.put(statement, e);
      throw e;
    }
  }

  private List<ColumnShape> sized(List<ColumnShape> columns, Concessions conceded) {
    return columns.stream()
        .map(
            column ->
                source.has(column.name()) && !source.isInKey(column.name())
                    ? conceded.sized(column)
                    : column)
        .toList();
  }

  /**
   * A column that holds a {@link io.distributary.jdbc.LossyCharset}'s substitutes as Unicode stays
   * in Unicode, since the server would convert them to question marks.
   */
  private List<ColumnShape> keepingSubstitutes(List<ColumnShape> wanted) throws SQLException {
    List<ColumnShape> columns = new ArrayList<>();
    PresentTable table = present();
    for (ColumnShape column : wanted) {
      ColumnShape have = table.column(column.name()).orElse(null);
      boolean leavesUnicode =
          have != null
              && column.family() == Family.TEXT
              && have.charset().equals(ServerCharsets.UNICODE)
              && !column.charset().matches("utf.*|ucs2|latin1");
      columns.add(
          have != null && leavesUnicode && hasSubstitutes(have)
              ? column.with(column.traits().withCollation(have.traits().collation()))
              : column);
    }
    return columns;
  }

  private boolean hasSubstitutes(ColumnShape column) throws SQLException {
    // In UTF-8, each of them starts with one of these bytes.
    String sql =
        "SELECT 1 FROM %1$s WHERE LOCATE(x'F3',CAST(%2$s AS BINARY)) OR LOCATE(x'F4',CAST(%2$s AS BINARY)) LIMIT 1"
            .formatted(name.quoted(), Sql.quote(column.name()));
    return !connection.select(sql, row -> true).isEmpty();
  }
}
