package io.distributary.source.capture.binlog;

/**
 * A point between two transactions in one server's binlog.
 *
 * @param created the time in the file's header, which tells it from a later file of the same name;
 *     0 if unknown
 */
record BinlogPosition(String server, String file, long offset, long created) {
  static final BinlogPosition BEFORE_ALL = new BinlogPosition("", "", 0, 0);

  BinlogPosition at(long laterOffset) {
    return new BinlogPosition(server, file, laterOffset, created);
  }

  BinlogPosition on(String sameBinlogsServer) {
    return new BinlogPosition(sameBinlogsServer, file, offset, created);
  }

  boolean isBefore(BinlogPosition other) {
    if (file.equals(other.file)) {
      return offset < other.offset;
    }
    // A file's number can outgrow its padding.
    return file.length() == other.file.length()
        ? file.compareTo(other.file) < 0
        : file.length() < other.file.length();
  }
}
