package io.distributary.e2e.consistency;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.e2e.operations.Cli;
import io.distributary.harness.Config;
import io.distributary.harness.Scenario;
import io.distributary.harness.Stack;
import io.distributary.harness.TargetStore;
import io.distributary.harness.WorkloadWriters;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.TcpProxy;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Future;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Readers of the MySQL and Redis copies only ever see states that the source database had. */
@Tag("long")
class BankTest {
  static final int PARTITIONS = 2;
  private static final int READS = 100_000;
  private static final int COMMITS_A_STAGE = 200;
  private static final String[] DATASETS = Bank.DATASETS.toArray(String[]::new);

  private final Stack stack = Stack.shared();
  @AutoClose private final TcpProxy toMySql = new TcpProxy(stack.mysql().port());
  @AutoClose private final TcpProxy toRedis = new TcpProxy(stack.redis().port());

  @AutoClose
  private final ConnectWorker worker = stack.newWorker("bank").sessionTimeout(3).withJmx().start();

  private final Scenario s = new Scenario(stack, worker);
  private final Bank bank = new Bank(s);
  private List<BankReader> readers;
  private WorkloadWriters writers;

  @Test
  void noReadSeesAWrongTotalOrAnOrphan() throws Exception {
    Config mysql =
        s.sink(TargetStore.MYSQL, DATASETS)
            .with(
                "connection.url",
                stack
                    .mysql()
                    .url(s.copyDatabase())
                    .replace(stack.mysql().address(), toMySql.address()));
    Config redis =
        s.sink(TargetStore.REDIS, DATASETS)
            .with("connection.url", "redis://" + toRedis.address())
            .with("redis.value.format", "json");
    s.start(
        "source",
        bank.source()
            .with("topic.partitions", PARTITIONS)
            .with("snapshot.interval.ms", 3_000)
            .with("heartbeat.interval.ms", 1_000));
    s.history(Bank.VIEW);
    s.start("mysql", mysql);
    s.start("redis", redis);
    try (BankReader ofMySql = new BankReader(s, TargetStore.MYSQL, s.name("mysql"));
        BankReader ofRedis = new BankReader(s, TargetStore.REDIS, s.name("redis"));
        WorkloadWriters writing =
            WorkloadWriters.start(bank, new Random(14), Duration.ofMillis(4))) {
      readers = List.of(ofMySql, ofRedis);
      writers = writing;
      Await.until("consistent copies", () -> ofMySql.isConsistent && ofRedis.isConsistent);
      readers.forEach(reader -> reader.torn.get(false).clear());

      neverTorn("routine snapshots", () -> {});
      neverTorn("a store outage", this::cutTheStoresOff);
      neverTorn(
          "a topic that is fetched far behind",
          () -> fetchBehind(Map.of("mysql", mysql, "redis", redis)));
      // A cascade costs a repair if no source task has a view of what came before it.
      bank.cascades = false;
      writers.awaitMore(10);
      Bank.DATASETS.forEach(s::history);
      neverTorn("rebalances", () -> s.connectors().forEach(s.connect()::restart));
      neverTorn("kill -9", this::killTheWorker);

      bank.cascades = true;
      s.connect().stop(s.name("source"));
      writers.awaitMore(COMMITS_A_STAGE);
      s.connect().resume(s.name("source"));
      awaitCaughtUp();
      assertThat(s.history("accounts").generations()).as("repairs").isGreaterThan(1);
      Await.until(
          "enough reads",
          () -> ofMySql.consistentReads.get() + ofRedis.consistentReads.get() >= READS);
      for (BankReader reader : readers) {
        System.out.printf(
            "%s reads, %s of a consistent copy; %d torn states in the repair%n",
            reader.reads, reader.consistentReads, reader.torn.get(false).size());
        assertThat(reader.torn.get(true)).as("reads that the copy's state vouched for").isEmpty();
      }
      assertStatusAndMetricsSayConsistent();
    }
  }

  private void neverTorn(String fault, Io.IoAction strike) {
    Io.run(strike);
    awaitCaughtUp();
    for (BankReader reader : readers) {
      assertThat(reader.torn.get(true)).as(fault).isEmpty();
      assertThat(reader.torn.get(false)).as(fault).isEmpty();
    }
  }

  private void awaitCaughtUp() {
    writers.awaitMore(COMMITS_A_STAGE);
    Cli.print("wait", worker.url(), "--max-wait=120");
    Await.until(
        "consistent copies", () -> readers.stream().allMatch(reader -> reader.isConsistent));
  }

  private void cutTheStoresOff() throws Exception {
    List<Future<Void>> lost = List.of(toMySql.cutAfter("commit"), toRedis.cutBefore("exec"));
    Await.until("lost commits", () -> lost.stream().allMatch(Future::isDone));
    List.of(toMySql, toRedis).forEach(TcpProxy::refuse);
    writers.awaitMore(COMMITS_A_STAGE);
    List.of(toMySql, toRedis).forEach(TcpProxy::restore);
  }

  /** A consumer hands over all that it has fetched of one partition before any of the next. */
  private void fetchBehind(Map<String, Config> sinks) {
    sinks.keySet().forEach(role -> s.connect().stop(s.name(role)));
    writers.awaitMore(3 * COMMITS_A_STAGE);
    sinks.forEach(
        (role, config) ->
            s.create(
                role,
                config
                    .with("consumer.override.max.poll.records", 3)
                    .with("batch.max.bytes", 200_000)));
    sinks.keySet().forEach(role -> s.connect().resume(s.name(role)));
  }

  private void killTheWorker() {
    worker.kill();
    worker.start();
    s.connectors().forEach(s.connect()::awaitRunning);
  }

  private void assertStatusAndMetricsSayConsistent() throws Exception {
    long startMs = System.currentTimeMillis();
    Cli.print("wait", worker.url());
    JsonNode copies = Cli.run("status", worker.url(), "--json").json().path("copies");
    assertThat(copies)
        .hasSize(2)
        .allSatisfy(
            copy -> {
              assertThat(copy.path("consistent").asBoolean()).as(copy.toString()).isTrue();
              assertThat(copy.path("asOfMs").asLong()).isGreaterThan(startMs);
            });
    try (JMXConnector jmx = worker.connectJmx()) {
      MBeanServerConnection beans = jmx.getMBeanServerConnection();
      Set<Object> groups = new HashSet<>();
      for (ObjectName partition :
          beans.queryNames(
              new ObjectName("io.distributary:type=sink,connector=" + s.name("mysql") + ",*"),
              null)) {
        groups.add(beans.getAttribute(partition, "ConsistencyGroup"));
      }
      assertThat(groups).hasSize(1).doesNotContain(0L);
    }
  }
}
