package io.distributary.sink.handoff;

import io.distributary.base.HeapLimit;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageDecoder;
import io.distributary.protocol.Origin;
import io.distributary.sink.input.InputFormat;
import io.distributary.sink.input.KnownColumns;
import io.distributary.sink.state.Position;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record on its way to the writer.
 *
 * @param topic after any transform
 * @param messages null if decoding failed, or was put off: the record will likely be skipped, or it
 *     needs its target's columns
 * @param failure thrown by the writer at the record's turn, once all before it are written
 * @param kept null after {@link #withoutRecord}
 * @param datasetValue the record's value if it has an origin, in case it has to wait on disk
 */
public record IncomingRecord(
    PartitionClaim claim,
    String topic,
    long offset,
    long timestamp,
    Discontinuity precededBy,
    @Nullable Origin origin,
    DatasetHeaders headers,
    @Nullable List<Message> messages,
    @Nullable RuntimeException failure,
    @Nullable SinkRecord kept,
    @Nullable Object datasetValue) {
  private IncomingRecord(
      PartitionClaim claim,
      SinkRecord record,
      Discontinuity precededBy,
      @Nullable Origin origin,
      @Nullable List<Message> messages,
      @Nullable RuntimeException failure) {
    this(
        claim,
        record.topic(),
        record.originalKafkaOffset(),
        timestampOf(record),
        precededBy,
        origin,
        origin == null ? DatasetHeaders.NONE : DatasetHeaders.of(record),
        messages,
        failure,
        record,
        origin == null ? null : record.value());
  }

  public static IncomingRecord undecoded(
      PartitionClaim claim, SinkRecord record, Discontinuity precededBy, @Nullable Origin origin) {
    return new IncomingRecord(claim, record, precededBy, origin, null, null);
  }

  public static IncomingRecord decode(
      PartitionClaim claim, SinkRecord record, Discontinuity precededBy, InputFormat format) {
    if (record.value() instanceof byte[] bytes && bytes.length > HeapLimit.LARGEST_MESSAGE_BYTES) {
      // No bad record: it is the worker that must change. Nothing of it is kept.
      RuntimeException stop = new ConnectException(HeapLimit.refusal(bytes.length));
      return new IncomingRecord(
          claim,
          record.topic(),
          record.originalKafkaOffset(),
          timestampOf(record),
          precededBy,
          null,
          DatasetHeaders.NONE,
          null,
          stop,
          null,
          null);
    }
    try {
      List<Message> messages = format.decode(record);
      Origin origin = messages.isEmpty() ? null : messages.get(0).origin();
      return new IncomingRecord(claim, record, precededBy, origin, messages, null);
    } catch (KnownColumns.NotYetKnown e) {
      return undecoded(claim, record, precededBy, null);
    } catch (RuntimeException e) {
      Origin origin =
          e instanceof BadRecordException && record.value() instanceof byte[] bytes
              ? MessageDecoder.originOf(bytes)
              : null;
      return new IncomingRecord(claim, record, precededBy, origin, null, e);
    }
  }

  public boolean isUndecoded() {
    return messages == null && failure == null;
  }

  /** The messages of a record that has been decoded. If that failed, it throws the failure. */
  public List<Message> readMessages() {
    if (failure != null) {
      throw failure;
    }
    return Objects.requireNonNull(messages);
  }

  /** Makes up for decoding that was put off. */
  public IncomingRecord decoded(InputFormat format) {
    return isUndecoded() ? decode(claim, record(), precededBy, format) : this;
  }

  /**
   * Lets go of a decoded record, which only a dead letter would need. Connect's wrappers are a
   * third of what the collector must move while a batch waits.
   */
  public IncomingRecord withoutRecord() {
    return messages == null
        ? this
        : new IncomingRecord(
            claim,
            topic,
            offset,
            timestamp,
            precededBy,
            origin,
            headers,
            messages,
            null,
            null,
            datasetValue);
  }

  public SinkRecord record() {
    return Objects.requireNonNull(kept);
  }

  public static long timestampOf(SinkRecord record) {
    Long timestamp = record.timestamp();
    return timestamp == null ? Position.UNKNOWN : timestamp;
  }

  /** How errors name the record. */
  public String coordinates() {
    return "topic %s, partition %d, offset %d"
        .formatted(claim.partition.topic(), claim.partition.partition(), offset);
  }
}
