package io.distributary.mysql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.UnavailableException;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.session.ReplicaSession;
import io.distributary.mysql.session.SessionMode;
import io.distributary.mysql.state.StoredLock;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;

/**
 * Lets one task at a time plan and run DDL on a table, so that none undoes another's widening. An
 * ALTER that outlasts its caller's timeout keeps the lock, and so is awaited and not run twice.
 */
final class DdlLock {
  private DdlLock() {}

  static void holding(ReplicaConnection connection, TableName table, ReplicaSession.Action action)
      throws SQLException {
    ReplicaSession.Action release = acquire(connection, table);
    // After an SQLException the session gives up the connection, and with it the lock.
    try {
      connection.use(SessionMode.STRICT);
      action.on(connection);
    } catch (RuntimeException e) {
      release.on(connection);
      throw e;
    }
    release.on(connection);
  }

  /** Returns what releases the lock. */
  private static ReplicaSession.Action acquire(ReplicaConnection connection, TableName table)
      throws SQLException {
    String name = "distributary " + UUID.nameUUIDFromBytes(table.quoted().getBytes(UTF_8));
    if (mayForbidNamedLocks(connection)) {
      StoredLock stored = new StoredLock(connection, name);
      if (stored.acquire()) {
        return open -> stored.release();
      }
    } else {
      String sql = "SELECT GET_LOCK('" + name + "',@@lock_wait_timeout)";
      if (connection.select(sql, row -> row.getInt(1)).get(0) == 1) {
        return open -> open.execute("DO RELEASE_LOCK('" + name + "')");
      }
    }
    throw new UnavailableException("Waiting for an ALTER TABLE of " + table + " to end");
  }

  /** Trying would not do: the pool takes Percona's refusal for a broken connection. */
  private static boolean mayForbidNamedLocks(ReplicaConnection connection) throws SQLException {
    Map<String, String> cluster =
        ServerInfo.variables(connection.jdbc(), "pxc_strict_mode", "wsrep_on");
    return "ENFORCING".equals(cluster.get("pxc_strict_mode"))
        || "ON".equals(cluster.get("wsrep_on"));
  }
}
