package io.distributary.jdbc;

import io.distributary.jdbc.TableDescription.ForeignKey;
import io.distributary.jdbc.TableDescription.KeyPart;
import io.distributary.jdbc.TableDescription.UniqueIndex;
import io.distributary.protocol.ColumnType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Describes tables. Constraints come from SHOW CREATE TABLE, because MariaDB's information_schema
 * hides them from a user who may only SELECT.
 */
public final class TableCatalog {
  private static final String NAME = "`(?:[^`]|``)+`";
  private static final String NAMES = "\\((" + NAME + "(?:, ?" + NAME + ")*)\\)";
  private static final String RULE = "(CASCADE|SET NULL|SET DEFAULT|RESTRICT|NO ACTION)";
  private static final Pattern QUOTED = Pattern.compile(NAME);
  private static final Pattern FOREIGN_KEY =
      Pattern.compile(
          ("(?m)^\\s*CONSTRAINT %1$s FOREIGN KEY %2$s REFERENCES ((?:%1$s\\.)?%1$s) %2$s"
                  + "(?: ON DELETE %3$s)?(?: ON UPDATE %3$s)?")
              .formatted(NAME, NAMES, RULE));
  private static final Pattern VERSIONED =
      Pattern.compile("(?m)^\\) ENGINE=.* WITH SYSTEM VERSIONING$");
  private static final Pattern SYSTEM_PERIOD =
      Pattern.compile("(?m)^\\s*PERIOD FOR SYSTEM_TIME " + NAMES);
  private static final String OF_TABLE = " WHERE TABLE_SCHEMA=? AND TABLE_NAME=?";

  private static final Pattern COUNTER = Pattern.compile("(\n\\) ENGINE=\\w+) AUTO_INCREMENT=\\d+");

  private TableCatalog() {}

  private record Header(String engine, String comment) {}

  private record IndexRow(String index, boolean unique, Optional<KeyPart> part) {}

  /** Empty if the table is missing, or hidden from this user. */
  public static Optional<TableDescription> describe(Connection connection, TableName name)
      throws SQLException {
    List<Header> headers =
        Sql.query(
            connection,
            "SELECT IFNULL(ENGINE,''), TABLE_COMMENT FROM information_schema.TABLES" + OF_TABLE,
            row -> new Header(row.getString(1), row.getString(2)),
            name.db(),
            name.table());
    if (headers.isEmpty()) {
      return Optional.empty();
    }
    Header header = headers.get(0);
    String definition = header.engine().isEmpty() ? "" : definition(connection, name);
    List<Column> columns =
        Sql.query(
            connection,
            "SELECT COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, COLLATION_NAME, EXTRA, COLUMN_DEFAULT,"
                + " ORDINAL_POSITION FROM information_schema.COLUMNS"
                + OF_TABLE
                + " ORDER BY ORDINAL_POSITION",
            row -> column(connection, row, name, definition),
            name.db(),
            name.table());
    if (columns.isEmpty()) {
      return Optional.empty();
    }
    Map<String, UniqueIndex> unique = uniqueKeys(connection, name, columns);
    UniqueIndex primary = unique.remove("PRIMARY");
    List<String> triggers =
        Sql.query(
            connection,
            "SELECT TRIGGER_NAME FROM information_schema.TRIGGERS"
                + " WHERE EVENT_OBJECT_SCHEMA=? AND EVENT_OBJECT_TABLE=? ORDER BY 1",
            row -> row.getString(1),
            name.db(),
            name.table());
    return Optional.of(
        new TableDescription(
            name,
            columns,
            primary == null ? List.of() : primary.parts(),
            List.copyOf(unique.values()),
            FOREIGN_KEY.matcher(definition).results().map(key -> foreignKey(key, name)).toList(),
            triggers,
            header.engine(),
            header.comment(),
            rowEnd(definition)));
  }

  /** The tables of a database that this user can see, by name, without SQL views. */
  public static List<TableName> tables(Connection connection, String db) throws SQLException {
    return Sql.query(
        connection,
        "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA=?"
            + " AND TABLE_TYPE IN ('BASE TABLE','SYSTEM VERSIONED') ORDER BY 1",
        row -> new TableName(db, row.getString(1)),
        db);
  }

  /** The table's CREATE statement without its counter, so that only DDL changes it. */
  public static String definition(Connection connection, TableName name) throws SQLException {
    String whole =
        Sql.run(connection, "SHOW CREATE TABLE " + name.quoted(), row -> row.getString(2)).get(0);
    return COUNTER.matcher(whole).replaceFirst("$1");
  }

  private static Column column(
      Connection connection, ResultSet row, TableName table, String definition)
      throws SQLException {
    String name = row.getString(1);
    String type = row.getString(2);
    if (type.equals("longtext")
        && definition.contains("CHECK (json_valid(" + Sql.quote(name) + "))")) {
      type = "json";
    }
    boolean nullable = row.getString(3).equals("YES");
    String extra = Objects.requireNonNullElse(row.getString(5), "").toUpperCase(Locale.ROOT);
    boolean generated = extra.contains("VIRTUAL GENERATED") || extra.contains("STORED GENERATED");
    boolean autoIncrement = extra.contains("AUTO_INCREMENT");
    boolean hasDefault = nullable || generated || autoIncrement || row.getString(6) != null;
    ColumnType parsed;
    try {
      parsed = ColumnType.parse(type);
    } catch (IllegalArgumentException e) {
      throw new ConnectException(
          "Column " + name + " of " + table + " has the type " + type + ", which is not supported",
          e);
    }
    String collation = row.getString(4);
    String charset = Column.charsetOf(collation);
    Optional<LossyCharset> lossy =
        parsed.family() == ColumnType.Family.TEXT && !charset.isEmpty()
            ? LossyCharset.of(connection, charset)
            : Optional.empty();
    return new Column(
        name,
        row.getInt(7) - 1,
        parsed,
        nullable,
        collation,
        lossy.orElse(null),
        generated,
        autoIncrement,
        hasDefault);
  }

  private static Map<String, UniqueIndex> uniqueKeys(
      Connection connection, TableName name, List<Column> columns) throws SQLException {
    Map<String, List<IndexRow>> rowsByIndex = new LinkedHashMap<>();
    for (IndexRow row :
        Sql.query(
            connection,
            "SELECT INDEX_NAME, NON_UNIQUE, COLUMN_NAME, SUB_PART, COLLATION"
                + " FROM information_schema.STATISTICS"
                + OF_TABLE
                + " ORDER BY INDEX_NAME, SEQ_IN_INDEX",
            row -> indexRow(row, columns),
            name.db(),
            name.table())) {
      if (row.unique()) {
        rowsByIndex.computeIfAbsent(row.index(), index -> new ArrayList<>()).add(row);
      }
    }
    Map<String, UniqueIndex> indexes = new LinkedHashMap<>();
    rowsByIndex.forEach(
        (index, rows) -> {
          List<KeyPart> parts = rows.stream().flatMap(row -> row.part().stream()).toList();
          indexes.put(index, new UniqueIndex(index, parts, parts.size() < rows.size()));
        });
    return indexes;
  }

  private static IndexRow indexRow(ResultSet row, List<Column> columns) throws SQLException {
    String columnName = row.getString(3);
    int prefixLength = row.getInt(4);
    boolean descending = "D".equals(row.getString(5));
    return new IndexRow(
        row.getString(1),
        row.getInt(2) == 0,
        columns.stream()
            .filter(column -> column.name().equalsIgnoreCase(columnName))
            .findFirst()
            .map(column -> new KeyPart(column, prefixLength, descending)));
  }

  private static ForeignKey foreignKey(MatchResult key, TableName child) {
    List<String> parent = names(key.group(2));
    return new ForeignKey(
        names(key.group(1)),
        new TableName(
            parent.size() == 2 ? parent.get(0) : child.db(), parent.get(parent.size() - 1)),
        names(key.group(3)),
        rule(key.group(4)),
        rule(key.group(5)));
  }

  private static @Nullable String rowEnd(String definition) {
    if (!VERSIONED.matcher(definition).find()) {
      return null;
    }
    Matcher period = SYSTEM_PERIOD.matcher(definition);
    return period.find() ? names(period.group(1)).get(1) : "row_end";
  }

  private static String rule(@Nullable String declared) {
    return Objects.requireNonNullElse(declared, "RESTRICT");
  }

  private static List<String> names(String quoted) {
    return QUOTED
        .matcher(quoted)
        .results()
        .map(name -> name.group().substring(1, name.group().length() - 1).replace("``", "`"))
        .toList();
  }
}
