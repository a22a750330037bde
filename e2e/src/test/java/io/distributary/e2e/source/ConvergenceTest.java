package io.distributary.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.e2e.operations.Cli;
import io.distributary.harness.Config;
import io.distributary.harness.MySqlRows;
import io.distributary.harness.Scenario;
import io.distributary.harness.ScriptRunner;
import io.distributary.harness.StoredRows;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** All three copies follow what row events do not tell, or tell too early. */
class ConvergenceTest {
  @AutoClose final Scenario s = new Scenario();

  @Test
  void schemaChangesCascadesAndAPurgedBinlogNeedNoOperator() {
    s.sql(
        "CREATE TABLE owners (id INT PRIMARY KEY)",
        "CREATE TABLE t (id VARCHAR(9) PRIMARY KEY, seat INT UNIQUE, note VARCHAR(5), owner INT,"
            + " FOREIGN KEY (owner) REFERENCES owners (id) ON DELETE CASCADE)",
        "INSERT INTO owners VALUES (1), (2)",
        "INSERT INTO t VALUES ('abc',1,'x',1), ('def',2,'y',1), ('ghi',3,'z',2), ('jkl',4,'w',1)");
    String source = s.start("source", s.source("t"));
    s.startSinks("t");
    s.awaitCopies("t");

    change("UPDATE t SET id='ABC' WHERE id='abc'");
    change(
        "BEGIN",
        "UPDATE t SET seat=NULL WHERE seat=1",
        "UPDATE t SET seat=1 WHERE seat=2",
        "UPDATE t SET seat=2 WHERE seat IS NULL",
        "COMMIT");
    change("DELETE FROM owners WHERE id=2");
    change(
        "ALTER TABLE t ADD price DECIMAL(6,2) NOT NULL DEFAULT 1.5 FIRST, MODIFY note TEXT",
        "UPDATE t SET note=REPEAT('n',300)");
    change("ALTER TABLE t RENAME COLUMN note TO remark");
    change("ALTER TABLE t DROP COLUMN seat");
    change(
        "CREATE TABLE _t_gho LIKE t",
        "ALTER TABLE _t_gho ADD made DATE DEFAULT '2026-03-01'",
        "INSERT INTO _t_gho (id, remark) SELECT id, 'swapped' FROM t WHERE id <> 'def'",
        "RENAME TABLE t TO _t_del, _t_gho TO t");

    s.connect().stop(source);
    s.sql("DELETE FROM t WHERE id='jkl'", "INSERT INTO t (id) VALUES ('new')", "FLUSH BINARY LOGS");
    s.stack().mysql().purgeOldBinlogs();
    s.connect().resume(source);
    s.awaitCopies("t");

    change("TRUNCATE t");
    change("INSERT INTO t (id) VALUES ('last')");
  }

  @Test
  void aCommitThatSemiSynchronousReplicationHoldsBackIsNotLost() throws Exception {
    try (MySqlServer primary = new MySqlServer().start()) {
      primary.execute(
          "CREATE DATABASE d",
          "CREATE TABLE d.t (id INT PRIMARY KEY, v TEXT)",
          "INSERT INTO d.t VALUES (1,'old')");
      s.start(
          "source",
          s.source("t")
              .with("connection.url", primary.url("d"))
              .with("heartbeat.interval.ms", 3_600_000));
      s.startSinks("t");
      s.awaitCopies("t", MySqlRows.table(primary, "d", "t"));
      // From here on the source writes nothing by itself, so the next commit is the one held.
      Await.until(
          "the snapshot to be saved",
          () ->
              primary
                  .query("SELECT state FROM distributary.datasets")
                  .toString()
                  .contains("\"whole\":{"));

      String semiSync = primary.isMariaDb() ? "rpl_semi_sync_master_" : "rpl_semi_sync_source_";
      if (!primary.isMariaDb()) {
        primary.execute("INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'");
      }
      primary.execute(
          "SET GLOBAL %1$swait_point=AFTER_SYNC, GLOBAL %1$stimeout=600000, GLOBAL %1$senabled=ON"
              .formatted(semiSync));
      CompletableFuture<Void> commit =
          CompletableFuture.runAsync(() -> primary.execute("UPDATE d.t SET v='held'"));
      Await.until(
          "the commit to be held",
          () -> primary.query("SHOW PROCESSLIST").toString().contains("semi-sync ACK"));
      primary.awaitStatements(200);
      assertThat(primary.query("SELECT v FROM d.t")).containsExactly(List.of("old"));
      primary.execute("SET GLOBAL " + semiSync + "enabled=OFF");
      commit.get();
      s.awaitCopies("t", StoredRows.parse("{\"1\":{\"id\":1,\"v\":\"held\"}}"));
    }
  }

  @Test
  void aLateCommitToTheChangeTableIsNotLost() throws SQLException {
    s.sql("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (0)");
    Config source = s.source("t").with("capture", "table");
    Path file = source.with("name", s.name("source")).saved();
    new ScriptRunner(s.stack().mysql()).follow(Cli.print("triggers", file));
    s.start("source", source);
    s.startSinks("t");
    s.awaitCopies("t");
    try (Connection late = s.stack().mysql().connect(s.database());
        Statement statement = late.createStatement()) {
      late.setAutoCommit(false);
      statement.execute("INSERT INTO t VALUES (1)");
      change("INSERT INTO t VALUES (2)");
      late.commit();
    }
    s.awaitCopies("t", StoredRows.parse("{\"0\":{\"id\":0},\"1\":{\"id\":1},\"2\":{\"id\":2}}"));
  }

  @Test
  void aRowTooLargeForTheProducerIsWithheldUntilTheNamedSettingIsRaised() {
    s.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT)",
        "INSERT INTO t VALUES (1,'a'), (2,REPEAT('secret ',300000)), (3,'c')");
    Config source = s.source("t").with("name", s.name("source"));
    s.start("source", source.with("kafka.max.request.size", 1 << 20));
    s.startSinks("t");
    s.awaitCopies("t", s.query("SELECT * FROM t WHERE id <> 2", "id"));
    Await.untilAsserted(
        () ->
            assertThat(Cli.run("status", source.saved()).out())
                .contains("kafka.max.request.size")
                .doesNotContain("secret"));

    s.start("source", source);
    Await.untilAsserted(
        () -> {
          Cli.print("snapshot", source.saved(), "--dataset", "t", "--wait");
          assertThat(s.history("t").changes()).isPositive();
        });
    s.awaitCopies("t");
  }

  private void change(String... statements) {
    s.sql(statements);
    s.awaitCopies("t");
  }
}
