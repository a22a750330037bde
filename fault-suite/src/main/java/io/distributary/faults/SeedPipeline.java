package io.distributary.faults;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.harness.CascadeWorkload;
import io.distributary.harness.CliArchive;
import io.distributary.harness.Config;
import io.distributary.harness.ElasticsearchRows;
import io.distributary.harness.MySqlRows;
import io.distributary.harness.RandomWorkload;
import io.distributary.harness.RedisRows;
import io.distributary.harness.ScriptRunner;
import io.distributary.harness.Stack;
import io.distributary.harness.StoredRows;
import io.distributary.harness.TargetStore;
import io.distributary.harness.Workload;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectClient;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.MySqlServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.common.GroupState;

/** One seed's databases, topics, connectors and copies, all under one name. */
final class SeedPipeline implements AutoCloseable {
  static final String VIEW = "totals";
  static final List<String> CASCADING = List.of(CascadeWorkload.ORDERS, CascadeWorkload.LINES);
  static final List<String> TABLES =
      Stream.concat(RandomWorkload.TABLES.stream(), CASCADING.stream()).toList();
  static final List<String> DATASETS = Stream.concat(TABLES.stream(), Stream.of(VIEW)).toList();
  static final int ROWS = 500;
  static final int MOST_PARTITIONS = 3;

  private static final String VIEW_QUERY =
      "SELECT a.id, a.owner, COUNT(*) entries, SUM(l.amount) total"
          + " FROM accounts a JOIN ledger l ON l.account = a.id GROUP BY a.id, a.owner";
  private static final int SHOPS = 8;

  final FaultServers servers;
  final String name;
  final Workload workload;
  final boolean usesTriggers;

  private final int partitions;
  private final int tasks;
  private final String redisFormat;
  private final String snapshotMode;

  SeedPipeline(FaultServers servers, String name, Random random) {
    this.servers = servers;
    this.name = name;
    partitions = MOST_PARTITIONS - 1 + random.nextInt(2);
    redisFormat = random.nextBoolean() ? "hash" : "json";
    // Never repair: it would mend what the suite is looking for.
    snapshotMode = random.nextInt(8) == 0 ? "verify" : "skip";
    usesTriggers = random.nextInt(4) == 3;
    tasks = 1 + random.nextInt(2);
    servers.sources.ensureStandby();
    servers.source().execute("CREATE DATABASE " + name);
    servers.mysql.execute("CREATE DATABASE " + name);
    workload =
        new SeedWorkload(
            servers.sources,
            new RandomWorkload(servers.source(), name, ROWS).create(random),
            new CascadeWorkload(servers.source(), name, SHOPS).create());
    installTriggers();
  }

  static List<String> datasetsReading(String table) {
    return table.equals(RandomWorkload.ACCOUNTS) || table.equals(RandomWorkload.LEDGER)
        ? List.of(table, VIEW)
        : List.of(table);
  }

  /** The datasets whose cascades are looked up in this table. */
  static List<String> cascadingThrough(String table) {
    return CASCADING.contains(table)
        ? CASCADING.subList(CASCADING.indexOf(table), CASCADING.size())
        : List.of();
  }

  /** A column for an index that no lookup would use. */
  static String numberColumnOf(String table) {
    return switch (table) {
      case RandomWorkload.ACCOUNTS -> "balance";
      case RandomWorkload.ITEMS -> "quantity";
      case CascadeWorkload.ORDERS -> "id";
      default -> "amount";
    };
  }

  /** Brings them up to date, if this seed's source uses any. */
  void installTriggers() {
    if (usesTriggers) {
      Path config = sourceConfig().with("name", name + "-source").saved();
      new ScriptRunner(servers.source()).follow(CliArchive.command("triggers", config).run());
    }
  }

  /** Returns once all tasks run, which is before the first snapshots are whole. */
  void start() {
    connect().put(name + "-source", sourceConfig());
    // A sink's consumer would have the broker create the topics, with its own partition count.
    List<String> topics = DATASETS.stream().map(this::topic).toList();
    Await.until(
        "the source to create its topics",
        () -> {
          connect().requireNoFailure(name + "-source");
          return servers.topics.names().containsAll(topics);
        });
    for (TargetStore store : TargetStore.values()) {
      connect().put(sink(store), sinkConfig(store).with("topics", String.join(",", topics)));
    }
    connectors().forEach(connect()::awaitRunning);
  }

  boolean promisesWholeTransactions() {
    return tasks == 1 && !usesTriggers;
  }

  String topic(String dataset) {
    return name + "." + dataset;
  }

  String sink(TargetStore store) {
    return name + "-" + store.name().toLowerCase(Locale.ROOT);
  }

  List<String> connectors() {
    return Stream.concat(
            Stream.of(name + "-source"), Stream.of(TargetStore.values()).map(this::sink))
        .toList();
  }

  /** The copy's table, key prefix or index. */
  String target(String dataset) {
    return name + "_" + dataset;
  }

  StoredRows original(String dataset) {
    return dataset.equals(VIEW)
        ? MySqlRows.query(servers.source(), name, VIEW_QUERY, "id")
        : MySqlRows.table(servers.source(), name, dataset);
  }

  StoredRows copy(TargetStore store, String dataset) {
    return switch (store) {
      case MYSQL -> MySqlRows.table(servers.mysql, name, target(dataset));
      case REDIS -> RedisRows.read(servers.redis, target(dataset));
      case ES -> ElasticsearchRows.read(servers.elasticsearch, target(dataset));
    };
  }

  /** The number of tasks that one worker reports as running on another. */
  long tasksOn(Component worker, Component asking) {
    List<JsonNode> tasks = new ArrayList<>();
    for (JsonNode connector : rest(asking).get("/connectors?expand=status")) {
      connector.at("/status/tasks").forEach(tasks::add);
    }
    return tasks.stream()
        .filter(task -> task.path("state").asText().equals("RUNNING"))
        .filter(task -> task.path("worker_id").asText().equals(servers.worker(worker).address()))
        .count();
  }

  Http rest(Component worker) {
    return new Http(servers.worker(worker).url());
  }

  ConnectClient connect() {
    return servers.worker(Component.WORKER_1).client();
  }

  /** Leaves the servers as small as they were, so that restarts do not slow down. */
  @Override
  public void close() {
    Await.untilAsserted(() -> connect().connectors().forEach(connect()::delete));
    // A task that still ran would bring back what is removed here.
    List<String> groups =
        Stream.of(TargetStore.values()).map(its -> "connect-" + sink(its)).toList();
    Await.until(
        "the tasks to stop",
        () ->
            servers.topics.admin().listGroups().all().get().stream()
                .filter(group -> groups.contains(group.groupId()))
                .allMatch(group -> group.groupState().equals(Optional.of(GroupState.EMPTY))));
    List<String> topics =
        servers.topics.names().stream().filter(its -> its.startsWith(topic(""))).toList();
    Io.run(() -> servers.topics.admin().deleteTopics(topics).all().get());
    servers.source().execute("DROP DATABASE " + name);
    servers.mysql.execute("DROP DATABASE " + name);
    servers.redis.call("FLUSHALL");
    servers.redis.call("BGREWRITEAOF");
    String indices = String.join(",", DATASETS.stream().map(this::target).toList());
    servers.elasticsearch.http().send("DELETE", "/" + indices + "?ignore_unavailable=true");
  }

  @Override
  public String toString() {
    return "capture=%s, tasks.max=%d, topic.partitions=%d, snapshot.mode=%s, redis.value.format=%s"
        .formatted(capture(), tasks, partitions, snapshotMode, redisFormat);
  }

  private String capture() {
    return usesTriggers ? "table" : "binlog";
  }

  private Config sourceConfig() {
    return mysql(Config.of(Stack.SOURCE_CLASS), Component.SOURCE)
        .withByteConverters()
        .with("tasks.max", tasks)
        .with("kafka.bootstrap.servers", servers.broker.address())
        .with("tables.include", String.join(",", TABLES))
        .with("capture", capture())
        .with("datasets", VIEW)
        .with("dataset." + VIEW + ".table", RandomWorkload.ACCOUNTS)
        .with("dataset." + VIEW + ".query", VIEW_QUERY)
        .with("dataset." + VIEW + ".watch", "ledger.account=accounts.id")
        .with("topic.prefix", name)
        .with("topic.partitions", partitions)
        .with("capture.interval.ms", 400)
        // Snapshots are frequent and slow, so that faults strike while they are under way.
        .with("snapshot.interval.ms", 10_000)
        .with("snapshot.max.rows.per.second", 4 * ROWS)
        .with("heartbeat.interval.ms", 2000);
  }

  private Config sinkConfig(TargetStore store) {
    Config config =
        Config.of(store.sinkClass())
            .withByteConverters()
            .with("tasks.max", tasks)
            .with("target.format", target("${table}"))
            .with("snapshot.mode", snapshotMode);
    String address = servers.proxy(Component.of(store)).address();
    return switch (store) {
      case MYSQL -> mysql(config, Component.MYSQL);
      case REDIS ->
          config
              .with("connection.url", "redis://" + address)
              .with("redis.value.format", redisFormat);
      case ES -> config.with("connection.url", "http://" + address);
    };
  }

  /** In plain text, so that the proxy can spot a COMMIT. */
  private Config mysql(Config config, Component server) {
    String options = "?sslMode=DISABLED&allowPublicKeyRetrieval=true";
    return config
        .with(
            "connection.url",
            "jdbc:mysql://" + servers.proxy(server).address() + "/" + name + options)
        .with("connection.user", MySqlServer.USER)
        .with("connection.password", MySqlServer.PASSWORD);
  }
}
