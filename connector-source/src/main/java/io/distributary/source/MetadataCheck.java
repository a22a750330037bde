package io.distributary.source;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableName;
import io.distributary.source.capture.binlog.BinlogServer;
import io.distributary.source.config.MetadataConnection;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.config.SourcePools;
import io.distributary.source.state.StateTables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds out, without a write, whether a source could write to the database {@code distributary}.
 */
record MetadataCheck(SourcePools pools) {
  private static final Pattern WRITES_DESPITE_READ_ONLY =
      Pattern.compile("(ALL PRIVILEGES|SUPER|READ_ONLY ADMIN|CONNECTION_ADMIN)[^`]* ON \\*\\.\\*");
  private static final String GRANT =
      "GRANT CREATE, SELECT, INSERT, UPDATE, DELETE ON distributary.* to this user";

  void requireMetadata() {
    pools.metadata().run("use the database " + TableName.STATE_DATABASE, this::requireMetadata);
  }

  /** The barrier stays on the source server, wherever the metadata is. */
  void requireBarrier(Connection source) throws SQLException {
    if (!BinlogServer.needsBarrier(source)) {
      return;
    }
    String why =
        "only a write shows which commits are visible on this server; set "
            + (ServerInfo.of(source).mariaDb()
                ? "binlog_optimize_thread_scheduling=ON"
                : "gtid_mode=ON");
    if (isReadOnly(source)) {
      throw new SettingException(
          SourceConfig.CAPTURE,
          "the source server is read-only, but " + why + ", or read the primary");
    }
    if (pools.areSeparate() && !mayWrite(source, StateTables.BARRIERS, "passed_at")) {
      throw new SettingException(ConnectionSettings.USER, why + ", or " + GRANT);
    }
  }

  private void requireMetadata(Connection connection) throws SQLException {
    if (isReadOnly(connection)) {
      throw new SettingException(
          MetadataConnection.URL,
          (pools.areSeparate() ? "the metadata server" : "the source server")
              + " is read-only, but the source must write its metadata; set this to a server that"
              + " it can write to, such as the primary");
    }
    if (!mayWrite(connection, StateTables.DATASETS, "epoch")) {
      throw new SettingException(
          pools.areSeparate() ? MetadataConnection.USER : ConnectionSettings.USER,
          "the source keeps its state in MySQL; " + GRANT);
    }
  }

  /** Whether the server refuses this user's writes, whatever tables they go to. */
  private static boolean isReadOnly(Connection connection) throws SQLException {
    return ServerInfo.variables(connection, "super_read_only", "innodb_read_only")
            .containsValue("ON")
        || (!ServerInfo.variables(connection, "read_only").containsValue("OFF")
            && Sql.query(connection, "SHOW GRANTS", row -> row.getString(1)).stream()
                .noneMatch(WRITES_DESPITE_READ_ONLY.asPredicate()));
  }

  /**
   * The server checks privileges when it prepares a statement, and before it looks for the table.
   */
  private static boolean mayWrite(Connection connection, TableName table, String column)
      throws SQLException {
    List<String> needed =
        Stream.of(
                "SELECT %2$s FROM %1$s",
                "INSERT INTO %s (%s) VALUES (0)", "UPDATE %s SET %s=0", "DELETE FROM %s")
            .map(sql -> sql.formatted(table.quoted(), column))
            .collect(Collectors.toCollection(ArrayList::new));
    if (!StateTables.exists(connection, table)) {
      needed.add(StateTables.createSql(table));
    }
    for (String sql : needed) {
      try {
        Sql.execute(connection, "PREPARE rehearsal FROM '" + sql + "'");
      } catch (SQLException e) {
        if (SqlFailure.of(e).isAccessDenied()) {
          return false;
        }
        if (!SqlFailure.isMissingTable(e)) {
          throw e;
        }
      }
    }
    return true;
  }
}
