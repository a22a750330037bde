package io.distributary.source.capture.binlog;

/**
 * A transaction's GTID, and its time on the server that first ran it. Replication keeps both.
 * Servers with different histories can give one GTID to different transactions, which the time
 * tells apart.
 */
record GtidStamp(Gtid gtid, long second) {
  static GtidStamp parse(String text) {
    String[] parts = text.split("/", -1);
    return new GtidStamp(new Gtid(parts[0], Long.parseLong(parts[1])), Long.parseLong(parts[2]));
  }

  String text() {
    return gtid.source() + "/" + gtid.number() + "/" + second;
  }
}
