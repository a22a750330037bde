package io.distributary.source.capture.table;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ColumnReader;
import io.distributary.jdbc.LossyCharset;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.TableName;
import io.distributary.protocol.ColumnType;
import io.distributary.source.dataset.Checksums;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.Digest;
import io.distributary.source.dataset.TextKeys;
import io.distributary.source.dataset.WatchedColumns;
import io.distributary.source.state.StateTables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The triggers that fill the change table. A trigger's name tells its connector and its exact body.
 */
public final class Triggers {
  private final String connector;

  public Triggers(String connector) {
    this.connector = connector;
  }

  /** A trigger, by its database and name. */
  public record Trigger(TableName name, String table, String createSql) {
    /** A trigger moves with its table when that is swapped out, and then no longer counts. */
    public boolean isAmong(Map<TableName, Installed> installed) {
      Installed found = installed.get(name);
      return found != null && found.table().equalsIgnoreCase(table);
    }
  }

  /** Where a trigger is, and since when. */
  public record Installed(String table, String created) {}

  /** What a dataset needs. */
  public List<Trigger> of(String dataset, DatasetLayout layout, ServerInfo server) {
    List<Trigger> triggers = new ArrayList<>();
    for (WatchedColumns watch : layout.watches()) {
      String label = labelOf(watch, layout);
      String differs =
          "CAST("
              + values(watch, "OLD")
              + " AS BINARY) <> CAST("
              + values(watch, "NEW")
              + " AS BINARY)";
      String before = insert(dataset, label, values(watch, "OLD"));
      String after = insert(dataset, label, values(watch, "NEW"));
      switch (watch.on()) {
        case ANY_CHANGE -> {
          triggers.add(trigger(watch, "AFTER INSERT", after));
          triggers.add(
              trigger(
                  watch,
                  "AFTER UPDATE",
                  "BEGIN IF " + differs + " THEN " + before + "; END IF; " + after + "; END"));
          triggers.add(trigger(watch, "AFTER DELETE", before));
        }
        case DELETE -> triggers.addAll(onParent(watch, "DELETE", before, server));
        case NEW_VALUE ->
            triggers.addAll(
                onParent(
                    watch,
                    "UPDATE",
                    "BEGIN IF " + differs + " THEN " + before + "; " + after + "; END IF; END",
                    server));
      }
    }
    return triggers;
  }

  /** This connector's triggers that the user can see. */
  public Map<TableName, Installed> installed(Connection connection) throws SQLException {
    Map<TableName, Installed> installed = new TreeMap<>(Comparator.comparing(TableName::toString));
    Sql.query(
            connection,
            "SELECT TRIGGER_SCHEMA, TRIGGER_NAME, EVENT_OBJECT_TABLE, CREATED"
                + " FROM information_schema.TRIGGERS WHERE LOCATE(?, TRIGGER_NAME)=1",
            row ->
                Map.entry(
                    new TableName(row.getString(1), row.getString(2)),
                    new Installed(row.getString(3), String.valueOf(row.getString(4)))),
            prefix())
        .forEach(trigger -> installed.put(trigger.getKey(), trigger.getValue()));
    return installed;
  }

  /**
   * What the change table's {@code watch} holds. It is empty for the dataset's own key, unless that
   * is in several shards.
   */
  static String labelOf(WatchedColumns watch, DatasetLayout layout) {
    return layout.shards() == null && layout.watches().get(0).equals(watch) ? "" : watch.id();
  }

  /**
   * Outside InnoDB a cascade runs before the parent's own change. Under IGNORE it stays when that
   * change then fails, and only BEFORE triggers have fired. They alone would not do, since a later
   * one can set other values.
   */
  private List<Trigger> onParent(
      WatchedColumns watch, String event, String body, ServerInfo server) {
    Trigger after = trigger(watch, "AFTER " + event, body);
    return server.cascadesInSqlLayer()
        ? List.of(trigger(watch, "BEFORE " + event, body), after)
        : List.of(after);
  }

  private Trigger trigger(WatchedColumns watch, String event, String body) {
    TableName table = watch.table().name();
    String definition = " " + event + " ON " + table.quoted() + " FOR EACH ROW " + body;
    TableName name = new TableName(table.db(), prefix() + Digest.of(definition));
    return new Trigger(name, table.table(), "CREATE TRIGGER " + name.quoted() + definition);
  }

  private String prefix() {
    return TableName.STATE_PREFIX + "_" + Digest.of(connector) + "_";
  }

  private String insert(String dataset, String label, String values) {
    return "INSERT INTO "
        + StateTables.CHANGES.quoted()
        + " (connector, dataset, watch, row_key) VALUES ("
        + String.join(", ", literal(connector), literal(dataset), literal(label), values)
        + ")";
  }

  private static String values(WatchedColumns watch, String row) {
    return watch.columns().stream()
        .map(column -> members(column, Checksums.reference(row + ".", column)))
        .collect(Collectors.joining(", ", "JSON_OBJECT(", ")"));
  }

  private static String members(Column column, String value) {
    String hexName = literal(TextKeys.hexName(column));
    // Converting a code that Unicode lacks would fail the application's write.
    if (column.lossyCharset() != null) {
      return hexName + ", HEX(" + value + ")";
    }
    String asText =
        literal(column.name()) + ", CONVERT(" + text(column.type(), value) + " USING utf8mb4)";
    return TextKeys.mayNotConvert(column)
        ? "%s, %s, IF(%s, NULL, HEX(%s))"
            .formatted(asText, hexName, LossyCharset.survives(value, column.charset()), value)
        : asText;
  }

  /** The trigger runs in the application's session, whose time zone must not show. */
  private static String text(ColumnType type, String value) {
    return switch (type.family()) {
      case BINARY, SPATIAL -> "TO_BASE64(" + value + ")";
      case TIMESTAMP ->
          ("IF(UNIX_TIMESTAMP(%1$s) > 0, CAST(TIMESTAMP'1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP(%1$s) SECOND AS CHAR),"
                  + " CAST(%1$s AS CHAR))")
              .formatted(value);
      default -> ColumnReader.expression(type, value);
    };
  }

  /** Legible where that is safe, since a DBA reviews this SQL. */
  public static String literal(String text) {
    return text.matches("[\\w .-]*") ? "'" + text + "'" : Sql.text(text);
  }
}
