package io.distributary.mysql.session;

import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.ServerPreparedStatement;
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
  private static final int MOST_EXACT_REPEATS = 32;
  private static final int CHARACTERS_PER_PLACEHOLDER = 50;
  private static final long BYTES_KEPT_PER_PLACEHOLDER = 50;

  private record Shape(StatementForm form, int repeats) {
    long weight() {
      return (long) repeats * (form.width() + form.repeat().length() / CHARACTERS_PER_PLACEHOLDER);
    }
  }

  private final JdbcConnection connection;
  private final Map<Shape, ServerPreparedStatement> leastRecentFirst =
      new LinkedHashMap<>(64, 0.75f, true);
  private long weight;

  PreparedStatements(Connection connection) throws SQLException {
    this.connection = connection.unwrap(JdbcConnection.class);
  }

  /** Whether {@link #request} can do without the server. */
  public boolean isPrepared(StatementForm form, int repeats) {
    return leastRecentFirst.containsKey(new Shape(form, repeats));
  }

  /**
   * How many of so many repeats the next statement should take. That is a power of two, so that few
   * statements need to be prepared, unless the cache has room for each size of a small batch.
   */
  public int repeatsFor(StatementForm form, int wanted) {
    boolean hasRoom =
        leastRecentFirst.size() < MOST_STATEMENTS / 2 && weight < PLACEHOLDER_BUDGET / 4;
    return wanted <= MOST_EXACT_REPEATS && (hasRoom || isPrepared(form, wanted))
        ? wanted
        : Integer.highestOneBit(wanted);
  }

  /** Repeats the form once for each row of parameters. */
  public PipelinedExecution request(StatementForm form, List<@Nullable Object[]> rows)
      throws SQLException {
    ServerPreparedStatement statement = prepared(new Shape(form, rows.size()));
    long bytes = bind(statement, rows);
    PipelinedExecution execution = new PipelinedExecution(statement);
    // A statement holds on to its last values.
    if (bytes > BYTES_KEPT_PER_PLACEHOLDER * form.width() * rows.size()) {
      statement.clearParameters();
    }
    return execution;
  }

  /** Returns the bytes of text. */
  private static long bind(PreparedStatement statement, List<@Nullable Object[]> rows)
      throws SQLException {
    int index = 1;
    long size = 0;
    for (@Nullable Object[] row : rows) {
      for (Object parameter : row) {
        if (parameter instanceof byte[] bytes) {
          // The server reads these as utf8mb4 text, and leaves them alone for a binary column.
          statement.setBytes(index, bytes);
          size += bytes.length;
        } else if (parameter instanceof Long number) {
          statement.setLong(index, number);
        } else if (parameter instanceof Double number) {
          statement.setDouble(index, number);
        } else if (parameter instanceof BigDecimal number) {
          statement.setBigDecimal(index, number);
        } else {
          statement.setNull(index, Types.NULL);
        }
        index++;
      }
    }
    return size;
  }

  private ServerPreparedStatement prepared(Shape shape) throws SQLException {
    ServerPreparedStatement statement = leastRecentFirst.get(shape);
    if (statement == null) {
      makeRoom(shape.weight());
      statement =
          connection
              .serverPrepareStatement(shape.form().sql(shape.repeats()))
              .unwrap(ServerPreparedStatement.class);
      leastRecentFirst.put(shape, statement);
      weight += shape.weight();
    }
    return statement;
  }

  /** For when a table has changed: MySQL would go on reading parameters as the old types. */
  public void forget() throws SQLException {
    makeRoom(PLACEHOLDER_BUDGET + 1L);
  }

  private void makeRoom(long needed) throws SQLException {
    Iterator<Map.Entry<Shape, ServerPreparedStatement>> entries =
        leastRecentFirst.entrySet().iterator();
    while (entries.hasNext()
        && (weight + needed > PLACEHOLDER_BUDGET || leastRecentFirst.size() >= MOST_STATEMENTS)) {
      Map.Entry<Shape, ServerPreparedStatement> oldest = entries.next();
      weight -= oldest.getKey().weight();
      oldest.getValue().close();
      entries.remove();
    }
  }
}
