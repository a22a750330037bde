package io.distributary.bench.endtoend;

import static io.distributary.bench.endtoend.CaseServers.DATABASE;

import io.distributary.bench.TimedRuns.Unit;
import io.distributary.harness.Config;
import io.distributary.harness.MySqlRows;
import io.distributary.harness.StoredRows;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.MySqlServer;
import java.util.Map;

/** A MariaDB target: its binlog and its statements. */
final class IdleMySql implements IdleTarget {
  final MySqlServer server;
  private final MariaDbCounters counters;

  IdleMySql(CaseServers servers) {
    server = servers.mariaDb("the target");
    server.execute("CREATE DATABASE " + DATABASE);
    counters =
        new MariaDbCounters(
            servers,
            server,
            new Figure("binlog", Unit.KILOBYTES, MOST_KILOBYTES),
            new Figure("statements", Unit.COUNT, MOST_REQUESTS));
  }

  @Override
  public Config sink() {
    return CaseServers.connector(TargetStore.MYSQL.sinkClass(), server);
  }

  @Override
  public StoredRows rows(String table) {
    return MySqlRows.table(server, DATABASE, table);
  }

  @Override
  public Map<Figure, Double> counters() {
    return counters.read();
  }
}
