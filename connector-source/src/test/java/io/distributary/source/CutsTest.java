package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.TcpProxy;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A cut on a server with GTIDs, which needs no write to learn what is visible. */
class CutsTest {
  @AutoClose
  private static final MySqlServer SERVER =
      new MySqlServer("--max-allowed-packet=256M").withGtids().start();

  @AutoClose private final Fixture f = new Fixture(SERVER);

  /** Any other session's SHOW STATUS can replace the position that MariaDB reports. */
  @Test
  void noCommitIsLostWhileOthersReadTheServersStatus() {
    f.table(1);
    ModelReplica replica = f.with("capture.interval.ms", 1).startAndReplicate();
    CompletableFuture<Void> monitor =
        CompletableFuture.runAsync(
            () ->
                f.sql(
                    Collections.nCopies(1_000, "SHOW STATUS LIKE 'binlog%'")
                        .toArray(String[]::new)));
    f.sql(
        IntStream.range(2, 500)
            .mapToObj(id -> "INSERT INTO t VALUES (" + id + ",'x')")
            .toArray(String[]::new));
    monitor.join();
    f.awaitEqual(replica);
    f.requireNoDoubt(replica);
    assertThat(SERVER.query("SHOW TABLES FROM distributary")).containsExactly(List.of("datasets"));
  }

  /** Without heartbeats only a commit that is known to be visible starts a cut. */
  @Test
  void aCommitOfAnyGtidStartsACut() {
    f.table(1);
    ModelReplica replica = f.with("heartbeat.interval.ms", 3_600_000).startAndReplicate();
    List<String> ids =
        SERVER.isMariaDb()
            ? List.of("gtid_domain_id=7", "gtid_seq_no=5000000000")
            : List.of(
                "gtid_next='AUTOMATIC:my_tag'",
                "gtid_next='ffeeddcc-bbaa-9988-7766-554433221100:t:5000000000'",
                "gtid_next='ffeeddcc-bbaa-9988-7766-554433221100:5000000001'");
    for (String id : ids) {
      f.sql("SET " + id, "UPDATE t SET v='" + ids.indexOf(id) + "'");
      f.awaitEqual(replica);
    }
    assertThat(replica.generations()).isOne();
  }

  @Test
  void aConnectionThatIsCutWhileATaskDescribesItsTableCostsNoSnapshot() throws Exception {
    f.table(1);
    try (TcpProxy proxy = new TcpProxy(SERVER.port())) {
      f.with(
          "connection.url", "jdbc:mysql://" + proxy.address() + "/" + f.name + "?sslMode=DISABLED");
      RunningTask first = f.start();
      ModelReplica replica = f.replica("t");
      f.awaitLive();
      first.close();
      Future<?> cut = proxy.cutAfter("information_schema.COLUMNS");
      f.start();
      Await.until("the cut", cut::isDone);
      f.requireNoDoubt(replica);
    }
  }

  @Test
  void anEventThatIsTooLargeToHoldStillNamesItsKeys() {
    f.sql("CREATE TABLE t (attachment LONGBLOB, note TEXT, id INT PRIMARY KEY, v INT)");
    ModelReplica replica = f.with("columns.exclude", "attachment").startAndReplicate();
    f.sql("INSERT INTO t VALUES (REPEAT('x', 45000000), NULL, 1, 1)");
    f.awaitEqual(replica);
    f.sql("UPDATE t SET id=2, note='moved'");
    f.awaitEqual(replica);
    f.requireNoDoubt(replica);
  }

  @Test
  void aCascadeAmidABacklogThatFillsTheQueueIsNamed() {
    f.sql(
        "CREATE TABLE top (id INT PRIMARY KEY)",
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, n INT, FOREIGN KEY (v) REFERENCES top (id) ON DELETE CASCADE)",
        "INSERT INTO top VALUES (1), (2), (3)",
        "INSERT INTO t VALUES (0, 1, 0)");
    RunningTask task = f.start();
    ModelReplica replica = f.replica("t");
    replica.awaitSnapshots(1);
    task.pause();
    f.sql(
        IntStream.range(0, 10)
            .mapToObj(i -> "INSERT INTO t SELECT id + " + (1 << i) + ", 1 + id % 3, 0 FROM t")
            .toArray(String[]::new));
    f.sql("DELETE FROM top WHERE id=1");
    f.sql(Collections.nCopies(120, "UPDATE t SET n=n+1").toArray(String[]::new));
    f.sql("DELETE FROM top WHERE id=2");
    task.resume();
    f.awaitEqual(replica);
    f.requireNoDoubt(replica);
  }
}
