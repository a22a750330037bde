package io.distributary.source.capture.binlog;

import io.distributary.jdbc.ServerInfo;
import io.distributary.source.connection.ViewConnection;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * MariaDB tells the position up to which commits are visible.
 *
 * <p>Within a consistent snapshot that is meant to be the snapshot's own position, but the server
 * passes it through a buffer that all sessions share, so any other SHOW STATUS can replace it. It
 * is therefore read outside, where another session's value is at worst an earlier one.
 */
record CommittedPosition(ViewConnection connection, ServerInfo server) implements CommitVisibility {
  @Override
  public Predicate<TransactionId> now() {
    BinlogPosition committed = read();
    return transaction -> transaction.start().isBefore(committed);
  }

  @Override
  public BooleanSupplier ofAllLogged() {
    BinlogPosition end =
        connection.call("find the binlog's end", BinlogStatus::of).end(server.identity());
    return () -> !read().isBefore(end);
  }

  private BinlogPosition read() {
    Map<String, String> status =
        connection.call(
            "find the last commit", open -> ServerInfo.sessionStatusLike(open, "Binlog_snapshot%"));
    return new BinlogPosition(
        server.identity(),
        Objects.requireNonNull(status.get("Binlog_snapshot_file")),
        Long.parseLong(status.get("Binlog_snapshot_position")),
        0);
  }
}
