package io.distributary.source.admin;

import io.distributary.base.SettingException;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.TableName;
import io.distributary.source.capture.table.Triggers;
import io.distributary.source.catalog.DatasetFinder;
import io.distributary.source.catalog.LayoutResolver;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.config.SourcePools;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.state.DuplicateReport;
import io.distributary.source.state.HoldingTasks;
import io.distributary.source.state.MetadataRow;
import io.distributary.source.state.MySqlMetadataStore;
import io.distributary.source.state.SourceServer;
import io.distributary.source.state.StateTables;
import io.distributary.source.state.WaitRequests;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * What an operator does to a source, given its connector's config with {@code name}. It needs MySQL
 * only, and no running worker.
 */
public final class SourceAdmin implements AutoCloseable {
  private final SourceConfig config;
  private final Triggers triggers;
  private final SourcePools pools;
  private final MySqlPool pool;
  private final MySqlMetadataStore store;

  public SourceAdmin(Map<String, String> settings) {
    this.config = new SourceConfig(settings);
    this.triggers = new Triggers(config.name());
    this.pools = SourcePools.open(config, 1);
    this.pool = pools.source();
    this.store = new MySqlMetadataStore(pools.metadata(), config.name());
  }

  /**
   * By name, each dataset that the settings name now and that a task has taken.
   *
   * @throws SettingException if the rows are those of another server's connector of this name
   */
  public List<DatasetStatus> status() {
    Set<String> current = Set.copyOf(datasetNames());
    new HoldingTasks(pools.metadata(), config.name()).read(current, SourceServer.of(pools));
    return store.rows().stream()
        .filter(row -> current.contains(row.dataset()))
        .map(DatasetStatus::of)
        .toList();
  }

  public Replication replication() {
    return Replication.of(pool);
  }

  /** What to tell the operator while two Connect clusters run a source of this name. */
  public Optional<String> duplicate() {
    return new DuplicateReport(pools.metadata(), config.name()).read();
  }

  /**
   * Asks for a snapshot, and returns what {@link DatasetStatus#hasServed} takes. With {@code
   * repair} it raises the generation, so that live replicas apply it too.
   */
  public long requestSnapshot(String dataset, boolean repair) {
    List<MetadataRow> rows = store.rows();
    return rows.stream()
        .filter(row -> row.dataset().equals(dataset))
        .findFirst()
        .map(row -> store.request(row, repair))
        .orElseThrow(
            () ->
                new ConnectException(
                    "The connector "
                        + config.name()
                        + " has started no dataset "
                        + dataset
                        + "; it has "
                        + rows.stream().map(MetadataRow::dataset).toList()));
  }

  /**
   * Asks for heartbeats that follow all commits so far, and returns the id that they will carry.
   */
  public long requestWait() {
    return new WaitRequests(pools.metadata(), config.name()).request();
  }

  /** Those of the datasets that the settings name now. */
  public Set<String> topics() {
    return config.topicsOf(datasetNames().stream());
  }

  /** The datasets that the settings name now, whether or not a task has taken them. */
  public List<String> datasetNames() {
    return datasets().stream().map(DatasetSpec::name).toList();
  }

  /**
   * Lets each dataset's next task take its topic from the source that filled it. The dataset gets
   * the topic's identity, so its first snapshot replaces what the copies hold. Returns the topics.
   */
  public List<String> adoptTopics(List<String> datasets) {
    Collection<MetadataRow> rows = store.claim(datasets).values();
    // A row that holds its topic already would resume, although the server may be another.
    rows.stream()
        .filter(row -> row.state().generation() > 0)
        .forEach(row -> store.request(row, true));
    store.save(rows.stream().map(row -> row.withState(row.state().withAdoptionAllowed())).toList());
    return datasets.stream().map(config::topicOf).toList();
  }

  /**
   * The statements that bring the triggers up to date for {@code capture=table}: the change table,
   * then the missing triggers, then the drop of outdated ones.
   */
  public List<String> triggerSql() {
    if (config.capture() != SourceConfig.CaptureMode.TABLE) {
      throw new SettingException(
          SourceConfig.CAPTURE, "only capture=table has triggers; set that first");
    }
    List<DatasetSpec> datasets = config.usesTriggers() ? datasets() : List.of();
    return pool.call(
        "describe the datasets",
        connection -> {
          List<String> sql =
              new ArrayList<>(
                  List.of(StateTables.CREATE_DATABASE, StateTables.createSql(StateTables.CHANGES)));
          Map<TableName, Triggers.Installed> outdated = triggers.installed(connection);
          ServerInfo server = ServerInfo.of(connection);
          for (DatasetSpec dataset : datasets) {
            for (Triggers.Trigger trigger :
                triggers.of(
                    dataset.name(), LayoutResolver.resolve(dataset, config, connection), server)) {
              boolean present = trigger.isAmong(outdated);
              if (outdated.remove(trigger.name()) != null && !present) {
                sql.add(Uninstall.drop(trigger.name()));
              }
              if (!present) {
                sql.add(trigger.createSql());
              }
            }
          }
          outdated.keySet().forEach(trigger -> sql.add(Uninstall.drop(trigger)));
          return sql;
        });
  }

  /**
   * The statements that remove this connector, once it is deleted from Connect, by the address of
   * the server that they are for. Triggers go before the table that they write to. What other
   * connectors use stays.
   */
  public Map<String, List<String>> uninstallSql() {
    Map<String, List<String>> sql = new LinkedHashMap<>();
    // A replica has only what it got from its primary, and a change there would break replication.
    if (pools.areSeparate() && !replication().isReplica() && !isMetadataOnSourceServer()) {
      sql.put(pool.url().address(), uninstallSql(pool));
      sql.values().removeIf(List::isEmpty);
    }
    sql.put(pools.metadata().url().address(), uninstallSql(pools.metadata()));
    return sql;
  }

  /** The statements as the {@code mysql} client reads them. */
  public static String script(List<String> statements) {
    return statements.stream()
        .map(
            sql ->
                sql.endsWith(" END") ? "DELIMITER ;;\n" + sql + ";;\nDELIMITER ;\n" : sql + ";\n")
        .collect(Collectors.joining());
  }

  @Override
  public void close() {
    pools.close();
  }

  private List<String> uninstallSql(MySqlPool server) {
    return server.call("list what is installed", connection -> Uninstall.sql(config, connection));
  }

  private boolean isMetadataOnSourceServer() {
    return pool.call("identify the server", ServerInfo::of)
        .equals(pools.metadata().call("identify the server", ServerInfo::of));
  }

  private List<DatasetSpec> datasets() {
    return DatasetFinder.list(config, pool);
  }
}
