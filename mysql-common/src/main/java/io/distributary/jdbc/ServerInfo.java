package io.distributary.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.UnavailableException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * The server behind a connection.
 *
 * @param identity opaque; the same by whichever address the server is reached, and another after a
 *     failover
 * @param foldsTableNames whether names of tables and databases ignore letter case
 */
public record ServerInfo(String identity, boolean mariaDb, boolean foldsTableNames) {
  public static ServerInfo of(Connection connection) throws SQLException {
    Map<String, String> variables =
        variables(
            connection,
            "server_uuid",
            "server_uid",
            "server_id",
            "hostname",
            "port",
            "datadir",
            "version",
            "lower_case_table_names");
    boolean mariaDb = String.valueOf(variables.remove("version")).contains("MariaDB");
    boolean folds = !"0".equals(variables.remove("lower_case_table_names"));
    // MariaDB keeps no id of its own, so it is known by where it runs.
    String identity = variables.getOrDefault("server_uuid", variables.toString());
    return new ServerInfo(
        UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString(), mariaDb, folds);
  }

  /** The name under which this server tells the table from others. */
  public TableName fold(TableName name) {
    return foldsTableNames ? name.lowerCase() : name;
  }

  /**
   * Throws unless the connection leads to this server. A pool replaces a dead connection unnoticed,
   * and after a failover the new one leads to another.
   */
  public void requireBehind(Connection connection) throws SQLException {
    if (!equals(of(connection))) {
      throw new UnavailableException("connection.url now leads to another server");
    }
  }

  /** Those of the global variables that this server has. The names are constants of ours. */
  public static Map<String, String> variables(Connection connection, String... names)
      throws SQLException {
    return show(connection, "VARIABLES", names);
  }

  /** As {@link #variables}, for the server's global status. */
  public static Map<String, String> status(Connection connection, String... names)
      throws SQLException {
    return show(connection, "STATUS", names);
  }

  private static Map<String, String> show(Connection connection, String what, String... names)
      throws SQLException {
    Map<String, String> values = new TreeMap<>();
    Sql.query(
            connection,
            "SHOW GLOBAL " + what + " WHERE Variable_name IN ('" + String.join("','", names) + "')",
            row -> Map.entry(row.getString(1), String.valueOf(row.getString(2))))
        .forEach(value -> values.put(value.getKey(), value.getValue()));
    return values;
  }
}
