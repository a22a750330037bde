package io.distributary.e2e.source;

import static io.distributary.harness.RandomWorkload.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Config;
import io.distributary.harness.MySqlRows;
import io.distributary.harness.RandomWorkload;
import io.distributary.harness.Scenario;
import io.distributary.harness.WorkloadWriters;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.TcpProxy;
import java.time.Duration;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The source's server stops, dies or is replaced while it is written to. */
class SourceServerLossTest {
  private static final String[] DATASETS = TABLES.toArray(String[]::new);
  private static final int COMMITS = 100;

  private final Random random = new Random(3);
  @AutoClose private final MySqlServer primary = new MySqlServer().withGtids().durable().start();
  @AutoClose private final TcpProxy address = new TcpProxy(primary.port());
  @AutoClose private final Scenario scenario = new Scenario();

  SourceServerLossTest() {
    primary.execute("CREATE DATABASE shop");
    workloadOn(primary).create(random);
  }

  @Test
  void aCleanRestartAndACrashCostNoSnapshot() {
    start(source());
    try (WorkloadWriters writers = write(primary)) {
      awaitPublished(writers);
      primary.restart();
      awaitPublished(writers);
      primary.kill();
      primary.start();
      awaitPublished(writers);
    }
    awaitCopies(primary);
    requireSnapshots(1);
  }

  @Test
  void aFailoverThatLostNothingCostsNoSnapshot() {
    try (MySqlServer standby = primary.startReplica()) {
      start(source());
      try (WorkloadWriters writers = write(primary)) {
        awaitPublished(writers);
        // What follows reaches the source only through the standby's binlog.
        address.refuse();
        writers.awaitMore(COMMITS);
      }
      standby.replication().awaitCaughtUp(primary);
      failOverTo(standby);
      awaitCopies(standby);
      requireSnapshots(1);
    }
  }

  @Test
  void aFailoverThatLostPublishedCommitsRepairsTheCopies() {
    try (MySqlServer standby = primary.startReplica()) {
      start(source());
      standby.replication().awaitCaughtUp(primary);
      standby.replication().stop();
      try (WorkloadWriters writers = write(primary)) {
        awaitPublished(writers);
      }
      awaitCopies(primary);
      failOverTo(standby);
      awaitCopies(standby);
      requireSnapshots(2);
    }
  }

  @Test
  @Tag("long")
  void aReplicaThatIsReadCanRestartCrashAndBeReplacedWithNoSnapshot() {
    try (MySqlServer first = primary.startReplica();
        MySqlServer second = primary.startReplica()) {
      address.switchTo(first.port());
      start(
          source()
              .with("metadata.connection.url", primary.url(""))
              .with("metadata.connection.user", MySqlServer.USER)
              .with("metadata.connection.password", MySqlServer.PASSWORD));
      try (WorkloadWriters writers = write(primary)) {
        awaitPublished(writers);
        first.restart();
        awaitPublished(writers);
        first.kill();
        first.start();
        awaitPublished(writers);
        first.kill();
        second.replication().awaitCaughtUp(primary);
        address.switchTo(second.port());
        awaitPublished(writers);
      }
      awaitCopies(primary);
      requireSnapshots(1);
    }
  }

  private Config source() {
    return scenario
        .source(DATASETS)
        .with("connection.url", "jdbc:mysql://" + address.address() + "/shop")
        .with("heartbeat.interval.ms", 500);
  }

  private void start(Config source) {
    scenario.start("source", source);
    scenario.startSinks(DATASETS);
    awaitCopies(primary);
    awaitHeartbeats();
  }

  private void failOverTo(MySqlServer standby) {
    primary.kill();
    standby.replication().promote();
    try (WorkloadWriters writers = write(standby)) {
      address.switchTo(standby.port());
      address.restore();
      awaitPublished(writers);
    }
  }

  private WorkloadWriters write(MySqlServer server) {
    return WorkloadWriters.start(workloadOn(server), random, Duration.ofMillis(5));
  }

  private void awaitPublished(WorkloadWriters writers) {
    writers.awaitMore(COMMITS);
    awaitHeartbeats();
  }

  /** Waits until each dataset says that it has published all commits so far. */
  private void awaitHeartbeats() {
    long now = System.currentTimeMillis();
    Pattern time = Pattern.compile("\"ts\":(\\d+)");
    for (String table : TABLES) {
      Await.until(
          "a heartbeat of " + table,
          () ->
              messages(table, "heartbeat")
                  .flatMap(beat -> time.matcher(beat).results())
                  .anyMatch(ts -> Long.parseLong(ts.group(1)) > now));
    }
  }

  private void awaitCopies(MySqlServer server) {
    TABLES.forEach(table -> scenario.awaitCopies(table, MySqlRows.table(server, "shop", table)));
  }

  private void requireSnapshots(int count) {
    awaitHeartbeats();
    TABLES.forEach(table -> assertThat(messages(table, "snapshot.begin")).as(table).hasSize(count));
  }

  private Stream<String> messages(String table, String action) {
    return scenario.topics().values(scenario.topic(table)).stream()
        .filter(message -> message.contains('"' + action + '"'));
  }

  private static RandomWorkload workloadOn(MySqlServer server) {
    return new RandomWorkload(server, "shop", 500);
  }
}
