package io.distributary.source.kafka;

import io.distributary.protocol.Limits;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * How large a dataset's records may be.
 *
 * @param originBytes the part of each message's origin that never changes
 */
record MessageLimits(TopicProducer producer, TopicFacts topic, int originBytes) {
  /** What Kafka adds to a lone record, at most. */
  private static final int FRAMING_BYTES = 128;

  /** Compression adds less than a byte to this many that it cannot shrink. */
  private static final int BYTES_PER_ADDED_BYTE = 1024;

  /** A sequence number, a snapshot's id and a time, with their names, at most. */
  private static final int ORIGIN_NUMBERS_BYTES = 80;

  boolean hasRoomFor(TextHeader mark, ProducerRecord<byte[], byte[]> row) {
    int bytes = row.key().length + row.value().length + mark.bytes();
    for (Header header : row.headers()) {
      bytes += header.value().length;
    }
    return spareBytes(bytes) >= 0;
  }

  long spareBytes(int recordBytes) {
    return Math.min(producer.maxRequestBytes(), topic.maxMessageBytes())
        - FRAMING_BYTES
        - recordBytes
        - recordBytes / BYTES_PER_ADDED_BYTE;
  }

  /**
   * Which limit a message is past, or null. It reckons with the longest origin, so that a row gets
   * the same answer in a snapshot and as a change.
   */
  @Nullable String excessOf(int messageBytes, int keyBytes) {
    long valueBytes = (long) originBytes + ORIGIN_NUMBERS_BYTES + messageBytes;
    long size = valueBytes + keyBytes + FRAMING_BYTES + valueBytes / BYTES_PER_ADDED_BYTE;
    String limit;
    if (valueBytes > Limits.MESSAGE_BYTES) {
      limit = "the protocol's limit of " + Limits.MESSAGE_BYTES;
    } else if (size > producer.maxRequestBytes()) {
      limit =
          "the producer's limit of "
              + producer.maxRequestBytes()
              + "; raise kafka.max.request.size or kafka.buffer.memory";
    } else if (size > topic.maxMessageBytes()) {
      limit =
          "the limit of "
              + topic.maxMessageBytes()
              + "; raise max.message.bytes of the topic "
              + topic.name();
    } else {
      return null;
    }
    return "it takes " + size + " bytes, past " + limit;
  }
}
