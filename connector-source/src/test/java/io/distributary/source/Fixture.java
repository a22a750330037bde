package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.KafkaBroker;
import io.distributary.sandbox.MySqlServer;
import io.distributary.source.admin.DatasetStatus;
import io.distributary.source.admin.SourceAdmin;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.state.StateTables;
import java.nio.file.Path;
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
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringSerializer;

/** One test's database, topics and source, on servers that all tests share. */
final class Fixture implements AutoCloseable {
  static final KafkaBroker BROKER =
      new KafkaBroker()
          .property(
              "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
          .property("allow.everyone.if.no.acl.found", true)
          .start();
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

  /** Leaves the server only a new, empty binlog file. */
  static void purgeBinlog(MySqlServer server) {
    server.execute("FLUSH NO_WRITE_TO_BINLOG BINARY LOGS");
    server.purgeOldBinlogs();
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

  /** Waits until the replica's rows, as these fields, are those of the query, each as often. */
  void awaitSameRows(ModelReplica replica, String fields, String from) {
    List<String> expected =
        mysql.query("SELECT " + fields + " FROM " + from.replace("$", name)).stream()
            .map(String::valueOf)
            .sorted()
            .toList();
    replica.awaitAsserted(
        () -> assertThat(replica.texts(fields.split(", ?", -1))).isEqualTo(expected));
  }

  /** Waits until the saved state of {@code t} is whole, and covers every commit so far. */
  void awaitLive() {
    long now = System.currentTimeMillis();
    SourceAdmin admin = admin();
    Await.until(
        "the dataset to be live",
        () -> {
          tasks.forEach(RunningTask::requireNoFailure);
          return admin.status().stream()
              .anyMatch(t -> t.phase() == DatasetStatus.Phase.LIVE && t.caughtUpMs() > now);
        });
  }

  /** Requires that the replica's dataset has had no snapshot but its first, and owes none. */
  void requireNoDoubt(ModelReplica replica) {
    replica.awaitCaughtUp();
    replica.awaitCaughtUp();
    String dataset = replica.messages.get(0).origin().dataset();
    try (SourceAdmin admin = new SourceAdmin(config)) {
      assertThat(admin.status())
          .filteredOn(status -> status.name().equals(dataset))
          .singleElement()
          .extracting(DatasetStatus::doubt)
          .isNull();
    }
    assertThat(replica.generations()).isOne();
  }

  /** What the saved state of {@code t} says. */
  DatasetStatus status() {
    tasks.forEach(RunningTask::requireNoFailure);
    try (SourceAdmin admin = new SourceAdmin(config)) {
      return admin.status().stream()
          .filter(status -> status.name().equals("t"))
          .findAny()
          .orElseThrow(AssertionError::new);
    }
  }

  /** Waits until just these keys of {@code t} are withheld, and returns the reasons. */
  String awaitWithheld(String... keys) {
    Await.untilAsserted(
        () -> assertThat(status().withheld().named().keySet()).containsExactlyInAnyOrder(keys));
    return status().withheld().named().values().toString();
  }

  /** Changes a setting of the topic of {@code t}. */
  void configureTopic(String setting, int value) {
    AlterConfigOp change =
        new AlterConfigOp(
            new ConfigEntry(setting, Integer.toString(value)), AlterConfigOp.OpType.SET);
    Io.run(
        () ->
            KAFKA
                .incrementalAlterConfigs(
                    Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic()), List.of(change)))
                .all()
                .get());
  }

  /** The condition for this connector's rows of the metadata or the change table. */
  String ownRows() {
    return " WHERE connector='" + name + "'";
  }

  void createMetadata() {
    sql(StateTables.CREATE_DATABASE, StateTables.createSql(StateTables.DATASETS));
  }

  String serverIdentity() {
    try (MySqlPool pool = new SourceConfig(config).pool(1)) {
      return pool.call("identify the server", ServerInfo::of).identity();
    }
  }

  /** Writes to the topic of {@code t}, as another producer. */
  void produce(String value) {
    produce("t", value);
  }

  void produce(String dataset, String value) {
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", BROKER.address()),
            new StringSerializer(),
            new StringSerializer())) {
      Io.run(() -> producer.send(new ProducerRecord<>(topic(dataset), value)).get());
    }
  }

  int partitions() {
    return Io.get(() -> KAFKA.describeTopics(List.of(topic())).allTopicNames().get())
        .get(topic())
        .partitions()
        .size();
  }

  Path partitionFolder() {
    return Path.of(
        Io.get(() -> KAFKA.describeLogDirs(List.of(1)).allDescriptions().get())
            .get(1)
            .keySet()
            .iterator()
            .next(),
        topic() + "-0");
  }

  /** Leaves all clients every privilege on the topic of {@code t} but Read. */
  void forbidReading() {
    forbid("t", AclOperation.READ);
  }

  /** Returns the rules that it adds. */
  List<AclBinding> forbid(String dataset, AclOperation operation) {
    ResourcePattern topic =
        new ResourcePattern(ResourceType.TOPIC, topic(dataset), PatternType.LITERAL);
    List<AclBinding> rules =
        List.of(
            new AclBinding(
                topic,
                new AccessControlEntry("User:*", "*", AclOperation.ALL, AclPermissionType.ALLOW)),
            new AclBinding(
                topic, new AccessControlEntry("User:*", "*", operation, AclPermissionType.DENY)));
    Io.run(() -> KAFKA.createAcls(rules).all().get());
    return rules;
  }

  private String topic() {
    return topic("t");
  }

  private String topic(String dataset) {
    return config.get("topic.prefix") + "." + dataset;
  }

  @Override
  public void close() {
    Collections.reverse(open);
    open.forEach(each -> Io.run(each::close));
  }
}
