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
 * @param cascadesInSqlLayer whether the server runs cascades itself instead of InnoDB, as MySQL
 *     does from 9.6 on by default
 */
public record ServerInfo(
    String identity, boolean mariaDb, boolean foldsTableNames, boolean cascadesInSqlLayer) {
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
            "innodb_native_foreign_keys",
            "lower_case_table_names");
    boolean mariaDb = String.valueOf(variables.remove("version")).contains("MariaDB");
    boolean folds = !"0".equals(variables.remove("lower_case_table_names"));
    boolean cascadesInSqlLayer = "OFF".equals(variables.remove("innodb_native_foreign_keys"));
    // MariaDB keeps no id of its own, so it is known by where it runs.
    String identity = variables.getOrDefault("server_uuid", variables.toString());
    return new ServerInfo(
        UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString(),
        mariaDb,
        folds,
        cascadesInSqlLayer);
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

  /**
   * The status whose names match a constant pattern. For frequent use: the server works out only
   * these values, and adds up no other sessions' counters.
   */
  public static Map<String, String> sessionStatusLike(Connection connection, String pattern)
      throws SQLException {
    return pairs(connection, "SHOW SESSION STATUS LIKE '" + pattern + "'");
  }

  private static Map<String, String> show(Connection connection, String what, String... names)
      throws SQLException {
    return pairs(
        connection,
        "SHOW GLOBAL " + what + " WHERE Variable_name IN ('" + String.join("','", names) + "')");
  }

  private static Map<String, String> pairs(Connection connection, String sql) throws SQLException {
    Map<String, String> values = new TreeMap<>();
    Sql.query(connection, sql, row -> Map.entry(row.getString(1), String.valueOf(row.getString(2))))
        .forEach(value -> values.put(value.getKey(), value.getValue()));
    return values;
  }
}
