package io.distributary.source.dataset;

import io.distributary.base.SettingException;
import io.distributary.jdbc.TableName;
import io.distributary.source.config.DatasetSettings;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.config.ViewSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A dataset as the settings name it.
 *
 * @param table the table that it is, the pattern of its shards, or a view's root table
 * @param settings null if it has none of its own
 * @param shards the tables that its pattern matches now, if its settings make it one of shards
 */
public record DatasetSpec(
    String name, TableName table, @Nullable DatasetSettings settings, List<TableName> shards) {
  public DatasetSpec(String name, TableName table, @Nullable DatasetSettings settings) {
    this(
        name,
        table,
        settings,
        settings != null && settings.hasShards() ? List.of(table) : List.of());
  }

  public @Nullable ViewSpec view() {
    return settings == null ? null : settings.view();
  }

  /** The table that its messages name. A pattern of databases gives what is not wildcard in it. */
  public TableName location() {
    if (settings == null || !settings.isListed()) {
      return table;
    }
    String db = table.db().replaceAll("[_-]*\\*[_-]*", "");
    return new TableName(db.isEmpty() ? name : db, name);
  }

  /** A refusal of the dataset as a whole, on the setting that names it. */
  public SettingException refusal(String message) {
    return settings != null && settings.isListed()
        ? settings.refusal(DatasetSettings.TABLE, message)
        : new SettingException(SourceConfig.TABLES_INCLUDE, message);
  }
}
