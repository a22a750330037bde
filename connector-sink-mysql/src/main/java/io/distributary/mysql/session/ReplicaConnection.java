package io.distributary.mysql.session;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** An open connection, with what is known about it. */
public final class ReplicaConnection {
  private final Connection jdbc;
  private final TimeSource time;
  private final ServerInfo server;
  private final long packetBytes;
  private final PreparedStatements statements;
  private SessionMode mode = SessionMode.STRICT;

  ReplicaConnection(Connection jdbc, TimeSource time) throws SQLException {
    this.time = time;
    this.jdbc = jdbc;
    this.server = ServerInfo.of(jdbc);
    this.packetBytes = Sql.query(jdbc, "SELECT @@max_allowed_packet", row -> row.getLong(1)).get(0);
    this.statements = new PreparedStatements(jdbc);
    Sql.execute(jdbc, mode.statement(server));
    // No gap locks between tasks, and each check sees what other tasks have committed.
    Sql.execute(jdbc, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
  }

  public Connection jdbc() {
    return jdbc;
  }

  public TimeSource time() {
    return time;
  }

  public ServerInfo server() {
    return server;
  }

  /** The server's max_allowed_packet. */
  public long packetBytes() {
    return packetBytes;
  }

  public PreparedStatements statements() {
    return statements;
  }

  public void execute(String sql) throws SQLException {
    Sql.execute(jdbc, sql);
  }

  /** Runs SQL exactly as written, so {@code getBytes} gives the server's own text. */
  public <T> List<T> select(String sql, Sql.Mapper<T> mapper) throws SQLException {
    return Sql.run(jdbc, sql, mapper);
  }

  public SessionMode mode() {
    return mode;
  }

  public void use(SessionMode wanted) throws SQLException {
    if (wanted != mode) {
      execute(wanted.statement(server));
      mode = wanted;
    }
  }

  /** Asks for no privilege on the database unless it is missing. */
  public void create(String db, String createTable) throws SQLException {
    try {
      execute(createTable);
    } catch (SQLException e) {
      if (e.getErrorCode() != SqlFailure.NO_SUCH_DATABASE) {
        throw e;
      }
      execute("CREATE DATABASE IF NOT EXISTS " + Sql.quote(db) + " CHARACTER SET utf8mb4");
      execute(createTable);
    }
  }
}
