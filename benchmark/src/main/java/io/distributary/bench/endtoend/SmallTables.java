package io.distributary.bench.endtoend;

import static io.distributary.bench.endtoend.CaseServers.DATABASE;

import io.distributary.bench.Polling;
import io.distributary.harness.MySqlRows;
import io.distributary.harness.StoredRows;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectClient;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.MySqlServer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Many tables of one row each, and our connectors that copy them in a worker of their own. */
final class SmallTables {
  private static final long TOPIC_POLL_MS = 200;
  private static final Duration COPY_DEADLINE = Duration.ofMinutes(20);

  final List<String> names;
  final MySqlServer primary;
  final ConnectWorker worker;

  private final CaseServers servers;
  private final IdleTarget target;
  private final ConnectClient connect;
  private final String source = CaseServers.newName();
  private final String sink = CaseServers.newName();

  SmallTables(CaseServers servers, int count, IdleTarget target) {
    this.servers = servers;
    this.target = target;
    this.names = IntStream.rangeClosed(1, count).mapToObj(n -> "idle" + n).toList();
    this.primary = servers.mariaDb("the primary");
    this.worker = servers.worker("the worker");
    this.connect = worker.client();
    primary.execute("CREATE DATABASE " + DATABASE);
    onEachTable("CREATE TABLE %s (id INT PRIMARY KEY, k INT NOT NULL)");
    onEachTable("INSERT INTO %s VALUES (1, 0)");
  }

  /** Returns once all copies are live. */
  void copy() {
    List<String> topics = names.stream().map(table -> source + "." + table).toList();
    connect.put(source, servers.source(primary, source));
    Polling.await(
        "the creation of the topics",
        TOPIC_POLL_MS,
        () -> Set.copyOf(servers.stack.topics().names()).containsAll(topics),
        () -> connect.requireNoFailure(source));
    connect.start(sink, target.sink().with("topics", String.join(",", topics)));
    awaitCopies();
    // A change that follows the snapshot shows that its replica is past that.
    changeAll();
    awaitCopies();
  }

  void stop() {
    List.of(source, sink).forEach(connect::stop);
  }

  void resume() {
    List.of(source, sink).forEach(connect::resumeWithoutWaiting);
  }

  void requireNoFailure() {
    List.of(source, sink).forEach(connect::requireNoFailure);
  }

  /** Adds 1 to each table's {@code k}. */
  void changeAll() {
    onEachTable("UPDATE %s SET k = k + 1");
  }

  void awaitCopies() {
    for (String table : names) {
      StoredRows expected = MySqlRows.table(primary, DATABASE, table);
      Await.untilAsserted(
          "the copy of " + table,
          COPY_DEADLINE,
          () -> {
            try {
              expected.requireEqual(target.rows(table));
            } catch (RuntimeException | AssertionError notYet) {
              requireNoFailure();
              throw notYet;
            }
          });
    }
  }

  private void onEachTable(String statement) {
    primary.execute(
        names.stream()
            .map(table -> statement.formatted(DATABASE + "." + table))
            .toArray(String[]::new));
  }
}
