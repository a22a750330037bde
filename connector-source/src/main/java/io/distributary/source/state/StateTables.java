package io.distributary.source.state;

import io.distributary.base.UnavailableException;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableCatalog;
import io.distributary.jdbc.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/** The source's tables in the database {@code distributary}. */
public final class StateTables {
  public static final TableName DATASETS = new TableName(TableName.STATE_DATABASE, "datasets");
  public static final TableName GROUP_SIZES =
      new TableName(TableName.STATE_DATABASE, "group_sizes");
  public static final TableName BARRIERS = new TableName(TableName.STATE_DATABASE, "barriers");
  public static final TableName CHANGES = new TableName(TableName.STATE_DATABASE, "changes");
  public static final TableName DUPLICATES = new TableName(TableName.STATE_DATABASE, "duplicates");

  public static final TableName WAITS = new TableName(TableName.STATE_DATABASE, "waits");
  public static final String CREATE_DATABASE =
      "CREATE DATABASE IF NOT EXISTS " + Sql.quote(TableName.STATE_DATABASE);

  static final String NOW_MS = "FLOOR(UNIX_TIMESTAMP(NOW(3))*1000)";

  private static final String OWNER =
      "connector VARCHAR(190) NOT NULL, dataset VARCHAR(130) NOT NULL";
  private static final Map<TableName, String> COLUMNS =
      Map.of(
          DATASETS,
          OWNER
              + ", format INT NOT NULL, epoch BIGINT NOT NULL,"
              + " snapshot_requested BIGINT NOT NULL DEFAULT 0, repair_requested BIGINT NOT NULL DEFAULT 0,"
              + " saved_at BIGINT NOT NULL, state MEDIUMTEXT NOT NULL, PRIMARY KEY (connector, dataset)",
          GROUP_SIZES,
          OWNER
              + ", id CHAR(32) NOT NULL, most BIGINT NOT NULL, seen_at BIGINT NOT NULL, PRIMARY KEY (connector, dataset, id)",
          BARRIERS,
          "id BIGINT NOT NULL PRIMARY KEY, passed_at BIGINT NOT NULL",
          DUPLICATES,
          "connector VARCHAR(190) NOT NULL PRIMARY KEY, seen_at BIGINT NOT NULL, message TEXT NOT NULL",
          WAITS,
          "connector VARCHAR(190) NOT NULL PRIMARY KEY, id BIGINT NOT NULL",
          CHANGES,
          "id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY, "
              + OWNER
              + ", row_key TEXT NOT NULL, watch VARCHAR(16) NOT NULL DEFAULT '',"
              + " format TINYINT NOT NULL DEFAULT 1,"
              + " changed_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3), KEY oldest (connector, id)");

  private StateTables() {}

  public static String createSql(TableName table) {
    return "CREATE TABLE IF NOT EXISTS "
        + table.quoted()
        + " ("
        + COLUMNS.get(table)
        + ") ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARSET=utf8mb4 COLLATE=utf8mb4_bin";
  }

  public static boolean exists(Connection connection, TableName table) throws SQLException {
    return TableCatalog.tables(connection, table.db()).contains(table);
  }

  /** Needs no CREATE privilege if the table is there. */
  public static void create(MySqlPool pool, TableName table) {
    pool.run(
        "create " + table,
        connection -> {
          if (!exists(connection, table)) {
            Sql.execute(connection, CREATE_DATABASE);
            Sql.execute(connection, createSql(table));
          }
        });
  }

  /**
   * As {@link MySqlPool#call}, but a dropped table is transient: the next start creates it anew.
   */
  public static <T> T call(MySqlPool pool, String doing, MySqlPool.SqlFunction<T> work) {
    return pool.call(
        doing,
        connection -> {
          try {
            return work.on(connection);
          } catch (SQLException e) {
            if (SqlFailure.isMissingTable(e)) {
              throw new UnavailableException("Cannot " + doing + ": its table was dropped");
            }
            throw e;
          }
        });
  }
}
