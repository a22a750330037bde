package io.distributary.source.publish;

import io.distributary.protocol.Message;
import io.distributary.protocol.Origin;
import io.distributary.source.kafka.ReadBoundHeader;
import io.distributary.source.kafka.TopicClaim;
import io.distributary.source.kafka.TopicRecordDecoder;
import io.distributary.source.state.MetadataRow;
import io.distributary.source.state.PartitionEnd;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Judges the records between two of a task's own. They belong there if they are what the dataset's
 * earlier tasks sent after their last save, with none missing, or if sinks drop them unseen.
 */
final class PredecessorRecords {
  private final MetadataRow claimed;
  private final String identity;
  private final TopicRecordDecoder decoder = new TopicRecordDecoder();
  private final PartitionEnd start;
  private final Map<Long, String> readBounds = new HashMap<>();
  private long epoch;
  private long nextSeq;
  private boolean allBelong = true;
  private boolean lastAcknowledgedIsReplaced;

  /**
   * {@code claimed} is the row as this task claimed it; {@code start} follows the last acknowledged
   * record, which may be the first that is given.
   */
  PredecessorRecords(MetadataRow claimed, String identity, PartitionEnd start) {
    this.claimed = claimed;
    this.identity = identity;
    this.start = start;
    this.epoch = start.epoch();
    this.nextSeq = start.seq();
  }

  /** Takes the next record, and returns whether it and all before it belong. */
  boolean accept(ConsumerRecord<byte[], byte[]> record) {
    if (record.offset() < start.offset()) {
      Message last = decoder.decode(record);
      Origin origin = last == null ? null : last.origin();
      lastAcknowledgedIsReplaced =
          origin == null || origin.epoch() != start.epoch() || origin.seq() != start.seq() - 1;
    } else if (TopicClaim.identityIn(record) == null) {
      Message message = decoder.decode(record);
      allBelong &= message != null && belongs(message);
      String bound = ReadBoundHeader.in(record);
      if (bound != null
          && message != null
          && message.origin() != null
          && message.origin().epoch() == epoch) {
        readBounds.put(epoch, bound);
      }
    }
    return allBelong;
  }

  boolean lastAcknowledgedIsReplaced() {
    return lastAcknowledgedIsReplaced;
  }

  /** The last of each epoch, which covers its others. */
  Collection<String> readBounds() {
    return readBounds.values();
  }

  boolean allBelong() {
    return allBelong;
  }

  private boolean belongs(Message message) {
    Origin origin = message.origin();
    if (origin == null
        || !origin.dataset().equals(claimed.dataset())
        || origin.epoch() >= claimed.epoch()
        || (message.identity() != null && !message.identity().equals(identity))) {
      return false;
    }
    if (origin.epoch() < epoch) {
      return true;
    }
    boolean follows =
        epoch == Origin.NONE || origin.seq() == (origin.epoch() == epoch ? nextSeq : 0);
    epoch = origin.epoch();
    nextSeq = origin.seq() + 1;
    // A task saves a snapshot's id before it sends it, so a later id is not from this row's tasks.
    return follows && origin.snapshot() <= claimed.state().snapshot();
  }
}
