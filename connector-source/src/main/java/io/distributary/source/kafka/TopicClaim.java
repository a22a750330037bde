package io.distributary.source.kafka;

import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageEncoder;
import io.distributary.protocol.Origin;
import io.distributary.source.dataset.DatasetSpec;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Decides between sources that find a topic empty at the same moment. Each sends a claim to the
 * first partition, and the one that lands first has the topic.
 *
 * <p>A claim is a heartbeat with epoch 0 and sequence number 0, so readers drop any but the first
 * as a repeat. Its identity is in a header, where a sink cannot take a loser's for the topic's.
 * Being harmless, a claim also serves to try whether a topic takes the source's records.
 */
public final class TopicClaim {
  private static final long EPOCH = 0;

  private static final String HEADER = "distributary.claim";
  private static final long PENDING = Long.MIN_VALUE;

  private final long expectedOffset;
  private volatile long offset = PENDING;

  /** Sends the claim. {@code topic} is as it was when no dataset was found in it. */
  public TopicClaim(
      TopicProducer producer, TopicFacts topic, DatasetSpec dataset, String identity, long nowMs) {
    this.expectedOffset = topic.ends().get(0);
    Location table = new Location.MySql(dataset.table().db(), dataset.table().table(), null);
    Message heartbeat =
        new Message(table, Action.HEARTBEAT, new Entity.Heartbeat(0))
            .withOrigin(new Origin(dataset.name(), EPOCH, 0, Origin.NONE, nowMs));
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(
            topic.name(),
            0,
            nowMs,
            null,
            MessageEncoder.encode(heartbeat),
            List.of(new TextHeader(HEADER, identity)));
    producer.send(
        record,
        (written, failure) -> {
          if (producer.completed(written, failure)) {
            offset = written.offset();
          }
        });
  }

  /** The identity that the record claims its topic for, or null if it is no claim. */
  public static @Nullable String identityIn(ConsumerRecord<byte[], byte[]> record) {
    return TextHeader.read(record, HEADER);
  }

  public boolean hasLanded() {
    return offset != PENDING;
  }

  public boolean cameFirst() {
    return offset == expectedOffset;
  }
}
