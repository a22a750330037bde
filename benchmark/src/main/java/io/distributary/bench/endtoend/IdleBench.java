package io.distributary.bench.endtoend;

import static io.distributary.bench.endtoend.CaseServers.DATABASE;

import io.distributary.bench.CpuTime;
import io.distributary.bench.Polling;
import io.distributary.bench.TimedRuns.Unit;
import io.distributary.harness.MySqlRows;
import io.distributary.harness.StoredRows;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectClient;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.MySqlServer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** What a minute costs in which none of many tables changes. */
final class IdleBench {
  private static final Figure WORKER = new Figure("CPU of the worker", Unit.CPU_SECONDS);
  private static final long TOPIC_POLL_MS = 200;
  private static final Duration COPY_DEADLINE = Duration.ofMinutes(20);

  private final CaseServers servers;
  private final Scoreboard scores;
  private final int seconds;
  private final List<String> tables;
  private final MySqlServer primary;
  private final MariaDbCounters primaryCounters;
  private final ConnectWorker worker;
  private final ConnectClient connect;
  private final String source = CaseServers.newName();
  private final String sink = CaseServers.newName();

  IdleBench(CaseServers servers, Scoreboard scores, EndToEndOptions options) {
    this.servers = servers;
    this.scores = scores;
    this.seconds = options.idleSeconds;
    this.tables = IntStream.rangeClosed(1, options.idleTables).mapToObj(n -> "idle" + n).toList();
    this.primary = servers.mariaDb("the primary");
    this.primaryCounters =
        new MariaDbCounters(
            servers,
            primary,
            new Figure("binlog of the primary", Unit.KILOBYTES),
            new Figure("statements on the primary", Unit.COUNT));
    this.worker = servers.worker("the worker");
    this.connect = worker.client();
  }

  List<EndToEndRow> run(IdleTarget target) {
    primary.execute("CREATE DATABASE " + DATABASE);
    onEachTable("CREATE TABLE %s (id INT PRIMARY KEY, k INT NOT NULL)");
    onEachTable("INSERT INTO %s VALUES (1, 0)");
    startConnectors(target);
    awaitCopies(target);
    // A change that follows the snapshot shows that its replica is past that.
    changeAndAwaitCopies(target);
    CpuTime.awaitQuiet();
    scores.repeat(() -> idle(target));
    // A pipeline that had stalled would cost nothing, too.
    changeAndAwaitCopies(target);
    List.of(source, sink).forEach(connect::stop);
    return scores.rows();
  }

  private void startConnectors(IdleTarget target) {
    List<String> topics = tables.stream().map(table -> source + "." + table).toList();
    connect.put(source, servers.source(primary, source));
    Polling.await(
        "the creation of the topics",
        TOPIC_POLL_MS,
        () -> Set.copyOf(servers.stack.topics().names()).containsAll(topics),
        () -> connect.requireNoFailure(source));
    connect.start(sink, target.sink().with("topics", String.join(",", topics)));
  }

  private void idle(IdleTarget target) {
    Map<Figure, Double> before = counters(target);
    long start = System.nanoTime();
    Io.run(() -> Thread.sleep(seconds * 1000L));
    double minutes = (System.nanoTime() - start) / 60e9;
    counters(target)
        .forEach(
            (figure, after) ->
                scores.add(
                    figure,
                    Scoreboard.OURS,
                    (after - Objects.requireNonNull(before.get(figure))) / minutes));
  }

  private Map<Figure, Double> counters(IdleTarget target) {
    Map<Figure, Double> counters = new LinkedHashMap<>(target.counters());
    counters.putAll(primaryCounters.read());
    counters.put(WORKER, CpuTime.seconds(worker));
    return counters;
  }

  private void changeAndAwaitCopies(IdleTarget target) {
    onEachTable("UPDATE %s SET k = k + 1");
    awaitCopies(target);
  }

  private void awaitCopies(IdleTarget target) {
    for (String table : tables) {
      StoredRows expected = MySqlRows.table(primary, DATABASE, table);
      Await.untilAsserted(
          "the copy of " + table,
          COPY_DEADLINE,
          () -> {
            try {
              expected.requireEqual(target.rows(table));
            } catch (RuntimeException | AssertionError notYet) {
              List.of(source, sink).forEach(connect::requireNoFailure);
              throw notYet;
            }
          });
    }
  }

  private void onEachTable(String statement) {
    primary.execute(
        tables.stream()
            .map(table -> statement.formatted(DATABASE + "." + table))
            .toArray(String[]::new));
  }
}
