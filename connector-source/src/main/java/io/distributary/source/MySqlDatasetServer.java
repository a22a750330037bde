package io.distributary.source;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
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
import io.distributary.source.publish.DatasetServer;
import io.distributary.source.state.MetadataStore;
import java.util.Collection;
import java.util.concurrent.Executor;
import org.apache.kafka.connect.errors.ConnectException;

/** Describes, reads and captures datasets on one MySQL server. It connects as need arises. */
final class MySqlDatasetServer implements DatasetServer {
  private final SourceConfig config;
  private final MySqlPool pool;
  private final ServerInfo server;
  private final MetadataStore metadata;
  private final ViewConnection reads;
  private final BackgroundConnections background;

  MySqlDatasetServer(
      SourceConfig config, MySqlPool pool, ServerInfo server, MetadataStore metadata) {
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
            return new DatasetServer.Resolved(
                new DatasetReader(dataset.name(), layout, reads),
                new DatasetReader(dataset.name(), layout, background));
          } catch (ConnectException e) {
            return new DatasetServer.Unusable(e);
          }
        });
  }

  @Override
  public boolean isCurrent(DatasetSpec dataset, DatasetLayout layout) {
    return reads.call(
        "describe dataset " + dataset.name(),
        connection -> layout.holds(connection, layout.definitions().keySet()));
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
}
