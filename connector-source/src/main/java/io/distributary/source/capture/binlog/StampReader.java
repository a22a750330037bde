package io.distributary.source.capture.binlog;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads each transaction's {@link GtidStamp}. A replica may give a GTID event a time of its own, so
 * the time is MySQL's original commit time, or on MariaDB that of the transaction's first
 * statement.
 */
final class StampReader {
  private static final int LOGICAL_CLOCK_BYTES = 17;
  private static final int MICROS_BYTES = 7;
  private static final long ORIGINAL_FOLLOWS = 1L << 55;
  private static final int IMMEDIATE_TIME_FIELD = 6;
  private static final int ORIGINAL_TIME_FIELD = 7;

  private @Nullable Gtid awaitingTime;
  private volatile @Nullable GtidStamp latest;

  /** Takes the event that opens a transaction, and returns its GTID if it has one. */
  @Nullable Gtid begin(EventHeader header, EventBytes event) {
    return switch (header.type()) {
      case EventType.GTID -> stamp(Gtid.read(event), commitMicros(event));
      case EventType.GTID_TAGGED -> stamp(Gtid.readTagged(event), taggedCommitMicros(event));
      case EventType.MARIADB_GTID -> {
        long number = event.littleEndian(8);
        awaitingTime = Gtid.ofMariaDb(event.littleEndian(4), header.serverId(), number);
        yield awaitingTime;
      }
      default -> null;
    };
  }

  /** Takes the header of any event. */
  void pass(EventHeader header) {
    Gtid gtid = awaitingTime;
    int type = header.type();
    if (gtid != null
        && (type == EventType.TABLE_MAP
            || type == EventType.QUERY
            || type == EventType.QUERY_COMPRESSED)) {
      latest = new GtidStamp(gtid, header.seconds());
      awaitingTime = null;
    }
  }

  /** Any thread may call it. */
  @Nullable GtidStamp latest() {
    return latest;
  }

  private Gtid stamp(Gtid gtid, long micros) {
    latest = new GtidStamp(gtid, TimeUnit.MICROSECONDS.toSeconds(micros));
    return gtid;
  }

  private static long commitMicros(EventBytes event) {
    event.skip(LOGICAL_CLOCK_BYTES);
    long immediate = event.littleEndian(MICROS_BYTES);
    return (immediate & ORIGINAL_FOLLOWS) == 0 ? immediate : event.littleEndian(MICROS_BYTES);
  }

  /** The original time is left out where it equals the immediate one. */
  private static long taggedCommitMicros(EventBytes event) {
    long micros = 0;
    for (long field = event.variableLength();
        field <= ORIGINAL_TIME_FIELD;
        field = event.variableLength()) {
      long value = event.variableLength();
      micros = field >= IMMEDIATE_TIME_FIELD ? value : micros;
    }
    return micros;
  }
}
