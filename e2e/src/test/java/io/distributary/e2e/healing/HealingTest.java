package io.distributary.e2e.healing;

import static io.distributary.e2e.healing.Sinks.STORES;
import static io.distributary.harness.RandomWorkload.ACCOUNTS;
import static io.distributary.harness.RandomWorkload.ITEMS;
import static io.distributary.harness.RandomWorkload.LEDGER;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Config;
import io.distributary.harness.RandomWorkload;
import io.distributary.harness.Scenario;
import io.distributary.harness.StoredRows;
import io.distributary.harness.TargetStore;
import io.distributary.harness.WorkloadWriters;
import io.distributary.sandbox.Await;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Copies that lack history get it from a snapshot, and no operator has to ask for one. */
class HealingTest {
  private static final Duration GENTLY = Duration.ofMillis(10);

  @AutoClose private final Scenario scenario = new Scenario();
  private final Sinks sinks = new Sinks(scenario);
  private final Random random = new Random(1);

  @Test
  void newReplicasCatchUpWithoutHistoryWhileWritersRunFlatOut() {
    RandomWorkload workload = workload(4000);
    scenario.start("source", source(ITEMS));
    String topic = scenario.topic(ITEMS);
    Await.until(
        "the first snapshot",
        () -> scenario.topics().values(topic).stream().filter(this::endsSnapshot).count() == 2);

    try (WorkloadWriters writers = WorkloadWriters.start(workload, random, Duration.ZERO)) {
      writers.awaitMore(100);
      scenario.topics().dropHistory(topic);
      scenario.startSinks(ITEMS);
      sinks.awaitLive();
      writers.awaitMore(100);
    }
    scenario.awaitCopies(ITEMS);
  }

  @Test
  void aReplicaThatRetentionOvertookHealsAndStaysReadable() {
    workload(600);
    scenario.start(
        "source",
        source(ACCOUNTS)
            .with("topic.config.retention.ms", 3000)
            .with("topic.config.segment.ms", 500)
            .with("heartbeat.interval.ms", 500)
            .with("snapshot.max.rows.per.second", 600));
    scenario.startSinks(ACCOUNTS);
    scenario.awaitCopies(ACCOUNTS);
    sinks.awaitLive();
    STORES.forEach(store -> scenario.connect().stop(sinks.name(store)));

    scenario.sql(
        "DELETE FROM accounts WHERE id % 3 = 0",
        "UPDATE accounts SET balance = 1 WHERE id % 5 = 0",
        "UPDATE accounts SET owner = 'the last change' WHERE id = 2");
    Set<String> remaining = scenario.table(ACCOUNTS).byId().keySet();
    String topic = scenario.topic(ACCOUNTS);
    Await.until(
        "the changes to be published",
        () -> scenario.topics().values(topic).stream().anyMatch(this::isLastChange));
    awaitRetention(topic);
    scenario.sql("INSERT INTO accounts (id) VALUES (-1)");

    StoredRows expected = scenario.table(ACCOUNTS);
    STORES.forEach(store -> assertThat(scenario.copy(store, ACCOUNTS).size()).isEqualTo(600));
    for (TargetStore store : STORES) {
      scenario.connect().resume(sinks.name(store));
      Await.untilAsserted(
          () -> {
            StoredRows copy = scenario.copy(store, ACCOUNTS);
            if (!copy.byId().keySet().containsAll(remaining)) {
              throw new Await.Hopeless("Rows were missing from " + store + " during the repair");
            }
            expected.requireEqual(copy);
          });
      Await.untilAsserted(() -> assertThat(sinks.total(store, "RowsSwept")).isEqualTo(200));
    }
  }

  @Test
  void aFlushedRedisADroppedTableAndADeletedIndexAreRebuilt() {
    RandomWorkload workload = startLive(LEDGER);
    try (WorkloadWriters writers = WorkloadWriters.start(workload, random, GENTLY)) {
      writers.awaitMore(30);
      scenario.topics().dropHistory(scenario.topic(LEDGER));
      scenario.stack().redis().call("FLUSHALL");
      scenario.sql("DROP TABLE " + scenario.copyDatabase() + "." + LEDGER);
      scenario.stack().elasticsearch().http().send("DELETE", "/" + scenario.name(LEDGER));
      writers.awaitMore(300);
    }
    scenario.awaitCopies(LEDGER);
  }

  @Test
  void theCopiesFollowARecreatedTopic() {
    RandomWorkload workload = startLive(LEDGER);
    try (WorkloadWriters writers = WorkloadWriters.start(workload, random, GENTLY)) {
      // Paused, the sinks are sure to miss the old topic's last changes.
      STORES.forEach(store -> scenario.connect().pause(sinks.name(store)));
      writers.awaitMore(100);
      scenario.topics().delete(scenario.topic(LEDGER));
      STORES.forEach(store -> scenario.connect().resume(sinks.name(store)));
      writers.awaitMore(300);
    }
    scenario.awaitCopies(LEDGER);
  }

  private RandomWorkload startLive(String table) {
    RandomWorkload workload = workload(1000);
    scenario.start("source", source(table));
    scenario.startSinks(table);
    scenario.awaitCopies(table);
    sinks.awaitLive();
    return workload;
  }

  private RandomWorkload workload(int rows) {
    return new RandomWorkload(scenario.stack().mysql(), scenario.database(), rows).create(random);
  }

  private Config source(String table) {
    return scenario.source(table).with("topic.partitions", 2);
  }

  /** Waits until the broker has dropped all that the topic holds now. */
  private void awaitRetention(String topic) {
    Map<TopicPartition, Long> ends = scenario.topics().ends(topic);
    Map<TopicPartition, OffsetSpec> earliest =
        ends.keySet().stream().collect(Collectors.toMap(its -> its, its -> OffsetSpec.earliest()));
    Await.until(
        "retention to pass",
        () ->
            scenario.topics().admin().listOffsets(earliest).all().get().entrySet().stream()
                .allMatch(start -> start.getValue().offset() >= ends.get(start.getKey())));
  }

  private boolean endsSnapshot(String message) {
    return message.contains("\"snapshot.end\"");
  }

  private boolean isLastChange(String message) {
    return message.contains("the last change") && !message.contains("\"snapshot\"");
  }
}
