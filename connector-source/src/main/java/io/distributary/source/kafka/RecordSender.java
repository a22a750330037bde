package io.distributary.source.kafka;

import java.time.Duration;
import java.util.Collection;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;

/** An idempotent producer: each partition gets its records once, and calls back, in order. */
public interface RecordSender {
  /** A failure goes to the callback, or is thrown as a KafkaException. */
  void send(ProducerRecord<byte[], byte[]> record, Callback callback);

  long maxRequestBytes();

  /** Spares the first record to each of these topics the wait for a look at it. */
  default void lookUp(Collection<String> topics) throws InterruptedException {}

  /**
   * From now on, puts no records together that a topic with this limit would refuse. Returns
   * whether records in flight may have failed for that.
   */
  default boolean keepBatchesWithin(long maxMessageBytes) {
    return false;
  }

  /** Gives what has been sent this long to arrive, and sends nothing afterwards. */
  void close(Duration patience);
}
