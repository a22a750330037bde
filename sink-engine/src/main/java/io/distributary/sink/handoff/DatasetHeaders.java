package io.distributary.sink.handoff;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.CutMark;
import io.distributary.protocol.Origin;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * What a source says in a record's Kafka headers.
 *
 * @param marksCuts whether the record has the header of {@link CutMark}, with or without a mark
 * @param servedWait see {@link Origin#WAIT_HEADER}; 0 if it has none
 */
public record DatasetHeaders(boolean marksCuts, @Nullable CutMark mark, long servedWait) {
  public static final DatasetHeaders NONE = new DatasetHeaders(false, null, 0);

  /** Takes the values as Connect's default header converter leaves them, or as bytes. */
  static DatasetHeaders of(SinkRecord record) {
    if (record.headers().isEmpty()) {
      return NONE;
    }
    String cut = textOf(record, CutMark.HEADER);
    String wait = textOf(record, Origin.WAIT_HEADER);
    return new DatasetHeaders(
        cut != null,
        cut == null ? null : CutMark.parse(cut),
        wait != null && wait.matches("\\d{1,18}") ? Long.parseLong(wait) : 0);
  }

  private static @Nullable String textOf(SinkRecord record, String key) {
    Header header = record.headers().lastWithName(key);
    if (header == null) {
      return null;
    }
    return header.value() instanceof byte[] bytes
        ? new String(bytes, UTF_8)
        : String.valueOf(header.value());
  }
}
