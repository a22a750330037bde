package io.distributary.source.connection;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import com.mysql.cj.jdbc.JdbcConnection;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Connections to one server, which itself ends what we have given up on: a statement past its time,
 * a wait for a lock, and a result that a frozen worker does not fetch.
 */
final class LimitedPool implements AutoCloseable {
  private final MySqlPool pool;
  private final ServerInfo server;
  private final String limits;
  private final Set<Connection> prepared =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** {@code lockWaitSeconds} of 0 means 1 on MySQL, which knows no less. */
  LimitedPool(MySqlPool pool, ServerInfo server, long statementMs, int lockWaitSeconds) {
    this.pool = pool;
    this.server = server;
    this.limits =
        "SET SESSION net_write_timeout=1, "
            + (server.mariaDb()
                ? "lock_wait_timeout="
                    + lockWaitSeconds
                    + ", max_statement_time="
                    + statementMs / 1000.0
                : "lock_wait_timeout="
                    + Math.max(1, lockWaitSeconds)
                    + ", max_execution_time="
                    + statementMs);
  }

  /** The caller closes it. Having no connection is an outage, never a deferred read. */
  Connection borrow(String doing) {
    try {
      Connection connection = pool.connection();
      try {
        prepare(connection);
      } catch (SQLException | RuntimeException e) {
        pool.discard(connection);
        throw e;
      }
      return connection;
    } catch (SQLException e) {
      throw SqlFailure.of(e).toException(doing);
    }
  }

  <T> T call(String doing, MySqlPool.SqlFunction<T> work) {
    try (Connection connection = borrow(doing)) {
      return work.on(connection);
    } catch (SQLException e) {
      throw failure(doing, e);
    }
  }

  void discard(Connection connection) {
    pool.discard(connection);
  }

  @Override
  public void close() {
    pool.close();
  }

  static RuntimeException failure(String doing, SQLException e) {
    SqlFailure failure = SqlFailure.of(e);
    return failure.kind() == SqlFailure.Kind.TRANSIENT
        ? new ReadDeferredException(
            "Cannot " + doing + ": " + failure.message(), hindranceOf(failure))
        : failure.toException(doing);
  }

  private static ReadDeferredException.Hindrance hindranceOf(SqlFailure failure) {
    if (failure.ranOutOfTime()) {
      return ReadDeferredException.Hindrance.TIME_LIMIT;
    }
    return failure.code() == MysqlErrorNumbers.ER_LOCK_WAIT_TIMEOUT
        ? ReadDeferredException.Hindrance.LOCK
        : ReadDeferredException.Hindrance.OTHER;
  }

  private void prepare(Connection connection) throws SQLException {
    Connection physical = connection.unwrap(JdbcConnection.class);
    if (!prepared.contains(physical)) {
      server.requireBehind(connection);
      Sql.execute(connection, limits);
      prepared.add(physical);
    }
  }
}
