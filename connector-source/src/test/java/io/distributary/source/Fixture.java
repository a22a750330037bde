package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.Io;
import io.distributary.sandbox.KafkaBroker;
import io.distributary.sandbox.MySqlServer;
import io.distributary.source.admin.SourceAdmin;
import io.distributary.source.config.SourceConfig;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigValue;

/** One test's database, topics and source, on servers that all tests share. */
final class Fixture implements AutoCloseable {
  static final KafkaBroker BROKER = new KafkaBroker().start();
  static final MySqlServer SHARED = new MySqlServer().timeZone("+08:00").start();
  static final Admin KAFKA = Admin.create(Map.of("bootstrap.servers", BROKER.address()));
  private static final AtomicInteger COUNT = new AtomicInteger();

  final String name = "s" + COUNT.incrementAndGet();
  final Map<String, String> config = new HashMap<>();
  final MySqlServer mysql;
  private final List<AutoCloseable> open = new ArrayList<>();
  private final List<RunningTask> tasks = new ArrayList<>();

  Fixture() {
    this(SHARED);
  }

  Fixture(MySqlServer mysql) {
    this.mysql = mysql;
    mysql.execute("CREATE DATABASE " + name);
    with("name", name).with("topic.prefix", name).with("kafka.bootstrap.servers", BROKER.address());
    with("connection.url", mysql.url(name))
        .with("connection.user", MySqlServer.USER)
        .with("connection.password", MySqlServer.PASSWORD);
    with("tables.include", "t").with("heartbeat.interval.ms", 200);
  }

  Fixture with(String setting, Object value) {
    config.put(setting, value.toString());
    return this;
  }

  void sql(String... statements) {
    mysql.execute(
        Stream.concat(Stream.of("USE " + name), Stream.of(statements)).toArray(String[]::new));
  }

  /** Creates {@code t(id, v)} with ids from 1. */
  void table(int rows) {
    sql("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(50))");
    if (rows > 0) {
      sql(
          IntStream.rangeClosed(1, rows)
              .mapToObj(id -> "(" + id + ",'a')")
              .collect(Collectors.joining(",", "INSERT INTO t VALUES ", "")));
    }
  }

  void installTriggers() {
    with("capture", "table");
    sql(admin().triggerSql().toArray(String[]::new));
  }

  /** The errors by setting. */
  Map<String, String> validate() {
    return new DatasetSourceConnector()
        .validate(config).configValues().stream()
            .filter(value -> !value.errorMessages().isEmpty())
            .collect(
                Collectors.toMap(
                    ConfigValue::name, value -> String.join("\n", value.errorMessages())));
  }

  RunningTask start() {
    RunningTask task = new RunningTask(config);
    tasks.add(task);
    open.add(task);
    return task;
  }

  SourceAdmin admin() {
    SourceAdmin admin = new SourceAdmin(config);
    open.add(admin);
    return admin;
  }

  ModelReplica replica(String dataset) {
    ModelReplica replica =
        new ModelReplica(
            BROKER.address(),
            new SourceConfig(config).topicOf(dataset),
            () -> tasks.forEach(RunningTask::requireNoFailure));
    open.add(replica);
    return replica;
  }

  /** Starts the source and waits until a replica of {@code t} is whole. */
  ModelReplica startAndReplicate() {
    start();
    ModelReplica replica = replica("t");
    replica.awaitSnapshots(1);
    return replica;
  }

  /** Waits until the replica's {@code v} by key equals that of {@code t}. */
  void awaitEqual(ModelReplica replica) {
    awaitEqual(replica, "v", "SELECT id, v FROM " + name + ".t");
  }

  void awaitEqual(ModelReplica replica, String field, String idAndValue) {
    Map<String, String> expected = new TreeMap<>();
    mysql.query(idAndValue).forEach(row -> expected.put(row.get(0), String.valueOf(row.get(1))));
    replica.awaitAsserted(() -> assertThat(replica.field(field)).isEqualTo(expected));
  }

  @Override
  public void close() {
    Collections.reverse(open);
    open.forEach(each -> Io.run(each::close));
  }
}
