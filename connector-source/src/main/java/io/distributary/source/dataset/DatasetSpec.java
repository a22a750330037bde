package io.distributary.source.dataset;

import io.distributary.base.SettingException;
import io.distributary.jdbc.TableName;
import io.distributary.source.config.DatasetSettings;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.config.ViewSpec;
import org.jspecify.annotations.Nullable;

/**
 * A dataset as the settings name it.
 *
 * @param table the table that it is, or a view's root table
 * @param settings null if it has none of its own
 */
public record DatasetSpec(String name, TableName table, @Nullable DatasetSettings settings) {
  public @Nullable ViewSpec view() {
    return settings == null ? null : settings.view();
  }

  /** The table that its messages name. */
  public TableName location() {
    return settings != null && settings.isListed() ? new TableName(table.db(), name) : table;
  }

  /** A refusal of the dataset as a whole, on the setting that names it. */
  public SettingException refusal(String message) {
    return settings != null && settings.isListed()
        ? settings.refusal(DatasetSettings.TABLE, message)
        : new SettingException(SourceConfig.TABLES_INCLUDE, message);
  }
}
