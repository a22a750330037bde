package io.distributary.bench.endtoend;

import static io.distributary.bench.endtoend.CaseServers.DATABASE;
import static io.distributary.bench.endtoend.SysbenchTables.MARK_ID;
import static io.distributary.bench.endtoend.SysbenchTables.NAMES;

import io.distributary.sandbox.ExternalCommand;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.Sysbench;
import java.util.List;
import java.util.Random;

/** The MariaDB that sysbench writes to, and that every contender copies. */
final class SysbenchPrimary {
  /** Two updates, a delete and an insert. */
  static final int CHANGES_A_TRANSACTION = 4;

  private static final int THREADS = 4;

  final MySqlServer server;
  final SysbenchTables tables;

  private final int rowsATable;
  private final Random seeds;
  private int mark = 1;

  /** Its tables have as many rows in all as a run has changes. */
  SysbenchPrimary(CaseServers servers) {
    this.server = servers.mariaDb("the primary");
    this.tables = servers.closeLater(new SysbenchTables(server));
    this.rowsATable = servers.options.records / NAMES.size();
    this.seeds = new Random(servers.options.seed);
    tables.execute("CREATE DATABASE " + DATABASE);
    tables.execute("USE " + DATABASE);
    sysbench().add("prepare").run();
    for (String table : NAMES) {
      tables.execute("INSERT INTO %s (id, k) VALUES (%d, %d)".formatted(table, MARK_ID, mark));
    }
  }

  /** Returns when sysbench has committed them all. A rate of 0 is as fast as it can. */
  void write(int transactions, int rate) {
    sysbench().add("--events=" + transactions, "--rate=" + rate, "--time=0", "run").run();
  }

  /** Gives these tables a mark above all before it, and returns that. */
  int raiseMark(List<String> marked) {
    mark++;
    for (String table : marked) {
      tables.execute("UPDATE %s SET k = %d WHERE id = %d".formatted(table, mark, MARK_ID));
    }
    return mark;
  }

  /** Marks all tables, and gives what a copy has once it is equal. */
  Contents markedContents() {
    return new Contents(raiseMark(NAMES), tables.checksum());
  }

  /** What the primary holds at a time when nothing writes to it. */
  record Contents(int mark, String checksum) {}

  /** Leaves a target with empty tables like these, their secondary index included. */
  void createTablesOn(SysbenchTables target) {
    target.execute("DROP DATABASE IF EXISTS " + DATABASE);
    target.execute("CREATE DATABASE " + DATABASE);
    target.execute("USE " + DATABASE);
    for (String table : NAMES) {
      String show = "SHOW CREATE TABLE " + DATABASE + "." + table;
      target.execute(String.valueOf(server.query(show).get(0).get(1)));
    }
  }

  private ExternalCommand sysbench() {
    // A seed that came again would set rows to what they hold, which logs nothing. 0 means none.
    int seed = 1 + seeds.nextInt(Integer.MAX_VALUE - 1);
    return Sysbench.workload("oltp_write_only", server, DATABASE)
        .add("--tables=" + NAMES.size(), "--table-size=" + rowsATable, "--threads=" + THREADS)
        .add("--rand-type=uniform", "--rand-seed=" + seed);
  }
}
