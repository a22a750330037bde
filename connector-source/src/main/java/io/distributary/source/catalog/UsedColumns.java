package io.distributary.source.catalog;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import io.distributary.source.dataset.WatchedColumns;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.SelectItem;

/** The columns of each table that a view's result can depend on. */
final class UsedColumns {
  private final Map<TableName, Set<Column>> byTable = new HashMap<>();

  UsedColumns(ViewQuery query, List<ViewScope> scopes) {
    for (ViewScope.TableUse use : scopes.stream().flatMap(scope -> scope.uses.stream()).toList()) {
      boolean starred = scopes.stream().anyMatch(scope -> selectsAllOf(scope, use));
      use.table.columns().stream()
          .filter(column -> starred || query.mentions(use.alias, column.name()))
          .forEach(byTable.computeIfAbsent(use.table.name(), table -> new HashSet<>())::add);
    }
  }

  boolean has(TableDescription table, Column column) {
    return byTable.getOrDefault(table.name(), Set.of()).contains(column);
  }

  /** The watch, passing over updates that change nothing that the view uses. */
  WatchedColumns narrow(WatchedColumns watch) {
    List<Column> used =
        watch.table().columns().stream()
            .filter(column -> has(watch.table(), column) || watch.columns().contains(column))
            .toList();
    // A row event need not show that a generated column has changed.
    boolean anyUpdateCounts =
        used.size() == watch.table().columns().size() || used.stream().anyMatch(Column::generated);
    return anyUpdateCounts ? watch : watch.using(used);
  }

  private static boolean selectsAllOf(ViewScope scope, ViewScope.TableUse use) {
    return scope.select.getSelectItems().stream()
        .map(SelectItem::getExpression)
        .anyMatch(
            item ->
                item instanceof AllTableColumns of
                    ? use.alias.equalsIgnoreCase(SqlTokens.unquote(of.getTable().getName()))
                    : item instanceof AllColumns && scope.uses.contains(use));
  }
}
