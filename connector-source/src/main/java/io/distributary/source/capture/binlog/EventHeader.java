package io.distributary.source.capture.binlog;

/**
 * What every binlog event starts with.
 *
 * @param seconds since the epoch; 0 in an event that is in no file
 * @param bodyBytes with any checksum
 * @param nextOffset 0 in an event that is in no file, or within a compressed transaction
 */
record EventHeader(
    long seconds, int type, long serverId, long bodyBytes, long nextOffset, boolean ignorable) {
  static final int BYTES = 19;

  private static final int IGNORABLE_FLAG = 0x80;
  private static final int CRC32_BYTES = 4;
  private static final int CHECKSUM_IS_CRC32 = 1;

  static EventHeader read(byte[] bytes) {
    EventBytes fields = new EventBytes(bytes, 0, BYTES);
    return new EventHeader(
        fields.littleEndian(4),
        fields.nextByte(),
        fields.littleEndian(4),
        fields.littleEndian(4) - BYTES,
        fields.littleEndian(4),
        (fields.littleEndian(2) & IGNORABLE_FLAG) != 0);
  }

  /**
   * A format description ends with the kind of its file's checksums, and room for one of its own.
   */
  static int checksumBytes(EventBytes formatDescription) {
    formatDescription.skip(formatDescription.remaining() - CRC32_BYTES - 1);
    return formatDescription.nextByte() == CHECKSUM_IS_CRC32 ? CRC32_BYTES : 0;
  }

  long offset() {
    return nextOffset - bodyBytes - BYTES;
  }
}
