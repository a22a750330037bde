package io.distributary.sandbox;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;

/**
 * One replication channel of a {@link MySqlServer}, in either flavor's words. It follows by GTID if
 * the server is {@link MySqlServer#withGtids}, and else from the start of the primary's binlog.
 */
public final class MySqlReplication {
  private final MySqlServer server;
  private final String channel;

  MySqlReplication(MySqlServer server, String channel) {
    this.server = server;
    this.channel = channel;
  }

  /** Replicates from this primary, in place of any other. The server stays writable if it is. */
  public void follow(MySqlServer primary) {
    String login =
        "%1$s_HOST='%2$s', %1$s_PORT=%3$s, %1$s_USER='%4$s', %1$s_PASSWORD='%5$s', %1$s_CONNECT_RETRY=1"
            .formatted(
                server.isMariaDb() ? "MASTER" : "SOURCE",
                primary.host(),
                primary.port(),
                MySqlServer.USER,
                MySqlServer.PASSWORD);
    if (server.hasGtids()) {
      stop();
    }
    if (server.isMariaDb()) {
      if (server.hasGtids()) {
        // A former primary has its own transactions too, and must not ask for them again.
        server.execute("SET GLOBAL gtid_slave_pos = @@gtid_current_pos");
      }
      server.execute(
          "CHANGE MASTER '%s' TO %s, MASTER_USE_GTID=%s"
              .formatted(channel, login, server.hasGtids() ? "slave_pos" : "no"));
    } else {
      server.execute(
          "CHANGE REPLICATION SOURCE TO %s, GET_SOURCE_PUBLIC_KEY=1, SOURCE_RETRY_COUNT=1000, SOURCE_AUTO_POSITION=%s FOR CHANNEL '%s'"
              .formatted(login, server.hasGtids() ? 1 : 0, channel));
    }
    resume();
  }

  /** Makes the server, such as a former primary, a read-only replica of this one. */
  public void demote(MySqlServer primary) {
    server.setReadOnly(true);
    follow(primary);
  }

  /** Makes the server a writable primary, with whatever it has applied so far. */
  public void promote() {
    server.execute(statement("STOP", ""), statement("RESET", "ALL"));
    server.setReadOnly(false);
  }

  public void stop() {
    server.execute(statement("STOP", ""));
  }

  public void resume() {
    server.execute(statement("START", ""));
  }

  /** Waits until the server has applied all that the primary has logged so far. Needs GTIDs. */
  public void awaitCaughtUp(MySqlServer primary) {
    boolean mariaDb = server.isMariaDb();
    String logged =
        primary
            .query(mariaDb ? "SELECT @@gtid_binlog_pos" : "SELECT @@gtid_executed")
            .get(0)
            .get(0);
    String wait =
        "SELECT %s('%s', 1)"
            .formatted(mariaDb ? "MASTER_GTID_WAIT" : "WAIT_FOR_EXECUTED_GTID_SET", logged);
    Await.until(
        server + " to catch up with " + primary,
        () -> {
          if ("0".equals(server.query(wait).get(0).get(0))) {
            return true;
          }
          requireNoFailure();
          throw new SandboxException(status("Last_IO_Error"));
        });
  }

  /** Ends an {@link Await} at once if a transaction could not be applied. */
  public void requireNoFailure() {
    String error = status("Last_SQL_Error");
    if (!error.isEmpty()) {
      throw new Await.Hopeless("Replication has stopped: " + error);
    }
  }

  private String status(String column) {
    return Io.get(
        () -> {
          try (Connection connection = server.connect("");
              Statement query = connection.createStatement();
              ResultSet result = query.executeQuery(statement("SHOW", "STATUS"))) {
            return result.next() ? requireNonNull(result.getString(column)) : "not a replica";
          }
        });
  }

  private String statement(String verb, String ending) {
    return (server.isMariaDb() ? "%1$s SLAVE '%2$s' %3$s" : "%1$s REPLICA %3$s FOR CHANNEL '%2$s'")
        .formatted(verb, channel, ending);
  }
}
