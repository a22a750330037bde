package io.distributary.source.catalog;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableDescription;
import io.distributary.protocol.ColumnType;
import io.distributary.source.catalog.ViewScope.TableColumn;
import io.distributary.source.catalog.ViewScope.TableUse;
import io.distributary.source.config.ViewSpec;
import io.distributary.source.dataset.Checksums;
import io.distributary.source.dataset.RootKey;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.SelectItem;

/** The columns of a view's result, and those among them that are its key. */
final class ViewColumns {
  private final ViewSpec view;
  private final ViewScope scope;
  private final List<Column> probed;

  /** The result columns that are just a table's column, by name. */
  private final Map<String, TableColumn> plain = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** {@code key} has the columns of {@code rootKey} as the result names them. */
  record Keyed(TableUse root, RootKey rootKey, List<Column> all, List<Column> key) {}

  ViewColumns(ViewSpec view, ViewScope scope, List<Column> probed) {
    this.view = view;
    this.scope = scope;
    this.probed = probed;
    scope.select.getSelectItems().forEach(this::notePlain);
  }

  /** For a root table that has this key. */
  Keyed byKey(TableDescription table, boolean aggregates, RootKey rootKey) {
    TableUse root =
        scope.uses.stream()
            .filter(use -> use.table.name().equals(table.name()))
            .filter(use -> plain.values().containsAll(fields(use, rootKey)))
            .findFirst()
            .orElseThrow(
                () ->
                    view.refusal(
                        ViewSpec.QUERY,
                        "must select the key "
                            + Column.names(rootKey.columns())
                            + " of "
                            + table.name()));
    List<TableColumn> key = fields(root, rootKey);
    List<Column> all = all(key);
    // Unless a query groups by the key, the server cannot narrow it to the keys of a batch.
    if (groups(aggregates) && !grouped().containsAll(key)) {
      throw view.refusal(
          ViewSpec.QUERY, "must GROUP BY " + key + ", or each batch would scan everything");
    }
    return new Keyed(root, rootKey, all, key.stream().map(this::selected).toList());
  }

  /**
   * For a root table without a key. The result's rows are grouped by those columns of the root that
   * each has from all the root's rows behind it.
   */
  Keyed inGroups(
      TableDescription table, boolean aggregates, Function<Predicate<Column>, RootKey> groupsBy) {
    if (scope.uses.isEmpty() || !scope.uses.get(0).table.name().equals(table.name())) {
      throw view.refusal(
          ViewSpec.QUERY, "must have " + table.name() + " first in FROM, since that has no key");
    }
    TableUse root = scope.uses.get(0);
    // Of the texts that a collation equates, a merged row shows any one.
    boolean merges = groups(aggregates) || scope.select.getDistinct() != null;
    RootKey rootKey =
        groupsBy.apply(
            column -> {
              TableColumn field = new TableColumn(root, column);
              return plain.containsValue(field)
                  && (!groups(aggregates) || grouped().contains(field))
                  && !(merges && column.collation() != null && column.type().members().isEmpty());
            });
    if (rootKey.columns().isEmpty()) {
      throw view.refusal(
          ViewSpec.QUERY,
          "must select %s of %s, which has no key, or each change would publish every row"
              .formatted(
                  merges ? "and group by a column other than text" : "a column", table.name()));
    }
    List<Column> key = new ArrayList<>();
    for (Column column : rootKey.columns()) {
      Column source =
          selected(new TableColumn(root, table.column(Checksums.sourceName(column)).orElseThrow()));
      key.add(Checksums.is(column) ? Checksums.of(source) : source);
    }
    return new Keyed(root, rootKey, all(List.of()), key);
  }

  /** Asks the server for the result's columns. A computed one gets the widest type of its kind. */
  static List<Column> probe(ViewSpec view, String query, Connection connection)
      throws SQLException {
    try {
      ResultSetMetaData result =
          Sql.describe(connection, "SELECT * FROM (" + query + "\n) v WHERE FALSE LIMIT 0");
      List<Column> columns = new ArrayList<>();
      for (int i = 1; i <= result.getColumnCount(); i++) {
        columns.add(Column.of(result.getColumnLabel(i), ColumnType.parse(widest(result, i)), true));
      }
      return columns;
    } catch (SQLException e) {
      SqlFailure failure = SqlFailure.of(e);
      if (failure.kind() == SqlFailure.Kind.TRANSIENT) {
        throw e;
      }
      // No row has been read, so the server can quote only the query.
      throw view.refusal(ViewSpec.QUERY, "the server refuses it: " + e.getMessage());
    }
  }

  private List<Column> all(List<TableColumn> key) {
    Set<String> json = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    json.addAll(view.jsonColumns());
    List<Column> all = new ArrayList<>();
    for (Column column : probed) {
      TableColumn field = plain.get(column.name());
      if (field != null && key.contains(field)) {
        all.add(field.column().selectedAs(column.name()));
      } else if (json.remove(column.name())) {
        all.add(Column.of(column.name(), ColumnType.parse("json"), true));
      } else {
        all.add(field == null ? column : field.column().joinedAs(column.name()));
      }
    }
    if (!json.isEmpty()) {
      throw view.refusal(
          ViewSpec.JSON_COLUMNS, "the query gives no column " + json + " outside its key");
    }
    return all;
  }

  /** The first result column that is this one. */
  private Column selected(TableColumn field) {
    return probed.stream()
        .filter(column -> field.equals(plain.get(column.name())))
        .map(column -> field.column().selectedAs(column.name()))
        .findFirst()
        .orElseThrow();
  }

  private boolean groups(boolean aggregates) {
    return aggregates || scope.select.getGroupBy() != null;
  }

  private List<TableColumn> grouped() {
    List<TableColumn> grouped = new ArrayList<>();
    if (scope.select.getGroupBy() != null) {
      for (Object item : scope.select.getGroupBy().getGroupByExpressionList()) {
        String name =
            item instanceof LongValue position
                ? probed.get((int) position.getValue() - 1).name()
                : SqlTokens.unquote(item.toString());
        Optional.ofNullable(plain.get(name))
            .or(() -> scope.field((Expression) item))
            .ifPresent(grouped::add);
      }
    }
    return grouped;
  }

  private void notePlain(SelectItem<?> item) {
    if (item.getExpression() instanceof AllColumns star) {
      for (TableUse use : scope.uses) {
        if (!(star instanceof AllTableColumns of)
            || use.alias.equalsIgnoreCase(SqlTokens.unquote(of.getTable().getName()))) {
          use.table
              .columns()
              .forEach(column -> plain.putIfAbsent(column.name(), new TableColumn(use, column)));
        }
      }
    } else {
      scope
          .field(item.getExpression())
          .ifPresent(
              field ->
                  plain.put(
                      item.getAlias() == null
                          ? field.column().name()
                          : SqlTokens.unquote(item.getAlias().getName()),
                      field));
    }
  }

  private static List<TableColumn> fields(TableUse use, RootKey key) {
    return key.columns().stream().map(column -> new TableColumn(use, column)).toList();
  }

  private static String widest(ResultSetMetaData result, int column) throws SQLException {
    String name = result.getColumnTypeName(column).toLowerCase(Locale.ROOT);
    return switch (name.replace(" unsigned", "")) {
      case "tinyint", "smallint", "mediumint", "int", "bigint" ->
          name.equals("bigint unsigned") ? name : "bigint";
      case "decimal" -> "decimal(65," + Math.min(30, result.getScale(column)) + ")";
      case "float", "double" -> "double";
      case "bit" -> "bit(64)";
      case "time", "datetime", "timestamp" -> name + "(6)";
      case "date", "year", "json", "geometry" -> name;
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "vector" ->
          "longblob";
      default -> "longtext";
    };
  }
}
