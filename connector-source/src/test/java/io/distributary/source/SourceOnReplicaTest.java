package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.TcpProxy;
import io.distributary.source.admin.Replication;
import io.distributary.source.admin.SourceAdmin;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A source that reads a replica, and keeps its metadata on the primary. */
class SourceOnReplicaTest {
  @AutoClose private final MySqlServer primary = new MySqlServer().withGtids().start();
  @AutoClose private final MySqlServer standby = primary.startReplica();
  @AutoClose private final Fixture f = new Fixture(primary);

  SourceOnReplicaTest() {
    f.table(3);
    f.sql(
        "CREATE USER reader IDENTIFIED BY 'pw'",
        "GRANT SELECT ON " + f.name + ".* TO reader",
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO reader");
    standby.replication().awaitCaughtUp(primary);
  }

  @Test
  void aSourceMovesFromThePrimaryToItsReplicaAndBackBehindOneAddressWithoutAdopting() {
    RunningTask task = f.start();
    ModelReplica replica = f.replica("t");
    f.awaitLive();
    task.close();
    f.sql("DELETE FROM t WHERE id=1");
    standby.replication().awaitCaughtUp(primary);

    try (TcpProxy readers = new TcpProxy(standby.port())) {
      readAsReader(readers.address());
      assertThat(f.validate().get("metadata.connection.url")).contains("read-only", "set this");
      assertThat(MetadataServerTest.keepMetadataOn(primary, f).validate()).isEmpty();
      f.start();
      f.awaitLive();
      f.awaitEqual(replica);
      assertThat(f.admin().uninstallSql()).containsOnlyKeys(primary.address());

      readers.switchTo(primary.port());
      standby.replication().stop();
      f.sql("DELETE FROM t WHERE id=2");
      f.awaitEqual(replica);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void replicationThatStopsIsSeenUntilTheServerIsPromoted(boolean monitors) {
    if (monitors && primary.isMariaDb()) {
      f.sql("GRANT SLAVE MONITOR ON *.* TO reader");
      standby.replication().awaitCaughtUp(primary);
    }
    SourceAdmin admin = readAsReader(standby.address()).admin();
    assertThat(admin.replication().isReplica()).isTrue();
    assertThat(admin.replication().stopped()).isNull();
    assertThat(admin.replication().lagMs() == null).isEqualTo(primary.isMariaDb() && !monitors);

    standby.replication().stop();
    assertThat(admin.replication().stopped()).contains("applies no changes");
    standby.replication().resume();
    Await.until("replication to run", () -> admin.replication().stopped() == null);
    primary.kill();
    Await.untilAsserted(
        () -> assertThat(admin.replication().stopped()).contains("receives nothing"));

    // A promotion that leaves the channel set up, and then a tidy one.
    standby.replication().stop();
    standby.setReadOnly(false);
    assertThat(admin.replication()).isEqualTo(new Replication(false, null, 0L));
    standby.replication().promote();
    assertThat(admin.replication()).isEqualTo(new Replication(false, null, 0L));
  }

  private Fixture readAsReader(String address) {
    return f.with("connection.url", "jdbc:mysql://" + address + "/" + f.name)
        .with("connection.user", "reader")
        .with("connection.password", "pw");
  }
}
