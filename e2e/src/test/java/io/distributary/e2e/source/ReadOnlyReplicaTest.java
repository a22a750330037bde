package io.distributary.e2e.source;

import static io.distributary.harness.RandomWorkload.TABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.e2e.operations.Cli;
import io.distributary.harness.Config;
import io.distributary.harness.MySqlRows;
import io.distributary.harness.RandomWorkload;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import io.distributary.harness.WorkloadWriters;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The main job, on a read-only replica and as a user who can write nothing there. */
class ReadOnlyReplicaTest {
  private static final String[] DATASETS = TABLES.toArray(String[]::new);
  private static final String READER_PASSWORD = "reader-s3cret";
  private static final String KEEPER_PASSWORD = "keeper-s3cret";

  @AutoClose private final MySqlServer primary = new MySqlServer().withGtids().start();
  @AutoClose private final MySqlServer replica = primary.startReplica();
  @AutoClose private final Scenario scenario = new Scenario();

  @Test
  void copiesFollowThePrimaryAndStatusSeesItsReplicationStopAndLag() throws SQLException {
    Random random = new Random(12);
    primary.execute("CREATE DATABASE shop");
    RandomWorkload workload = new RandomWorkload(primary, "shop", 1_000).create(random);
    Config source = sourceWithTheDocumentedPrivileges();

    try (WorkloadWriters writers = WorkloadWriters.start(workload, random, Duration.ofMillis(5))) {
      scenario.start("source", source);
      scenario.start("mysql", scenario.sink(TargetStore.MYSQL, DATASETS));
      scenario.start("es", scenario.sink(TargetStore.ES, DATASETS));
      Await.until("the first rows", () -> scenario.copy(TargetStore.MYSQL, DATASETS[0]).size() > 0);
      writers.awaitMore(200);
      scenario.start("redis", scenario.sink(TargetStore.REDIS, DATASETS));
      writers.awaitMore(200);
    }
    awaitCopies();
    Await.untilAsserted(() -> assertThat(status().code()).isZero());

    replica.replication().stop();
    primary.execute("DELETE FROM shop.accounts WHERE id < 100");
    Cli stopped = status();
    assertThat(stopped.code()).as(stopped.toString()).isEqualTo(3);
    assertThat(stopped.out())
        .containsPattern("accounts .*a replica that has stopped")
        .containsPattern("redis .*a replica that has stopped");

    delayReplication(3_600);
    Await.untilAsserted(
        () -> {
          Cli lagging = status("--max-delay=2");
          assertThat(lagging.code()).isOne();
          assertThat(lagging.out()).containsPattern("redis .*behind its primary");
        });
    delayReplication(0);
    awaitCopies();

    assertThat(
            Cli.print(
                "uninstall",
                scenario.stack().worker().url(),
                "--connector",
                scenario.name("source")))
        .contains("On the MySQL server " + primary.address())
        .doesNotContain(replica.address(), READER_PASSWORD, KEEPER_PASSWORD);
    for (String table : TABLES) {
      assertThat(scenario.topics().values(scenario.topic(table)))
          .filteredOn(message -> message.contains("\"snapshot.begin\""))
          .hasSize(1);
    }
    assertThat(gtids(replica)).contains(origin(primary)).doesNotContain(origin(replica));
  }

  private Config sourceWithTheDocumentedPrivileges() throws SQLException {
    primary.execute(
        "CREATE USER reader IDENTIFIED BY '" + READER_PASSWORD + "'",
        "GRANT SELECT ON shop.* TO reader",
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT%s ON *.* TO reader"
            .formatted(primary.isMariaDb() ? ", SLAVE MONITOR" : ""),
        "CREATE USER keeper IDENTIFIED BY '" + KEEPER_PASSWORD + "'",
        "GRANT CREATE, SELECT, INSERT, UPDATE, DELETE ON distributary.* TO keeper");
    replica.replication().awaitCaughtUp(primary);
    if (!replica.isMariaDb()) {
      replica.execute("SET GLOBAL super_read_only=ON");
    }
    try (Connection reader =
        DriverManager.getConnection(replica.url(""), "reader", READER_PASSWORD)) {
      assertThatThrownBy(() -> reader.createStatement().execute("CREATE DATABASE distributary"))
          .isInstanceOf(SQLException.class);
    }
    return scenario
        .source(DATASETS)
        .with("connection.url", replica.url("shop"))
        .with("connection.user", "reader")
        .with("connection.password", READER_PASSWORD)
        .with("metadata.connection.url", primary.url(""))
        .with("metadata.connection.user", "keeper")
        .with("metadata.connection.password", KEEPER_PASSWORD)
        .with("heartbeat.interval.ms", 500);
  }

  private void awaitCopies() {
    TABLES.forEach(table -> scenario.awaitCopies(table, MySqlRows.table(primary, "shop", table)));
  }

  private Cli status(String... options) {
    return Cli.run(
        "status",
        scenario.stack().worker().url(),
        scenario.connectors().stream().map(name -> "--connector=" + name).toList(),
        List.of(options));
  }

  private void delayReplication(int seconds) {
    replica.replication().stop();
    replica.execute(
        (replica.isMariaDb() ? "CHANGE MASTER TO MASTER" : "CHANGE REPLICATION SOURCE TO SOURCE")
            + "_DELAY="
            + seconds);
    replica.replication().resume();
  }

  private static String gtids(MySqlServer server) {
    return server
        .query(server.isMariaDb() ? "SELECT @@gtid_binlog_state" : "SELECT @@gtid_executed")
        .get(0)
        .get(0);
  }

  /** What each GTID of the server's own transactions holds. */
  private static String origin(MySqlServer server) {
    return server
        .query(server.isMariaDb() ? "SELECT CONCAT('-', @@server_id, '-')" : "SELECT @@server_uuid")
        .get(0)
        .get(0);
  }
}
