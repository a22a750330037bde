package io.distributary.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.jdbc.JdbcConnection;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Quoting, and small statements with bound parameters. */
public final class Sql {
  private Sql() {}

  /** Turns the current row into a value. */
  @FunctionalInterface
  public interface Mapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  public static String quote(String identifier) {
    return "`" + identifier.replace("`", "``") + "`";
  }

  /** The quoted names, with commas between. */
  public static String quoteAll(Collection<String> identifiers) {
    return identifiers.stream().map(Sql::quote).collect(Collectors.joining(","));
  }

  /** A string literal that no content and no sql_mode can break out of. */
  public static String text(String value) {
    return "_utf8mb4 " + bytes(value.getBytes(UTF_8));
  }

  public static String bytes(byte[] value) {
    return "X'" + HexFormat.of().formatHex(value) + "'";
  }

  public static <T> List<T> query(
      Connection connection, String sql, Mapper<T> mapper, @Nullable Object... parameters)
      throws SQLException {
    if (parameters.length == 0) {
      // The driver would search the text for placeholders.
      return run(connection, sql, mapper);
    }
    try (PreparedStatement statement = prepare(connection, sql, parameters)) {
      return mapAll(statement.executeQuery(), mapper);
    }
  }

  /** Runs a query exactly as written, so {@code getBytes} gives the server's own text. */
  public static <T> List<T> run(Connection connection, String sql, Mapper<T> mapper)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
      return mapAll(statement.getResultSet(), mapper);
    }
  }

  /** Has the server check a query without running it, which does not wait for LOCK TABLES. */
  public static ResultSetMetaData describe(Connection connection, String query)
      throws SQLException {
    try (PreparedStatement statement =
        connection.unwrap(JdbcConnection.class).serverPrepareStatement(query)) {
      return statement.getMetaData();
    }
  }

  /** Returns the number of rows matched. */
  public static int update(Connection connection, String sql, @Nullable Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = prepare(connection, sql, parameters)) {
      return statement.executeUpdate();
    }
  }

  /** Runs SQL exactly as written. */
  public static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  private static <T> List<T> mapAll(ResultSet rows, Mapper<T> mapper) throws SQLException {
    List<T> result = new ArrayList<>();
    while (rows.next()) {
      result.add(mapper.map(rows));
    }
    return result;
  }

  private static PreparedStatement prepare(
      Connection connection, String sql, @Nullable Object[] parameters) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }
}
