package io.distributary.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A Kafka header in UTF-8. */
record TextHeader(String key, String text) implements Header {
  /** Null if the record has no such header. */
  static @Nullable String read(ConsumerRecord<byte[], byte[]> record, String key) {
    Header header = record.headers().lastHeader(key);
    return header == null || header.value() == null ? null : new String(header.value(), UTF_8);
  }

  /** About what it adds to a record. */
  int bytes() {
    return key.length() + value().length;
  }

  @Override
  public byte[] value() {
    return text.getBytes(UTF_8);
  }
}
