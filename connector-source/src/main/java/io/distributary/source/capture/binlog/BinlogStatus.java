package io.distributary.source.capture.binlog;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Where a server's binlog ends.
 *
 * @param filtered whether binlog_do_db or binlog_ignore_db is set
 */
record BinlogStatus(String file, long offset, boolean filtered) {
  /** The binlog must be on. Throws a SettingException if the user may not ask. */
  static BinlogStatus of(Connection connection) throws SQLException {
    try {
      return query(connection);
    } catch (SQLException e) {
      if (!SqlFailure.of(e).isAccessDenied()) {
        throw e;
      }
      throw new SettingException(
          ConnectionSettings.USER,
          "may not read the binlog; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* to this user");
    }
  }

  /** The size of each file, from the oldest to the newest. */
  static Map<String, Long> files(Connection connection) throws SQLException {
    Map<String, Long> sizes = new LinkedHashMap<>();
    Sql.query(connection, "SHOW BINARY LOGS", row -> Map.entry(row.getString(1), row.getLong(2)))
        .forEach(file -> sizes.put(file.getKey(), file.getValue()));
    return sizes;
  }

  BinlogPosition end(String server) {
    return new BinlogPosition(server, file, offset, 0);
  }

  private static BinlogStatus query(Connection connection) throws SQLException {
    // MySQL 8.2 renamed the statement. A proxy may tell another version than its server's.
    DatabaseMetaData server = connection.getMetaData();
    boolean renamed =
        !server.getDatabaseProductVersion().contains("MariaDB")
            && server.getDatabaseMajorVersion() * 100 + server.getDatabaseMinorVersion() >= 802;
    try {
      return query(connection, renamed);
    } catch (SQLException e) {
      if (e.getErrorCode() != MysqlErrorNumbers.ER_PARSE_ERROR) {
        throw e;
      }
      return query(connection, !renamed);
    }
  }

  private static BinlogStatus query(Connection connection, boolean renamed) throws SQLException {
    return Sql.query(
            connection,
            renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS",
            BinlogStatus::read)
        .get(0);
  }

  private static BinlogStatus read(ResultSet row) throws SQLException {
    String filters =
        Objects.toString(row.getString("Binlog_Do_DB"), "")
            + Objects.toString(row.getString("Binlog_Ignore_DB"), "");
    return new BinlogStatus(row.getString("File"), row.getLong("Position"), !filters.isEmpty());
  }
}
