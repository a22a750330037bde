package io.distributary.sink.config;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.base.ColumnPattern;
import io.distributary.base.SettingException;
import io.distributary.base.Spelling;
import io.distributary.protocol.Entity;
import io.distributary.sink.state.SourceLocation;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Refuses settings that a dataset's schema shows to be in vain. Validation cannot, since it does
 * not read the topics. A misspelt exclusion would otherwise write what it is meant to keep back.
 */
public final class DatasetSettingsCheck {
  private final SinkConfig config;

  public DatasetSettingsCheck(SinkConfig config) {
    this.config = config;
  }

  public void check(SourceLocation table, Entity.TableSchema schema) {
    TableSettings settings = config.tables().of(table);
    requireSameKey(settings, table, schema.key());
    List<String> columns = schema.columns().stream().map(Entity.Column::name).toList();
    requireColumns(SinkConfig.COLUMNS_INCLUDE, settings.included(), settings, table, columns);
    requireColumns(SinkConfig.COLUMNS_EXCLUDE, settings.excluded(), settings, table, columns);
    requireOverridesSpelt(table.table());
  }

  private static void requireSameKey(
      TableSettings settings, SourceLocation table, List<String> key) {
    if (!settings.keyFields().isEmpty()
        && !lowerCase(settings.keyFields()).equals(lowerCase(key))) {
      throw new SettingException(
          settings.config().givenAs(SinkConfig.KEY_FIELDS),
          ("cannot change the key of the dataset %s, which is %s. Set dataset.NAME.key on the source"
                  + " connector instead. If this is for another table, write table.NAME.key.fields")
              .formatted(quote(table.table()), quote(String.join(", ", key))));
    }
  }

  private void requireColumns(
      String setting,
      List<ColumnPattern> patterns,
      TableSettings settings,
      SourceLocation table,
      List<String> columns) {
    boolean isForThisTable = settings.config().isOverridden(setting) || config.topics().size() == 1;
    for (ColumnPattern pattern : patterns) {
      if (!pattern.hasWildcard()
          && (isForThisTable || pattern.namesOneColumnOf(table.db(), table.table()))
          && columns.stream().noneMatch(its -> pattern.matches(table.db(), table.table(), its))) {
        String column = pattern.toString().substring(pattern.toString().lastIndexOf('.') + 1);
        throw new SettingException(
            settings.config().givenAs(setting),
            ("%s matches no column of the dataset %s; the nearest is %s. Correct or remove it, or"
                    + " end it with * if the column is yet to come")
                .formatted(
                    pattern, quote(table.table()), quote(Spelling.nearest(column, columns))));
      }
    }
  }

  /** A dataset's topic ends with its name, so an override for no topic is for no dataset. */
  private void requireOverridesSpelt(String dataset) {
    for (Map.Entry<String, Map<String, String>> override : config.overrideNames().entrySet()) {
      String name = override.getKey().substring(override.getKey().lastIndexOf('.') + 1);
      String ending = name.toLowerCase(Locale.ROOT);
      if (!name.equalsIgnoreCase(dataset)
          && Spelling.areClose(name, dataset)
          && !config.topics().isEmpty()
          && lowerCase(config.topics()).stream().noneMatch(topic -> topic.endsWith(ending))) {
        throw new SettingException(
            override.getValue().values().iterator().next(),
            "is for a table that none of the topics has. The nearest is " + quote(dataset));
      }
    }
  }

  private static Set<String> lowerCase(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
  }
}
