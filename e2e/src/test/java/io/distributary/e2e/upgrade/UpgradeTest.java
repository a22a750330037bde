package io.distributary.e2e.upgrade;

import static io.distributary.e2e.upgrade.ProducerLoad.COUNTERS;
import static io.distributary.e2e.upgrade.ProducerLoad.NOTES;
import static io.distributary.e2e.upgrade.ProducerLoad.SHARDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.e2e.operations.Cli;
import io.distributary.harness.CliArchive;
import io.distributary.harness.Config;
import io.distributary.harness.Project;
import io.distributary.harness.RandomWorkload;
import io.distributary.harness.Release;
import io.distributary.harness.Scenario;
import io.distributary.harness.ScriptRunner;
import io.distributary.harness.Stack;
import io.distributary.harness.StoredRows;
import io.distributary.harness.TargetStore;
import io.distributary.harness.WorkloadWriters;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.ExternalCommand;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.Jvm;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * What the last release stored carries on under this build. Sinks and sources have a worker each,
 * so that the sinks can be upgraded first, and both are upgraded under write load.
 *
 * <p>A producer's messages reach the source database through a MySQL sink: increments of a table
 * that {@code capture=table} follows, and documents and a Redis key in staging tables. The binlog
 * source publishes those staging tables, three plain tables, a view, and two shards that the sinks
 * merge into one target.
 */
class UpgradeTest {
  private static final String VIEW = "totals";
  private static final String VIEW_QUERY =
      "SELECT a.id, a.owner, COUNT(*) entries, SUM(l.amount) total"
          + " FROM accounts a JOIN ledger l ON l.account = a.id GROUP BY a.id, a.owner";
  private static final String STAGED_KEYS = "redis_0";
  private static final String MERGED = "orders";
  private static final int PARTITIONS = 2;
  private static final int ROUNDS_A_STAGE = 20;

  private record SinkPartition(String connector, TopicPartition partition) {}

  private record PartitionMetrics(String phase, long recordsRead) {}

  // Not the shared stack: its servers hold state that this build has written.
  private final Stack stack = new Stack();
  private final ConnectWorker sinkWorker = releasedWorker("sinks").withJmx();
  private final ConnectWorker sourceWorker = releasedWorker("sources");
  private final Scenario sinks = new Scenario(stack, sinkWorker);
  private final List<String> datasetTopics = new ArrayList<>();
  private int replicas;

  @AfterEach
  void stopServers() {
    sinkWorker.close();
    sourceWorker.close();
    stack.close();
  }

  @Test
  void copiesStayLiveAndExactWithoutASnapshot() {
    sinkWorker.launch();
    sourceWorker.launch();
    Random random = new Random(1);
    RandomWorkload tables = new RandomWorkload(stack.mysql(), sinks.database(), 200).create(random);
    ProducerLoad producer = new ProducerLoad(sinks);
    Map<String, Long> snapshots;
    Map<SinkPartition, Long> offsets;
    try (producer;
        WorkloadWriters writers = WorkloadWriters.start(tables, random, Duration.ofMillis(100))) {
      startOnTheRelease();
      keepWriting(producer, writers);
      snapshots = snapshotsByTopic();

      sinkWorker.stop();
      offsets = committedOffsets();
      upgrade(sinkWorker);
      keepWriting(producer, writers);

      sourceWorker.stop();
      upgrade(sourceWorker);
      keepWriting(producer, writers);
    }
    awaitExactCopies(producer);
    assertNoRecordWasReadAgain(offsets);
    Await.untilAsserted(
        () -> assertThat(stack.mysql().query("SELECT * FROM distributary.changes")).isEmpty());
    Await.untilAsserted(() -> Cli.print("status", sinkWorker.url()));
    Await.untilAsserted(() -> Cli.print("status", sourceWorker.url()));
    assertThat(snapshotsByTopic()).isEqualTo(snapshots);

    // The datasets still own what they claimed under the release, so a repair may sweep it.
    sinks.sql("SET sql_log_bin = 0", "DELETE FROM items LIMIT 10");
    Cli.print("snapshot", sourceWorker.url(), "--all", "--repair", "--wait");
    awaitExactCopies(producer);
  }

  private ConnectWorker releasedWorker(String cluster) {
    ConnectWorker worker = stack.newWorker(cluster);
    Project.CONNECTORS.forEach(name -> worker.install(Release.archive(name)));
    return worker;
  }

  private static void upgrade(ConnectWorker stopped) {
    Project.archives().forEach(stopped::install);
    stopped.start();
    stopped.client().connectors().forEach(stopped.client()::awaitRunning);
  }

  private void startOnTheRelease() {
    stack.elasticsearch();
    sinkWorker.awaitReady();
    sourceWorker.awaitReady();
    sinks.start(
        "inbound",
        sinks
            .sink(TargetStore.MYSQL, ProducerLoad.TOPIC)
            .with("connection.url", stack.mysql().url(sinks.database())));
    for (String table : List.of(NOTES, STAGED_KEYS)) {
      Await.until("the staging table " + table, () -> sinks.table(table).size() > 0);
    }
    startSources();

    String[] unmerged =
        Stream.concat(RandomWorkload.TABLES.stream(), Stream.of(VIEW, COUNTERS, NOTES))
            .toArray(String[]::new);
    for (TargetStore store : TargetStore.values()) {
      createSink(store.name(), sinks.sink(store, unmerged));
      createSink(
          store + "-merged",
          sinks
              .sink(store, SHARDS.toArray(String[]::new))
              .with("target.format", store == TargetStore.MYSQL ? MERGED : sinks.name(MERGED)));
    }
    createSink("keys", sinks.sink(TargetStore.REDIS, STAGED_KEYS).without("target.format"));
    Await.untilAsserted(() -> assertThat(phases()).hasSize(replicas).containsOnly("live"));
  }

  private void startSources() {
    List<String> tables = new ArrayList<>(RandomWorkload.TABLES);
    tables.addAll(SHARDS);
    tables.addAll(List.of(NOTES, STAGED_KEYS));
    Config binlog =
        sinks
            .source(tables.toArray(String[]::new))
            .with("topic.partitions", PARTITIONS)
            .with("datasets", VIEW)
            .with("dataset." + VIEW + ".table", RandomWorkload.ACCOUNTS)
            .with("dataset." + VIEW + ".query", VIEW_QUERY)
            .with("dataset." + VIEW + ".watch", "ledger.account=accounts.id");
    sourceWorker.client().put("binlog", binlog);

    Config triggered =
        sinks.source(COUNTERS).with("topic.partitions", PARTITIONS).with("capture", "table");
    Path releasedCli = CliArchive.unpack(Release.archive("cli")).resolve("bin/distributary");
    String triggers =
        new ExternalCommand(releasedCli, "triggers", "--timeout=60")
            .add(triggered.with("name", "triggered").saved())
            .env("JAVA_HOME", Jvm.HOME)
            .run();
    new ScriptRunner(stack.mysql()).follow(triggers);
    sourceWorker.client().put("triggered", triggered);

    Stream.concat(tables.stream(), Stream.of(VIEW, COUNTERS))
        .forEach(dataset -> datasetTopics.add(sinks.topic(dataset)));
    // A sink's consumer would have the broker create them, with one partition.
    Await.until("the datasets' topics", () -> sinks.topics().names().containsAll(datasetTopics));
  }

  private void createSink(String role, Config config) {
    sinks.create(role, config);
    replicas += PARTITIONS * config.get("topics").split(",", -1).length;
  }

  /** Lets the load run for a while, during which no replica may build or repair. */
  private void keepWriting(ProducerLoad producer, WorkloadWriters writers) {
    int goal = producer.rounds() + ROUNDS_A_STAGE;
    Await.until(
        "all replicas to be live under load",
        () -> {
          List<String> phases = phases();
          if (phases.contains("building") || phases.contains("repairing")) {
            throw new Await.Hopeless("A replica is no longer live: " + metrics());
          }
          return producer.rounds() >= goal
              && phases.stream().filter("live"::equals).count() == replicas;
        });
    writers.awaitMore(ROUNDS_A_STAGE);
  }

  private void awaitExactCopies(ProducerLoad producer) {
    sinks.awaitCopies(COUNTERS, producer.expectedCounters());
    RandomWorkload.TABLES.forEach(sinks::awaitCopies);
    sinks.awaitCopies(VIEW, sinks.query(VIEW_QUERY, "id"));
    sinks.awaitCopies(
        MERGED, sinks.query("SELECT * FROM orders_0 UNION SELECT * FROM orders_1", "id"));
    StoredRows notes = producer.expectedNotes();
    sinks.awaitCopy(TargetStore.ES, NOTES, notes);
    sinks.awaitCopy(TargetStore.REDIS, NOTES, notes);
    sinks.awaitCopy(TargetStore.MYSQL, NOTES);
    Await.untilAsserted(
        () ->
            assertThat(stack.redis().call("GET", ProducerLoad.REDIS_KEY))
                .isEqualTo(Integer.toString(producer.rounds())));
    sourceWorker.client().connectors().forEach(sourceWorker.client()::requireNoFailure);
  }

  /** A replica that had lost its state could rebuild from the first snapshot, and look live. */
  private void assertNoRecordWasReadAgain(Map<SinkPartition, Long> offsetsAtUpgrade) {
    Map<SinkPartition, PartitionMetrics> metrics = metrics();
    assertThat(metrics.keySet()).isEqualTo(offsetsAtUpgrade.keySet());
    Map<TopicPartition, Long> ends = new HashMap<>();
    metrics.keySet().stream()
        .map(each -> each.partition().topic())
        .distinct()
        .forEach(topic -> ends.putAll(sinks.topics().ends(topic)));
    offsetsAtUpgrade.forEach(
        (each, offset) ->
            assertThat(metrics.get(each).recordsRead())
                .as("records read by %s", each)
                .isLessThanOrEqualTo(ends.get(each.partition()) - offset));
  }

  private Map<String, Long> snapshotsByTopic() {
    Map<String, Long> counts = new HashMap<>();
    for (String topic : datasetTopics) {
      List<String> messages = sinks.topics().values(topic);
      counts.put(topic, messages.stream().filter(its -> its.contains("snapshot.begin")).count());
    }
    assertThat(counts.values()).allMatch(count -> count >= PARTITIONS);
    return counts;
  }

  private Map<SinkPartition, Long> committedOffsets() {
    Map<SinkPartition, Long> offsets = new HashMap<>();
    for (String connector : sinks.connectors()) {
      Map<TopicPartition, OffsetAndMetadata> committed =
          Io.get(
              () ->
                  sinks
                      .topics()
                      .admin()
                      .listConsumerGroupOffsets("connect-" + connector)
                      .partitionsToOffsetAndMetadata()
                      .get());
      committed.forEach(
          (partition, at) -> offsets.put(new SinkPartition(connector, partition), at.offset()));
    }
    return offsets;
  }

  /** Of the partitions that hold datasets. */
  private List<String> phases() {
    sinks.connectors().forEach(sinks.connect()::requireNoFailure);
    return metrics().entrySet().stream()
        .filter(each -> datasetTopics.contains(each.getKey().partition().topic()))
        .map(each -> each.getValue().phase())
        .toList();
  }

  private Map<SinkPartition, PartitionMetrics> metrics() {
    return Io.get(
        () -> {
          Map<SinkPartition, PartitionMetrics> metrics = new HashMap<>();
          try (JMXConnector jmx = sinkWorker.connectJmx()) {
            MBeanServerConnection beans = jmx.getMBeanServerConnection();
            for (ObjectName bean :
                beans.queryNames(new ObjectName("io.distributary:type=sink,*"), null)) {
              TopicPartition partition =
                  new TopicPartition(
                      bean.getKeyProperty("topic"),
                      Integer.parseInt(bean.getKeyProperty("partition")));
              metrics.put(
                  new SinkPartition(bean.getKeyProperty("connector"), partition),
                  new PartitionMetrics(
                      (String) beans.getAttribute(bean, "Phase"),
                      (Long) beans.getAttribute(bean, "RecordsApplied")
                          + (Long) beans.getAttribute(bean, "RecordsSkipped")));
            }
          }
          return metrics;
        });
  }
}
