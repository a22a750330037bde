package io.distributary.e2e.healing;

import static io.distributary.e2e.healing.Sinks.STORES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.e2e.operations.Cli;
import io.distributary.harness.Config;
import io.distributary.harness.Scenario;
import io.distributary.harness.StoredRows;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.Io;
import java.util.ArrayList;
import java.util.List;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Rows that no message can hold. */
class UnpublishableRowTest {
  private static final String FILES = "files";

  @AutoClose private final Scenario scenario = new Scenario();
  private final Sinks sinks = new Sinks(scenario);

  @Test
  void isReportedKeepsItsOldValueInEveryCopyAndHeals() {
    scenario.sql(
        "CREATE TABLE files (id INT PRIMARY KEY, name VARCHAR(9), body LONGBLOB)",
        "INSERT INTO files VALUES (1,'a',''), (2,'a',''), (770077,'a','old'), (880088,'a','old')");
    Config config = scenario.source(FILES).with("topic.partitions", 3);
    String source = scenario.start("source", config);
    sinks.create(store -> scenario.sink(store, FILES).with("snapshot.mode", "verify"));
    scenario.awaitCopies(FILES);

    scenario.sql(
        "UPDATE files SET body=REPEAT('x', 13*1024*1024) WHERE id>2",
        "UPDATE files SET name='b' WHERE id=1");
    StoredRows kept =
        scenario.query("SELECT id, name, IF(id>2, _binary'old', body) body FROM files", "id");
    scenario.awaitCopies(FILES, kept);
    awaitMetric(source, 2);

    scenario.connect().restart(source);
    // Each copy gets a stale row, so that its sweep is seen to have run.
    scenario.sql("SET sql_log_bin=0", "DELETE FROM files WHERE id=2");
    kept.byId().remove("2");
    snapshot("--repair");
    scenario.awaitCopies(FILES, kept);
    sinks.awaitLive();

    // And then one more, which is all that a verification may find.
    scenario.sql("SET sql_log_bin=0", "UPDATE files SET name='c' WHERE id=1");
    snapshot("--wait");
    for (TargetStore store : STORES) {
      Await.untilAsserted(() -> assertThat(sinks.total(store, "Drift")).isOne());
    }
    scenario.awaitCopies(FILES, kept);
    snapshot("--repair");
    kept = scenario.query("SELECT id, name, IF(id>2, _binary'old', body) body FROM files", "id");
    scenario.awaitCopies(FILES, kept);

    Cli table = Cli.run("status", arguments());
    assertThat(table.code()).as(table.toString()).isEqualTo(3);
    assertThat(table.out()).contains("770077", "880088", "column body", "distributary snapshot");
    JsonNode report =
        Io.get(() -> Http.JSON.readTree(Cli.run("status", arguments("--json")).out()));
    assertThat(report.at("/datasets/0/withheld").asLong()).isEqualTo(2);
    assertThat(report.at("/datasets/0/withheldRows").findValuesAsText("key"))
        .containsExactlyInAnyOrder("770077", "880088");
    assertThat(report.path("replicas").findValuesAsText("health"))
        .containsExactly("behind", "behind", "behind");

    scenario.sql(
        "UPDATE files SET body='new' WHERE id=770077", "DELETE FROM files WHERE id>800000");
    scenario.awaitCopies(FILES);
    awaitMetric(source, 0);
    Await.untilAsserted(() -> Cli.print("status", arguments()));
    assertThat(sinks.worker().log()).doesNotContainPattern("\\b(770077|880088)\\b");
  }

  @Test
  @Tag("long")
  void isNotFetchedIfItIsLargerThanTheHeap() {
    try (ConnectWorker small = scenario.stack().newWorker("oversized").heap("256m").start();
        Scenario own = new Scenario(scenario.stack(), small)) {
      own.sql(
          "CREATE TABLE files (id INT PRIMARY KEY, body LONGBLOB)",
          "SET GLOBAL max_allowed_packet=1024*1024*1024");
      own.sql(
          "SET GLOBAL max_allowed_packet=DEFAULT",
          "SET sql_log_bin=0",
          "INSERT INTO files VALUES (1,'a'), (2,REPEAT('x',500000000)), (3,'c')");
      own.start("source", own.source(FILES));
      own.start("copy", own.sink(TargetStore.REDIS, FILES));
      own.awaitCopy(TargetStore.REDIS, FILES, own.query("SELECT * FROM files WHERE id<>2", "id"));
      Await.untilAsserted(
          () -> assertThat(Cli.run("status", small.url()).out()).contains("500000001 bytes"));
      own.sql("DROP TABLE files");
    }
  }

  private void snapshot(String option) {
    Cli.print(
        "snapshot", sinks.worker().url(), "--connector", scenario.name("source"), "--all", option);
  }

  private Object[] arguments(String... options) {
    List<String> all = new ArrayList<>(List.of(options));
    all.add(sinks.worker().url());
    scenario.connectors().forEach(connector -> all.add("--connector=" + connector));
    return all.toArray();
  }

  private void awaitMetric(String source, long rows) {
    String bean = "io.distributary:type=dataset,connector=" + source + ",dataset=" + FILES;
    Await.untilAsserted(
        () -> {
          try (JMXConnector jmx = sinks.worker().connectJmx()) {
            assertThat(
                    jmx.getMBeanServerConnection()
                        .getAttribute(new ObjectName(bean), "WithheldRows"))
                .isEqualTo(rows);
          }
        });
  }
}
