package io.distributary.source.catalog;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.MySqlUrl;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Staging;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import io.distributary.jdbc.definition.TableDefinitions;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.config.ViewSpec;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.dataset.JoinPath;
import io.distributary.source.dataset.RootKey;
import io.distributary.source.dataset.RowEncoder;
import io.distributary.source.dataset.StagingRowEncoder;
import io.distributary.source.dataset.TableRowEncoder;
import io.distributary.source.dataset.WatchedColumns;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
  private final RootKey rootKey;

  /** The watch on each table that is read, with that table's path from the root. */
  private final Map<WatchedColumns, JoinPath> watched = new LinkedHashMap<>();

  private LayoutResolver(DatasetSpec dataset, SourceConfig config, Connection connection)
      throws SQLException {
    this.dataset = dataset;
    this.config = config;
    this.connection = connection;
    this.server = ServerInfo.of(connection);
    this.tables = new DatasetTables(connection, server.foldsTableNames());
    this.root = tables.get(dataset.table());
    if (root.engine().isEmpty()) {
      throw dataset.refusal(
          root.name() + " is an SQL view; give its query as a view under datasets");
    }
    TableIndexes indexes = new TableIndexes(connection, root);
    this.rootKey =
        KeyChoice.of(dataset.settings(), root, indexes)
            .orElseThrow(
                () ->
                    dataset.refusal(
                        "the table "
                            + root.name()
                            + " has no primary key, and no unique key of non-null columns; add one, or list the table in tables.exclude"));
    watched.put(
        new WatchedColumns(
            root,
            rootKey.columns(),
            WatchedColumns.On.ANY_CHANGE,
            new WatchedColumns.Keys(byLoggedKey(indexes))),
        JoinPath.root(root));
  }

  /** Throws {@link MissingTableException}, or a SettingException if the dataset is unusable. */
  public static DatasetLayout resolve(
      DatasetSpec dataset, SourceConfig config, Connection connection) throws SQLException {
    if (dataset.table().isReserved()) {
      throw dataset.refusal(
          dataset.table() + " is the server's or Distributary's own, and cannot be published");
    }
    LayoutResolver resolver = new LayoutResolver(dataset, config, connection);

    ViewSpec view = dataset.view();
    return view == null ? resolver.ofTable() : resolver.ofView(view);
  }

  private DatasetLayout ofTable() throws SQLException {
    Optional<Staging> staging = Staging.of(root);
    if (staging.isPresent()) {
      if (!rootKey.columns().equals(root.keyColumns())) {
        throw dataset.refusal(
            root.name() + " is a staging table, which keeps its own key; remove the dataset's key");
      }
      return ofRoot(new StagingRowEncoder(staging.get(), root, connection));
    }
    List<Column> published =
        ColumnFilter.published(root, rootKey.columns(), config.names(SourceConfig.COLUMNS_EXCLUDE));
    Optional<String> unsteady = unsteadyColumn(root, published::contains);
    if (unsteady.isPresent()) {
      throw dataset.refusal(unsteady.get() + "; list it in columns.exclude");
    }
    return ofRoot(
        new TableRowEncoder(
            dataset.location(),
            published,
            rootKey.columns(),
            TableDefinitions.ofTable(connection, root, published)));
  }

  private DatasetLayout ofRoot(RowEncoder format) throws SQLException {
    Set<Column> published = Set.copyOf(format.columns());
    return layout(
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
        new ViewColumns(
            view, scopes.get(0), root, rootKey.columns(), ViewColumns.probe(view, sql, connection));
    columns.requireGroupedByKey(query.aggregates());
    List<ViewScope.TableUse> uses = scopes.stream().flatMap(scope -> scope.uses.stream()).toList();
    UsedColumns used = new UsedColumns(query, scopes);
    for (ViewScope.TableUse use : uses) {
      Optional<String> unsteady = unsteadyColumn(use.table, column -> used.has(use.table, column));
      if (unsteady.isPresent()) {
        throw view.refusal(ViewSpec.QUERY, unsteady.get() + "; leave it out");
      }
    }
    Map<WatchedColumns, JoinPath> wide = new LinkedHashMap<>(watched);
    wide.putAll(ViewWatches.of(view, columns.root, uses, connection));
    watched.clear();
    wide.forEach((watch, path) -> watched.put(used.narrow(watch), path));

    return layout(
        sql,
        columns.key,
        new TableRowEncoder(
            dataset.location(),
            columns.all,
            columns.key,
            TableDefinitions.ofResult(columns.all, columns.key)),
        used::has);
  }

  private DatasetLayout layout(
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

  /** Null if every row image has the key. */
  private @Nullable WatchedColumns byLoggedKey(TableIndexes indexes) {
    List<Column> logged = indexes.loggedKey();
    if (config.capture() != SourceConfig.CaptureMode.BINLOG
        || logged.containsAll(rootKey.columns())) {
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
      // The catalog has '?' for an emoji or an unassigned code, and one character for twin codes.
      List<String> members = column.type().members();
      if (members.stream().anyMatch(member -> member.contains("?"))
          || Set.copyOf(members).size() < members.size()) {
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

  /** MySQL writes cascades to the binlog from 9.6 on, unless InnoDB is told to handle them. */
  private boolean hidesCascades() throws SQLException {
    return switch (config.capture()) {
      case BINLOG ->
          !ServerInfo.variables(connection, "innodb_native_foreign_keys").containsValue("OFF");
      case TABLE -> config.usesTriggers();
      case NONE -> false;
    };
  }
}
