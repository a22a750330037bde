package io.distributary.source.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableCatalog;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a dataset is read and watched, for as long as its tables keep these definitions.
 *
 * @param root the table whose key is the dataset's key
 * @param query a view's SELECT, or null to read the root table
 * @param key the columns of {@code format} that hold the root's key, in the key's order. For {@link
 *     RowGroups}, their columns under the names that the query gives them
 * @param watches first the one on the root's key
 * @param definitions of every table that is read or watched
 * @param read the tables that a read touches
 * @param dependencies on each table that is watched
 * @param shards null unless it is made {@linkplain #of of shards}
 * @param fingerprint differs if rows that were published under another layout may be out of date,
 *     or if row events must be read otherwise
 */
public record DatasetLayout(
    TableDescription root,
    RootKey rootKey,
    @Nullable String query,
    List<Column> key,
    RowEncoder format,
    List<WatchedColumns> watches,
    Map<TableName, String> definitions,
    Set<TableName> read,
    Map<TableName, TableDependency> dependencies,
    @Nullable ShardSet shards,
    String fingerprint) {
  /** For one table or view. */
  public DatasetLayout(
      TableDescription root,
      RootKey rootKey,
      @Nullable String query,
      List<Column> key,
      RowEncoder format,
      List<WatchedColumns> watches,
      Map<TableName, String> definitions,
      Set<TableName> read,
      Map<TableName, TableDependency> dependencies) {
    this(
        root,
        rootKey,
        query,
        key,
        format,
        watches,
        definitions,
        read,
        dependencies,
        null,
        Digest.of(
            query,
            schemaText(format),
            // A snapshot is resumed in this order.
            rootKey.order().stream()
                .map(
                    part -> Digest.of(part.column().name(), part.prefixLength(), part.descending()))
                .toList(),
            watches.stream().map(WatchedColumns::id).sorted().toList(),
            dependencies.values().stream().map(TableDependency::digest).sorted().toList()));
  }

  /** Its root and format are the first shard's, and its key lists every shard's. */
  public static DatasetLayout of(ShardSet shards) {
    Collection<DatasetLayout> parts = shards.layouts().values();
    Map<String, WatchedColumns> watches = new LinkedHashMap<>();
    Map<TableName, String> definitions = new HashMap<>();
    Map<TableName, TableDependency> dependencies = new HashMap<>();
    for (DatasetLayout part : parts) {
      part.watches.forEach(watch -> watches.putIfAbsent(watch.id(), watch));
      definitions.putAll(part.definitions);
      part.dependencies.forEach(
          (table, own) -> dependencies.merge(table, own, TableDependency::and));
    }
    DatasetLayout first = parts.iterator().next();
    return new DatasetLayout(
        first.root,
        first.rootKey,
        null,
        parts.stream().flatMap(part -> part.key.stream()).toList(),
        first.format,
        List.copyOf(watches.values()),
        Map.copyOf(definitions),
        parts.stream().flatMap(part -> part.read.stream()).collect(Collectors.toUnmodifiableSet()),
        Map.copyOf(dependencies),
        shards,
        Digest.of(parts.stream().map(DatasetLayout::fingerprint).toList()));
  }

  /** The same table, with other messages for its rows. */
  public DatasetLayout withFormat(RowEncoder other) {
    return new DatasetLayout(
        root, rootKey, query, key, other, watches, definitions, read, dependencies);
  }

  /** That of each shard, or else just this. */
  public Collection<DatasetLayout> parts() {
    return shards == null ? List.of(this) : shards.layouts().values();
  }

  /** Whether this layout has the saved fingerprint, which may be in the first release's form. */
  public boolean matches(String saved) {
    return saved.equals(fingerprint) || saved.equals(fingerprintOfWholeDefinitions());
  }

  private String fingerprintOfWholeDefinitions() {
    String digest =
        Digest.of(
            query,
            schemaText(format),
            new TreeSet<>(definitions.values()),
            watches.stream().map(WatchedColumns::id).toList());
    // A layout that was saved without this mark spelled such keys as the server converts them.
    boolean respellsKeys =
        watches.stream()
            .flatMap(watch -> watch.columns().stream())
            .anyMatch(column -> column.lossyCharset() != null);
    return respellsKeys ? digest + " respelled" : digest;
  }

  /** Without the definition, whose indexes and defaults change no row. */
  private static String schemaText(RowEncoder format) {
    Message schema = format.schema();
    if (schema.entity() instanceof Entity.TableSchema table) {
      Entity plain = new Entity.TableSchema(table.columns(), table.key());
      schema = new Message(schema.location(), schema.action(), plain);
    }
    return new String(MessageEncoder.encode(schema), UTF_8);
  }

  /** Whether a read view shows all its rows as of one moment, which MyISAM's cannot. */
  public boolean hasReadViews() {
    for (TableDependency dependency : dependencies.values()) {
      if (!dependency.table().isTransactional()) {
        return false;
      }
    }
    return true;
  }

  /** Whether no DDL has changed any of these tables since. */
  public boolean holds(Connection connection, Collection<TableName> tables) throws SQLException {
    for (TableName table : tables) {
      try {
        if (!TableCatalog.definition(connection, table).equals(definitions.get(table))) {
          return false;
        }
      } catch (SQLException e) {
        if (SqlFailure.isMissingTable(e)) {
          return false;
        }
        throw e;
      }
    }
    return true;
  }
}
