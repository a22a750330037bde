package io.distributary.bench.endtoend;

import static io.distributary.bench.endtoend.CaseServers.DATABASE;

import io.distributary.bench.CpuTime;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.MySqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;

/**
 * sysbench's tables on the primary or on a target, over one connection. Each has a last row that
 * sysbench leaves alone. Its {@code k} is the <i>mark</i>, which the benchmark raises on the
 * primary to see how far a copy has come.
 */
final class SysbenchTables implements AutoCloseable {
  static final List<String> NAMES = List.of("sbtest1", "sbtest2", "sbtest3", "sbtest4");

  /** The table whose mark is raised to measure delays. */
  static final String PROBED = NAMES.get(0);

  static final int MARK_ID = 1_000_000_000;

  final MySqlServer server;

  private final Connection connection;
  private final long serverThread;

  SysbenchTables(MySqlServer server) {
    this.server = server;
    this.connection = Io.get(() -> server.connect(""));
    this.serverThread =
        Long.parseLong(
            value("SELECT tid FROM information_schema.processlist WHERE id = CONNECTION_ID()"));
  }

  void execute(String sql) {
    Io.run(
        () -> {
          try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
          }
        });
  }

  /** The lowest mark of these tables; 0 while one of them, or its mark, is missing. */
  int lowestMark(List<String> tables) {
    String marks = each(tables, "IFNULL((SELECT k FROM %s WHERE id = " + MARK_ID + "), 0)");
    try {
      return Integer.parseInt(query("SELECT LEAST(" + marks + ", ~0)"));
    } catch (SQLSyntaxErrorException noSuchTable) {
      return 0;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Of every field of every row, as they are when the call begins. */
  String checksum() {
    String sums =
        each(
            NAMES,
            "(SELECT CONCAT(COUNT(*), ':', SUM(CRC32(CONCAT_WS(',', id, k, c, pad)))) FROM %s)");
    return value("SELECT CONCAT_WS(' ', " + sums + ")");
  }

  /** The server's CPU time, without what it has spent on this connection. */
  double cpuSeconds() {
    return CpuTime.seconds(server) - CpuTime.threadSeconds(server, serverThread);
  }

  @Override
  public void close() {
    Io.run(connection::close);
  }

  private static String each(List<String> tables, String expression) {
    return tables.stream()
        .map(table -> expression.formatted(DATABASE + "." + table))
        .collect(Collectors.joining(", "));
  }

  private String value(String sql) {
    return Io.get(() -> query(sql));
  }

  private String query(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      result.next();
      return result.getString(1);
    }
  }
}
