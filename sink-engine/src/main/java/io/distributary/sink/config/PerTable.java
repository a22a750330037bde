package io.distributary.sink.config;

import io.distributary.base.SettingException;
import io.distributary.sink.state.SourceLocation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;

/**
 * What some settings come to for each table, given their {@code table.NAME.SETTING} overrides. NAME
 * is a table or db.table, in any letter case; the longer wins. A blank override is the default.
 */
public final class PerTable<T> {
  public static final String PREFIX = "table.";

  private final T usual;
  private final Map<String, T> overridden = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private PerTable(T usual) {
    this.usual = usual;
  }

  /**
   * Parses the settings once for the sink, and once for each table that overrides any of them.
   *
   * @param definition of just those settings
   * @throws SettingException on the override, if that is what the definition or the parser refuses
   */
  public static <T> PerTable<T> of(
      AbstractConfig config, ConfigDef definition, Function<TableConfig, T> parser) {
    Map<String, Object> given = config.originals();
    PerTable<T> parsed = new PerTable<>(parse(given, definition, "", Map.of(), parser));
    Map<String, Map<String, String>> tables = overrideNames(given, definition.names());
    tables.forEach(
        (table, own) -> {
          String withoutDb = table.substring(table.indexOf('.') + 1);
          Map<String, String> names = new HashMap<>(tables.getOrDefault(withoutDb, Map.of()));
          names.putAll(own);
          parsed.overridden.put(table, parse(given, definition, table, names, parser));
        });
    return parsed;
  }

  /** For each table, the full name of each setting that it overrides. */
  static Map<String, Map<String, String>> overrideNames(
      Map<String, Object> given, Collection<String> settings) {
    Map<String, Map<String, String>> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    given.forEach(
        (name, value) -> {
          for (String setting : settings) {
            int end = name.length() - setting.length() - 1;
            if (value != null
                && end > PREFIX.length()
                && name.startsWith(PREFIX)
                && name.endsWith("." + setting)) {
              String table = name.substring(PREFIX.length(), end).replace("`", "");
              tables.computeIfAbsent(table, any -> new TreeMap<>()).put(setting, name);
            }
          }
        });
    return tables;
  }

  private static <T> T parse(
      Map<String, Object> given,
      ConfigDef definition,
      String table,
      Map<String, String> overrideNames,
      Function<TableConfig, T> parser) {
    Map<String, String> values = new HashMap<>();
    for (String setting : definition.names()) {
      Object value = given.get(overrideNames.getOrDefault(setting, setting));
      if (value != null && !value.toString().isBlank()) {
        values.put(setting, value.toString());
      }
    }
    try {
      for (ConfigValue checked : definition.validate(values)) {
        if (!checked.errorMessages().isEmpty()) {
          throw new SettingException(checked.name(), checked.errorMessages().get(0));
        }
      }
      return parser.apply(new TableConfig(definition, values, table, overrideNames));
    } catch (SettingException e) {
      throw e.renamed(overrideNames.getOrDefault(e.setting(), e.setting()));
    }
  }

  public T of(SourceLocation source) {
    return of(source.db(), source.table());
  }

  public T of(String db, String table) {
    if (overridden.isEmpty()) {
      return usual;
    }
    return overridden.getOrDefault(db + "." + table, overridden.getOrDefault(table, usual));
  }

  /** The sink's own, and then those of the tables with overrides. */
  public List<T> all() {
    List<T> all = new ArrayList<>(List.of(usual));
    all.addAll(overridden.values());
    return all;
  }
}
