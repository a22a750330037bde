package io.distributary.source.capture.binlog;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.source.connection.ViewConnection;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Tells which logged transactions a read sees. An event is in the binlog before its commit shows.
 */
interface CommitVisibility {
  /** Accepts only transactions that any read from now on sees. */
  Predicate<TransactionId> now();

  /** Turns true once reads see all that has been logged by now. */
  BooleanSupplier ofAllLogged();

  /** Visible is what both call so. */
  default CommitVisibility and(CommitVisibility other) {
    CommitVisibility first = this;
    return new CommitVisibility() {
      @Override
      public Predicate<TransactionId> now() {
        return first.now().and(other.now());
      }

      @Override
      public BooleanSupplier ofAllLogged() {
        List<BooleanSupplier> both = List.of(first.ofAllLogged(), other.ofAllLogged());
        return () -> both.stream().allMatch(BooleanSupplier::getAsBoolean);
      }
    };
  }

  /** The way that needs no write, if the server has one. */
  static CommitVisibility of(
      ViewConnection connection, MySqlPool pool, ServerInfo server, TimeSource time) {
    if (pool.call("check the binlog", BinlogServer::needsBarrier)) {
      return new CommitBarrier(pool, server, time);
    }
    return server.mariaDb()
        ? new CommittedPosition(connection, server)
        : new ExecutedGtids(connection);
  }
}
