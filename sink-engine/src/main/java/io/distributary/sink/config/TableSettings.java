package io.distributary.sink.config;

import io.distributary.base.ColumnPattern;
import java.util.List;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.jspecify.annotations.Nullable;

/** The settings that every sink has and that each table may override, as they apply to one. */
public record TableSettings(
    List<String> keyFields,
    @Nullable NameTemplate targetFormat,
    List<ColumnPattern> included,
    List<ColumnPattern> excluded,
    TableConfig config) {

  static ConfigDef define(ConfigDef definition) {
    return definition
        .define(
            SinkConfig.KEY_FIELDS,
            ConfigDef.Type.LIST,
            "",
            Importance.MEDIUM,
            "The primary-key columns, where no schema message or record key names them. A"
                + " dataset's key is set on its source.")
        .define(
            SinkConfig.COLUMNS_INCLUDE,
            ConfigDef.Type.LIST,
            "",
            Importance.MEDIUM,
            "The only columns to write: column, table.column or db.table.column, with `*` for any"
                + " text. Empty writes all.")
        .define(
            SinkConfig.COLUMNS_EXCLUDE,
            ConfigDef.Type.LIST,
            "",
            Importance.MEDIUM,
            "Columns to leave out, spelt in the same way.")
        .define(
            SinkConfig.TARGET_FORMAT,
            ConfigDef.Type.STRING,
            null,
            TargetFormat.VALIDATOR,
            Importance.MEDIUM,
            "The name of the table, key prefix or index, from `${db}`, `${table}` and `${topic}`."
                + " Unset, it is the location's own. Different locations may share a target only"
                + " if this is exactly `${table}` or has no `${table}`.");
  }

  static TableSettings from(TableConfig config) {
    String format = config.getString(SinkConfig.TARGET_FORMAT);
    return new TableSettings(
        config.getList(SinkConfig.KEY_FIELDS),
        format == null ? null : NameTemplate.parse(format),
        patterns(config, SinkConfig.COLUMNS_INCLUDE),
        patterns(config, SinkConfig.COLUMNS_EXCLUDE),
        config);
  }

  public boolean selectsColumns() {
    return !included.isEmpty() || !excluded.isEmpty();
  }

  private static List<ColumnPattern> patterns(TableConfig config, String setting) {
    return config.getList(setting).stream()
        .filter(pattern -> !pattern.isBlank())
        .map(ColumnPattern::new)
        .toList();
  }
}
