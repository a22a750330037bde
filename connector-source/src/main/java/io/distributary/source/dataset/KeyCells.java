package io.distributary.source.dataset;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ColumnReader;
import io.distributary.jdbc.KeyPredicates;
import io.distributary.protocol.ColumnType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Selects key and join columns, and spells their cells as capture spells the same values. */
public final class KeyCells {
  private KeyCells() {}

  /** {@code qualifier} is empty or an alias with its dot. */
  public static String selectList(String qualifier, List<Column> columns) {
    return columns.stream()
        .map(column -> TextKeys.expression(column, Checksums.reference(qualifier, column)))
        .collect(Collectors.joining(","));
  }

  /** Runs a query that has the {@link #selectList} of these columns. A row may hold nulls. */
  public static List<List<@Nullable String>> query(
      Connection connection, String sql, List<Column> columns) throws SQLException {
    List<List<@Nullable String>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      ResultSet result = statement.executeQuery(KeyPredicates.runnable(sql));
      while (result.next()) {
        List<@Nullable String> row = new ArrayList<>(columns.size());
        for (Column column : columns) {
          byte[] cell = result.getBytes(row.size() + 1);
          boolean isText = column.type().family() == ColumnType.Family.TEXT;
          row.add(
              cell == null
                  ? null
                  : text(column.type(), isText ? TextKeys.spelled(column, cell) : cell));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** A text's cell must have passed {@link TextKeys#spelled}. */
  static String text(ColumnType type, byte[] cell) {
    String text = ColumnReader.text(type, cell);
    return type.family() == ColumnType.Family.DOUBLE ? KeyText.of(type, text) : text;
  }
}
