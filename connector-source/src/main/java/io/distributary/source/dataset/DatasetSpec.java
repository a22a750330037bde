package io.distributary.source.dataset;

import io.distributary.base.SettingException;
import io.distributary.jdbc.TableName;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.config.ViewSpec;
import org.jspecify.annotations.Nullable;

/**
 * A dataset as the settings name it.
 *
 * @param table the table that it is, or a view's root table
 */
public record DatasetSpec(String name, TableName table, @Nullable ViewSpec view) {
  /** A refusal of the dataset as a whole, on the setting that names it. */
  public SettingException refusal(String message) {
    return view == null
        ? new SettingException(SourceConfig.TABLES_INCLUDE, message)
        : view.refusal(ViewSpec.TABLE, message);
  }
}
