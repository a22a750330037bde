package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.jdbc.Sql;
import io.distributary.protocol.Action;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.TcpProxy;
import io.distributary.source.admin.SourceAdmin;
import io.distributary.source.state.StateTables;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the binlog can hold, and each way in which it can fail to tell of a change. */
class BinlogTest {
  @AutoClose private final Fixture f = new Fixture();

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void randomWritesDuringARestartedSnapshotAllArrive(int seed) throws Exception {
    f.table(3_000);
    f.with("topic.partitions", 2).with("snapshot.max.rows.per.second", 2_000);
    RunningTask task = f.start();
    ModelReplica replica = f.replica("t");
    Random random = new Random(seed);
    try (Connection connection = f.mysql.connect(f.name)) {
      for (int round = 0; round < 3; round++) {
        int seen = replica.messages.size();
        replica.awaitAsserted(() -> assertThat(replica.messages).hasSizeGreaterThan(seen + 100));
        for (int i = 0; i < 150; i++) {
          int id = random.nextInt(3_500);
          Sql.execute(
              connection,
              switch (random.nextInt(4)) {
                case 0 -> "REPLACE INTO t VALUES (" + id + ",'r" + i + "')";
                case 1 -> "DELETE FROM t WHERE id BETWEEN " + id + " AND " + (id + 3);
                case 2 -> "UPDATE IGNORE t SET id=" + random.nextInt(3_500) + " WHERE id=" + id;
                default ->
                    "UPDATE t SET v='u"
                        + round
                        + i
                        + "' WHERE id BETWEEN "
                        + id
                        + " AND "
                        + (id + 20);
              });
          if (i == 75) {
            task.close();
            task = f.start();
          }
        }
      }
    }
    replica.awaitSnapshots(1);
    f.awaitEqual(replica);
    assertThat(replica.all(Action.SNAPSHOT_BEGIN)).as("one begin a partition").hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TRUNCATE t",
        "SET binlog_format=STATEMENT; DELETE FROM t WHERE id=2",
        "CREATE TABLE _t_gho LIKE t; INSERT INTO _t_gho VALUES (9,'new'); RENAME TABLE t TO _t_del, _t_gho TO t",
        "DROP TABLE t; DO SLEEP(0.3); CREATE TABLE t (v TEXT, id BIGINT PRIMARY KEY); INSERT INTO t VALUES ('x',5)",
        "ALTER TABLE t ADD w INT FIRST; UPDATE t SET v='b', w=77; DELETE FROM t WHERE id=1",
        "ALTER TABLE t DROP PRIMARY KEY; DELETE FROM t WHERE id=1; DO SLEEP(0.3); ALTER TABLE t ADD PRIMARY KEY (id)"
      })
  void whatNoRowEventTellsLeadsToANewGeneration(String statements) {
    f.table(3);
    ModelReplica replica = f.startAndReplicate();
    f.sql(statements.split(";", -1));
    replica.awaitSnapshots(2);
    f.awaitEqual(replica);
    assertThat(replica.generations()).isGreaterThan(1);
    f.sql("INSERT INTO t (id, v) VALUES (100,'later')");
    f.awaitEqual(replica);
  }

  @Test
  void whatTouchesNoDatasetLeadsToNoSnapshot() {
    f.table(1);
    ModelReplica replica = f.startAndReplicate();
    String other = f.name + "_other";
    f.sql(
        "ANALYZE TABLE t",
        "CREATE TABLE u LIKE t",
        "DROP TABLE u",
        "FLUSH BINARY LOGS",
        "CREATE DATABASE " + other,
        "CREATE TABLE " + other + ".t (id INT PRIMARY KEY)",
        "ALTER TABLE " + other + ".t ADD v INT COMMENT 't'",
        "SET binlog_format=STATEMENT",
        "USE mysql",
        "DELETE FROM mysql.time_zone_name WHERE Name='none'",
        "USE " + f.name,
        "SET binlog_format=ROW, binlog_row_image=MINIMAL",
        "UPDATE t SET v='b'",
        "UPDATE t SET id=2",
        "BEGIN",
        "INSERT INTO t VALUES (3,'c')",
        "SAVEPOINT s",
        "DELETE FROM t",
        "ROLLBACK TO s",
        "COMMIT");
    f.awaitEqual(replica);
    f.requireNoDoubt(replica);
  }

  @Test
  void aPreparedTransactionIsReadWhenItCommits() {
    f.table(1);
    ModelReplica replica = f.startAndReplicate();
    f.sql("XA START 'x'", "UPDATE t SET v='xa'", "XA END 'x'", "XA PREPARE 'x'");
    replica.awaitCaughtUp();
    f.sql(
        "XA COMMIT 'x'",
        "XA START 'y'",
        "INSERT INTO t VALUES (2,'one')",
        "XA END 'y'",
        "XA COMMIT 'y' ONE PHASE");
    f.awaitEqual(replica);
    f.requireNoDoubt(replica);
  }

  @Test
  void compressedAndPartialEventsAreRead() {
    f.sql("CREATE TABLE t (j JSON, id INT PRIMARY KEY, v TEXT)");
    ModelReplica replica = f.startAndReplicate();
    boolean mariaDb = f.mysql.isMariaDb();
    f.sql(
        mariaDb
            ? "SET GLOBAL log_bin_compress=ON"
            : "SET binlog_transaction_compression=ON, binlog_row_value_options=PARTIAL_JSON",
        "INSERT INTO t VALUES (JSON_ARRAY(1,REPEAT('j',500)),1,REPEAT('x',900)), (NULL,2,REPEAT('y',900))",
        "UPDATE t SET j=JSON_SET(j,'$[0]',2), id=id+10",
        "CREATE TABLE unrelated (id INT) COMMENT '" + "c".repeat(500) + "'",
        "DELETE FROM t WHERE id=12",
        mariaDb ? "SET GLOBAL log_bin_compress=OFF" : "DO 0");
    f.awaitEqual(replica);
    f.requireNoDoubt(replica);
  }

  @Test
  void aCommitThatIsLoggedButNotYetVisibleIsNotLost() throws Exception {
    try (MySqlServer server = new MySqlServer().start();
        Fixture own = new Fixture(server)) {
      own.table(1);
      RunningTask task = own.with("heartbeat.interval.ms", 3_600_000).start();
      ModelReplica replica = own.replica("t");
      replica.awaitSnapshots(1);
      // A save that was still due would be held too, and the task with it.
      SourceAdmin admin = own.admin();
      Await.until("the snapshot to be saved", () -> admin.status().get(0).whole() != null);
      task.pause();
      String semiSync = server.isMariaDb() ? "rpl_semi_sync_master_" : "rpl_semi_sync_source_";
      if (!server.isMariaDb()) {
        server.execute("INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'");
      }
      server.execute(
          "SET GLOBAL %1$swait_point=AFTER_SYNC, GLOBAL %1$stimeout=600000, GLOBAL %1$senabled=ON"
              .formatted(semiSync));
      CompletableFuture<Void> commit =
          CompletableFuture.runAsync(() -> own.sql("UPDATE t SET v='held'"));
      Await.until(
          "the commit to be held",
          () -> server.query("SHOW PROCESSLIST").toString().contains("semi-sync ACK"));
      assertThat(server.query("SELECT v FROM " + own.name + ".t")).containsExactly(List.of("a"));

      task.resume();
      server.awaitStatements(200);
      server.execute("SET GLOBAL " + semiSync + "enabled=OFF");
      commit.get();
      own.awaitEqual(replica);
      assertThat(replica.generations()).isOne();
    }
  }

  @Test
  void aPurgeAResetAndACrashWithoutSyncsAreDoubtsButACleanRestartIsNot() {
    try (MySqlServer server = new MySqlServer("--sync-binlog=0").start();
        Fixture own = new Fixture(server)) {
      own.table(9);
      RunningTask task = own.start();
      ModelReplica replica = own.replica("t");
      replica.awaitSnapshots(1);
      replica.awaitCaughtUp();
      server.stop();
      server.start();
      own.sql("DELETE FROM t WHERE id=1");
      own.awaitEqual(replica);
      assertThat(own.admin().status().get(0).doubt()).isNull();
      assertThat(replica.generations()).isOne();

      server.kill();
      server.start();
      replica.awaitSnapshots(2);

      task.close();
      own.sql("DELETE FROM t WHERE id=2");
      Fixture.purgeBinlog(server);
      task = own.start();
      own.awaitEqual(replica);

      task.close();
      String file = server.query("SHOW BINARY LOGS").get(0).get(0);
      int number = Integer.parseInt(file.substring(file.indexOf('.') + 1));
      own.sql(
          "DELETE FROM t WHERE id=3",
          "DO SLEEP(1)",
          (server.isMariaDb() ? "RESET MASTER TO " : "RESET BINARY LOGS AND GTIDS TO ") + number,
          "CREATE TABLE filler (x LONGTEXT)",
          "INSERT INTO filler VALUES (REPEAT('x',500000))");
      own.start();
      own.awaitEqual(replica);
    }
  }

  @Test
  void cutConnectionsLoseNothing() {
    f.table(2);
    try (TcpProxy proxy = new TcpProxy(f.mysql.port())) {
      ModelReplica replica =
          f.with("connection.url", "jdbc:mysql://127.0.0.1:" + proxy.port() + "/" + f.name)
              .startAndReplicate();
      replica.awaitCaughtUp();
      for (int i = 0; i < 3; i++) {
        f.sql("UPDATE t SET v='" + i + "'");
        proxy.cut();
        f.sql("INSERT INTO t VALUES (1" + i + ",'new')");
        f.awaitEqual(replica);
      }
    }
  }

  @Test
  void aFailoverToAServerWithTheSameMetadataIsADoubt() {
    try (MySqlServer promoted = new MySqlServer().start()) {
      f.table(2);
      RunningTask task = f.start();
      ModelReplica replica = f.replica("t");
      replica.awaitSnapshots(1);
      task.close();
      String state =
          "SELECT epoch, state FROM distributary.datasets WHERE connector='" + f.name + "'";
      List<String> saved = f.mysql.query(state).get(0);
      promoted.execute(
          "CREATE DATABASE " + f.name,
          "USE " + f.name,
          f.mysql.query("SHOW CREATE TABLE " + f.name + ".t").get(0).get(1),
          "INSERT INTO t VALUES (2,'promoted')",
          StateTables.CREATE_DATABASE,
          StateTables.createSql(StateTables.DATASETS),
          "INSERT INTO distributary.datasets VALUES ('%s','t',1,%s,0,0,0,%s)"
              .formatted(f.name, saved.get(0), Sql.text(saved.get(1))));
      f.with("connection.url", promoted.url(f.name)).start();
      replica.awaitAsserted(
          () -> assertThat(replica.field("v")).isEqualTo(Map.of("2", "promoted")));
    }
  }
}
