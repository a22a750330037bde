package io.distributary.sink.config;

import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Some of a sink's settings as they apply to one table, or to every table without overrides. */
public final class TableConfig extends AbstractConfig {
  private final String table;
  private final Map<String, String> overrideNames;

  TableConfig(
      ConfigDef definition,
      Map<String, ?> values,
      String table,
      Map<String, String> overrideNames) {
    super(definition, values, false);
    this.table = table;
    this.overrideNames = overrideNames;
  }

  public boolean isOverridden(String setting) {
    return overrideNames.containsKey(setting);
  }

  /** Whether these are one table's settings, and that one comes from the sink's. */
  public boolean isInherited(String setting) {
    return !table.isEmpty() && !isOverridden(setting);
  }

  /** The name under which the setting got its value. */
  public String givenAs(String setting) {
    return overrideNames.getOrDefault(setting, setting);
  }

  /** The name to give the setting under, so that it changes just here. */
  public String toChange(String setting) {
    return table.isEmpty() ? setting : PerTable.PREFIX + table + "." + setting;
  }
}
