package io.distributary.source.catalog;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableDescription;
import io.distributary.protocol.ColumnType;
import io.distributary.source.catalog.ViewScope.TableColumn;
import io.distributary.source.catalog.ViewScope.TableUse;
import io.distributary.source.config.ViewSpec;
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
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.SelectItem;

/** The columns of a view's result, and those among them that are its key. */
final class ViewColumns {
  final TableUse root;
  final List<Column> all = new ArrayList<>();
  final List<Column> key = new ArrayList<>();

  private final ViewSpec view;
  private final ViewScope scope;
  private final List<Column> rootKey;

  /** The result columns that are just a table's column, by name. */
  private final Map<String, TableColumn> plain = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  ViewColumns(
      ViewSpec view,
      ViewScope scope,
      TableDescription rootTable,
      List<Column> rootKey,
      List<Column> probed) {
    this.rootKey = rootKey;
    this.view = view;
    this.scope = scope;
    scope.select.getSelectItems().forEach(this::notePlain);
    this.root =
        scope.uses.stream()
            .filter(use -> use.table.name().equals(rootTable.name()))
            .filter(use -> plain.values().containsAll(keyOf(use)))
            .findFirst()
            .orElseThrow(
                () ->
                    view.refusal(
                        ViewSpec.QUERY,
                        "must select the key "
                            + Column.names(rootKey)
                            + " of "
                            + rootTable.name()));
    Set<String> json = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    json.addAll(view.jsonColumns());
    for (Column column : probed) {
      TableColumn field = plain.get(column.name());
      if (field != null && keyOf(root).contains(field)) {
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
    for (TableColumn part : keyOf(root)) {
      key.add(
          all.stream()
              .filter(column -> part.equals(plain.get(column.name())))
              .findFirst()
              .orElseThrow());
    }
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

  /** Unless a query groups by the key, the server cannot narrow it to the keys of a batch. */
  void requireGroupedByKey(boolean aggregates) {
    if (scope.select.getGroupBy() == null && !aggregates) {
      return;
    }
    List<TableColumn> grouped = new ArrayList<>();
    if (scope.select.getGroupBy() != null) {
      for (Object item : scope.select.getGroupBy().getGroupByExpressionList()) {
        String name =
            item instanceof LongValue position
                ? all.get((int) position.getValue() - 1).name()
                : SqlTokens.unquote(item.toString());
        Optional.ofNullable(plain.get(name))
            .or(() -> scope.field((Expression) item))
            .ifPresent(grouped::add);
      }
    }
    if (!grouped.containsAll(keyOf(root))) {
      throw view.refusal(
          ViewSpec.QUERY, "must GROUP BY " + keyOf(root) + ", or each batch would scan everything");
    }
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

  private List<TableColumn> keyOf(TableUse use) {
    return rootKey.stream().map(column -> new TableColumn(use, column)).toList();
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
