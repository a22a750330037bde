package io.distributary.source.capture.binlog;

import com.github.luben.zstd.ZstdInputStream;
import io.distributary.source.capture.binlog.MappedTable.RowOperation;
import io.distributary.source.capture.statement.LoggedStatement;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes binlog events apart, and tells a {@link ChangeRecorder} what they say. An event that it
 * cannot read is a doubt. The rows of tables that nobody watches are skipped in the stream.
 */
final class EventReader {
  /** An update of the largest row that can be published fits. */
  static final int LARGEST_EVENT = 40 * 1024 * 1024;

  static final int FLAGS_BYTES = 2;

  private static final int TABLE_ID_BYTES = 6;

  private static final int THREAD_AND_DURATION_BYTES = 8;
  private static final int ERROR_CODE_BYTES = 2;
  private static final int LOAD_FILE_BYTES = 13;

  private static final int END_OF_PAYLOAD_FIELDS = 0;

  private final ChangeRecorder recorder;
  private final TableMaps maps;

  private final StampReader stamps;
  private final byte[] headerBytes = new byte[EventHeader.BYTES];
  private final byte[] usualBody = new byte[64 * 1024];
  private int checksumBytes;

  EventReader(ChangeRecorder recorder, StampReader stamps) {
    this.stamps = stamps;
    this.recorder = recorder;
    this.maps = new TableMaps(recorder::subscriptions);
  }

  void read(InputStream event) throws IOException, InterruptedException {
    read(event, checksumBytes);
  }

  /** The next events come from a new connection, whose first has no checksum. */
  void startOver() {
    checksumBytes = 0;
    maps.endTransaction();
  }

  /** Returns false at the end of the stream. */
  private boolean read(InputStream in, int checksum) throws IOException, InterruptedException {
    if (in.readNBytes(headerBytes, 0, EventHeader.BYTES) < EventHeader.BYTES) {
      return false;
    }
    EventHeader header = EventHeader.read(headerBytes);
    long seconds = header.seconds();
    int type = header.type();
    long size = header.bodyBytes();
    long nextOffset = header.nextOffset();
    stamps.pass(header);
    recorder.beginEvent(seconds);

    switch (type) {
      case EventType.WRITE_ROWS,
          EventType.WRITE_ROWS_V1,
          EventType.WRITE_ROWS_COMPRESSED,
          EventType.WRITE_ROWS_COMPRESSED_V1 ->
          rows(RowOperation.INSERT, type, in, size, checksum);
      case EventType.UPDATE_ROWS,
          EventType.UPDATE_ROWS_V1,
          EventType.UPDATE_ROWS_COMPRESSED,
          EventType.UPDATE_ROWS_COMPRESSED_V1 ->
          rows(RowOperation.UPDATE, type, in, size, checksum);
      case EventType.DELETE_ROWS,
          EventType.DELETE_ROWS_V1,
          EventType.DELETE_ROWS_COMPRESSED,
          EventType.DELETE_ROWS_COMPRESSED_V1 ->
          rows(RowOperation.DELETE, type, in, size, checksum);
      case EventType.PARTIAL_UPDATE_ROWS ->
          rows(RowOperation.PARTIAL_UPDATE, type, in, size, checksum);
      case EventType.QUERY, EventType.QUERY_COMPRESSED, EventType.EXECUTE_LOAD_QUERY ->
          query(type, body(in, size, checksum), nextOffset);
      case EventType.TABLE_MAP -> tableMap(body(in, size, checksum));
      case EventType.ROTATE -> rotate(body(in, size, checksum), seconds);
      case EventType.FORMAT_DESCRIPTION ->
          formatDescription(body(in, size, 0), seconds, nextOffset);
      case EventType.GTID,
          EventType.GTID_TAGGED,
          EventType.ANONYMOUS_GTID,
          EventType.MARIADB_GTID ->
          recorder.beginTransaction(
              header.offset(),
              stamps.begin(header, Objects.requireNonNull(body(in, size, checksum))));
      case EventType.TRANSACTION_PAYLOAD -> payload(body(in, size, checksum), nextOffset);
      case EventType.XA_PREPARE -> xaPrepare(body(in, size, checksum), nextOffset);
      default -> {
        in.skipNBytes(size);
        passOver(type, header.ignorable(), nextOffset);
      }
    }
    return true;
  }

  private void passOver(int type, boolean ignorable, long nextOffset) {
    if (type == EventType.STOP) {
      recorder.serverStopped();
    } else if (type == EventType.INCIDENT) {
      recorder.doubtOutsideTransactions("the binlog has an incident");
      endTransaction(nextOffset);
    } else if (type == EventType.XID || EventType.standsAlone(type)) {
      endTransaction(nextOffset);
    } else if (!ignorable && !EventType.isIrrelevant(type)) {
      recorder.doubtAll("the binlog has an unknown event (type " + type + ")");
    }
  }

  /** Null if it is too large, which is a doubt. It is valid until the next event. */
  private @Nullable EventBytes body(InputStream in, long size, int checksum) throws IOException {
    if (size > LARGEST_EVENT) {
      in.skipNBytes(size);
      recorder.doubtAll("a binlog event is too large to read");
      return null;
    }
    byte[] body = size <= usualBody.length ? usualBody : new byte[(int) size];
    if (in.readNBytes(body, 0, (int) size) < size) {
      throw new EOFException("an event ends early");
    }
    return new EventBytes(body, 0, (int) size - checksum);
  }

  private void rows(RowOperation change, int type, InputStream in, long size, int checksum)
      throws IOException {
    long id = Objects.requireNonNull(body(in, TABLE_ID_BYTES, 0)).littleEndian(TABLE_ID_BYTES);
    TableMaps.Mapping mapping = maps.get(id);
    MappedTable table = mapping == null ? null : mapping.rows();
    boolean isLarge = size > LARGEST_EVENT;
    boolean isPlain = !EventType.isCompressed(type) && change != RowOperation.PARTIAL_UPDATE;
    if (mapping == null || table == null || (isLarge && !isPlain)) {
      in.skipNBytes(size - TABLE_ID_BYTES);
      if (mapping != null && mapping.watched()) {
        recorder.doubtUnreadable(mapping.table());
      }
      return;
    }
    EventBytes event;
    if (isLarge) {
      event = table.shorten(new LargeRowEvent(in, size - TABLE_ID_BYTES - checksum), change, type);
      in.skipNBytes(checksum);
    } else {
      event = body(in, size - TABLE_ID_BYTES, checksum);
    }
    if (event == null) {
      recorder.doubtUnreadable(mapping.table());
      return;
    }
    try {
      event.skip(FLAGS_BYTES);
      if (EventType.hasExtraData(type)) {
        // The length counts its own two bytes.
        event.skip((int) event.littleEndian(2) - 2);
      }
      table.read(change, event, EventType.isCompressed(type), recorder);
    } catch (RuntimeException mayQuoteAValue) {
      recorder.doubtUnreadable(mapping.table());
    }
  }

  private void tableMap(@Nullable EventBytes event) {
    if (event != null) {
      long id = event.littleEndian(TABLE_ID_BYTES);
      event.skip(FLAGS_BYTES);
      maps.put(id, event.copy(event.remaining()));
    }
  }

  private void query(int type, @Nullable EventBytes event, long nextOffset) {
    if (event == null) {
      return;
    }
    event.skip(THREAD_AND_DURATION_BYTES);
    int dbLength = event.nextByte();
    event.skip(ERROR_CODE_BYTES);
    int variablesLength = (int) event.littleEndian(2);
    event.skip(type == EventType.EXECUTE_LOAD_QUERY ? LOAD_FILE_BYTES : 0);
    EventBytes variables = event.slice(variablesLength);
    String db = event.terminatedText(dbLength);
    EventBytes text = EventType.isCompressed(type) ? event.inflate(Integer.MAX_VALUE) : event;
    String sql = text.text(text.remaining());
    // MySQL opens every transaction with it, so it is not worth parsing.
    if (sql.equals("BEGIN")) {
      return;
    }
    LoggedStatement statement = new LoggedStatement(db, sql, ClientCharset.isUtf8(variables));
    recorder.statement(statement);
    if (statement.endsTransaction()) {
      endTransaction(nextOffset);
    }
  }

  private void xaPrepare(@Nullable EventBytes event, long nextOffset) {
    if (event != null && event.nextByte() != 0) {
      recorder.committedInOnePhase();
    }
    endTransaction(nextOffset);
  }

  /** MySQL's compressed transaction: some fields, then its events without checksums. */
  private void payload(@Nullable EventBytes event, long nextOffset)
      throws IOException, InterruptedException {
    if (event == null) {
      return;
    }
    while (event.packed() != END_OF_PAYLOAD_FIELDS) {
      event.skip(event.packed());
    }
    try (InputStream events =
        new ZstdInputStream(new ByteArrayInputStream(event.copy(event.remaining())))) {
      boolean more = true;
      while (more) {
        more = read(events, 0);
      }
    }
    endTransaction(nextOffset);
  }

  /** At the start of each file, the server sends one that is in no file, with the time 0. */
  private void rotate(@Nullable EventBytes event, long seconds) {
    long offset = Objects.requireNonNull(event).littleEndian(8);
    recorder.rotate(event.text(event.remaining()), offset, seconds != 0);
  }

  private void formatDescription(@Nullable EventBytes event, long created, long nextOffset) {
    checksumBytes = EventHeader.checksumBytes(Objects.requireNonNull(event));
    recorder.fileOpened(created);
    recorder.reachBoundary(nextOffset);
  }

  private void endTransaction(long nextOffset) {
    recorder.reachBoundary(nextOffset);
    maps.endTransaction();
  }
}
