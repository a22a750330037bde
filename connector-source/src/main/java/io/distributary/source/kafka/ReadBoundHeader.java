package io.distributary.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.BitSet;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Tells a successor how far the reads behind a dataset's messages had come, in case the task dies
 * before it saves that. A row's message has it if its partition has not been told the latest.
 */
public final class ReadBoundHeader {
  private static final String KEY = "distributary.read";

  /**
   * For a message that has no room for more. It fits in what is set aside for a record's framing.
   */
  private static final List<Header> UNKNOWN = List.of(new TextHeader(KEY, ""));

  private final BitSet untold = new BitSet();
  private final int partitions;
  private String bound = "";
  private List<Header> headers = UNKNOWN;
  private int bytes;

  ReadBoundHeader(int partitions) {
    this.partitions = partitions;
  }

  /** Null if the record has none, and empty if its bound is not known. */
  public static @Nullable String in(ConsumerRecord<byte[], byte[]> record) {
    return TextHeader.read(record, KEY);
  }

  void update(String latest) {
    if (!latest.equals(bound)) {
      bound = latest;
      headers = List.of(new TextHeader(KEY, latest));
      bytes = latest.getBytes(UTF_8).length;
      untold.set(0, partitions);
    }
  }

  /** The headers of the partition's next message, which can grow by so many bytes. */
  @Nullable List<Header> next(int partition, long spareBytes) {
    if (!untold.get(partition)) {
      return null;
    }
    if (bytes > spareBytes) {
      return UNKNOWN;
    }
    untold.clear(partition);
    return headers;
  }
}
