package io.distributary.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Scenario;
import io.distributary.harness.StoredRows;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectWorker;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import javax.management.remote.JMXConnector;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ScaleTest {
  private static final int TABLES = 200;
  private static final int TASKS = 2;

  @AutoClose final Scenario s = new Scenario();

  @Test
  void twoHundredTablesShareAFewThreadsAndConnections() throws IOException {
    String user = s.name("user");
    s.sql("CREATE USER " + user + " IDENTIFIED BY 'pw'", "GRANT ALL ON *.* TO " + user);
    forEachTable("CREATE TABLE t%s (id INT PRIMARY KEY, v INT) SELECT 1 id, 0 v");
    try (JMXConnector jmx = s.stack().worker().connectJmx()) {
      ThreadMXBean threads =
          ManagementFactory.newPlatformMXBeanProxy(
              jmx.getMBeanServerConnection(),
              ManagementFactory.THREAD_MXBEAN_NAME,
              ThreadMXBean.class);
      Set<Long> before = new HashSet<>(Arrays.stream(threads.getAllThreadIds()).boxed().toList());
      String source =
          s.start(
              "source",
              s.source("t*")
                  .with("tasks.max", TASKS)
                  .with("connection.user", user)
                  .with("connection.password", "pw"));
      Await.until("all snapshots", () -> s.wholeSnapshots(source) == TABLES);
      // The worker's own pools for REST calls and task starts grow by themselves.
      assertThat(threads.dumpAllThreads(false, false))
          .filteredOn(
              thread ->
                  !before.contains(thread.getThreadId())
                      && !thread
                          .getThreadName()
                          .matches("(qtp|RMI|pool-|StartAndStop|ForwardRequest).*"))
          .hasSizeLessThan(25 * TASKS);
      assertThat(
              s.stack()
                  .mysql()
                  .query("SELECT ID FROM information_schema.PROCESSLIST WHERE USER='" + user + "'"))
          .hasSizeLessThanOrEqualTo(5 * TASKS + 1);
    }

    s.start(
        "redis", s.sink(TargetStore.REDIS).without("topics").with("topics.regex", s.topic("t.*")));
    forEachTable("UPDATE t%1$s SET v=%1$s");
    for (int i = 0; i < TABLES; i++) {
      s.awaitCopy(
          TargetStore.REDIS, "t" + i, StoredRows.parse("{\"1\":{\"id\":1,\"v\":" + i + "}}"));
    }
  }

  @Test
  @Tag("long")
  void aTableAndATransactionOfManyTimesTheHeapPassThroughAKilledWorker() {
    try (ConnectWorker worker =
            s.stack().newWorker("small").heap("128m").sessionTimeout(3).start();
        Scenario small = new Scenario(s.stack(), worker)) {
      small.sql(
          "CREATE TABLE t (id INT PRIMARY KEY, n INT, v TEXT)",
          "INSERT INTO t VALUES (0, 0, REPEAT('x', 10000))");
      for (int rows = 1; rows < 65_536; rows *= 2) {
        small.sql("INSERT INTO t SELECT id + " + rows + ", n, v FROM t");
      }
      String source =
          small.start("source", small.source("t").with("snapshot.max.rows.per.second", 10_000));
      String state = "SELECT state FROM distributary.datasets WHERE connector='" + source + "'";
      Await.until(
          "progress to be saved",
          () -> s.stack().mysql().query(state).toString().matches(".*\"after\":\\[\"\\d{4,}.*"));
      worker.kill();
      small.sql("UPDATE t SET n = 1");
      worker.start();
      small.start("mysql", small.sink(TargetStore.MYSQL, "t"));
      Await.until(
          "the copy",
          () -> {
            small.connect().requireNoFailure(source);
            String sums = "SELECT SUM(n), SUM(LENGTH(v)) FROM " + small.copyDatabase() + ".t";
            return s.stack().mysql().query(sums).equals(List.of(List.of("65536", "655360000")));
          });
      assertThat(worker.log())
          .containsOnlyOnce("of dataset t begins")
          .doesNotContain("OutOfMemoryError");
    }
  }

  private void forEachTable(String template) {
    s.sql(IntStream.range(0, TABLES).mapToObj(template::formatted).toArray(String[]::new));
  }
}
