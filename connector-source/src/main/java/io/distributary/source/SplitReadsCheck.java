package io.distributary.source;

import io.distributary.base.UnavailableException;
import io.distributary.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * Notices a proxy that sends plain reads to a replica. There a read could miss the very commit that
 * made its key dirty, and the copies would keep the older row.
 */
final class SplitReadsCheck {
  private static final String SERVER =
      "SELECT CONCAT_WS('/', @@server_id, @@hostname, @@port) FROM DUAL";

  private SplitReadsCheck() {}

  /** The failure is transient, since a proxy's failover between the two reads looks the same. */
  static void requireOneServer(Connection connection) throws SQLException {
    List<String> reader = Sql.query(connection, SERVER, row -> row.getString(1));
    // Proxies send a locking read, or any in a transaction, to the primary. The pool rolls back.
    connection.setAutoCommit(false);
    List<String> writer = Sql.query(connection, SERVER + " FOR UPDATE", row -> row.getString(1));
    if (!reader.equals(writer)) {
      throw new UnavailableException(
          "reads go to another server than writes, so they could be stale; let connection.url lead to one server alone");
    }
  }
}
