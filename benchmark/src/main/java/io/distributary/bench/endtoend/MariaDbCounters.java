package io.distributary.bench.endtoend;

import io.distributary.sandbox.Io;
import io.distributary.sandbox.MySqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;

/** The kilobytes that a server has written to its binlog, and the statements of other clients. */
final class MariaDbCounters {
  private static final String QUERY =
      """
      SELECT
        (SELECT variable_value / 1000 FROM global_status WHERE variable_name = 'BINLOG_BYTES_WRITTEN'),
        (SELECT variable_value FROM global_status WHERE variable_name = 'QUESTIONS')
          - (SELECT variable_value FROM session_status WHERE variable_name = 'QUESTIONS')
      """;

  private final Connection connection;
  private final Figure binlog;
  private final Figure statements;

  MariaDbCounters(CaseServers servers, MySqlServer server, Figure binlog, Figure statements) {
    this.connection = servers.closeLater(Io.get(() -> server.connect("information_schema")));
    this.binlog = binlog;
    this.statements = statements;
  }

  Map<Figure, Double> read() {
    return Io.get(
        () -> {
          try (Statement statement = connection.createStatement();
              ResultSet result = statement.executeQuery(QUERY)) {
            result.next();
            Map<Figure, Double> counters = new LinkedHashMap<>();
            counters.put(binlog, result.getDouble(1));
            counters.put(statements, result.getDouble(2));
            return counters;
          }
        });
  }
}
