package io.distributary.source.capture.binlog;

/** The type codes in the headers of binlog events. Those from 160 on are MariaDB's. */
final class EventType {
  static final int QUERY = 2;
  static final int STOP = 3;
  static final int ROTATE = 4;
  static final int INTVAR = 5;
  static final int APPEND_BLOCK = 9;
  static final int DELETE_FILE = 11;
  static final int RAND = 13;
  static final int USER_VAR = 14;
  static final int FORMAT_DESCRIPTION = 15;
  static final int XID = 16;
  static final int BEGIN_LOAD_QUERY = 17;
  static final int EXECUTE_LOAD_QUERY = 18;
  static final int TABLE_MAP = 19;
  static final int WRITE_ROWS_V1 = 23;
  static final int UPDATE_ROWS_V1 = 24;
  static final int DELETE_ROWS_V1 = 25;
  static final int INCIDENT = 26;
  static final int HEARTBEAT = 27;
  static final int IGNORABLE = 28;
  static final int ROWS_QUERY = 29;
  static final int WRITE_ROWS = 30;
  static final int UPDATE_ROWS = 31;
  static final int DELETE_ROWS = 32;
  static final int GTID = 33;
  static final int ANONYMOUS_GTID = 34;
  static final int PREVIOUS_GTIDS = 35;
  static final int TRANSACTION_CONTEXT = 36;
  static final int VIEW_CHANGE = 37;
  static final int XA_PREPARE = 38;
  static final int PARTIAL_UPDATE_ROWS = 39;
  static final int TRANSACTION_PAYLOAD = 40;
  static final int HEARTBEAT_V2 = 41;
  static final int GTID_TAGGED = 42;
  static final int ANNOTATE_ROWS = 160;
  static final int BINLOG_CHECKPOINT = 161;
  static final int MARIADB_GTID = 162;
  static final int MARIADB_GTID_LIST = 163;
  static final int START_ENCRYPTION = 164;
  static final int QUERY_COMPRESSED = 165;
  static final int WRITE_ROWS_COMPRESSED_V1 = 166;
  static final int UPDATE_ROWS_COMPRESSED_V1 = 167;
  static final int DELETE_ROWS_COMPRESSED_V1 = 168;
  static final int WRITE_ROWS_COMPRESSED = 169;
  static final int UPDATE_ROWS_COMPRESSED = 170;
  static final int DELETE_ROWS_COMPRESSED = 171;

  private EventType() {}

  /** Whether events of this type change no row, and stand between transactions. */
  static boolean standsAlone(int type) {
    return switch (type) {
      case PREVIOUS_GTIDS, MARIADB_GTID_LIST, BINLOG_CHECKPOINT, START_ENCRYPTION -> true;
      default -> false;
    };
  }

  /** Whether events of this type are known to change no row and to end no transaction. */
  static boolean isIrrelevant(int type) {
    return switch (type) {
      // The variables and files of a statement, which is judged by its own event.
      case INTVAR, RAND, USER_VAR, BEGIN_LOAD_QUERY, APPEND_BLOCK, DELETE_FILE -> true;

      case HEARTBEAT, HEARTBEAT_V2, IGNORABLE, ROWS_QUERY, ANNOTATE_ROWS -> true;
      case TRANSACTION_CONTEXT, VIEW_CHANGE -> true;
      default -> false;
    };
  }

  /** Whether a row event has a block of extra data, led by its length, before its columns. */
  static boolean hasExtraData(int type) {
    return switch (type) {
      case WRITE_ROWS, UPDATE_ROWS, DELETE_ROWS, PARTIAL_UPDATE_ROWS -> true;
      case WRITE_ROWS_COMPRESSED, UPDATE_ROWS_COMPRESSED, DELETE_ROWS_COMPRESSED -> true;
      default -> false;
    };
  }

  static boolean isCompressed(int type) {
    return type >= QUERY_COMPRESSED && type <= DELETE_ROWS_COMPRESSED;
  }
}
