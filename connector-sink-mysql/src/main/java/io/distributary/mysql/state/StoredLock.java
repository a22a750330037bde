package io.distributary.mysql.state;

import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A named lock in the state table, for clusters that forbid GET_LOCK. Like that one, it ends with
 * its holder's connection. But a task sees only its own user's connections to its own node, so
 * another's lock ends with a lease.
 */
public final class StoredLock {
  private static final Duration LEASE = Duration.ofMinutes(5);

  private final ReplicaConnection connection;
  private final StateTable locks;
  private final String name;
  private @Nullable StateDocument taken;

  /**
   * @param login tells the node and the user from others
   * @param seconds by the server's clock
   */
  private record Holder(String login, long connectionId, long seconds) {
    static Holder read(StateDocument document) {
      String[] parts = document.json().split(" ", 3);
      return new Holder(parts[2], Long.parseLong(parts[0]), Long.parseLong(parts[1]));
    }

    StateDocument document() {
      return new StateDocument(seconds, connectionId + " " + seconds + " " + login);
    }
  }

  public StoredLock(ReplicaConnection connection, String name) throws SQLException {
    String database = Objects.requireNonNullElse(connection.jdbc().getCatalog(), "");
    this.connection = connection;
    this.locks =
        new StateTable(
            database.isEmpty() ? TableName.STATE_DATABASE : database, StateTable.Kind.NAMED_LOCK);
    this.name = name;
  }

  /** Does not wait. Not within a transaction. */
  public boolean acquire() throws SQLException {
    locks.ensureExists(connection);
    Holder me =
        connection
            .select(
                "SELECT @@hostname, @@port, CURRENT_USER(), CONNECTION_ID(), UNIX_TIMESTAMP()",
                row ->
                    new Holder(
                        String.join(" ", row.getString(1), row.getString(2), row.getString(3)),
                        row.getLong(4),
                        row.getLong(5)))
            .get(0);
    StateDocument present = locks.read(connection, List.of(name), StateTable.Lock.NONE).get(name);
    if (present != null && stillHolds(Holder.read(present), me)) {
      return false;
    }
    taken = me.document();
    return locks.change(connection, List.of(new StateChange(name, present, taken)));
  }

  /** Leaves the lock alone if another task has taken it since. */
  public void release() throws SQLException {
    locks.change(connection, List.of(new StateChange(name, taken, null)));
  }

  private boolean stillHolds(Holder holder, Holder me) throws SQLException {
    boolean leased = me.seconds() - holder.seconds() < LEASE.toSeconds();
    if (!holder.login().equals(me.login())) {
      return leased;
    }
    // A restarted server gives the same ids again, so a connection that only idles proves nothing.
    return connection
        .select(
            "SELECT COMMAND<>'Sleep' FROM information_schema.PROCESSLIST"
                + " WHERE ID<>CONNECTION_ID() AND ID="
                + holder.connectionId(),
            row -> row.getBoolean(1))
        .stream()
        .anyMatch(busy -> busy || leased);
  }
}
