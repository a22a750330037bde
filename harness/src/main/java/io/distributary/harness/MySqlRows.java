package io.distributary.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.FloatNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.SandboxException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Reads {@link StoredRows} from MySQL. The server renders each value, so no driver's quirk hides
 * one.
 */
public final class MySqlRows {
  // Without a primary key, the server calls the first unique key of non-null columns that.
  private static final String KEY =
      "SELECT column_name FROM information_schema.columns"
          + " WHERE table_schema = ? AND table_name = ? AND column_key = 'PRI'"
          + " AND LOCATE('_distributary', column_name) <> 1";

  // MariaDB's JSON is a text column with this check.
  private static final String MARIADB_JSON =
      "SELECT SUBSTRING_INDEX(SUBSTRING_INDEX(check_clause, '`', 2), '`', -1)"
          + " FROM information_schema.check_constraints"
          + " WHERE constraint_schema = ? AND table_name = ? AND check_clause LIKE 'json_valid(%'";

  private MySqlRows() {}

  private record SelectedColumn(String name, String sql, Function<String, JsonNode> parser) {
    static SelectedColumn of(String name, String type) {
      String column = quote(name);
      String dateTime = "REPLACE(CAST(" + column + " AS CHAR), ' ', 'T')";
      return switch (type.replace(" UNSIGNED", "")) {
        case "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT", "DECIMAL" ->
            new SelectedColumn(name, column, MySqlRows::decimal);
        case "BIT", "YEAR" ->
            new SelectedColumn(name, "CAST(" + column + " AS UNSIGNED)", MySqlRows::decimal);
        case "FLOAT" ->
            new SelectedColumn(
                name,
                column + " + 0e0",
                text -> FloatNode.valueOf((float) Double.parseDouble(text)));
        case "DOUBLE" ->
            new SelectedColumn(name, column, text -> DoubleNode.valueOf(Double.parseDouble(text)));
        case "DATE", "TIME", "DATETIME" -> new SelectedColumn(name, dateTime, TextNode::valueOf);
        case "TIMESTAMP" ->
            new SelectedColumn(name, "CONCAT(" + dateTime + ", 'Z')", TextNode::valueOf);
        case "BINARY",
            "VARBINARY",
            "TINYBLOB",
            "BLOB",
            "MEDIUMBLOB",
            "LONGBLOB",
            "GEOMETRY",
            "VECTOR" ->
            new SelectedColumn(
                name,
                "TO_BASE64(" + column + ")",
                text -> TextNode.valueOf(text.replace("\n", "")));
        case "JSON" -> new SelectedColumn(name, column, StoredRows::json);
        default -> new SelectedColumn(name, column, TextNode::valueOf);
      };
    }
  }

  /** A table's rows by its key, if it has one. */
  public static StoredRows table(MySqlServer server, String database, String table) {
    return Io.get(
        () -> {
          try (Connection connection = connect(server, database)) {
            List<String> key = names(connection, KEY, table);
            StoredRows rows = read(connection, "SELECT * FROM " + quote(table), key);
            List<String> json =
                server.isMariaDb() ? names(connection, MARIADB_JSON, table) : List.of();
            return json.isEmpty() ? rows : rows.withJsonColumns(json.toArray(String[]::new));
          }
        });
  }

  /**
   * A query's rows by these columns, or by none. On MariaDB, JSON needs {@link
   * StoredRows#withJsonColumns}.
   */
  public static StoredRows query(MySqlServer server, String database, String sql, String... key) {
    return Io.get(
        () -> {
          try (Connection connection = connect(server, database)) {
            return read(connection, sql, List.of(key));
          }
        });
  }

  private static Connection connect(MySqlServer server, String database) throws SQLException {
    Connection connection =
        DriverManager.getConnection(
            server.url(database) + "?tinyInt1isBit=false", MySqlServer.USER, MySqlServer.PASSWORD);
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET time_zone = '+00:00', group_concat_max_len = 1 << 28");
    }
    return connection;
  }

  private static StoredRows read(Connection connection, String sql, List<String> key)
      throws SQLException {
    String from = " FROM (" + sql + ") source";
    List<SelectedColumn> columns = new ArrayList<>();
    List<String> sortedKey = key.stream().sorted(String.CASE_INSENSITIVE_ORDER).toList();
    NavigableMap<String, JsonNode> byId = new TreeMap<>();
    try (Statement statement = connection.createStatement()) {
      ResultSetMetaData shape =
          statement.executeQuery("SELECT *" + from + " LIMIT 0").getMetaData();
      for (int i = 1; i <= shape.getColumnCount(); i++) {
        columns.add(SelectedColumn.of(shape.getColumnLabel(i), shape.getColumnTypeName(i)));
      }
      String list = columns.stream().map(SelectedColumn::sql).collect(Collectors.joining(", "));
      ResultSet result = statement.executeQuery("SELECT " + list + from);
      while (result.next()) {
        ObjectNode row = Http.JSON.createObjectNode();
        for (int i = 0; i < columns.size(); i++) {
          String text = result.getString(i + 1);
          SelectedColumn column = columns.get(i);
          row.set(
              column.name(), text == null ? NullNode.getInstance() : column.parser().apply(text));
        }
        String id = key.isEmpty() ? StoredRows.NO_KEY + byId.size() : id(row, sortedKey);
        if (byId.put(id, row) != null) {
          throw new SandboxException("Two rows of " + sql + " have the key " + key + " = " + id);
        }
      }
    }
    return new StoredRows(byId, false);
  }

  /** The key's text, as the protocol defines it. */
  private static String id(JsonNode row, List<String> key) {
    List<String> parts = new ArrayList<>();
    for (String column : key) {
      JsonNode value = row.required(column);
      parts.add(
          value.isNumber()
              ? new BigDecimal(value.asText()).stripTrailingZeros().toPlainString()
              : value.asText().replace("\\", "\\\\").replace(":", "\\:"));
    }
    String id = String.join(":", parts);
    return id.isEmpty() ? "\\e" : id;
  }

  private static List<String> names(Connection connection, String sql, String table)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setString(1, connection.getCatalog());
      statement.setString(2, table);
      List<String> names = new ArrayList<>();
      for (ResultSet result = statement.executeQuery(); result.next(); ) {
        names.add(result.getString(1));
      }
      return names;
    }
  }

  private static JsonNode decimal(String text) {
    return DecimalNode.valueOf(new BigDecimal(text));
  }

  private static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }
}
