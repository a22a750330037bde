package io.distributary.source.state;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;

/** A connector's row in {@code distributary.waits}, which the first request creates. */
public record WaitRequests(MySqlPool pool, String connector) {
  private static final String TABLE = StateTables.WAITS.quoted();

  /** Returns the request's id, which is above all earlier ones and above the server's clock. */
  public long request() {
    StateTables.create(pool, StateTables.WAITS);
    String sql =
        "INSERT INTO %s VALUES (?,%s+1) ON DUPLICATE KEY UPDATE id=GREATEST(id+1,VALUES(id))"
            .formatted(TABLE, StateTables.NOW_MS);
    return StateTables.call(
        pool,
        "write to " + StateTables.WAITS,
        connection -> {
          Sql.update(connection, sql, connector);
          return read(connection);
        });
  }

  long latest() {
    return pool.call(
        "read " + StateTables.WAITS,
        connection -> {
          try {
            return read(connection);
          } catch (SQLException e) {
            // A user who was granted the other tables one by one can make no request either.
            if (SqlFailure.isMissingTable(e)
                || e.getErrorCode() == MysqlErrorNumbers.ER_TABLEACCESS_DENIED_ERROR) {
              return 0L;
            }
            throw e;
          }
        });
  }

  private long read(Connection connection) throws SQLException {
    String sql = "SELECT COALESCE(MAX(id),0) FROM " + TABLE + " WHERE connector=?";
    return Sql.query(connection, sql, row -> row.getLong(1), connector).get(0);
  }
}
