package io.distributary.source.capture.binlog;

/** Reads from a query event in which character set the client wrote the statement. */
final class ClientCharset {
  // The codes of the status variables that both servers write first.
  private static final int FLAGS = 0;
  private static final int SQL_MODE = 1;
  private static final int AUTO_INCREMENT = 3;
  private static final int CHARSETS = 4;
  private static final int CATALOG = 6;

  private ClientCharset() {}

  /** False also if the event's status variables do not tell. */
  static boolean isUtf8(EventBytes variables) {
    while (variables.remaining() > 0) {
      switch (variables.nextByte()) {
        case FLAGS, AUTO_INCREMENT -> variables.skip(Integer.BYTES);
        case SQL_MODE -> variables.skip(Long.BYTES);
        case CATALOG -> variables.skip(variables.nextByte());
        case CHARSETS -> {
          return isUtf8Collation(variables.littleEndian(2));
        }
        default -> {
          return false;
        }
      }
    }
    return false;
  }

  /** The general and binary ones, the older Unicode ones, MySQL's 0900 and MariaDB's uca1400. */
  private static boolean isUtf8Collation(long id) {
    return id == 33
        || id == 45
        || id == 46
        || id == 83
        || (id >= 192 && id <= 247)
        || (id >= 255 && id <= 323)
        || (id >= 2048 && id <= 2559);
  }
}
