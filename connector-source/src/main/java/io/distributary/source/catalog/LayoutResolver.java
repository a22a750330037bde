package io.distributary.source.catalog;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.MySqlUrl;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Staging;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import io.distributary.jdbc.definition.TableDefinition;
import io.distributary.jdbc.definition.TableDefinitions;
import io.distributary.source.config.DatasetSettings;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.config.ViewSpec;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.dataset.JoinPath;
import io.distributary.source.dataset.RootKey;
import io.distributary.source.dataset.RowEncoder;
import io.distributary.source.dataset.RowGroups;
import io.distributary.source.dataset.StagingRowEncoder;
import io.distributary.source.dataset.TableRowEncoder;
import io.distributary.source.dataset.WatchedColumns;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Works out a dataset's layout from the server's present tables. */
public final class LayoutResolver {
  private final DatasetSpec dataset;
  private final SourceConfig config;
  private final Connection connection;
  private final ServerInfo server;
  private final DatasetTables tables;
  private final TableDescription root;
  private final TableIndexes indexes;

  /** Null if the root has none. */
  private final @Nullable RootKey uniqueKey;

  /** The watch on each table that is read, with that table's path from the root. */
  private final Map<WatchedColumns, JoinPath> watched = new LinkedHashMap<>();

  private LayoutResolver(
      DatasetSpec dataset, TableName table, SourceConfig config, Connection connection)
      throws SQLException {
    this.dataset = dataset;
    this.config = config;
    this.connection = connection;
    this.server = ServerInfo.of(connection);
    this.tables = new DatasetTables(connection, server.foldsTableNames());
    this.root = tables.get(table);
    if (root.engine().isEmpty()) {
      throw dataset.refusal(
          root.name() + " is an SQL view; give its query as a view under datasets");
    }
    this.indexes = new TableIndexes(connection, root);
    this.uniqueKey = KeyChoice.of(dataset.settings(), root, indexes).orElse(null);
  }

  /** Throws {@link MissingTableException}, or a SettingException if the dataset is unusable. */
  public static DatasetLayout resolve(
      DatasetSpec dataset, SourceConfig config, Connection connection) throws SQLException {
    if (dataset.table().isReserved()) {
      throw dataset.refusal(
          dataset.table() + " is the server's or Distributary's own, and cannot be published");
    }
    DatasetSettings settings = dataset.settings();
    if (settings != null && settings.hasShards()) {
      List<DatasetLayout> shards = new ArrayList<>();
      for (TableName shard : dataset.shards()) {
        shards.add(new LayoutResolver(dataset, shard, config, connection).ofTable());
      }
      return new ShardUnion(settings, shards).layout(dataset.location(), connection);
    }
    LayoutResolver resolver = new LayoutResolver(dataset, dataset.table(), config, connection);

    ViewSpec view = dataset.view();
    return view == null ? resolver.ofTable() : resolver.ofView(view);
  }

  private DatasetLayout ofTable() throws SQLException {
    Optional<Staging> staging = Staging.of(root);
    if (staging.isPresent()) {
      if (uniqueKey == null || !uniqueKey.columns().equals(root.keyColumns())) {
        throw dataset.refusal(
            root.name() + " is a staging table, whose primary key must be its dataset's key");
      }
      return ofRoot(uniqueKey, new StagingRowEncoder(staging.get(), root, connection));
    }
    List<Column> published =
        ColumnFilter.published(
            root,
            uniqueKey == null ? List.of() : uniqueKey.columns(),
            config.names(SourceConfig.COLUMNS_EXCLUDE));
    Optional<String> unsteady = unsteadyColumn(root, published::contains);
    if (unsteady.isPresent()) {
      throw dataset.refusal(unsteady.get() + "; list it in columns.exclude");
    }
    RootKey rootKey = uniqueKey == null ? groupsBy(published::contains) : uniqueKey;
    return ofRoot(
        rootKey,
        encoder(
            published, rootKey.columns(), TableDefinitions.ofTable(connection, root, published)));
  }

  private DatasetLayout ofRoot(RootKey rootKey, RowEncoder format) throws SQLException {
    Set<Column> published = Set.copyOf(format.columns());
    watchRoot(rootKey);
    return layout(
        rootKey,
        null,
        rootKey.columns(),
        format,
        (table, column) -> table.name().equals(root.name()) && published.contains(column));
  }

  private DatasetLayout ofView(ViewSpec view) throws SQLException {
    ViewQuery query = new ViewQuery(view);
    query.requireNoStoredFunction(connection);
    String db = MySqlUrl.parse(config.connection()).database().orElse("");
    List<ViewScope> scopes = ViewScope.allOf(view, query, db, tables);
    String sql = server.mariaDb() ? query.forMariaDb() : view.query();
    ViewColumns columns =
        new ViewColumns(view, scopes.get(0), ViewColumns.probe(view, sql, connection));
    ViewColumns.Keyed keyed =
        uniqueKey == null
            ? columns.inGroups(root, query.aggregates(), this::groupsBy)
            : columns.byKey(root, query.aggregates(), uniqueKey);
    watchRoot(keyed.rootKey());
    List<ViewScope.TableUse> uses = scopes.stream().flatMap(scope -> scope.uses.stream()).toList();
    UsedColumns used = new UsedColumns(query, scopes);
    for (ViewScope.TableUse use : uses) {
      Optional<String> unsteady = unsteadyColumn(use.table, column -> used.has(use.table, column));
      if (unsteady.isPresent()) {
        throw view.refusal(ViewSpec.QUERY, unsteady.get() + "; leave it out");
      }
    }
    Map<WatchedColumns, JoinPath> wide = new LinkedHashMap<>(watched);
    wide.putAll(ViewWatches.of(view, keyed.root(), uses, connection));
    watched.clear();
    wide.forEach((watch, path) -> watched.put(used.narrow(watch), path));

    TableDefinition definition =
        TableDefinitions.ofResult(keyed.all(), uniqueKey == null ? List.of() : keyed.key());
    return layout(
        keyed.rootKey(),
        sql,
        keyed.key(),
        encoder(keyed.all(), keyed.key(), definition),
        used::has);
  }

  private DatasetLayout layout(
      RootKey rootKey,
      @Nullable String query,
      List<Column> key,
      RowEncoder format,
      BiPredicate<TableDescription, Column> isSelected)
      throws SQLException {
    watched.keySet().forEach(this::requireWatchable);
    // Taken before the cascades add their parents, which are watched but not read.
    Set<TableName> read = tables.definitions().keySet();
    List<WatchedColumns> watches = List.copyOf(watched.keySet());
    if (hidesCascades()) {
      CascadeWatches cascades = new CascadeWatches(tables);
      for (Map.Entry<WatchedColumns, JoinPath> each : watched.entrySet()) {
        cascades.add(each.getKey(), each.getValue());
      }
      watches = cascades.watches();
    }
    return new DatasetLayout(
        root,
        rootKey,
        query,
        key,
        format,
        watches,
        tables.definitions(),
        read,
        new DependencyFinder(
                connection,
                server,
                watches,
                query,
                config.capture() == SourceConfig.CaptureMode.BINLOG,
                isSelected)
            .find());
  }

  private RootKey groupsBy(Predicate<Column> usable) {
    return GroupColumns.of(
        root, Objects.requireNonNull(tables.definitions().get(root.name())), indexes, usable);
  }

  /** {@code key} counts only if the root has one. */
  private RowEncoder encoder(List<Column> published, List<Column> key, TableDefinition definition) {
    List<Column> columns = new ArrayList<>(published);
    if (uniqueKey == null) {
      if (published.stream()
          .anyMatch(column -> column.name().equalsIgnoreCase(RowGroups.KEY.name()))) {
        throw dataset.refusal(
            root.name()
                + " has no key, so "
                + RowGroups.KEY.name()
                + " must not be among its published columns");
      }
      columns.add(RowGroups.KEY);
    }
    return new TableRowEncoder(
        dataset.location(), columns, uniqueKey == null ? List.of(RowGroups.KEY) : key, definition);
  }

  private void watchRoot(RootKey key) {
    DatasetSettings settings = dataset.settings();
    boolean keysTellShard =
        settings != null
            && settings.hasShards()
            && (key.isOfGroups() || !settings.shardColumn().isEmpty());
    String shard = keysTellShard ? root.name().toString() : "";
    WatchedColumns.Effect effect =
        key.isOfGroups()
            ? new WatchedColumns.Groups(shard)
            : new WatchedColumns.Keys(byLoggedKey(key), shard);
    watched.put(
        new WatchedColumns(root, key.columns(), WatchedColumns.On.ANY_CHANGE, effect),
        JoinPath.root(root));
  }

  /** Null if every row image has the key. */
  private @Nullable WatchedColumns byLoggedKey(RootKey key) {
    List<Column> logged = indexes.loggedKey();
    if (config.capture() != SourceConfig.CaptureMode.BINLOG || logged.containsAll(key.columns())) {
      return null;
    }
    return new WatchedColumns(
        root,
        logged,
        WatchedColumns.On.ANY_CHANGE,
        new WatchedColumns.Lookup(JoinPath.root(root), logged));
  }

  private void requireWatchable(WatchedColumns watch) {
    TableDescription table = watch.table();
    if (config.capture() == SourceConfig.CaptureMode.BINLOG
        && UnloggedChanges.hasRowsElsewhere(table)) {
      throw dataset.refusal(
          "the %s table %s shows rows that are stored elsewhere, and change with no trace under its name; publish the tables that hold them, or use capture=none"
              .formatted(table.engine(), table.name()));
    }
    for (Column column : watch.columns()) {
      if (!KeyChoice.hasSpelledMembers(column.type())) {
        throw dataset.refusal(
            "the key or join column %s of %s has a member with an emoji or '?', or two that look alike, which the server does not spell out; make it a VARCHAR"
                .formatted(column.name(), table.name()));
      }
    }
  }

  /** Says which of the used columns changes with no write. Without capture, that does no harm. */
  private Optional<String> unsteadyColumn(TableDescription table, Predicate<Column> used)
      throws SQLException {
    if (!server.mariaDb() || config.capture() == SourceConfig.CaptureMode.NONE) {
      return Optional.empty();
    }
    return UnloggedChanges.unsteadyColumns(connection, table).entrySet().stream()
        .filter(each -> table.column(each.getKey()).filter(used).isPresent())
        .findFirst()
        .map(
            each ->
                "the virtual column %s of %s depends on %s and changes with no write, so the copies would go stale"
                    .formatted(each.getKey(), table.name(), each.getValue()));
  }

  private boolean hidesCascades() {
    return switch (config.capture()) {
      case BINLOG -> !server.cascadesInSqlLayer();
      case TABLE -> config.usesTriggers();
      case NONE -> false;
    };
  }
}
