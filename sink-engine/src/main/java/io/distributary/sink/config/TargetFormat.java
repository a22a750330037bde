package io.distributary.sink.config;

import io.distributary.sink.state.SourceLocation;
import java.util.List;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** The {@code target.format} setting, with its overrides. */
public final class TargetFormat {
  private static final NameTemplate TABLE = NameTemplate.parse("${table}");

  static final ConfigDef.Validator VALIDATOR =
      ConfigDef.LambdaValidator.with(
          (name, value) -> {
            if (value instanceof String format
                && NameTemplate.parse(format).bind("", "", "").toString().matches(".*[${}].*")) {
              throw new ConfigException(
                  name, value, "the placeholders are ${db}, ${table} and ${topic}");
            }
          },
          () -> "");

  private final PerTable<TableSettings> tables;

  TargetFormat(PerTable<TableSettings> tables) {
    this.tables = tables;
  }

  public String name(String db, String table, String topic) {
    NameTemplate format = tables.of(db, table).targetFormat();
    return (format == null ? TABLE : format).bind(db, table, topic).toString();
  }

  /** Whether the user has asked for the location to share its target with others. */
  public boolean merges(SourceLocation source) {
    NameTemplate format = tables.of(source).targetFormat();
    return format != null && (!format.usesTable() || format.literals().equals(List.of("", "")));
  }

  public boolean isSetAnywhere() {
    return tables.all().stream().anyMatch(table -> table.targetFormat() != null);
  }
}
