package io.distributary.source.catalog;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.Globs;
import io.distributary.base.SettingException;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.MySqlUrl;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.TableCatalog;
import io.distributary.jdbc.TableName;
import io.distributary.source.config.DatasetSettings;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetSpec;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the datasets that the settings name. */
public final class DatasetFinder {
  /** The working tables of gh-ost and pt-online-schema-change, which a wildcard passes over. */
  private static final Pattern MIGRATION_TABLE = Pattern.compile("_.+_(gho|ghc|ghk|del|new|old)");

  private final SourceConfig config;
  private final String db;
  private final List<TableName> visible = new ArrayList<>();

  public DatasetFinder(SourceConfig config, Connection connection) throws SQLException {
    this.config = config;
    this.db = MySqlUrl.parse(config.connection()).database().orElse("");
    boolean elsewhere =
        config.names(SourceConfig.TABLES_INCLUDE).stream().anyMatch(name -> name.contains("."))
            || config.datasets().values().stream()
                .anyMatch(dataset -> dataset.table().contains("."));
    if (db.isEmpty() && !elsewhere) {
      throw new SettingException(
          ConnectionSettings.URL,
          "names no database; end it with one, as in jdbc:mysql://host:3306/shop");
    }
    for (String each :
        elsewhere
            ? Sql.query(connection, "SHOW DATABASES", row -> row.getString(1))
            : List.of(db)) {
      if (!new TableName(each, "").isReserved()) {
        TableCatalog.tables(connection, each).stream()
            .filter(table -> !table.isReserved())
            .forEach(visible::add);
      }
    }
  }

  public static DatasetFinder of(SourceConfig config, MySqlPool pool) {
    return pool.call("list the tables", connection -> new DatasetFinder(config, connection));
  }

  public static List<DatasetSpec> list(SourceConfig config, MySqlPool pool) {
    return of(config, pool).all();
  }

  /** By name. A table that is named without a wildcard is among them even while it is missing. */
  public List<DatasetSpec> all() {
    return all(
        clash -> {
          throw clash;
        });
  }

  /**
   * Tells {@code onClash} of datasets that would share a topic, and goes on. Of two with one name
   * it keeps the listed one. Two with different names both stay, and the topic goes to the first to
   * start.
   */
  public List<DatasetSpec> all(Consumer<SettingException> onClash) {
    Set<TableName> tables = new TreeSet<>(Comparator.comparing(TableName::quoted));
    for (String pattern : config.names(SourceConfig.TABLES_INCLUDE)) {
      tables.addAll(pattern.contains("*") ? matching(pattern) : List.of(named(pattern)));
    }
    config.names(SourceConfig.TABLES_EXCLUDE).stream()
        .map(this::matching)
        .forEach(tables::removeAll);
    Map<String, DatasetSettings> settings = config.datasets();
    List<DatasetSpec> listed =
        settings.values().stream().filter(DatasetSettings::isListed).map(this::listed).toList();
    // A table that is listed under its own name is one dataset, however often it is named.
    listed.stream()
        .filter(dataset -> dataset.view() == null && dataset.name().equals(nameOf(dataset.table())))
        .forEach(dataset -> tables.remove(dataset.table()));
    // So is a shard, unless tables.include spells it out.
    Set<TableName> spelledOut =
        config.names(SourceConfig.TABLES_INCLUDE).stream()
            .filter(name -> !name.contains("*"))
            .map(this::named)
            .collect(Collectors.toSet());
    listed.stream()
        .flatMap(dataset -> dataset.shards().stream())
        .filter(shard -> !spelledOut.contains(shard))
        .forEach(tables::remove);
    List<DatasetSpec> found = new ArrayList<>();
    tables.forEach(
        table -> found.add(new DatasetSpec(nameOf(table), table, settings.get(nameOf(table)))));
    found.addAll(listed);
    Set<String> topics = new HashSet<>();
    Map<String, DatasetSpec> byName = new TreeMap<>();
    for (DatasetSpec dataset : found) {
      byName.put(dataset.name(), dataset);
      if (!topics.add(config.topicOf(dataset.name()))) {
        onClash.accept(clashOf(dataset));
      }
    }
    return byName.values().stream()
        .sorted(Comparator.comparing(dataset -> config.topicOf(dataset.name())))
        .toList();
  }

  /** Letter case counts only if some table matches in the case given. */
  public List<TableName> matching(String pattern) {
    List<String> glob = List.of(pattern.replace("`", ""));
    List<TableName> exact = matching(Globs.exactCase(glob), pattern);
    return exact.isEmpty() ? matching(Globs.anyCase(glob), pattern) : exact;
  }

  private List<TableName> matching(Globs glob, String pattern) {
    return visible.stream()
        .filter(
            table ->
                (isHome(table) && glob.matches(table.table()))
                    || (pattern.contains(".") && glob.matches(table.toString())))
        .filter(
            table -> !pattern.contains("*") || !MIGRATION_TABLE.matcher(table.table()).matches())
        .toList();
  }

  private DatasetSpec listed(DatasetSettings settings) {
    if (!settings.hasWildcard()) {
      return new DatasetSpec(settings.name(), named(settings.table()), settings);
    }
    Set<TableName> shards = new TreeSet<>(Comparator.comparing(TableName::quoted));
    shards.addAll(matching(settings.table()));
    config.names(SourceConfig.TABLES_EXCLUDE).stream()
        .map(this::matching)
        .forEach(shards::removeAll);
    return new DatasetSpec(
        settings.name(), asWritten(settings.table()), settings, List.copyOf(shards));
  }

  private TableName named(String name) {
    List<TableName> found = matching(name);
    return found.size() == 1 ? found.get(0) : asWritten(name);
  }

  private TableName asWritten(String name) {
    String[] parts = name.replace("`", "").split("\\.", 2);
    return parts.length == 2 ? new TableName(parts[0], parts[1]) : new TableName(db, parts[0]);
  }

  private boolean isHome(TableName table) {
    return table.db().equals(db);
  }

  private String nameOf(TableName table) {
    return isHome(table) ? table.table() : table.toString();
  }

  private SettingException clashOf(DatasetSpec dataset) {
    return new SettingException(
        config.names(SourceConfig.DATASETS).contains(dataset.name())
            ? SourceConfig.DATASETS
            : SourceConfig.TABLES_INCLUDE,
        "two datasets would share the topic "
            + config.topicOf(dataset.name())
            + "; rename the one in datasets, or use tables.exclude");
  }
}
