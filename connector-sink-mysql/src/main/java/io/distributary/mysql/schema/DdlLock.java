package io.distributary.mysql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.UnavailableException;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.session.ReplicaSession;
import io.distributary.mysql.session.SessionMode;
import java.sql.SQLException;
import java.util.UUID;

/**
 * Lets one task at a time plan and run DDL on a table, so that none undoes another's widening. An
 * ALTER that outlasts its caller's timeout keeps the lock, and so is awaited and not run twice.
 */
final class DdlLock {
  private DdlLock() {}

  static void holding(ReplicaConnection connection, TableName table, ReplicaSession.Action action)
      throws SQLException {
    String name = "'distributary " + UUID.nameUUIDFromBytes(table.quoted().getBytes(UTF_8)) + "'";
    if (connection
            .select("SELECT GET_LOCK(" + name + ",@@lock_wait_timeout)", row -> row.getInt(1))
            .get(0)
        != 1) {
      throw new UnavailableException("Waiting for an ALTER TABLE of " + table + " to end");
    }
    // After an SQLException the session gives up the connection, and with it the lock.
    try {
      connection.use(SessionMode.STRICT);
      action.on(connection);
    } catch (RuntimeException e) {
      connection.execute("DO RELEASE_LOCK(" + name + ")");
      throw e;
    }
    connection.execute("DO RELEASE_LOCK(" + name + ")");
  }
}
