package io.distributary.mysql.session;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.TimeSource;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.SqlFailure;
import io.distributary.sink.store.StaleStateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A task's one connection. It is kept between calls for its prepared statements, and given up after
 * any failure, so that no call meets a transaction that an earlier one left open.
 */
public final class ReplicaSession implements AutoCloseable {
  private static final long SHORTEST_IDLE_LIMIT_SECONDS = 5;
  private static final Duration TRUSTED_WHILE_IDLE = Duration.ofSeconds(3);

  /** Work on the connection. */
  @FunctionalInterface
  public interface Work<T extends @Nullable Object> {
    T on(ReplicaConnection connection) throws SQLException;
  }

  /** Work on the connection that gives no result. */
  @FunctionalInterface
  public interface Action {
    void on(ReplicaConnection connection) throws SQLException;
  }

  private final MySqlPool pool;
  private final TimeSource time;
  private final int timeoutSeconds;
  private final List<Runnable> afterLongTransaction = new ArrayList<>();
  private @Nullable ReplicaConnection connection;
  private long lastUsedNanos;
  private boolean isInLongTransaction;

  public ReplicaSession(ConnectionSettings settings, TimeSource time) {
    this.time = time;
    this.timeoutSeconds = (int) Math.max(settings.timeout().toSeconds(), 1);
    this.pool = new MySqlPool(settings, "sink", 1, driverOptions(timeoutSeconds));
  }

  private static Map<String, String> driverOptions(int timeoutSeconds) {
    long lockWait = Math.max(timeoutSeconds / 2, 1);
    String variables =
        String.join(
            ",",
            "unique_checks=1,sql_safe_updates=0",
            "innodb_lock_wait_timeout=" + lockWait,
            "lock_wait_timeout=" + lockWait,
            // The server ends a stalled task's transaction, which frees its rows for the next task.
            "wait_timeout=" + Math.max(timeoutSeconds, SHORTEST_IDLE_LIMIT_SECONDS));
    return Map.of(
        "sessionVariables", variables,
        "useAffectedRows", "false",
        "cachePrepStmts", "false",
        "jdbcCompliantTruncation", "false",
        "processEscapeCodesForPrepStmts", "false");
  }

  /** The database that the URL names. */
  public Optional<String> database() {
    return pool.url().database();
  }

  /** In autocommit. Fails as {@link SqlFailure#toException} does. */
  public <T extends @Nullable Object> T call(String doing, Work<T> work) {
    try {
      return work.on(connected());
    } catch (SQLException e) {
      disconnect();
      throw SqlFailure.of(e).toException(doing);
    } finally {
      lastUsedNanos = time.elapsedNs();
    }
  }

  public void run(String doing, Action action) {
    call(
        doing,
        open -> {
          action.on(open);
          return true;
        });
  }

  /** Makes one transaction of all the calls of this session that {@code calls} makes. */
  public void transactTogether(String doing, Runnable calls) {
    // After any statement that commits by itself, the server then begins the next transaction.
    run(doing, open -> open.jdbc().setAutoCommit(false));
    isInLongTransaction = true;
    boolean committed = false;
    try {
      calls.run();
      run(
          doing,
          open -> {
            open.execute("COMMIT AND NO CHAIN NO RELEASE");
            open.jdbc().setAutoCommit(true);
          });
      committed = true;
      afterLongTransaction.forEach(Runnable::run);
    } finally {
      isInLongTransaction = false;
      afterLongTransaction.clear();
      if (!committed) {
        disconnect();
      }
    }
  }

  /** Runs the action at once or, within {@link #transactTogether}, when that has committed. */
  public void whenCommitted(Runnable action) {
    if (isInLongTransaction) {
      afterLongTransaction.add(action);
    } else {
      action.run();
    }
  }

  /**
   * Commits unless the action throws. Within {@link #transactTogether}, it commits with the rest.
   */
  public void transact(String doing, Action action) {
    run(
        doing,
        open -> {
          open.execute(isInLongTransaction ? "SAVEPOINT batch" : "START TRANSACTION");
          try {
            action.on(open);
          } catch (RuntimeException e) {
            open.execute(
                isInLongTransaction
                    ? "ROLLBACK TO SAVEPOINT batch"
                    : "ROLLBACK AND NO CHAIN NO RELEASE");
            throw e;
          }
          if (!isInLongTransaction) {
            open.execute("COMMIT AND NO CHAIN NO RELEASE");
          }
        });
  }

  @Override
  public void close() {
    pool.close();
  }

  private ReplicaConnection connected() throws SQLException {
    if (connection != null
        && time.elapsedNs() - lastUsedNanos > TRUSTED_WHILE_IDLE.toNanos()
        && !connection.jdbc().isValid(timeoutSeconds)) {
      disconnect();
    }
    if (connection == null && isInLongTransaction) {
      throw new StaleStateException(
          "A transaction of several batches was lost with its connection");
    }
    if (connection == null) {
      Connection jdbc = pool.connection();
      try {
        connection = new ReplicaConnection(jdbc, time);
      } catch (SQLException e) {
        pool.discard(jdbc);
        throw e;
      }
    }
    return connection;
  }

  private void disconnect() {
    if (connection != null) {
      pool.discard(connection.jdbc());
      connection = null;
    }
  }
}
