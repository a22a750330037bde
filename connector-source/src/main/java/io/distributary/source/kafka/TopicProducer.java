package io.distributary.source.kafka;

import io.distributary.base.UnavailableException;
import io.distributary.source.config.SourceConfig;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * One dataset's use of the {@link TaskProducer}. A failure that concerns only its topic closes it,
 * and leaves the other datasets alone. Once it is closed it sends nothing, nothing more counts as
 * acknowledged, and what it has in flight takes none of the task's room.
 */
public final class TopicProducer implements AutoCloseable {
  /** So far below zero that no later send or acknowledgement brings the count back. */
  private static final long CLOSED = Long.MIN_VALUE / 2;

  private final TaskProducer producer;
  private final AtomicLong unacknowledgedBytes = new AtomicLong();
  private volatile @Nullable RuntimeException failure;

  public TopicProducer(TaskProducer producer) {
    this.producer = producer;
  }

  /** Why the topic took no more records. It is a SettingException unless another try may work. */
  public @Nullable RuntimeException failure() {
    return failure;
  }

  @Override
  public void close() {
    producer.release(Math.max(0, unacknowledgedBytes.getAndSet(CLOSED)));
  }

  long maxRequestBytes() {
    return producer.maxRequestBytes();
  }

  void keepBatchesWithin(long maxMessageBytes) {
    producer.keepBatchesWithin(maxMessageBytes);
  }

  /** The callback must pass its arguments to {@link #completed}. */
  void send(ProducerRecord<byte[], byte[]> record, Callback callback) {
    if (unacknowledgedBytes.addAndGet(record.value().length) >= 0) {
      producer.send(record, callback);
    }
  }

  /** Takes a record's outcome, and returns whether the record counts as acknowledged. */
  boolean completed(RecordMetadata written, @Nullable Exception cause) {
    if (cause == null) {
      return unacknowledgedBytes.addAndGet(-written.serializedValueSize()) >= 0
          && producer.completed(written, null);
    }
    if (unacknowledgedBytes.get() >= 0) {
      if (concernsOneTopic(cause)) {
        // The brokers forget a producer's sequence numbers with a topic's records. And the next try
        // knows a limit that was lowered, and withholds the row.
        failure =
            cause instanceof OutOfOrderSequenceException || cause instanceof RecordTooLargeException
                ? new UnavailableException("Cannot publish: " + cause)
                : KafkaFailures.of("publish", SourceConfig.BOOTSTRAP_SERVERS, cause);
        close();
      } else {
        producer.completed(written, cause);
      }
    }
    return false;
  }

  private static boolean concernsOneTopic(Exception cause) {
    return cause instanceof TopicAuthorizationException
        || cause instanceof InvalidTopicException
        || cause instanceof RecordTooLargeException
        // A row that is larger than the topic's segment.bytes.
        || cause instanceof RecordBatchTooLargeException
        // A compacted topic refuses records without a key.
        || cause instanceof InvalidRecordException
        || cause instanceof OutOfOrderSequenceException
        || cause instanceof UnknownTopicOrPartitionException
        || cause.getCause() instanceof UnknownTopicOrPartitionException;
  }
}
