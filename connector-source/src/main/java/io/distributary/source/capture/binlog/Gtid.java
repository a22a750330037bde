package io.distributary.source.capture.binlog;

import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * A transaction's global id.
 *
 * @param source on MySQL the server's UUID, and after a colon any tag; on MariaDB the domain and
 *     the server's id, with a hyphen between them
 */
record Gtid(String source, long number) {
  static final int UUID_BYTES = 16;
  private static final int UUID_FIELD = 1;
  private static final int NUMBER_FIELD = 2;
  private static final int TAG_FIELD = 3;

  static Gtid ofMariaDb(long domain, long serverId, long number) {
    return new Gtid(domain + "-" + serverId, number);
  }

  static Gtid read(EventBytes event) {
    // The flags.
    event.skip(1);
    return new Gtid(uuid(event.copy(UUID_BYTES)), event.littleEndian(8));
  }

  /** Its event has a version, a size and an id, and then each field after its own id. */
  static Gtid readTagged(EventBytes event) {
    for (int i = 0; i < 3; i++) {
      event.variableLength();
    }
    byte[] uuid = new byte[UUID_BYTES];
    long number = 0;
    for (long field = event.variableLength(); field != TAG_FIELD; field = event.variableLength()) {
      if (field == UUID_FIELD) {
        for (int i = 0; i < uuid.length; i++) {
          uuid[i] = (byte) event.variableLength();
        }
      } else {
        long value = event.variableLength();
        // The lowest bit is the sign.
        number = field == NUMBER_FIELD ? value >>> 1 : number;
      }
    }
    return new Gtid(uuid(uuid) + ":" + event.text((int) event.variableLength()), number);
  }

  static String uuid(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(), halves.getLong()).toString();
  }
}
