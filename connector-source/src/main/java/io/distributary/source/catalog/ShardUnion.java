package io.distributary.source.catalog;

import io.distributary.base.SettingException;
import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import io.distributary.jdbc.definition.ColumnTraits;
import io.distributary.jdbc.definition.TableDefinition;
import io.distributary.jdbc.definition.TableDefinitions;
import io.distributary.jdbc.type.Widening;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.source.config.DatasetSettings;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.RowGroups;
import io.distributary.source.dataset.ShardRowEncoder;
import io.distributary.source.dataset.ShardSet;
import io.distributary.source.dataset.StagingRowEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Makes one dataset of like tables. While a migration rolls across them it has the columns of all,
 * each of a type that holds every shard's values.
 */
final class ShardUnion {
  /** Holds {@code db.table}. */
  private static final ColumnType SHARD_NAME = ColumnType.parse("varchar(129)");

  private static final Set<Family> DATES = Set.of(Family.DATE, Family.DATETIME, Family.TIMESTAMP);
  private static final Set<Family> BYTES = Set.of(Family.BINARY, Family.SPATIAL);

  private final DatasetSettings settings;
  private final List<DatasetLayout> shards;

  /** {@code shards} are the layouts that each table would have alone. */
  ShardUnion(DatasetSettings settings, List<DatasetLayout> shards) {
    if (shards.isEmpty()) {
      throw new MissingTableException(settings.table());
    }
    this.settings = settings;
    this.shards = shards;
  }

  DatasetLayout layout(TableName location, Connection connection) throws SQLException {
    DatasetLayout first = shards.get(0);
    shards.forEach(shard -> requireAlike(first, shard));
    requireNoExcludedColumnRenamed();
    Map<String, Column> byName = new LinkedHashMap<>();
    for (DatasetLayout shard : shards) {
      published(shard)
          .forEach(column -> byName.merge(fold(column.name()), column, ShardUnion::union));
    }
    for (DatasetLayout shard : shards) {
      Set<String> own =
          published(shard).stream().map(column -> fold(column.name())).collect(Collectors.toSet());
      byName.replaceAll(
          (name, column) -> own.contains(name) ? column : column.joinedAs(column.name()));
    }
    List<Column> columns = new ArrayList<>(byName.values());
    TableDefinition definition = definition(first.root(), columns, connection);
    boolean inGroups = first.rootKey().isOfGroups();
    List<String> key =
        new ArrayList<>(inGroups ? List.of(RowGroups.KEY.name()) : Column.names(first.key()));
    if (!settings.shardColumn().isEmpty()) {
      if (byName.containsKey(fold(settings.shardColumn()))) {
        throw settings.refusal(
            DatasetSettings.SHARD_COLUMN,
            "a shard has a column " + settings.shardColumn() + " already; choose another name");
      }
      columns.add(Column.of(settings.shardColumn(), SHARD_NAME, false));
      key.add(settings.shardColumn());
    }
    if (inGroups) {
      columns.add(RowGroups.KEY);
    }
    ShardRowEncoder.Union union =
        new ShardRowEncoder.Union(location, columns, key, settings.shardColumn(), definition);
    NavigableMap<String, DatasetLayout> layouts = new TreeMap<>();
    for (DatasetLayout shard : shards) {
      String name = shard.root().name().toString();
      layouts.put(name, shard.withFormat(new ShardRowEncoder(union, name, shard.format())));
    }
    return DatasetLayout.of(new ShardSet(layouts, settings.shardColumn()));
  }

  private void requireAlike(DatasetLayout first, DatasetLayout shard) {
    if (shard.format() instanceof StagingRowEncoder) {
      throw settings.refusal(
          DatasetSettings.TABLE,
          shard.root().name()
              + " is a staging table, which cannot be a shard; list it in tables.exclude");
    }
    List<Column> ours = keyOf(first);
    List<Column> theirs = keyOf(shard);
    if (ours.size() != theirs.size()
        || !IntStream.range(0, ours.size())
            .allMatch(i -> isSpelledAlike(ours.get(i), theirs.get(i)))) {
      throw settings.refusal(
          DatasetSettings.TABLE,
          "%s has %s, but %s has %s; make them alike, give dataset.%s.key columns that suit both, or list one in tables.exclude"
              .formatted(
                  first.root().name(),
                  describe(ours),
                  shard.root().name(),
                  describe(theirs),
                  settings.name()));
    }
  }

  /** A shard that has renamed an excluded column must not publish it under its new name. */
  private void requireNoExcludedColumnRenamed() {
    for (DatasetLayout shard : shards) {
      List<Column> excluded = new ArrayList<>(shard.root().columns());
      excluded.removeAll(published(shard));
      for (Column column : excluded) {
        for (DatasetLayout other : shards) {
          if (other.root().column(column.name()).isEmpty()
              && published(other).stream()
                  .anyMatch(each -> shard.root().column(each.name()).isEmpty())) {
            throw new SettingException(
                SourceConfig.COLUMNS_EXCLUDE,
                "%s lacks the excluded column %s and has one that %s lacks, which may be the same under another name; update the setting"
                    .formatted(other.root().name(), column.name(), shard.root().name()));
          }
        }
      }
    }
  }

  /** The first shard's indexes and defaults, for the columns that are of its kind. */
  private static TableDefinition definition(
      TableDescription table, List<Column> columns, Connection connection) throws SQLException {
    List<Column> alike =
        columns.stream()
            .filter(
                column ->
                    table
                        .column(column.name())
                        .filter(own -> own.type().family() == column.type().family())
                        .isPresent())
            .toList();
    TableDefinition own = TableDefinitions.ofTable(connection, table, alike).ofShards();
    Map<String, ColumnTraits> traits =
        new HashMap<>(TableDefinitions.ofResult(columns, List.of()).columns());
    traits.putAll(own.columns());
    return new TableDefinition(own.server(), traits, own.indexes());
  }

  private static Column union(Column a, Column b) {
    ColumnType type =
        Widening.of(a.type(), b.type(), true).orElseGet(() -> holdingAnything(a.type(), b.type()));
    String collation = a.collation() == null ? b.collation() : a.collation();
    if (type.family() != Family.TEXT && type.members().isEmpty() && !type.equals(a.type())) {
      collation = null;
    } else if (b.collation() != null
        && !a.charset().equals(b.charset())
        && !a.charset().equals("utf8mb4")) {
      collation = b.charset().equals("utf8mb4") ? b.collation() : "utf8mb4_bin";
    }
    return new Column(
        a.name(),
        a.position(),
        type,
        a.nullable() || b.nullable(),
        collation,
        null,
        false,
        false,
        false);
  }

  private static ColumnType holdingAnything(ColumnType a, ColumnType b) {
    if (DATES.contains(a.family()) && DATES.contains(b.family())) {
      return ColumnType.parse("datetime(6)");
    }
    return ColumnType.parse(
        BYTES.contains(a.family()) || BYTES.contains(b.family()) ? "longblob" : "longtext");
  }

  /** Whether one value has the same text in both. */
  private static boolean isSpelledAlike(Column a, Column b) {
    ColumnType type = a.type();
    return a.name().equalsIgnoreCase(b.name())
        && type.family() == b.type().family()
        && switch (type.family()) {
          case INTEGER, TEXT, ENUM, BINARY -> true;
          default -> type.equals(b.type());
        };
  }

  private static List<Column> keyOf(DatasetLayout shard) {
    return shard.rootKey().isOfGroups() ? List.of() : shard.key();
  }

  private static String describe(List<Column> key) {
    return key.isEmpty()
        ? "no key"
        : key.stream()
            .map(column -> column.name() + " " + column.type().sql())
            .collect(Collectors.joining(", ", "the key (", ")"));
  }

  private static List<Column> published(DatasetLayout shard) {
    return shard.format().columns().stream()
        .filter(column -> !column.equals(RowGroups.KEY))
        .toList();
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
