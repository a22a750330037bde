package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlFlavor;
import io.distributary.sandbox.MySqlReplication;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.Ports;
import io.distributary.sandbox.Program;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes that the binlog leaves out, or does not show where a reader would expect them. */
class UnloggedChangesTest {
  @AutoClose private final Fixture f = new Fixture();

  @Test
  void replicationThatBypassesTheBinlogIsRefusedWheneverItStartsAndItsChangesAreRepaired() {
    try (MySqlServer primary = new MySqlServer().start();
        MySqlServer server = new MySqlServer("--log-slave-updates=OFF").start();
        Fixture own = new Fixture(server)) {
      own.table(1);
      RunningTask task = own.start();
      ModelReplica replica = own.replica("t");
      replica.awaitSnapshots(1);
      replica.awaitCaughtUp();

      MySqlReplication named = server.replication("named");
      named.follow(primary);
      assertThat(own.validate().get("capture")).contains("log_slave_updates=ON");
      assertThat(task.awaitFailure()).contains("log_slave_updates=ON");

      primary.execute(
          "SET sql_log_bin=0",
          "CREATE DATABASE " + own.name,
          "USE " + own.name,
          server.query("SHOW CREATE TABLE " + own.name + ".t").get(0).get(1),
          "SET sql_log_bin=1",
          "INSERT INTO t VALUES (2,'replicated')");
      Await.until(
          "the row to replicate",
          () -> server.query("SELECT id FROM " + own.name + ".t").size() == 2);
      named.stop();
      task = own.start();
      own.awaitEqual(replica);

      // Replication that runs only while the source is down.
      replica.awaitCaughtUp();
      task.close();
      primary.execute("DELETE FROM " + own.name + ".t WHERE id=2");
      named.resume();
      Await.until(
          "the delete to replicate",
          () -> server.query("SELECT id FROM " + own.name + ".t").size() == 1);
      named.stop();
      own.start();
      own.awaitEqual(replica);
    }
  }

  @Test
  void aGaleraNodeThatDoesNotLogTheOtherNodesChangesIsRefused() {
    Path provider =
        Program.find("garbd", "galera-arbitrator-4", "galera-4")
            .file()
            .resolve("../../lib/galera/libgalera_smm.so")
            .normalize();
    try (MySqlServer node =
            new MySqlServer(
                    MySqlFlavor.MARIADB,
                    "--wsrep-on=ON",
                    "--wsrep-provider=" + provider,
                    "--wsrep-cluster-address=gcomm://",
                    "--wsrep-node-address=127.0.0.1:" + Ports.free(),
                    "--wsrep-provider-options=gcache.size=1M;gmcast.listen_addr=tcp://127.0.0.1:"
                        + Ports.free())
                .start();
        Fixture own = new Fixture(node)) {
      own.table(1);
      assertThat(own.validate().get("capture")).contains("Galera", "log_slave_updates=ON");
    }
  }

  @Test
  void whatAServerHidWhileItWasRefusedIsRepairedOnceItIsPutRight() {
    try (MySqlServer server = new MySqlServer().start();
        Fixture own = new Fixture(server)) {
      own.table(2);
      RunningTask task = own.start();
      ModelReplica replica = own.replica("t");
      replica.awaitSnapshots(1);
      replica.awaitCaughtUp();
      server.stop();
      server.options("--skip-log-bin").start();
      assertThat(task.awaitFailure()).contains("binlog is off");
      own.sql("DELETE FROM t WHERE id=1");
      server.stop();
      server.options("--log-bin=binlog").start();
      own.start();
      own.awaitEqual(replica);
    }
  }

  @Test
  void aChangeOfTheBinlogsFormatStopsTheTask() {
    f.table(1);
    RunningTask task = f.start();
    f.replica("t").awaitSnapshots(1);
    f.sql("SET GLOBAL binlog_format=MIXED");
    try {
      assertThat(task.awaitFailure()).contains("MIXED", "ROW");
    } finally {
      f.sql("SET GLOBAL binlog_format=ROW");
    }
  }

  /** A filter judges TRUNCATE and other DDL by the session's database, not by the table's. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "--binlog-do-db=shop --binlog-do-db=distributary",
        "--binlog-ignore-db=mysql",
      })
  void aBinlogFilterIsRefusedAlthoughItLetsTheDatasetsRowsThrough(String options) {
    try (MySqlServer server = new MySqlServer(options.split(" ", -1)).start();
        Fixture own = new Fixture(server)) {
      server.execute("CREATE DATABASE shop", "CREATE TABLE shop.t (id INT PRIMARY KEY)");
      own.with("connection.url", server.url("shop"));
      assertThat(own.validate().get("capture")).contains("binlog_do_db", "TRUNCATE");
    }
  }

  @Test
  void aPreparedTransactionIsPublishedForADatasetThatResumesAfterItsRows() {
    f.table(1);
    f.sql("CREATE TABLE idle (id INT PRIMARY KEY)");
    RunningTask task = f.with("tables.include", "t,idle").start();
    ModelReplica replica = f.replica("t");
    replica.awaitSnapshots(1);
    f.replica("idle").awaitSnapshots(1);
    replica.awaitCaughtUp();
    task.close();
    f.sql(
        "XA START 'late'", "UPDATE t SET v='xa' WHERE id=1", "XA END 'late'", "XA PREPARE 'late'");
    try {
      // Only t moves past the prepared rows.
      task = f.with("tables.include", "t").start();
      f.sql("INSERT INTO t VALUES (2,'busy')");
      f.awaitEqual(replica);
      replica.awaitCaughtUp();
      task.close();
      f.with("tables.include", "t,idle").start();
      replica.awaitCaughtUp();
    } finally {
      f.sql("XA COMMIT 'late'");
    }
    f.awaitEqual(replica);
    assertThat(replica.generations()).isOne();
  }

  @Test
  void aPreparedWriteInStatementFormatIsADoubtWhenItCommits() {
    f.table(1);
    ModelReplica replica = f.startAndReplicate();
    f.sql(
        "SET binlog_format=STATEMENT",
        "XA START 's'",
        "UPDATE t SET v='xa'",
        "XA END 's'",
        "XA PREPARE 's'");
    try {
      replica.awaitSnapshots(2);
    } finally {
      f.sql("XA COMMIT 's'");
    }
    f.awaitEqual(replica);
  }

  @Test
  void aWriteInStatementFormatReachesTheCopiesThroughATriggerOfAnotherDatabase() {
    f.table(1);
    String other = f.name + "_other";
    f.sql(
        "CREATE DATABASE " + other,
        "USE " + other,
        "CREATE TABLE u (id INT)",
        "CREATE TRIGGER reach AFTER INSERT ON u FOR EACH ROW UPDATE " + f.name + ".t SET v='b'");
    ModelReplica replica = f.startAndReplicate();
    f.sql("USE " + other, "SET binlog_format=STATEMENT", "INSERT INTO u VALUES (1)");
    f.awaitEqual(replica);
  }

  /** Row events hold cells that the table's description need not show, before or after the rest. */
  @Test
  void hiddenColumnsDoNotShiftTheWatchedOnes() {
    try (MySqlServer server = new MySqlServer().start();
        Fixture own = new Fixture(server)) {
      own.table(2);
      if (server.isMariaDb()) {
        own.sql(
            "CREATE TABLE notes (unseen INT INVISIBLE DEFAULT 1, n INT, body TEXT, UNIQUE (body)) WITH SYSTEM VERSIONING",
            "SET system_versioning_alter_history=KEEP",
            "ALTER TABLE notes ADD t_id INT, ADD KEY (t_id)");
      } else {
        own.sql(
            "SET GLOBAL show_gipk_in_create_table_and_information_schema=OFF",
            "SET sql_generate_invisible_primary_key=ON",
            "CREATE TABLE notes (n INT, body TEXT, KEY ((n+1)))",
            "ALTER TABLE notes ADD other INT DEFAULT 1, ADD t_id INT, ADD KEY (t_id)");
      }
      own.with("tables.include", "")
          .with("datasets", "t")
          .with("dataset.t.table", "t")
          .with("dataset.t.watch", "notes.t_id=t.id")
          .with(
              "dataset.t.query",
              "SELECT t.id, SUM(notes.n) v FROM t JOIN notes ON notes.t_id=t.id GROUP BY t.id");
      ModelReplica replica = own.startAndReplicate();
      own.sql("INSERT INTO notes (n, body, t_id) VALUES (7,'x',2)");
      replica.awaitAsserted(() -> assertThat(replica.field("v")).isEqualTo(Map.of("2", "7")));
      own.sql("DELETE FROM notes");
      replica.awaitAsserted(() -> assertThat(replica.rows()).isEmpty());
      assertThat(replica.generations()).isOne();
    }
  }

  @Test
  void aTableWhoseRowsLieInOtherTablesIsRefused() {
    f.sql(
        "CREATE TABLE part (id INT PRIMARY KEY) ENGINE=MyISAM",
        "CREATE TABLE t (id INT PRIMARY KEY) ENGINE=MERGE UNION=(part)");
    assertThat(f.validate().get("tables.include")).containsIgnoringCase("MRG_MyISAM");
    assertThat(f.with("tables.include", "part").validate().get("capture")).contains("MERGE table");
    assertThat(f.with("tables.include", "t,part").with("capture", "none").validate()).isEmpty();
  }

  @Test
  void aColumnThatTheServerComputesFromTheClockIsRefusedUnlessItIsLeftOut() {
    String create =
        "CREATE TABLE t (id INT PRIMARY KEY, born DATE, y INT AS (YEAR(born)),"
            + " age INT AS (TIMESTAMPDIFF(YEAR, born, CURDATE())) VIRTUAL)";
    if (!f.mysql.isMariaDb()) {
      assertThatThrownBy(() -> f.sql(create)).hasMessageContaining("disallowed function");
      return;
    }
    f.sql(create);
    assertThat(f.validate().get("tables.include")).contains("age", "CURDATE", "columns.exclude");
    assertThat(f.with("columns.exclude", "t.age").validate()).isEmpty();
    f.with("datasets", "v").with("dataset.v.table", "t");
    assertThat(f.with("dataset.v.query", "SELECT id, y FROM t").validate()).isEmpty();
    for (String query : List.of("SELECT * FROM t", "SELECT id FROM t WHERE `AGE`>17")) {
      assertThat(f.with("dataset.v.query", query).validate().get("dataset.v.query"))
          .contains("age", "CURDATE");
    }
  }
}
