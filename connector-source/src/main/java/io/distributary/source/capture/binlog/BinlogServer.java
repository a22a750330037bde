package io.distributary.source.capture.binlog;

import io.distributary.base.SettingException;
import io.distributary.jdbc.Column;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.TableCatalog;
import io.distributary.jdbc.TableName;
import io.distributary.source.catalog.TableIndexes;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.WatchedColumns;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** What binlog capture requires of a server. Each check throws a SettingException. */
public final class BinlogServer {
  private BinlogServer() {}

  /** Requires that the binlog shows every change to these datasets. */
  public static void require(Connection connection, Collection<DatasetLayout> layouts)
      throws SQLException {
    String gap = BinlogCoverage.of(connection, ServerInfo.of(connection)).gap();
    if (gap != null) {
      throw refusal(gap);
    }
    requireReadableRows(connection, layouts);
  }

  /** Whether only a write to the server shows which commits are visible. */
  public static boolean needsBarrier(Connection connection) throws SQLException {
    Map<String, String> variables =
        ServerInfo.variables(connection, "gtid_mode", "binlog_optimize_thread_scheduling");
    // The second is MariaDB's. Without it, the server's position can be ahead of its commits.
    return !variables.containsValue("ON");
  }

  /** Requires that the user may read the binlog. */
  public static void requireAccess(SourceConfig config, Connection connection) throws SQLException {
    ServerInfo server = ServerInfo.of(connection);
    BinlogPosition end = BinlogStatus.of(connection).end(server.identity());
    try (DumpConnection dump = new DumpConnection(config, server, end)) {
      dump.nextEvent();
    } catch (IOException e) {
      throw DumpConnection.outage(e);
    }
  }

  /** Requires row events that have the watched columns, under the watched tables' names. */
  static void requireReadableRows(Connection connection, Collection<DatasetLayout> layouts)
      throws SQLException {
    Map<String, String> variables =
        ServerInfo.variables(connection, "binlog_format", "binlog_row_image");
    if (!"ROW".equals(variables.get("binlog_format"))) {
      throw refusal(
          "the server's binlog_format is " + variables.get("binlog_format") + "; set it to ROW");
    }
    List<WatchedColumns> watches =
        layouts.stream().flatMap(layout -> layout.watches().stream()).toList();
    for (WatchedColumns watch : watches) {
      if ("MINIMAL".equals(variables.get("binlog_row_image"))
          && watch.byLoggedKey() == null
          && !watch.namesGroups()
          && !watch.table().keyColumns().containsAll(watch.columns())
          && !new TableIndexes(connection, watch.table())
              .loggedKey()
              .containsAll(watch.columns())) {
        throw refusal(
            "the binlog lacks the watched columns "
                + Column.names(watch.columns())
                + " of "
                + watch.table().name()
                + "; set binlog_row_image=FULL");
      }
    }
    requireUnmerged(
        connection,
        watches.stream()
            .map(WatchedColumns::table)
            .filter(table -> table.engine().equalsIgnoreCase("MyISAM"))
            .map(table -> table.name())
            .toList());
  }

  static SettingException refusal(String message) {
    return new SettingException(SourceConfig.CAPTURE, message + ", or use capture=table");
  }

  /** A write through a MERGE table is logged under that table's name, not under its part's. */
  private static void requireUnmerged(Connection connection, List<TableName> myIsamTables)
      throws SQLException {
    if (myIsamTables.isEmpty()) {
      return;
    }
    String sql =
        "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE UPPER(ENGINE)='MRG_MYISAM'";
    for (TableName merge :
        Sql.query(connection, sql, row -> new TableName(row.getString(1), row.getString(2)))) {
      String definition = TableCatalog.definition(connection, merge);
      String parts = definition.substring(definition.lastIndexOf('\n'));
      for (TableName table : myIsamTables) {
        if (parts.contains(
            table.db().equals(merge.db()) ? Sql.quote(table.table()) : table.quoted())) {
          throw new SettingException(
              SourceConfig.CAPTURE,
              "the binlog does not name %s when it is written through the MERGE table %s; use capture=none"
                  .formatted(table, merge));
        }
      }
    }
  }
}
