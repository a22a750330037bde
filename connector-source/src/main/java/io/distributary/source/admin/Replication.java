package io.distributary.source.admin;

import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How well the source server follows its own primary.
 *
 * <p>A promoted replica often keeps a stopped channel, so a stop counts only while the server is
 * read-only, or if an error caused it.
 *
 * @param stopped how replication has stopped, or null
 * @param lagMs that of the slowest channel that runs; null if the user may not see it
 */
public record Replication(boolean isReplica, @Nullable String stopped, @Nullable Long lagMs) {
  private static final Replication PRIMARY = new Replication(false, null, 0L);
  private static final String NOT_RECEIVING = "it receives nothing from its primary";
  private static final String NOT_APPLYING = "it applies no changes";

  private record Channel(String name, boolean receives, boolean applies, int error, long lagMs) {
    /** The error's text is left out, since it can quote a row. */
    @Nullable String stop(boolean readOnly) {
      if (!applies && error != 0) {
        return "it could not apply a change (error " + error + ")";
      }
      return !readOnly || (receives && applies) ? null : applies ? NOT_RECEIVING : NOT_APPLYING;
    }
  }

  public static Replication of(MySqlPool source) {
    return source.call("read the state of replication", Replication::read);
  }

  private static Replication read(Connection connection) throws SQLException {
    Map<String, String> variables =
        ServerInfo.variables(connection, "read_only", "gtid_slave_pos", "version");
    boolean readOnly = !"OFF".equals(variables.get("read_only"));
    boolean mariaDb = variables.getOrDefault("version", "").contains("MariaDB");
    try {
      return ofChannels(
          Sql.query(
              connection,
              mariaDb ? "SHOW ALL SLAVES STATUS" : "SHOW REPLICA STATUS",
              row -> channel(row, mariaDb)),
          readOnly);
    } catch (SQLException e) {
      if (!SqlFailure.of(e).isAccessDenied()) {
        throw e;
      }
      return mariaDb
          ? ofCounters(
              connection, readOnly, !variables.getOrDefault("gtid_slave_pos", "").isEmpty())
          : new Replication(readOnly, null, readOnly ? null : PRIMARY.lagMs);
    }
  }

  private static Replication ofChannels(List<Channel> all, boolean readOnly) {
    // Group Replication's channel for recovery is idle on a healthy member.
    List<Channel> channels =
        all.stream().filter(channel -> !channel.name().startsWith("group_replication_")).toList();
    String stopped =
        channels.stream()
            .map(channel -> channel.stop(readOnly))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    return new Replication(
        stopped != null || channels.stream().anyMatch(Channel::applies),
        stopped,
        channels.stream().mapToLong(Channel::lagMs).max().orElse(0));
  }

  private static Channel channel(ResultSet row, boolean mariaDb) throws SQLException {
    String role = mariaDb ? "Slave" : "Replica";
    return new Channel(
        row.getString(mariaDb ? "Connection_name" : "Channel_Name"),
        "Yes".equals(row.getString(role + "_IO_Running")),
        "Yes".equals(row.getString(role + "_SQL_Running")),
        row.getInt("Last_SQL_Errno"),
        1000 * row.getLong(mariaDb ? "Seconds_Behind_Master" : "Seconds_Behind_Source"));
  }

  /**
   * What MariaDB tells any user. {@code Slaves_running} counts the channels that apply; the other
   * two are about the default channel, which has a heartbeat period once it is set up.
   */
  private static Replication ofCounters(
      Connection connection, boolean readOnly, boolean hasReplicated) throws SQLException {
    Map<String, String> status =
        ServerInfo.status(connection, "Slaves_running", "Slave_running", "Slave_heartbeat_period");
    boolean hasDefault = Double.parseDouble(status.getOrDefault("Slave_heartbeat_period", "0")) > 0;
    if ("0".equals(status.get("Slaves_running"))) {
      return readOnly && (hasDefault || hasReplicated)
          ? new Replication(true, NOT_APPLYING, null)
          : PRIMARY;
    }
    boolean isCutOff = readOnly && hasDefault && !"ON".equals(status.get("Slave_running"));
    return new Replication(true, isCutOff ? NOT_RECEIVING : null, null);
  }
}
