package io.distributary.source.capture.binlog;

import com.mysql.cj.jdbc.JdbcConnection;
import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Notes a session's {@link BinlogBound}s: one for each cut, and one after each read outside a cut's
 * view.
 */
final class BinlogBounds {
  private static final int MOST_UNREACHED = 64;

  private final MySqlPool pool;
  private final ServerInfo server;
  private final TimeSource time;
  private final long startedMs;
  private final StampReader stamps = new StampReader();
  private final Set<Connection> checked = Collections.newSetFromMap(new WeakHashMap<>());

  /** Those of the cuts that capture has not come past yet, in order. */
  private final Deque<BinlogBound> unreached = new ArrayDeque<>();

  private @Nullable GtidStamp inheritedWitness;
  private @Nullable BinlogBound reached;
  private @Nullable String ofOpenView;

  BinlogBounds(MySqlPool pool, ServerInfo server, TimeSource time) {
    this.pool = pool;
    this.server = server;
    this.time = time;
    this.startedMs = time.elapsedMs();
  }

  /** For the binlog's thread. */
  StampReader stamps() {
    return stamps;
  }

  /** It serves until the binlog brings a transaction. */
  void inherit(@Nullable GtidStamp witness) {
    inheritedWitness = witness;
  }

  BinlogBound note() {
    GtidStamp latest = stamps.latest();
    return pool.call(
        "find the binlog's end",
        connection -> {
          requireSameRun(connection);
          return BinlogBound.read(connection, server, latest == null ? inheritedWitness : latest);
        });
  }

  /** A cut has just opened its view. Returns the binlog's end. */
  BinlogPosition noteCut() {
    BinlogBound bound = note();
    if (unreached.size() == MOST_UNREACHED) {
      unreached.removeLast();
    }
    unreached.add(bound);
    ofOpenView = bound.text();
    return bound.end();
  }

  void viewClosed() {
    ofOpenView = null;
  }

  /** The text of a bound on all reads so far. */
  String ofReads(boolean inView) {
    return inView && ofOpenView != null ? ofOpenView : note().text();
  }

  /** The last cut's bound that is not after this position; null before the first. */
  @Nullable BinlogBound reachedAt(BinlogPosition position) {
    while (!unreached.isEmpty() && !position.isBefore(unreached.element().end())) {
      reached = unreached.remove();
    }
    return reached;
  }

  /** Another server, or this one after a restart, may lack what a read has just shown. */
  private void requireSameRun(Connection connection) throws SQLException {
    Connection physical = connection.unwrap(JdbcConnection.class);
    if (!checked.contains(physical)) {
      long sessionSeconds = TimeUnit.MILLISECONDS.toSeconds(time.elapsedMs() - startedMs);
      server.requireBehind(connection);
      String uptime = Objects.requireNonNull(ServerInfo.status(connection, "Uptime").get("Uptime"));
      if (Long.parseLong(uptime) < sessionSeconds) {
        throw new UnavailableException("The server has restarted");
      }
      checked.add(physical);
    }
  }
}
