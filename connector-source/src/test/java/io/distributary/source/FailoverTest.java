package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Action;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ExternalCommand;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.TcpProxy;
import io.distributary.source.admin.SourceAdmin;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The address of a source's server moves to a replica. Its metadata is on another server. */
class FailoverTest {
  @AutoClose private final MySqlServer primary = new MySqlServer().withGtids().start();
  @AutoClose private final MySqlServer standby = primary.startReplica();
  @AutoClose private final TcpProxy address = new TcpProxy(primary.port());
  @AutoClose private final Fixture f = new Fixture(primary);

  FailoverTest() {
    f.table(9);
    f.with("connection.url", "jdbc:mysql://" + address.address() + "/" + f.name);
  }

  @Test
  void aLateReplicaWithOtherFilesAndUnpublishedCommitsCostsNoSnapshot() {
    MetadataServerTest.keepMetadataOn(Fixture.SHARED, f);
    f.sql("CREATE TABLE u (id INT PRIMARY KEY, v TEXT)");
    RunningTask task = f.with("tables.include", "t,u").start();
    ModelReplica t = f.replica("t");
    ModelReplica u = f.replica("u");
    t.awaitSnapshots(1);
    u.awaitSnapshots(1);
    standby.replication().stop();
    if (!primary.isMariaDb()) {
      f.sql(
          "SET gtid_next='AUTOMATIC:tag'",
          "INSERT INTO u VALUES (5,'tagged')",
          "FLUSH BINARY LOGS");
      standby.replication().resume();
      standby.replication().awaitCaughtUp(primary);
      standby.replication().stop();
    }
    standby.execute("FLUSH NO_WRITE_TO_BINLOG BINARY LOGS");
    f.sql(
        primary.isMariaDb() ? "SET gtid_domain_id=7" : "SET gtid_next='AUTOMATIC:tag'",
        "BEGIN",
        "DELETE FROM t WHERE id=1",
        "DO SLEEP(1)",
        "INSERT INTO u VALUES (1,'a')",
        "COMMIT");
    f.awaitEqual(t);
    f.awaitLive();
    task.close();

    f.sql("DELETE FROM t WHERE id=2", "DO SLEEP(1)");
    standby.replication().resume();
    standby.replication().awaitCaughtUp(primary);
    standby.execute("FLUSH NO_WRITE_TO_BINLOG BINARY LOGS");
    failOver();
    standby.execute("DELETE FROM " + f.name + ".t WHERE id=3", "UPDATE " + f.name + ".u SET v='b'");
    f.start();

    awaitEqualToStandby(t, "t");
    awaitEqualToStandby(u, "u");
    f.requireNoDoubt(t);
    f.requireNoDoubt(u);
    assertThat(t.changedKeys()).containsExactly("1", "2", "3");
  }

  @Test
  void aSourceThatHasSeenNoCommitYetFailsOverWithoutASnapshot() {
    MetadataServerTest.keepMetadataOn(Fixture.SHARED, f);
    ModelReplica t = f.startAndReplicate();
    f.awaitLive();
    standby.replication().awaitCaughtUp(primary);
    failOver();
    standby.execute("DELETE FROM " + f.name + ".t WHERE id=3");
    awaitEqualToStandby(t, "t");
    f.requireNoDoubt(t);
  }

  /** The standby's metadata is as old as its tables, so only the topic tells what was published. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLostCommitThatWasPublishedAfterTheLastSaveIsRepaired(boolean mayReadTopic) {
    f.sql("CREATE TABLE u (id INT PRIMARY KEY, v TEXT)");
    RunningTask task = f.with("tables.include", "t,u").start();
    ModelReplica t = f.replica("t");
    ModelReplica u = f.replica("u");
    t.awaitSnapshots(1);
    u.awaitSnapshots(1);
    task.close();
    standby.replication().awaitCaughtUp(primary);
    standby.replication().stop();
    f.sql("UPDATE t SET v='lost' WHERE id=1");
    task = f.start();
    f.awaitEqual(t);
    task.close();

    failOver();
    // On MariaDB these draw the lost sequence numbers again.
    for (int i = 0; i < 30; i++) {
      standby.execute("UPDATE " + f.name + ".t SET v='" + i + "' WHERE id=2");
    }
    if (mayReadTopic) {
      f.start();
      awaitEqualToStandby(t, "t");
      f.requireNoDoubt(u);
    } else {
      f.forbidReading();
      f.start();
      SourceAdmin admin = f.admin();
      long before = t.all(Action.SNAPSHOT_BEGIN).get(0).origin().snapshot();
      Await.until("a new generation", () -> admin.status().get(0).generation() > before);
    }
  }

  @Test
  void aServerThatDrewTheSameGtidsForOtherTransactionsIsADoubt() {
    MetadataServerTest.keepMetadataOn(Fixture.SHARED, f);
    standby.replication().awaitCaughtUp(primary);
    standby.replication().promote();
    RunningTask task = f.start();
    ModelReplica t = f.replica("t");
    t.awaitSnapshots(1);
    String twin =
        primary.isMariaDb()
            ? "SET server_id=" + primary.port()
            : "SET gtid_next='" + primary.query("SELECT @@server_uuid").get(0).get(0) + ":900'";
    standby.execute(twin, "UPDATE " + f.name + ".t SET v='twin' WHERE id=1");
    f.sql("DO SLEEP(1)", twin, "UPDATE t SET v='original' WHERE id=2");
    f.awaitEqual(t);
    f.awaitLive();
    task.close();

    address.switchTo(standby.port());
    f.start();
    awaitEqualToStandby(t, "t");
  }

  /**
   * The primary comes back without a commit, and gives its GTID to another, which the standby gets.
   */
  @Test
  @Tag("long")
  void aGtidThatWasDrawnAgainAfterACrashIsADoubt() {
    RunningTask task = f.start();
    ModelReplica t = f.replica("t");
    f.awaitLive();
    task.close();
    standby.replication().awaitCaughtUp(primary);
    standby.replication().stop();
    Path copy = primary.folder().resolve("copy");
    primary.stop();
    new ExternalCommand("cp", "-r", primary.folder().resolve("data"), copy).run();
    primary.start();
    f.sql("UPDATE t SET v='lost' WHERE id=1");
    task = f.start();
    f.awaitEqual(t);
    task.close();
    f.sql("DO SLEEP(1)");
    primary.kill();
    primary.options("--datadir=" + copy).start();
    for (int i = 0; i < 30; i++) {
      f.sql("UPDATE t SET v='" + i + "' WHERE id=2");
    }
    standby.replication().resume();
    standby.replication().awaitCaughtUp(primary);

    failOver();
    f.start();
    awaitEqualToStandby(t, "t");
  }

  @Test
  @Tag("long")
  void changesThatTheNewServerHasPurgedAreADoubt() {
    MetadataServerTest.keepMetadataOn(Fixture.SHARED, f);
    RunningTask task = f.start();
    ModelReplica t = f.replica("t");
    t.awaitSnapshots(1);
    f.sql("DELETE FROM t WHERE id=1");
    f.awaitLive();
    task.close();
    f.sql("DELETE FROM t WHERE id=2");
    standby.replication().awaitCaughtUp(primary);
    failOver();
    Fixture.purgeBinlog(standby);

    f.start();
    awaitEqualToStandby(t, "t");
  }

  private void failOver() {
    primary.kill();
    standby.replication().promote();
    address.switchTo(standby.port());
  }

  private void awaitEqualToStandby(ModelReplica replica, String table) {
    Map<String, String> expected = new TreeMap<>();
    standby
        .query("SELECT id, v FROM " + f.name + "." + table)
        .forEach(row -> expected.put(row.get(0), row.get(1)));
    replica.awaitAsserted(() -> assertThat(replica.field("v")).isEqualTo(expected));
  }
}
