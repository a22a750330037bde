package io.distributary.source.capture.binlog;

import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.source.dataset.Digest;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Whether the server, as it is set up now, lets changes reach its tables but not a binlog that the
 * source can read.
 *
 * @param gap how it does, and the remedy; null if it does not
 * @param replication opaque. It becomes another whenever replication may have applied changes that
 *     it did not log, so it also tells of replication that started and stopped between two looks
 */
record BinlogCoverage(@Nullable String gap, String replication) {
  static final String LOGGED = "logged";
  private static final String UNLOGGED_REPLICA =
      "the server is a replica that keeps replicated changes out of its binlog; set log_slave_updates=ON";

  private record ChannelProgress(boolean running, String progress) {}

  static BinlogCoverage of(Connection connection, ServerInfo server) throws SQLException {
    Map<String, String> variables =
        ServerInfo.variables(
            connection,
            "log_bin",
            "binlog_storage_engine",
            "binlog_order_commits",
            "log_slave_updates",
            "log_replica_updates",
            "gtid_slave_pos");
    if (!"ON".equals(variables.get("log_bin"))) {
      return withGap("the server's binlog is off; start it with --log-bin --binlog-format=ROW");
    }
    // From MariaDB 12.3. Such a binlog has no offsets to read from; the default is an empty value.
    if ("innodb".equalsIgnoreCase(variables.get("binlog_storage_engine"))) {
      return withGap(
          "the server keeps its binlog in InnoDB, where it cannot be read by file and position;"
              + " start it without binlog_storage_engine");
    }
    if ("OFF".equals(variables.get("binlog_order_commits"))) {
      return withGap("the server commits out of the binlog's order; set binlog_order_commits=ON");
    }
    // A filter judges DDL by the session's database, so it can hide DDL on a table of any other.
    if (BinlogStatus.of(connection).filtered()) {
      return withGap(
          "the server filters its binlog, which hides a TRUNCATE or other DDL that is run from a"
              + " filtered database; remove binlog_do_db and binlog_ignore_db");
    }
    if ("ON"
        .equals(
            variables.getOrDefault("log_replica_updates", variables.get("log_slave_updates")))) {
      return new BinlogCoverage(null, LOGGED);
    }
    Map<String, String> status =
        ServerInfo.status(
            connection,
            "wsrep_connected",
            "Slaves_running",
            "Com_start_slave",
            "Com_start_all_slaves");
    if ("ON".equals(status.get("wsrep_connected"))) {
      return withGap(
          "the server is a Galera node that keeps the other nodes' changes out of its binlog; set log_slave_updates=ON");
    }
    return server.mariaDb()
        ? ofMariaDb(status, variables.getOrDefault("gtid_slave_pos", ""))
        : ofMySql(connection);
  }

  /** Counters stand in for SHOW ALL SLAVES STATUS, which would need a further privilege. */
  private static BinlogCoverage ofMariaDb(Map<String, String> status, String appliedGtids) {
    if (!"0".equals(status.get("Slaves_running"))) {
      return withGap(UNLOGGED_REPLICA);
    }
    // Changes from a MySQL primary bring no GTID of MariaDB's, so there the starts must tell.
    return new BinlogCoverage(
        null,
        appliedGtids.isEmpty()
            ? Digest.of(status.get("Com_start_slave"), status.get("Com_start_all_slaves"))
            : Digest.of(appliedGtids));
  }

  private static BinlogCoverage ofMySql(Connection connection) throws SQLException {
    List<ChannelProgress> channels =
        Sql.query(
            connection,
            "SHOW REPLICA STATUS",
            row ->
                new ChannelProgress(
                    "Yes".equals(row.getString("Replica_SQL_Running")),
                    row.getString("Relay_Source_Log_File")
                        + ":"
                        + row.getLong("Exec_Source_Log_Pos")));
    return channels.stream().anyMatch(ChannelProgress::running)
        ? withGap(UNLOGGED_REPLICA)
        : new BinlogCoverage(
            null, Digest.of(channels.stream().map(ChannelProgress::progress).toList()));
  }

  private static BinlogCoverage withGap(String gap) {
    return new BinlogCoverage(gap, "");
  }
}
