package io.distributary.sink.handoff;

import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.Row;
import java.util.List;
import org.apache.kafka.connect.sink.SinkRecord;

/** About how many bytes of heap a record takes while it waits for the writer. */
public final class HeapEstimate {
  // The sizes of the objects around the text, with compressed references.
  private static final long OUR_WRAPPERS = 320;
  private static final int CONNECTS_WRAPPERS = 320;
  private static final int PRIMARY_KEY = 224;
  private static final long PER_COLUMN = 8;
  private static final int PER_CONVERTED_BYTE = 5;

  private HeapEstimate() {}

  /** For a dataset's record, whose row is a slice of the record's bytes. */
  public static long ofHeld(IncomingRecord incoming) {
    SinkRecord kept = incoming.kept();
    if (kept != null) {
      return of(kept, incoming);
    }
    return OUR_WRAPPERS
        + PRIMARY_KEY
        + (incoming.readMessages().get(0).entity() instanceof Row row
            ? PER_COLUMN * row.size() + row.json().array().length
            : OUR_WRAPPERS)
        + (incoming.datasetValue() instanceof String text ? 2L * text.length() : 0);
  }

  public static long of(SinkRecord record, IncomingRecord incoming) {
    long wrappers = OUR_WRAPPERS + (incoming.kept() == null ? 0 : CONNECTS_WRAPPERS);
    long json = 0;
    List<Message> messages = incoming.messages();
    for (int at = 0; messages != null && at < messages.size(); at++) {
      Message message = messages.get(at);
      if (message.location() instanceof Location.MySql table && table.key() != null) {
        wrappers += PRIMARY_KEY;
      }
      if (message.entity() instanceof Row row) {
        wrappers += PER_COLUMN * row.size();
        json += row.json().array().length;
      } else {
        json += OUR_WRAPPERS;
      }
    }
    if (record.value() instanceof byte[] bytes) {
      return wrappers + bytes.length;
    }
    return wrappers
        + PER_CONVERTED_BYTE * (record.value() instanceof String text ? text.length() : json);
  }
}
