package io.distributary.source.capture.binlog;

import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How far a server had come at one moment. No read before that moment has shown a later commit.
 *
 * @param end the binlog's end
 * @param second the server's clock. None of these transactions is younger
 * @param durable whether the server synced its binlog and InnoDB's log at each commit
 * @param logged GTIDs that were all logged before {@code end}; empty on MySQL without GTIDs
 * @param committing MySQL's further GTIDs, whose commits may have been visible
 * @param witness one of these transactions, by which to know their history again
 */
record BinlogBound(
    BinlogPosition end,
    long second,
    long serverId,
    boolean durable,
    String logged,
    String committing,
    @Nullable GtidStamp witness) {
  private static final Pattern TEXT =
      Pattern.compile(
          "(\\S+) (.+) (\\d+) time=(\\d+) id=(\\d+) durable=(true|false) gtids=(\\S*) committing=(\\S*) witness=(\\S+/\\d+/\\d+)?");
  private static final Pattern THREADS_AND_SPACE = Pattern.compile("#\\d+|\\s");

  private static final String SELECT =
      "SELECT UNIX_TIMESTAMP(), @@global.server_id, @@global.sync_binlog=1 AND @@global.innodb_flush_log_at_trx_commit IN (1,3), ";
  private static final String OF_MARIADB = SELECT + "'', @@global.gtid_binlog_state, TRUE";

  /** A GTID moves from the first set to the second, so in this order none is missed. */
  private static final String OF_MYSQL =
      SELECT + "@@global.gtid_owned, @@global.gtid_executed, @@global.gtid_mode='ON'";

  private record Variables(
      long second, long serverId, boolean durable, String committing, String logged) {}

  /** {@code witness} must have been read from the binlog before this call. */
  static BinlogBound read(Connection connection, ServerInfo server, @Nullable GtidStamp witness)
      throws SQLException {
    Variables now =
        Sql.query(
                connection,
                server.mariaDb() ? OF_MARIADB : OF_MYSQL,
                row ->
                    new Variables(
                        row.getLong(1),
                        row.getLong(2),
                        row.getBoolean(3),
                        gtids(row, 4),
                        gtids(row, 5)))
            .get(0);
    return new BinlogBound(
            BinlogStatus.of(connection).end(server.identity()),
            now.second(),
            now.serverId(),
            now.durable(),
            now.logged(),
            now.committing(),
            null)
        .witnessedBy(witness);
  }

  /** Null if the text is no bound. */
  static @Nullable BinlogBound parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    return new BinlogBound(
        new BinlogPosition(parts.group(1), parts.group(2), Long.parseLong(parts.group(3)), 0),
        Long.parseLong(parts.group(4)),
        Long.parseLong(parts.group(5)),
        Boolean.parseBoolean(parts.group(6)),
        parts.group(7),
        parts.group(8),
        parts.group(9) == null ? null : GtidStamp.parse(parts.group(9)));
  }

  String text() {
    return end.server()
        + " "
        + end.file()
        + " "
        + end.offset()
        + " time="
        + second
        + " id="
        + serverId
        + " durable="
        + durable
        + " gtids="
        + logged
        + " committing="
        + committing
        + " witness="
        + (witness == null ? "" : witness.text());
  }

  /** All that a read may have shown. */
  GtidSet shown() {
    return new GtidSet(logged + "," + committing);
  }

  /** {@code known} must lie before the end. A replica's clock may be behind its time. */
  BinlogBound witnessedBy(@Nullable GtidStamp known) {
    return new BinlogBound(
        end,
        known == null ? second : Math.max(second, known.second()),
        serverId,
        durable,
        logged,
        committing,
        known);
  }

  BinlogBound notDurable() {
    return new BinlogBound(end, second, serverId, false, logged, committing, witness);
  }

  private static String gtids(ResultSet row, int column) throws SQLException {
    return row.getBoolean(6) ? THREADS_AND_SPACE.matcher(row.getString(column)).replaceAll("") : "";
  }
}
