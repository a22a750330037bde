package io.distributary.source.capture.binlog;

import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.source.capture.PositionLostException;
import io.distributary.source.config.SourceConfig;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/**
 * A server's binlog as a session found it.
 *
 * @param sizes of its files, from the oldest to the newest
 * @param purged the GTIDs that MySQL has run, but does not have in these files
 */
record BinlogFiles(
    SourceConfig config, ServerInfo server, Map<String, Long> sizes, GtidSet purged) {
  private static final int FIRST_OFFSET = 4;

  static BinlogFiles of(Connection connection, SourceConfig config, ServerInfo server)
      throws SQLException {
    // SHOW VARIABLES would cut a long set short.
    String purged =
        server.mariaDb()
            ? ""
            : Sql.query(connection, "SELECT @@global.gtid_purged", row -> row.getString(1)).get(0);
    return new BinlogFiles(config, server, BinlogStatus.files(connection), new GtidSet(purged));
  }

  boolean reach(BinlogPosition position) {
    return sizes.getOrDefault(position.file(), -1L) >= position.offset();
  }

  /** Both must be in the files, and in this order. */
  long bytesBetween(BinlogPosition from, BinlogPosition to) {
    long inWholeFiles =
        sizes.entrySet().stream()
            .dropWhile(file -> !file.getKey().equals(from.file()))
            .takeWhile(file -> !file.getKey().equals(to.file()))
            .mapToLong(Map.Entry::getValue)
            .sum();
    return inWholeFiles - from.offset() + to.offset();
  }

  BinlogPosition startOf(String file) {
    return new BinlogPosition(server.identity(), file, FIRST_OFFSET, 0);
  }

  /**
   * Where to go on after a {@link TornFileException}. Only a crash before the session excuses one.
   */
  BinlogPosition startAfter(String tornFile) {
    return sizes.keySet().stream()
        .dropWhile(file -> !file.equals(tornFile))
        .skip(1)
        .findFirst()
        .map(this::startOf)
        .orElseThrow(() -> new PositionLostException(DumpConnection.UNREADABLE));
  }

  DumpConnection open(BinlogPosition start) {
    try {
      return new DumpConnection(config, server, start);
    } catch (SQLException e) {
      throw SqlFailure.of(e).toException("read the binlog");
    } catch (IOException e) {
      throw DumpConnection.outage(e);
    }
  }
}
