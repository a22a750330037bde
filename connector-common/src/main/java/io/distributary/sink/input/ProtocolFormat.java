package io.distributary.sink.input;

import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageDecoder;
import java.util.List;
import org.apache.kafka.connect.sink.SinkRecord;

/** {@code input.format=protocol}: each record's value is a message. */
public final class ProtocolFormat implements InputFormat {
  private final MessageDecoder decoder = new MessageDecoder();

  @Override
  public List<Message> decode(SinkRecord record) {
    if (record.value() == null) {
      throw new BadRecordException(
          "a tombstone names no location; send a delete message, or set input.format to rows or"
              + " debezium");
    }
    return List.of(decoder.decode(ConnectJson.bytes(record.valueSchema(), record.value())));
  }
}
