package io.distributary.source.catalog;

import io.distributary.base.Globs;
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
    Globs glob = Globs.anyCase(List.of(pattern.replace("`", "")));
    return glob.matches(column.name())
        || (pattern.contains(".")
            && (glob.matches(table.table() + "." + column.name())
                || glob.matches(table + "." + column.name())));
  }

  static List<Column> published(TableDescription table, List<Column> key, List<String> patterns) {
    List<Column> published = new ArrayList<>(table.columns());
    for (String pattern : patterns) {
      List<Column> excluded =
          table.columns().stream()
              .filter(column -> matches(pattern, table.name(), column))
              .toList();
      // The column may live on under another name, and must not slip out under that.
      if (excluded.isEmpty() && namesOneColumnOf(pattern.replace("`", ""), table.name())) {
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
    return published;
  }

  private static boolean namesOneColumnOf(String pattern, TableName table) {
    String owner = pattern.substring(0, Math.max(0, pattern.lastIndexOf('.')));
    return !pattern.contains("*")
        && (owner.equalsIgnoreCase(table.table()) || owner.equalsIgnoreCase(table.toString()));
  }
}
