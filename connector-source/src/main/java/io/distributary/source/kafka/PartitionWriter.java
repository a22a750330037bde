package io.distributary.source.kafka;

import io.distributary.source.state.PartitionEnd;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Numbers one partition's messages under one epoch, and checks that each lands at the offset after
 * the one before. The task's thread sends; the producer's calls back for each record, in order.
 */
final class PartitionWriter implements Callback {
  private final TopicProducer producer;
  private final String topic;
  private final Integer partition;
  private final long epoch;
  private long sent;
  private final Deque<ProducerRecord<byte[], byte[]>> keptBack = new ArrayDeque<>(1);

  // The fields below are guarded by this object's lock.
  private final Deque<OffsetJump> jumps = new ArrayDeque<>();
  private final PartitionEnd start;
  private long acknowledged;
  private long nextOffset;

  /** {@code start} is where the dataset's earlier tasks are known to have come. */
  PartitionWriter(
      TopicProducer producer, String topic, int partition, long epoch, PartitionEnd start) {
    this.producer = producer;
    this.topic = topic;
    this.partition = partition;
    this.epoch = epoch;
    this.start = start;
    this.nextOffset = start.offset();
  }

  int number() {
    return partition;
  }

  /** How many messages were sent, which is also the next one's sequence number. */
  long sent() {
    return sent;
  }

  /** It counts as sent, and leaves with the next {@link #sendKeptBack}. */
  void keepBack(
      byte @Nullable [] key, byte[] value, Long timestamp, @Nullable List<Header> headers) {
    sent++;
    keptBack.add(new ProducerRecord<>(topic, partition, timestamp, key, value, headers));
  }

  /** Its headers may still be added to. */
  @Nullable ProducerRecord<byte[], byte[]> lastKeptBack() {
    return keptBack.peekLast();
  }

  void sendKeptBack() {
    while (!keptBack.isEmpty()) {
      producer.send(keptBack.remove(), this);
    }
  }

  @Override
  public void onCompletion(RecordMetadata written, @Nullable Exception failure) {
    if (producer.completed(written, failure)) {
      // The answer to a repeated request may lack the offset.
      landed(written.hasOffset() ? written.offset() : nextOffset());
    }
  }

  /** Whether Kafka has the first {@code count} messages, with no unexplained jump among them. */
  synchronized boolean hasAcknowledged(long count) {
    return acknowledged >= count && jumps.isEmpty();
  }

  synchronized long nextOffset() {
    return nextOffset;
  }

  /** Stops before a jump that is not explained yet, so that a successor would meet it again. */
  synchronized PartitionEnd acknowledgedEnd() {
    return jumps.isEmpty() ? end() : jumps.element().expected();
  }

  /** The oldest jump that is not explained yet. */
  synchronized @Nullable OffsetJump firstJump() {
    return jumps.peek();
  }

  synchronized void firstJumpExplained() {
    jumps.remove();
  }

  private synchronized void landed(long offset) {
    // Kafka may have lost a predecessor's last records, and a task that died may have filled their
    // offsets. So the step from the predecessor to this task is looked at even if it has no gap.
    if (offset != nextOffset || (acknowledged == 0 && start.followsKnownMessage())) {
      jumps.add(new OffsetJump(new TopicPartition(topic, partition), end(), offset));
    }
    nextOffset = offset + 1;
    acknowledged++;
  }

  private PartitionEnd end() {
    return acknowledged == 0 ? start : new PartitionEnd(nextOffset, epoch, acknowledged);
  }
}
