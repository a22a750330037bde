package io.distributary.source.capture.binlog;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.source.state.StateTables;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * For a server that does not tell which commits are visible. They become so in the binlog's order,
 * so once a write of one row has returned, all that was logged before it is.
 */
final class CommitBarrier implements CommitVisibility {
  private static final String TABLE = StateTables.BARRIERS.quoted();
  private static final long ABANDONED_MS = Duration.ofDays(1).toMillis();

  private final MySqlPool pool;
  private final ServerInfo server;
  private final TimeSource time;
  private final long id = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
  private long last;

  CommitBarrier(MySqlPool pool, ServerInfo server, TimeSource time) {
    this.pool = pool;
    this.server = server;
    this.time = time;
    StateTables.create(pool, StateTables.BARRIERS);
    StateTables.call(
        pool,
        "prepare " + StateTables.BARRIERS,
        connection ->
            Sql.update(
                connection,
                "DELETE FROM " + TABLE + " WHERE passed_at<?",
                time.nowMs() - ABANDONED_MS));
  }

  @Override
  public Predicate<TransactionId> now() {
    BinlogPosition end =
        pool.call("find the binlog's end", BinlogStatus::of).end(server.identity());
    write();
    return transaction -> transaction.start().isBefore(end);
  }

  @Override
  public BooleanSupplier ofAllLogged() {
    write();
    return () -> true;
  }

  private void write() {
    // A write that changes nothing would not be logged, and so wait for no other.
    last = Math.max(last + 1, time.nowMs());
    String sql = "INSERT INTO " + TABLE + " VALUES (?,?) ON DUPLICATE KEY UPDATE passed_at=?";
    StateTables.call(
        pool,
        "write to " + StateTables.BARRIERS,
        connection -> Sql.update(connection, sql, id, last, last));
  }
}
