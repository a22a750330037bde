package io.distributary.source.capture.binlog;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Reads only which transactions a binlog holds, from the start of one of its files. */
final class GtidScan implements AutoCloseable {
  private final BinlogFiles files;
  private final StampReader stamps = new StampReader();
  private final byte[] headerBytes = new byte[EventHeader.BYTES];
  private DumpConnection dump;
  private BinlogPosition position;
  private int checksumBytes;
  private @Nullable GtidSet earlier;
  private @Nullable Transaction begun;

  /** {@code gtid} is null if it has none. */
  record Transaction(BinlogPosition start, @Nullable Gtid gtid) {}

  /** What a file's first events say: when it was made, and which GTIDs were logged before it. */
  record FileHead(long created, GtidSet earlier) {}

  GtidScan(BinlogFiles files, String file) {
    this.files = files;
    this.position = files.startOf(file);
    this.dump = files.open(position);
  }

  /** Call it first. */
  FileHead head() {
    while (earlier == null) {
      readEvent();
    }
    return new FileHead(position.created(), earlier);
  }

  /** Reads one event, and returns the transaction that it opens, if any. */
  @Nullable Transaction readEvent() {
    begun = null;
    try {
      read(dump.nextEvent());
    } catch (TornFileException neverCommitted) {
      dump.close();
      position = files.startAfter(position.file());
      dump = files.open(position);
      checksumBytes = 0;
    } catch (IOException e) {
      throw DumpConnection.outage(e);
    }
    return begun;
  }

  /** After the last event that was read. */
  BinlogPosition position() {
    return position;
  }

  @Nullable GtidStamp latestStamp() {
    return stamps.latest();
  }

  @Override
  public void close() {
    dump.close();
  }

  private void read(InputStream in) throws IOException {
    in.readNBytes(headerBytes, 0, headerBytes.length);
    EventHeader header = EventHeader.read(headerBytes);
    stamps.pass(header);
    switch (header.type()) {
      case EventType.ROTATE -> {
        EventBytes event = body(in, header, checksumBytes);
        long offset = event.littleEndian(8);
        position = files.startOf(event.text(event.remaining())).at(offset);
        return;
      }
      case EventType.FORMAT_DESCRIPTION -> {
        checksumBytes = EventHeader.checksumBytes(body(in, header, 0));
        position =
            new BinlogPosition(
                position.server(), position.file(), position.offset(), header.seconds());
      }
      case EventType.MARIADB_GTID_LIST ->
          earlier = GtidSet.readList(body(in, header, checksumBytes));
      case EventType.PREVIOUS_GTIDS ->
          earlier = GtidSet.readPrevious(body(in, header, checksumBytes));
      case EventType.GTID,
          EventType.GTID_TAGGED,
          EventType.ANONYMOUS_GTID,
          EventType.MARIADB_GTID ->
          begun =
              new Transaction(
                  position.at(header.offset()),
                  stamps.begin(header, body(in, header, checksumBytes)));
      default -> in.skipNBytes(header.bodyBytes());
    }
    position = position.at(Math.max(position.offset(), header.nextOffset()));
  }

  private static EventBytes body(InputStream in, EventHeader header, int checksum)
      throws IOException {
    byte[] body = in.readNBytes((int) header.bodyBytes());
    return new EventBytes(body, 0, body.length - checksum);
  }
}
