package io.distributary.source.catalog;

import io.distributary.base.ColumnPattern;
import io.distributary.base.SettingException;
import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import io.distributary.source.config.SourceConfig;
import java.util.ArrayList;
import java.util.List;

/** Applies {@code columns.exclude}. */
public final class ColumnFilter {
  private ColumnFilter() {}

  public static boolean matches(String pattern, TableName table, Column column) {
    return new ColumnPattern(pattern).matches(table.db(), table.table(), column.name());
  }

  static List<Column> published(TableDescription table, List<Column> key, List<String> patterns) {
    List<Column> published = new ArrayList<>(table.columns());
    for (String pattern : patterns) {
      List<Column> excluded =
          table.columns().stream()
              .filter(column -> matches(pattern, table.name(), column))
              .toList();
      // The column may live on under another name, and must not slip out under that.
      if (excluded.isEmpty()
          && new ColumnPattern(pattern).namesOneColumnOf(table.name().db(), table.name().table())) {
        throw new SettingException(
            SourceConfig.COLUMNS_EXCLUDE,
            "there is no column " + pattern + "; correct or remove it");
      }
      published.removeAll(excluded);
    }
    if (!published.containsAll(key)) {
      throw new SettingException(
          SourceConfig.COLUMNS_EXCLUDE,
          "matches the key %s of %s, which every message needs"
              .formatted(Column.names(key), table.name()));
    }
    if (published.isEmpty()) {
      throw new SettingException(
          SourceConfig.COLUMNS_EXCLUDE,
          "matches every column of " + table.name() + "; list the table in tables.exclude instead");
    }
    return published;
  }
}
