package io.distributary.source;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableName;
import io.distributary.source.config.MetadataConnection;
import io.distributary.source.config.SourcePools;
import io.distributary.source.state.StateTables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Finds out, without a write, whether a source could keep its metadata where it is told to. */
record MetadataCheck(SourcePools pools) {
  private static final Pattern WRITES_DESPITE_READ_ONLY =
      Pattern.compile("(ALL PRIVILEGES|SUPER|READ_ONLY ADMIN|CONNECTION_ADMIN)[^`]* ON \\*\\.\\*");

  void run() {
    pools
        .metadata()
        .run(
            "use the database " + TableName.STATE_DATABASE,
            connection -> {
              requireWritable(connection);
              requirePrivileges(connection);
            });
  }

  /** Whether the server refuses this user's writes, whatever tables they go to. */
  static boolean isReadOnly(Connection connection) throws SQLException {
    return ServerInfo.variables(connection, "super_read_only", "innodb_read_only")
            .containsValue("ON")
        || (!ServerInfo.variables(connection, "read_only").containsValue("OFF")
            && Sql.query(connection, "SHOW GRANTS", row -> row.getString(1)).stream()
                .noneMatch(WRITES_DESPITE_READ_ONLY.asPredicate()));
  }

  private void requireWritable(Connection connection) throws SQLException {
    if (isReadOnly(connection)) {
      throw new SettingException(
          MetadataConnection.URL,
          (pools.areSeparate() ? "the metadata server" : "the source server")
              + " is read-only, but the source must write its metadata; set this to a server that"
              + " it can write to, such as the primary");
    }
  }

  /**
   * The server checks privileges when it prepares a statement, and before it looks for the table.
   */
  private void requirePrivileges(Connection connection) throws SQLException {
    String table = StateTables.DATASETS.quoted();
    List<String> needed =
        new ArrayList<>(
            List.of(
                "SELECT epoch FROM " + table,
                "INSERT INTO " + table + " (epoch) VALUES (0)",
                "UPDATE " + table + " SET epoch=0",
                "DELETE FROM " + table));
    if (!StateTables.exists(connection, StateTables.DATASETS)) {
      needed.add(StateTables.createSql(StateTables.DATASETS));
    }
    for (String sql : needed) {
      try {
        Sql.execute(connection, "PREPARE rehearsal FROM '" + sql + "'");
      } catch (SQLException e) {
        if (SqlFailure.of(e).isAccessDenied()) {
          throw new SettingException(
              pools.areSeparate() ? MetadataConnection.USER : ConnectionSettings.USER,
              "the source keeps its state in MySQL; GRANT CREATE, SELECT, INSERT, UPDATE, DELETE ON distributary.* to this user");
        }
        if (!SqlFailure.isMissingTable(e)) {
          throw e;
        }
      }
    }
  }
}
