package io.distributary.source.capture.binlog;

import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.source.connection.ViewConnection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * MariaDB makes an XA COMMIT visible outside the binlog's order, so its position says nothing. It
 * is visible once the server no longer lists it as prepared.
 */
final class XaCommits implements CommitVisibility {
  private final ViewConnection connection;
  private final boolean mariaDb;

  // These two are guarded by this object's lock, since the binlog's thread writes them.
  private final Map<String, Long> unconfirmed = new HashMap<>();
  private long count;

  XaCommits(ViewConnection connection, ServerInfo server) {
    this.connection = connection;
    this.mariaDb = server.mariaDb();
  }

  /** Returns the commit's number. */
  synchronized long logged(String xid) {
    if (!mariaDb) {
      return 0;
    }
    unconfirmed.put(xid, ++count);
    return count;
  }

  /** An id can be used again only after its commit. */
  synchronized void preparedAgain(String xid) {
    unconfirmed.remove(xid);
  }

  @Override
  public Predicate<TransactionId> now() {
    long confirmed = confirm();
    return transaction -> transaction.xaCommit() <= confirmed;
  }

  @Override
  public synchronized BooleanSupplier ofAllLogged() {
    long logged = count;
    return () -> confirm() >= logged;
  }

  /** Returns the number up to which all are visible. */
  private long confirm() {
    Map<String, Long> finished = copyOfUnconfirmed();
    if (!finished.isEmpty()) {
      connection
          .call(
              "list the prepared transactions",
              open -> Sql.query(open, "XA RECOVER", XaCommits::xid))
          .forEach(finished::remove);
    }
    synchronized (this) {
      finished.forEach(unconfirmed::remove);
      return unconfirmed.isEmpty() ? count : Collections.min(unconfirmed.values()) - 1;
    }
  }

  private synchronized Map<String, Long> copyOfUnconfirmed() {
    return new HashMap<>(unconfirmed);
  }

  /** A row of XA RECOVER, as the binlog spells its id. */
  private static String xid(ResultSet row) throws SQLException {
    byte[] data = row.getBytes("data");
    int split = row.getInt("gtrid_length");
    return Sql.bytes(Arrays.copyOfRange(data, 0, split))
        + ","
        + Sql.bytes(Arrays.copyOfRange(data, split, data.length))
        + ","
        + row.getLong("formatID");
  }
}
