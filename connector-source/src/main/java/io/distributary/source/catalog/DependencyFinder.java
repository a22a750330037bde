package io.distributary.source.catalog;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableDescription.ForeignKey;
import io.distributary.jdbc.TableName;
import io.distributary.source.dataset.Checksums;
import io.distributary.source.dataset.TableDependency;
import io.distributary.source.dataset.WatchedColumns;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what a dataset depends on in each table that it watches. */
final class DependencyFinder {
  private static final Pattern READS_DEFAULT = Pattern.compile("(?i)\\bdefault\\s*\\(");

  private final Connection connection;
  private final ServerInfo server;
  private final List<WatchedColumns> watches;
  private final @Nullable String query;
  private final boolean seesStatements;
  private final BiPredicate<TableDescription, Column> isSelected;
  private final Map<TableName, TableDescription> tables = new HashMap<>();

  /**
   * @param seesStatements whether capture reads the text of DDL. If not, a new default may be the
   *     only sign that a column was dropped and added again
   * @param isSelected tells the columns that the dataset's SELECT can depend on
   */
  DependencyFinder(
      Connection connection,
      ServerInfo server,
      List<WatchedColumns> watches,
      @Nullable String query,
      boolean seesStatements,
      BiPredicate<TableDescription, Column> isSelected) {
    this.connection = connection;
    this.server = server;
    this.watches = watches;
    this.query = query;
    this.seesStatements = seesStatements;
    this.isSelected = isSelected;
    watches.forEach(watch -> tables.put(watch.table().name(), watch.table()));
  }

  Map<TableName, TableDependency> find() throws SQLException {
    Map<TableName, TableDependency> found = new HashMap<>();
    for (TableDescription table : tables.values()) {
      found.put(table.name(), on(table));
    }
    return Map.copyOf(found);
  }

  private TableDependency on(TableDescription table) throws SQLException {
    List<Column> selected =
        table.columns().stream().filter(column -> isSelected.test(table, column)).toList();
    List<Column> inEvents = keysAndLinks(table);
    // A view compares these in an update's two images, or would once an unused column is added.
    if (query != null) {
      inEvents.addAll(selected);
    }
    int last = inEvents.stream().mapToInt(Column::position).max().orElse(-1);
    List<Column> leading =
        table.columns().stream().filter(column -> column.position() <= last).toList();
    Deque<Column> needed = new ArrayDeque<>(selected);
    needed.addAll(inEvents);
    Map<String, String> used = withSources(table, needed);
    boolean readsDefaults =
        (query != null && READS_DEFAULT.matcher(query).find())
            || used.values().stream().anyMatch(READS_DEFAULT.asPredicate());
    return new TableDependency(
        table,
        used,
        Column.names(leading),
        cascading(table),
        defaultCollation(table.name()),
        readsDefaults);
  }

  /**
   * The watched columns, those at either end of a foreign key whose cascades are followed, and the
   * one that shows a delete under system versioning.
   */
  private List<Column> keysAndLinks(TableDescription table) {
    List<Column> columns = new ArrayList<>();
    watches.stream()
        .filter(watch -> watch.table().name().equals(table.name()))
        .flatMap(watch -> Stream.concat(Stream.of(watch), Stream.ofNullable(watch.byLoggedKey())))
        .flatMap(watch -> watch.columns().stream())
        .map(Checksums::sourceName)
        .forEach(name -> table.column(name).ifPresent(columns::add));
    cascading(table).forEach(key -> columns.addAll(table.columnsNamed(key.columns())));
    tables.values().stream()
        .flatMap(child -> cascading(child).stream())
        .filter(key -> refersTo(key, table))
        .forEach(key -> columns.addAll(table.columnsNamed(key.parentColumns())));
    Optional.ofNullable(table.rowEnd()).flatMap(table::column).ifPresent(columns::add);
    return columns;
  }

  private List<ForeignKey> cascading(TableDescription child) {
    return child.foreignKeys().stream()
        .filter(key -> changesChildren(key.onDelete()) || changesChildren(key.onUpdate()))
        .filter(
            key -> watches.stream().anyMatch(on -> on.isOnParent() && refersTo(key, on.table())))
        .toList();
  }

  private boolean refersTo(ForeignKey key, TableDescription parent) {
    return server.fold(key.parent()).equals(server.fold(parent.name()));
  }

  static boolean changesChildren(String rule) {
    return rule.equals("CASCADE") || rule.startsWith("SET");
  }

  /** The columns and those that they are generated from, each with its own origin. */
  private Map<String, String> withSources(TableDescription table, Deque<Column> needed)
      throws SQLException {
    Map<String, String> origins = origins(table.name());
    Map<String, String> used = new HashMap<>();
    while (!needed.isEmpty()) {
      Column column = needed.remove();
      if (!used.containsKey(column.name())) {
        String expression = origins.getOrDefault(column.name(), "");
        used.put(column.name(), expression);
        if (column.generated()) {
          table.columns().stream().filter(other -> names(expression, other)).forEach(needed::add);
        }
      }
    }
    return Map.copyOf(used);
  }

  private static boolean names(String expression, Column column) {
    String name = Pattern.quote(column.name().replace("`", "``"));
    return Pattern.compile("(?iu)(?<!\\w)" + name + "(?!\\w)").matcher(expression).find();
  }

  private Map<String, String> origins(TableName table) throws SQLException {
    Map<String, String> origins = new HashMap<>();
    Sql.query(
            connection,
            "SELECT COLUMN_NAME, IFNULL(GENERATION_EXPRESSION,''), IFNULL(COLUMN_DEFAULT,'')"
                + " FROM information_schema.COLUMNS WHERE TABLE_SCHEMA=? AND TABLE_NAME=?",
            row ->
                Map.entry(
                    row.getString(1), row.getString(2) + (seesStatements ? "" : row.getString(3))),
            table.db(),
            table.table())
        .forEach(column -> origins.put(column.getKey(), column.getValue()));
    return origins;
  }

  private String defaultCollation(TableName table) throws SQLException {
    return String.join(
        "",
        Sql.query(
            connection,
            "SELECT IFNULL(TABLE_COLLATION,'') FROM information_schema.TABLES"
                + " WHERE TABLE_SCHEMA=? AND TABLE_NAME=?",
            row -> row.getString(1),
            table.db(),
            table.table()));
  }
}
