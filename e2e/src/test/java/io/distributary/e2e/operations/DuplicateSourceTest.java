package io.distributary.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Config;
import io.distributary.harness.Scenario;
import io.distributary.harness.Stack;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectWorker;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One source name in two Connect clusters. */
class DuplicateSourceTest {
  private static final String CAUSE = "Two Connect clusters run a source named ";

  private final Exporter exporter = new Exporter();

  @AutoClose private final Scenario scenario = new Scenario();

  @AutoClose
  private final ConnectWorker second =
      Stack.shared().newWorker("duplicate").jvmOptions(exporter.agentOption());

  @Test
  void isReportedInBothClustersCostsOneTakeoverAndEndsWhenOneIsDeleted() {
    second.launch();
    scenario.sql("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    Config config = scenario.source("t").with("heartbeat.interval.ms", 300);
    String name = scenario.start("source", config);
    scenario.start("copy", scenario.sink(TargetStore.MYSQL, "t"));
    scenario.awaitCopy(TargetStore.MYSQL, "t");
    String first = epoch(name);

    second.awaitReady();
    second.client().put(name, config);
    Await.until("the takeover", () -> !epoch(name).equals(first));
    String taken = epoch(name);
    Await.until("the metric", () -> exporter.value("source_duplicated", name) == 1);

    Path file = config.with("name", name).saved();
    for (Object place : List.of(second.url(), file)) {
      Cli status = Cli.run("status", place);
      assertThat(status.code()).as(status.toString()).isEqualTo(3);
      assertThat(status.out()).contains(CAUSE + name);
    }
    assertThat(scenario.stack().worker().log()).contains(CAUSE + name);
    assertThat(second.log()).contains(CAUSE + name);
    scenario.sql("INSERT INTO t VALUES (2)");
    scenario.awaitCopy(TargetStore.MYSQL, "t");
    assertThat(epoch(name)).isEqualTo(taken);

    second.client().delete(name);
    scenario.sql("INSERT INTO t VALUES (3)");
    scenario.awaitCopy(TargetStore.MYSQL, "t");
    Await.untilAsserted(() -> Cli.print("status", file));
    assertThat(scenario.topics().values(scenario.topic("t")))
        .filteredOn(message -> message.contains("\"snapshot.begin\""))
        .hasSizeLessThanOrEqualTo(2);
  }

  private String epoch(String connector) {
    return scenario
        .stack()
        .mysql()
        .query("SELECT epoch FROM distributary.datasets WHERE connector='" + connector + "'")
        .get(0)
        .get(0);
  }
}
