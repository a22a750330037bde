package io.distributary.source.admin;

import io.distributary.jdbc.Sql;
import io.distributary.jdbc.TableCatalog;
import io.distributary.jdbc.TableName;
import io.distributary.source.capture.table.Triggers;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.state.StateTables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The SQL that removes one source. An application's write fails if a trigger outlives the change
 * table, so the server decides on the last drop when the SQL runs: an administrator sees triggers
 * that the connector's user cannot, and an earlier statement may have failed.
 */
final class Uninstall {
  private static final String DATABASE = Triggers.literal(TableName.STATE_DATABASE);

  private Uninstall() {}

  static List<String> sql(SourceConfig config, Connection connection) throws SQLException {
    List<String> sql = new ArrayList<>();
    new Triggers(config.name())
        .installed(connection)
        .keySet()
        .forEach(trigger -> sql.add(drop(trigger)));
    List<TableName> tables = TableCatalog.tables(connection, TableName.STATE_DATABASE);
    // The rows of a source that the application feeds keep every other from dropping the table.
    if (tables.isEmpty() || config.isFedByApplication()) {
      return sql;
    }
    List<String> users = new ArrayList<>();
    for (TableName table :
        List.of(
            StateTables.CHANGES,
            StateTables.DATASETS,
            StateTables.DUPLICATES,
            StateTables.GROUP_SIZES,
            StateTables.WAITS)) {
      if (tables.contains(table)) {
        sql.add(
            "DELETE FROM "
                + table.quoted()
                + " WHERE connector="
                + Triggers.literal(config.name()));
        if (table.equals(StateTables.CHANGES) || table.equals(StateTables.DATASETS)) {
          users.add(table.quoted());
        }
      }
    }
    users.add(
        "information_schema.TRIGGERS WHERE LOCATE(%s, TRIGGER_NAME)=1 OR ACTION_STATEMENT REGEXP '%s`?[.]`?%s'"
            .formatted(
                Triggers.literal(TableName.STATE_PREFIX + "_"),
                StateTables.CHANGES.db(),
                StateTables.CHANGES.table()));
    users.add(
        "information_schema.TABLES WHERE TABLE_SCHEMA=%s AND TABLE_NAME NOT IN (%s)"
            .formatted(
                DATABASE,
                Stream.of(
                        StateTables.CHANGES,
                        StateTables.DATASETS,
                        StateTables.BARRIERS,
                        StateTables.DUPLICATES,
                        StateTables.GROUP_SIZES,
                        StateTables.WAITS)
                    .map(table -> Triggers.literal(table.table()))
                    .collect(Collectors.joining(", "))));
    sql.add(
        users.stream()
            .map(user -> "EXISTS (SELECT 1 FROM " + user + ")")
            .collect(Collectors.joining("\n  OR ", "SET @in_use = ", "")));
    sql.add(
        "SET @last_step = IF(@in_use = 0, 'DROP DATABASE %s', 'SELECT ''The database %s is still in use, and stays'' AS note')"
            .formatted(Sql.quote(TableName.STATE_DATABASE), TableName.STATE_DATABASE));
    sql.addAll(List.of("PREPARE last_step FROM @last_step", "EXECUTE last_step"));
    return sql;
  }

  static String drop(TableName trigger) {
    return "DROP TRIGGER IF EXISTS " + trigger.quoted();
  }
}
