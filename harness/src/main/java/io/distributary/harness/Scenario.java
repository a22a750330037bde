package io.distributary.harness;

import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectClient;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.MySqlServer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One test's share of a {@link Stack}: a source database, a copy database, topics, key prefixes,
 * indices and connectors, all under a name that no other test has. Closing it deletes its
 * connectors.
 */
public final class Scenario implements AutoCloseable {
  private static final AtomicInteger COUNT = new AtomicInteger();

  private final Stack stack;
  private final Supplier<ConnectWorker> worker;
  private final String name;
  private final Set<String> connectors = new LinkedHashSet<>();
  private boolean hasDatabases;
  private boolean hasPartitionedSource;

  /** On the shared stack and its worker. */
  public Scenario() {
    this(Stack.shared());
  }

  public Scenario(Stack stack) {
    this(stack, uniqueName());
  }

  /** Under a name that the caller keeps unique. */
  public Scenario(Stack stack, String name) {
    this(stack, stack::worker, name);
  }

  /** With its connectors in another worker, which the caller starts. */
  public Scenario(Stack stack, ConnectWorker worker) {
    this(stack, () -> worker, uniqueName());
  }

  private Scenario(Stack stack, Supplier<ConnectWorker> worker, String name) {
    this.stack = stack;
    this.worker = worker;
    this.name = name;
  }

  public Stack stack() {
    return stack;
  }

  public Topics topics() {
    return stack.topics();
  }

  public ConnectClient connect() {
    return worker.get().client();
  }

  /** A unique name for a connector, a user or the like; also a table's key prefix and index. */
  public String name(String suffix) {
    return name + "_" + suffix;
  }

  /** A unique topic, which is where {@link #source} publishes the dataset of this name. */
  public String topic(String dataset) {
    return name + "." + dataset;
  }

  /** The database that {@link #source} reads. */
  public synchronized String database() {
    if (!hasDatabases) {
      stack.mysql().execute("CREATE DATABASE " + name, "CREATE DATABASE " + name("copy"));
      hasDatabases = true;
    }
    return name;
  }

  /** The database that the MySQL sink writes. */
  public String copyDatabase() {
    return database() + "_copy";
  }

  /** Runs statements in the source database, on one new connection. */
  public void sql(String... statements) {
    Stream<String> use = Stream.of("USE " + database());
    stack.mysql().execute(Stream.concat(use, Stream.of(statements)).toArray(String[]::new));
  }

  /** A source for these tables; with none, {@code tables.include} is not set. */
  public Config source(String... tables) {
    Config config =
        mysql(Config.of(Stack.SOURCE_CLASS), database())
            .withByteConverters()
            .with("kafka.bootstrap.servers", stack.broker().address())
            .with("topic.prefix", name);
    return tables.length == 0 ? config : config.with("tables.include", String.join(",", tables));
  }

  /** A sink that reads {@link #topic} of each dataset and writes where {@link #copy} looks. */
  public Config sink(TargetStore store, String... datasets) {
    Config config =
        Config.of(store.sinkClass())
            .withByteConverters()
            .with("topics", String.join(",", Stream.of(datasets).map(this::topic).toList()));
    Config prefixed = config.with("target.format", name("${table}"));
    return switch (store) {
      case MYSQL -> mysql(config, copyDatabase());
      case REDIS -> prefixed.with("connection.url", stack.redis().url());
      case ES -> prefixed.with("connection.url", stack.elasticsearch().url());
    };
  }

  /** Debezium's source for these tables, with only the settings that it requires. */
  public Config debezium(String... tables) {
    MySqlServer mysql = stack.mysql();
    String connector = mysql.isMariaDb() ? "mariadb.MariaDbConnector" : "mysql.MySqlConnector";
    List<String> qualified = Stream.of(tables).map(table -> database() + "." + table).toList();
    return Config.of("io.debezium.connector." + connector)
        .with("database.hostname", mysql.host())
        .with("database.port", mysql.port())
        .with("database.user", MySqlServer.USER)
        .with("database.password", MySqlServer.PASSWORD)
        .with("database.server.id", 100_000 + COUNT.incrementAndGet())
        // The server has no names of time zones, and MariaDB's driver would send the worker's.
        .with("driver.timezone", "+00:00")
        .with("driver.preserveInstants", true)
        .with("database.include.list", database())
        .with("table.include.list", String.join(",", qualified))
        .with("topic.prefix", topic("debezium"))
        .with("schema.history.internal.kafka.bootstrap.servers", stack.broker().address())
        .with("schema.history.internal.kafka.topic", topic("debezium-history"))
        .with("schema.history.internal.store.only.captured.databases.ddl", true);
  }

  /** What {@link #topic} and {@link #sink} call the events of {@link #debezium} for a table. */
  public String debeziumDataset(String table) {
    return "debezium." + database() + "." + table;
  }

  /** Creates or reconfigures a connector without waiting, and returns its unique name. */
  public String create(String role, Config config) {
    String connector = name(role);
    // A consumer that has the broker create a topic sees the source's partitions on a refresh.
    boolean refreshes = hasPartitionedSource && config.containsKey("topics");
    connect()
        .put(
            connector,
            refreshes ? config.with("consumer.override.metadata.max.age.ms", 1000) : config);
    connectors.add(connector);
    hasPartitionedSource |= config.containsKey("topic.partitions");
    return connector;
  }

  /** Like {@link #create}, and waits until the connector and its tasks run. */
  public String start(String role, Config config) {
    String connector = create(role, config);
    connect().awaitRunning(connector);
    return connector;
  }

  /** Starts the three sinks, in the roles {@code mysql}, {@code redis} and {@code es}. */
  public void startSinks(String... datasets) {
    Stream.of(TargetStore.values())
        .map(store -> create(store.name().toLowerCase(Locale.ROOT), sink(store, datasets)))
        .toList()
        .forEach(connect()::awaitRunning);
  }

  /** The connectors that this scenario has created and not deleted. */
  public List<String> connectors() {
    return List.copyOf(connectors);
  }

  public void delete(String connector) {
    connect().delete(connector);
    connectors.remove(connector);
  }

  /**
   * The dataset's topic, once the source has published all commits so far and any snapshot that it
   * owes.
   */
  public DatasetHistory history(String dataset) {
    long nowMs = System.currentTimeMillis();
    String state =
        "SELECT JSON_VALUE(state, '$.progress.caughtUpMs') > %d AND JSON_VALUE(state, '$.progress.whole.id') >= JSON_VALUE(state, '$.generation')"
                .formatted(nowMs)
            + " AND JSON_TYPE(JSON_EXTRACT(state, '$.doubt')) = 'NULL' FROM distributary.datasets WHERE JSON_VALUE(state, '$.topic') = '%s'"
                .formatted(topic(dataset));
    Await.until(
        "the source to publish all of " + dataset,
        () -> {
          connectors.forEach(connect()::requireNoFailure);
          return stack.mysql().query(state).contains(List.of("1"));
        });
    return DatasetHistory.of(topics(), topic(dataset));
  }

  /** How many of a source connector's datasets have a whole snapshot in their topic. */
  public int wholeSnapshots(String source) {
    String ofSource = "SELECT dataset FROM distributary.datasets WHERE connector='" + source + "'";
    return stack.mysql().query(ofSource + " AND state LIKE '%\"whole\":{%'").size();
  }

  /** A source table's rows. */
  public StoredRows table(String table) {
    return MySqlRows.table(stack.mysql(), database(), table);
  }

  /** The rows of a query on the source database, by these columns. */
  public StoredRows query(String sql, String... key) {
    return MySqlRows.query(stack.mysql(), database(), sql, key);
  }

  /** The rows that a store holds for a table. */
  public StoredRows copy(TargetStore store, String table) {
    return switch (store) {
      case MYSQL -> MySqlRows.table(stack.mysql(), copyDatabase(), table);
      case REDIS -> RedisRows.read(stack.redis(), name(table));
      case ES -> ElasticsearchRows.read(stack.elasticsearch(), name(table));
    };
  }

  /** Waits until all three copies equal the source table as it is now. */
  public void awaitCopies(String table) {
    awaitCopies(table, table(table));
  }

  public void awaitCopies(String table, StoredRows expected) {
    for (TargetStore store : TargetStore.values()) {
      awaitCopy(store, table, expected);
    }
  }

  /** Waits until one copy equals the source table as it is now. */
  public void awaitCopy(TargetStore store, String table) {
    awaitCopy(store, table, table(table));
  }

  /** Gives up at once, with the trace, if one of this scenario's connectors fails. */
  public void awaitCopy(TargetStore store, String table, StoredRows expected) {
    awaitCopy(store, table, expected, UnaryOperator.identity());
  }

  /** The same, comparing both sides in a normal form. */
  public void awaitCopy(
      TargetStore store, String table, StoredRows expected, UnaryOperator<StoredRows> normal) {
    StoredRows stored =
        normal.apply(store == TargetStore.ES ? expected.withoutZeroDates() : expected);
    Await.untilAsserted(
        "the copy of " + table + " in " + store,
        Await.DEADLINE,
        () -> {
          connectors.forEach(connect()::requireNoFailure);
          stored.requireEqual(normal.apply(copy(store, table)));
        });
  }

  @Override
  public void close() {
    if (!connectors.isEmpty() && worker.get().isRunning()) {
      List<String> existing = connect().connectors();
      connectors.stream().filter(existing::contains).forEach(connect()::delete);
    }
    connectors.clear();
  }

  private static String uniqueName() {
    return "t%03d".formatted(COUNT.incrementAndGet());
  }

  private Config mysql(Config config, String database) {
    return config
        .with("connection.url", stack.mysql().url(database))
        .with("connection.user", MySqlServer.USER)
        .with("connection.password", MySqlServer.PASSWORD);
  }
}
