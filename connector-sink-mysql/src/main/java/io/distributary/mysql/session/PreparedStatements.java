package io.distributary.mysql.session;

import com.mysql.cj.jdbc.JdbcConnection;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One connection's server-side prepared statements. The driver's own cache counts statements, but
 * what costs heap is placeholders, at some hundred bytes each.
 */
public final class PreparedStatements {
  public static final int PLACEHOLDER_BUDGET = 80_000;

  // The server's max_prepared_stmt_count, 16,382 by default, is shared by all its clients.
  private static final int MOST_STATEMENTS = 500;
  private static final int CHARACTERS_PER_PLACEHOLDER = 50;

  private record Shape(Form form, int repeats) {
    long weight() {
      return (long) repeats * (form.width() + form.repeat().length() / CHARACTERS_PER_PLACEHOLDER);
    }
  }

  private final JdbcConnection connection;
  private final Map<Shape, PreparedStatement> leastRecentFirst =
      new LinkedHashMap<>(64, 0.75f, true);
  private long weight;

  PreparedStatements(Connection connection) throws SQLException {
    this.connection = connection.unwrap(JdbcConnection.class);
  }

  /** Repeats the form once for each row of parameters. */
  public void execute(Form form, List<@Nullable Object[]> rows) throws SQLException {
    PreparedStatement statement = prepared(new Shape(form, rows.size()));
    bind(statement, rows);
    try {
      statement.execute();
    } finally {
      if (!statement.isClosed()) {
        statement.clearParameters();
      }
    }
  }

  private static void bind(PreparedStatement statement, List<@Nullable Object[]> rows)
      throws SQLException {
    int index = 0;
    for (@Nullable Object[] row : rows) {
      for (Object parameter : row) {
        index++;
        if (parameter instanceof byte[] bytes) {
          // The server reads these as utf8mb4 text, and leaves them alone for a binary column.
          statement.setBytes(index, bytes);
        } else if (parameter instanceof Long number) {
          statement.setLong(index, number);
        } else if (parameter instanceof Double number) {
          statement.setDouble(index, number);
        } else if (parameter instanceof BigDecimal number) {
          statement.setBigDecimal(index, number);
        } else {
          statement.setNull(index, Types.NULL);
        }
      }
    }
  }

  private PreparedStatement prepared(Shape shape) throws SQLException {
    PreparedStatement statement = leastRecentFirst.get(shape);
    if (statement == null) {
      makeRoom(shape.weight());
      statement = connection.serverPrepareStatement(shape.form().sql(shape.repeats()));
      leastRecentFirst.put(shape, statement);
      weight += shape.weight();
    }
    return statement;
  }

  private void makeRoom(long needed) throws SQLException {
    Iterator<Map.Entry<Shape, PreparedStatement>> entries = leastRecentFirst.entrySet().iterator();
    while (entries.hasNext()
        && (weight + needed > PLACEHOLDER_BUDGET || leastRecentFirst.size() >= MOST_STATEMENTS)) {
      Map.Entry<Shape, PreparedStatement> oldest = entries.next();
      weight -= oldest.getKey().weight();
      oldest.getValue().close();
      entries.remove();
    }
  }
}
