package io.distributary.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.e2e.operations.Cli;
import io.distributary.harness.CascadeWorkload;
import io.distributary.harness.Config;
import io.distributary.harness.DatasetHistory;
import io.distributary.harness.Numbers;
import io.distributary.harness.Scenario;
import io.distributary.harness.ScriptRunner;
import io.distributary.harness.StoredRows;
import io.distributary.harness.TargetStore;
import io.distributary.harness.Workload;
import io.distributary.harness.WorkloadWriters;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectWorker;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A locked table or a slow view holds up only itself, and the source holds up no DDL. */
class HeldUpDatasetsTest {
  private static final String READS_OF_THE_VIEW =
      "SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE INFO LIKE '%BENCHMARK(%' AND ID <> CONNECTION_ID()";

  @AutoClose private final Scenario s = new Scenario();

  @BeforeEach
  void createTables() {
    s.sql(
        "CREATE TABLE a (id INT PRIMARY KEY, v INT)",
        "CREATE TABLE b (id INT PRIMARY KEY, v INT)",
        "INSERT INTO a SELECT n, 0 FROM " + Numbers.below(110),
        "INSERT INTO b VALUES (1, 0)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"binlog", "table"})
  void othersFlowPastALockedTableWhoseCopiesShowItsDelay(String capture) throws SQLException {
    Config source =
        s.source("a", "b")
            .with("capture", capture)
            .with("heartbeat.interval.ms", 300)
            .with("name", s.name("source"));
    if (capture.equals("table")) {
      new ScriptRunner(s.stack().mysql()).follow(Cli.print("triggers", source.saved()));
    }
    s.start("source", source);
    Config sink = s.sink(TargetStore.MYSQL, "a", "b").with("name", s.name("mysql"));
    s.start("mysql", sink);
    s.awaitCopy(TargetStore.MYSQL, "a");
    s.history("a");

    try (Connection locker = s.stack().mysql().connect(s.database());
        Statement statement = locker.createStatement()) {
      // Nothing can be read between the change and the lock.
      s.connect().pause(s.name("source"));
      statement.execute("UPDATE a SET v = 1 WHERE id = 1");
      long changedMs = System.currentTimeMillis();
      // With triggers, LOCK TABLES would lock the change table too, and with it all writers.
      Connection blocker = capture.equals("table") ? blockWithWaitingDdl() : null;
      if (blocker == null) {
        statement.execute("LOCK TABLES a WRITE");
      }
      try (blocker) {
        s.connect().resume(s.name("source"));
        Await.untilAsserted(
            () -> {
              s.sql("UPDATE b SET v = v + 1");
              s.awaitCopy(TargetStore.MYSQL, "b");
              long heldMs = System.currentTimeMillis() - changedMs;
              JsonNode status =
                  Cli.run("status", source.saved(), sink.saved(), "--json", "--max-delay=3").json();
              for (String lines : List.of("datasets", "replicas")) {
                JsonNode ofA = status.path(lines).get(0);
                assertThat(ofA.path("topic").asText()).isEqualTo(s.topic("a"));
                assertThat(ofA.path("health").asText()).isNotEqualTo("ok");
                assertThat(ofA.path("delayMs").asLong())
                    .as(lines)
                    .isGreaterThan(Math.max(3_000, heldMs - 2_500));
                assertThat(status.path(lines).get(1).path("health").asText()).isEqualTo("ok");
              }
            });
      }
    }
    s.awaitCopy(TargetStore.MYSQL, "a");
    assertThat(s.history("a").epochs()).isOne();
    assertThat(s.history("b").generations()).isOne();
  }

  @Test
  void aViewWhosePagePassesTheTimeoutIsReadInSmallerOnes() {
    copySlowView(25, slowViewSource(25).with("connection.timeout.ms", 2_000));
  }

  @Test
  @Tag("long")
  void aViewWhosePageTakesOverThirtySecondsIsReadOnDefaultSettings() {
    copySlowView(350, slowViewSource(350));
  }

  @Test
  void ddlEndsASlowReadAndSoDoesTheTaskWhenItStops() {
    String source = s.start("source", slowViewSource(20_000));
    awaitLongRead();
    s.sql("SET lock_wait_timeout = 2", "ALTER TABLE a ADD INDEX (v)");
    awaitLongRead();
    s.connect().stop(source);
    Await.until("the read to end", Duration.ofSeconds(10), () -> readsOfTheView() == 0);
  }

  /** The ALTER's own timeout fails it if it waits too long, and a deadlock would fail it too. */
  @Test
  void anAlterUnderLoadAndABacklogNeverWaitsForTheSource() {
    CascadeWorkload workload = new CascadeWorkload(s.stack().mysql(), s.database(), 300).create();
    String source = s.start("source", s.source(CascadeWorkload.ORDERS, CascadeWorkload.LINES, "a"));
    s.start("mysql", s.sink(TargetStore.MYSQL, CascadeWorkload.ORDERS, CascadeWorkload.LINES));
    s.awaitCopy(TargetStore.MYSQL, CascadeWorkload.LINES);
    s.connect().pause(source);
    for (int i = 0; i < 4; i++) {
      s.sql("UPDATE order_lines SET amount = amount + 1");
    }
    try (WorkloadWriters writers =
        WorkloadWriters.start(new Autocommitting(workload), new Random(1), Duration.ofMillis(2))) {
      writers.awaitMore(50);
      s.connect().resumeWithoutWaiting(source);
      for (int i = 0; i < 30; i++) {
        String table = i % 2 == 0 ? CascadeWorkload.ORDERS : CascadeWorkload.LINES;
        s.sql("SET lock_wait_timeout = 2", "ALTER TABLE " + table + " COMMENT 'step " + i + "'");
        writers.awaitMore(10);
      }
    }
    s.awaitCopy(TargetStore.MYSQL, CascadeWorkload.ORDERS);
    s.awaitCopy(TargetStore.MYSQL, CascadeWorkload.LINES);
  }

  @Test
  void aWorkerThatFreezesInsideACutLeavesNoLock() {
    s.start("source", s.source("a").with("capture.interval.ms", 1));
    s.history("a");
    ConnectWorker worker = s.stack().worker();
    String inView =
        "SELECT 1 FROM information_schema.INNODB_TRX t JOIN information_schema.PROCESSLIST p ON p.ID = t.trx_mysql_thread_id"
            + " WHERE t.trx_is_read_only AND p.DB = '"
            + s.database()
            + "'";
    s.sql("INSERT INTO a SELECT n + 1000, 0 FROM " + Numbers.below(10_000));
    Await.until(
        "the worker to be frozen with a view open",
        () -> {
          s.sql("UPDATE a SET v = v + 1");
          Thread.sleep(ThreadLocalRandom.current().nextInt(40));
          worker.pause();
          try {
            boolean hadView = !s.stack().mysql().query(inView).isEmpty();
            s.sql("SET lock_wait_timeout = 2", "ALTER TABLE a COMMENT 'frozen'");
            return hadView;
          } catch (RuntimeException e) {
            throw new Await.Hopeless("The ALTER failed: " + e);
          } finally {
            worker.resume();
          }
        });
    assertThat(s.history("a").epochs()).isOne();
  }

  /** The application's own transactions must not be what the ALTER waits for, or deadlocks with. */
  private record Autocommitting(Workload workload) implements Workload {
    @Override
    public Connection connect() throws SQLException {
      return workload.connect();
    }

    @Override
    public void change(Connection connection, Random random) throws SQLException {
      workload.change(connection, random);
      connection.commit();
    }
  }

  /** Returns a connection whose open transaction keeps an ALTER of {@code a} waiting. */
  private Connection blockWithWaitingDdl() throws SQLException {
    Connection reader = s.stack().mysql().connect(s.database());
    reader.setAutoCommit(false);
    reader.createStatement().execute("SELECT * FROM a");
    new Thread(() -> s.sql("ALTER TABLE a COMMENT 'waited'")).start();
    Await.until(
        "the ALTER to wait",
        () -> s.stack().mysql().query("SHOW PROCESSLIST").toString().contains("metadata lock"));
    return reader;
  }

  private void copySlowView(int msAKey, Config source) {
    s.start("source", source);
    s.start("mysql", s.sink(TargetStore.MYSQL, "slow", "b"));
    StoredRows expected = s.query("SELECT id, 0 v FROM a", "id");
    AtomicInteger changesMeanwhile = new AtomicInteger();
    Await.until(
        "the view to be copied",
        Await.DEADLINE.plusMillis(300L * msAKey),
        () -> {
          assertThat(readsOfTheView()).isLessThanOrEqualTo(1);
          s.sql("UPDATE b SET v = v + 1");
          s.awaitCopy(TargetStore.MYSQL, "b");
          changesMeanwhile.incrementAndGet();
          return s.copy(TargetStore.MYSQL, "slow").size() == expected.size();
        });
    s.awaitCopy(TargetStore.MYSQL, "slow", expected);
    assertThat(changesMeanwhile).hasValueGreaterThan(1);
    assertThat(s.history("slow")).isEqualTo(new DatasetHistory(0, 1, 1));
  }

  private Config slowViewSource(int msAKey) {
    int sample = 200_000;
    String timed =
        "SELECT BENCHMARK("
            + sample
            + ", SHA2(RAND(), 256)) + TIMESTAMPDIFF(MICROSECOND, NOW(6), SYSDATE(6))";
    long rounds =
        1_000L * msAKey * sample / Long.parseLong(s.stack().mysql().query(timed).get(0).get(0));
    return s.source("b")
        .with("heartbeat.interval.ms", 500)
        .with("datasets", "slow")
        .with("dataset.slow.table", "a")
        .with(
            "dataset.slow.query",
            "SELECT id, BENCHMARK(" + rounds + ", SHA2(v + 0.123456789e0, 256)) v FROM a");
  }

  private void awaitLongRead() {
    Await.until(
        "a long read",
        () ->
            !s.stack()
                .mysql()
                .query(READS_OF_THE_VIEW + " AND TIME >= 1")
                .get(0)
                .get(0)
                .equals("0"));
  }

  private int readsOfTheView() {
    return Integer.parseInt(s.stack().mysql().query(READS_OF_THE_VIEW).get(0).get(0));
  }
}
