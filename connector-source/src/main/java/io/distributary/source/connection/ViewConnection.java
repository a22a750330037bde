package io.distributary.source.connection;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import com.mysql.cj.jdbc.JdbcConnection;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableName;
import io.distributary.source.config.SourceConfig;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * A connection that can hold a read view: a transaction whose reads all see one state of the
 * database. While none is open, each read sees the present state. One thread uses it.
 *
 * <p>A view keeps the metadata lock of each table that it has read, so the application's DDL waits
 * for it. Therefore it never waits long for a lock itself, its statements are short, and the server
 * ends it if the worker freezes.
 */
public final class ViewConnection implements ReadRunner, AutoCloseable {
  /** How long the server lets a view that holds locks stand idle. */
  public static final int IDLE_SECONDS_WITH_LOCKS = 1;

  private static final long STATEMENT_MS = 500;

  private final LimitedPool pool;
  private final boolean mariaDb;
  private @Nullable Connection view;

  /** MariaDB's limit concerns only transactions, so it can stay from one view to the next. */
  private @Nullable IdleLimit idleLimit;

  private record IdleLimit(Connection physical, int seconds) {}

  public ViewConnection(SourceConfig config, ServerInfo server) {
    this(new LimitedPool(config.pool(1), server, STATEMENT_MS, 0), server.mariaDb());
  }

  ViewConnection(LimitedPool pool, boolean mariaDb) {
    this.pool = pool;
    this.mariaDb = mariaDb;
  }

  /** Replaces any view that is open. */
  public void openView(int idleSeconds) {
    closeView();
    view = pool.borrow("open a read view");
    limitIdleTime(idleSeconds);
    call(
        "open a read view",
        connection -> {
          Sql.execute(connection, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
          return true;
        });
  }

  /** The server ends the open view once it has been idle for this long. */
  public void limitIdleTime(int seconds) {
    call(
        "limit a read view's time",
        connection -> {
          IdleLimit wanted = new IdleLimit(connection.unwrap(JdbcConnection.class), seconds);
          if (!mariaDb) {
            Sql.execute(connection, "SET SESSION wait_timeout=" + seconds);
          } else if (!wanted.equals(idleLimit)) {
            Sql.execute(connection, "SET SESSION idle_transaction_timeout=" + seconds);
            idleLimit = wanted;
          }
          return true;
        });
  }

  /** False also once the view's connection has failed. */
  public boolean hasView() {
    return view != null;
  }

  public void closeView() {
    Connection open = view;
    if (open == null) {
      return;
    }
    view = null;
    try {
      Sql.execute(open, "COMMIT");
      if (!mariaDb) {
        Sql.execute(open, "SET SESSION wait_timeout=DEFAULT");
      }
      open.close();
    } catch (SQLException endsWithItsConnection) {
      pool.discard(open);
    }
  }

  /** Throws {@link ReadDeferredException} if the server answers but the work fails for now. */
  public <T> T call(String doing, MySqlPool.SqlFunction<T> work) {
    Connection open = view;
    if (open == null) {
      return pool.call(doing, work);
    }
    try {
      return work.on(open);
    } catch (SQLException e) {
      if (!leavesTransactionOpen(e)) {
        closeView();
      }
      throw LimitedPool.failure(doing, e);
    }
  }

  @Override
  public <T> T read(String doing, Collection<TableName> tables, MySqlPool.SqlFunction<T> work) {
    return call(doing, work);
  }

  @Override
  public <T> T readInOneState(
      String doing, Collection<TableName> tables, MySqlPool.SqlFunction<T> work) {
    if (hasView()) {
      return call(doing, work);
    }
    try {
      openView(IDLE_SECONDS_WITH_LOCKS);
      return call(doing, work);
    } finally {
      closeView();
    }
  }

  @Override
  public void close() {
    pool.close();
  }

  private static boolean leavesTransactionOpen(SQLException e) {
    return SqlFailure.of(e).ranOutOfTime()
        || e.getErrorCode() == MysqlErrorNumbers.ER_LOCK_WAIT_TIMEOUT
        || e.getErrorCode() == MysqlErrorNumbers.ER_TABLE_DEF_CHANGED;
  }
}
