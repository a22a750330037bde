package io.distributary.e2e.definitions;

import io.distributary.sandbox.Io;
import io.distributary.sandbox.MySqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** One connection to one database, which stores all that its server can. */
final class SqlSession implements AutoCloseable {
  private final Connection connection;
  private final boolean mariaDb;

  SqlSession(MySqlServer server, String database) {
    this.connection = Io.get(() -> server.connect(database));
    this.mariaDb = server.isMariaDb();
    run("SET NAMES utf8mb4 COLLATE utf8mb4_general_ci", "SET sql_mode='ALLOW_INVALID_DATES'");
  }

  boolean isMariaDb() {
    return mariaDb;
  }

  void run(String... statements) {
    for (String sql : statements) {
      Io.run(() -> execute(sql));
    }
  }

  /** Returns whether the server took the statement. */
  boolean attempt(String sql) {
    try {
      execute(sql);
      return true;
    } catch (SQLException refused) {
      if (String.valueOf(refused.getSQLState()).startsWith("08")) {
        throw new IllegalStateException("The server went away in " + sql, refused);
      }
      return false;
    }
  }

  List<List<String>> query(String sql) {
    return Io.get(() -> execute(sql));
  }

  /** Each row's values with bars between. */
  List<String> lines(String sql) {
    return query(sql).stream().map(row -> String.join("|", row)).toList();
  }

  /** The rows, or the number of the error. */
  String answer(String sql) {
    try {
      return execute(sql).toString();
    } catch (SQLException refused) {
      return "error " + refused.getErrorCode();
    }
  }

  @Override
  public void close() {
    Io.run(connection::close);
  }

  private List<List<String>> execute(String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
      while (result != null && result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(String.valueOf(result.getString(i)));
        }
        rows.add(row);
      }
    }
    return rows;
  }
}
