package io.distributary.source;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.SqlFailure;
import io.distributary.source.capture.Capture;
import io.distributary.source.capture.NoCapture;
import io.distributary.source.capture.binlog.BinlogCapture;
import io.distributary.source.capture.table.MySqlChangeTable;
import io.distributary.source.capture.table.TableCapture;
import io.distributary.source.catalog.LayoutResolver;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.connection.BackgroundConnections;
import io.distributary.source.connection.ViewConnection;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.DatasetReader;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.dataset.GroupReader;
import io.distributary.source.dataset.MergedShardsReader;
import io.distributary.source.dataset.SeparateShardsReader;
import io.distributary.source.dataset.ServerRows;
import io.distributary.source.dataset.ShardSet;
import io.distributary.source.publish.DatasetServer;
import io.distributary.source.state.GroupSizes;
import io.distributary.source.state.MySqlMetadataStore;
import java.sql.SQLException;
import java.util.Collection;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import org.apache.kafka.connect.errors.ConnectException;

/** Describes, reads and captures datasets on one MySQL server. It connects as need arises. */
final class MySqlDatasetServer implements DatasetServer {
  private final SourceConfig config;
  private final MySqlPool pool;
  private final ServerInfo server;
  private final MySqlMetadataStore metadata;
  private final ViewConnection reads;
  private final BackgroundConnections background;

  MySqlDatasetServer(
      SourceConfig config, MySqlPool pool, ServerInfo server, MySqlMetadataStore metadata) {
    this.config = config;
    this.pool = pool;
    this.server = server;
    this.metadata = metadata;
    this.reads = new ViewConnection(config, server);
    this.background = new BackgroundConnections(config, server);
  }

  @Override
  public String serverIdentity() {
    return server.identity();
  }

  @Override
  public void requireSameServer() {
    pool.run("identify the server", server::requireBehind);
    pool.run("identify the server", SplitReadsCheck::requireOneServer);
  }

  @Override
  public DatasetServer.Resolution resolve(DatasetSpec dataset) {
    return background.call(
        "describe dataset " + dataset.name(),
        connection -> {
          try {
            DatasetLayout layout = LayoutResolver.resolve(dataset, config, connection);
            ServerRows reader = readerOf(dataset.name(), layout);
            reader.probe(connection);
            return new DatasetServer.Resolved(reader, reader.inBackground(background));
          } catch (ConnectException e) {
            return new DatasetServer.Unusable(e);
          } catch (SQLException e) {
            return new DatasetServer.Unusable(lastingFailure(dataset, e));
          }
        });
  }

  @Override
  public boolean isCurrent(DatasetSpec dataset, DatasetLayout layout) {
    return reads.call(
        "describe dataset " + dataset.name(),
        connection -> {
          try {
            return layout.holds(connection, layout.definitions().keySet());
          } catch (SQLException e) {
            if (SqlFailure.of(e).kind() == SqlFailure.Kind.TRANSIENT) {
              throw e;
            }
            return false;
          }
        });
  }

  @Override
  public Capture newCapture(Collection<DatasetSpec> datasets) {
    TimeSource time = TimeSource.SYSTEM;
    int intervalMs =
        config.captureIntervalMs(datasets.stream().anyMatch(dataset -> dataset.view() != null));
    return switch (config.capture()) {
      case BINLOG -> new BinlogCapture(config, pool, reads, server, time, intervalMs);
      case TABLE ->
          new TableCapture(
              new MySqlChangeTable(config, pool, server, time), metadata, time, intervalMs);
      case NONE -> new NoCapture(time);
    };
  }

  @Override
  public Executor background() {
    return background;
  }

  @Override
  public void close() {
    reads.close();
    background.close();
  }

  private ServerRows readerOf(String dataset, DatasetLayout layout) {
    ShardSet shards = layout.shards();
    if (shards != null && !shards.hasKeysByShard()) {
      return new MergedShardsReader(dataset, layout, shards, reads);
    }
    GroupSizes sizes = layout.rootKey().isOfGroups() ? metadata.groupSizes(dataset) : null;
    BiFunction<String, DatasetLayout, ServerRows> ofTable =
        (shard, table) ->
            sizes == null
                ? new DatasetReader(dataset, table, reads)
                : new GroupReader(dataset, table, shard, reads, sizes);
    return shards == null
        ? ofTable.apply("", layout)
        : new SeparateShardsReader(layout, shards, ofTable);
  }

  /** Throws the failure again if it may pass. Any other concerns this dataset alone. */
  private static ConnectException lastingFailure(DatasetSpec dataset, SQLException e)
      throws SQLException {
    if (SqlFailure.of(e).toException("read dataset " + dataset.name())
        instanceof ConnectException lasting) {
      return lasting;
    }
    throw e;
  }
}
