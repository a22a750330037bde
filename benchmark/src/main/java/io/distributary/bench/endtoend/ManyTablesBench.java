package io.distributary.bench.endtoend;

import static io.distributary.bench.endtoend.CaseServers.DATABASE;

import io.distributary.bench.CpuTime;
import io.distributary.bench.Polling;
import io.distributary.bench.Stopwatch;
import io.distributary.bench.TimedRuns.Unit;
import io.distributary.bench.WorkerMeter;
import io.distributary.harness.CliArchive;
import io.distributary.sandbox.Io;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;

/** How start-up, heap and {@code status} grow with the number of tables that go to MariaDB. */
final class ManyTablesBench {
  private static final int FACTOR = 4;
  private static final String FEWER = "a quarter of the tables";
  private static final Figure START = new Figure("start-up", Unit.ELAPSED_SECONDS);
  private static final Figure HEAP = new Figure("live heap", Unit.BYTES);
  private static final Figure STATUS = new Figure("status", Unit.ELAPSED_SECONDS);

  private final CaseServers servers;
  private final Scoreboard scores;
  private final int count;

  ManyTablesBench(CaseServers servers, Scoreboard scores, EndToEndOptions options) {
    this.servers = servers;
    this.scores = scores;
    this.count = options.manyTables;
  }

  List<EndToEndRow> run() {
    scores.target(START, FEWER, 1.0 / FACTOR);
    scores.target(HEAP, FEWER, FACTOR);
    scores.target(STATUS, FEWER, 1.0 / FACTOR);
    measure(FEWER, Math.max(1, count / FACTOR));
    measure(Scoreboard.OURS, count);
    return scores.rows();
  }

  private void measure(String name, int tableCount) {
    try (CaseServers own = new CaseServers(servers.stack, servers.options)) {
      IdleMySql target = new IdleMySql(own);
      SmallTables tables = new SmallTables(own, tableCount, target);
      WorkerMeter meter = new WorkerMeter(tables.worker);
      Connection copy = own.closeLater(Io.get(() -> target.server.connect(DATABASE)));
      tables.copy();
      scores.repeat(
          () -> {
            scores.add(START, name, restart(tables, copy));
            scores.add(HEAP, name, (double) meter.liveHeapBytes());
            scores.add(
                STATUS,
                name,
                Stopwatch.seconds(() -> CliArchive.command("status", tables.worker.url()).run()));
          });
      tables.stop();
    }
  }

  /** The seconds from the request to resume until a change to every table is in its copy. */
  private static double restart(SmallTables tables, Connection copy) {
    tables.stop();
    long before = valueIn(copy, tables.names.get(0));
    tables.changeAll();
    CpuTime.awaitQuiet();
    return Stopwatch.seconds(
        () -> {
          tables.resume();
          for (String table : tables.names) {
            Polling.await(
                table,
                Polling.PAUSE_MS,
                () -> valueIn(copy, table) == before + 1,
                tables::requireNoFailure);
          }
        });
  }

  private static long valueIn(Connection copy, String table) {
    return Io.get(
        () -> {
          try (Statement statement = copy.createStatement();
              ResultSet row = statement.executeQuery("SELECT k FROM " + table)) {
            row.next();
            return row.getLong(1);
          }
        });
  }
}
