package io.distributary.simulation;

import io.distributary.source.kafka.RecordSender;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.SplittableRandom;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.NetworkException;

/** An idempotent producer, whose records land in order but at any later time. */
final class ProducerModel implements RecordSender {
  private final KafkaModel kafka;
  private final Faults faults;
  private final SplittableRandom random;
  private final Deque<Outbound> inFlight = new ArrayDeque<>();
  private boolean closed;
  private boolean broken;

  private record Outbound(ProducerRecord<byte[], byte[]> record, Callback callback) {}

  ProducerModel(KafkaModel kafka, Faults faults, SplittableRandom random) {
    this.kafka = kafka;
    this.faults = faults;
    this.random = random;
    kafka.connect(this);
  }

  @Override
  public void send(ProducerRecord<byte[], byte[]> record, Callback callback) {
    faults.mayInterrupt("a send");
    if (broken) {
      callback.onCompletion(null, new NetworkException("The producer has failed"));
    } else {
      inFlight.add(new Outbound(record, callback));
    }
  }

  @Override
  public long maxRequestBytes() {
    return Integer.MAX_VALUE;
  }

  /** What has left the process by now still lands. */
  @Override
  public void close(Duration patience) {
    if (!patience.isZero()) {
      deliver(inFlight.size());
    }
    for (int unsent = random.nextInt(inFlight.size() + 1); unsent > 0; unsent--) {
      inFlight.removeLast();
    }
    closed = true;
  }

  void deliverSome() {
    deliver(faults.strikes() ? random.nextInt(inFlight.size() + 1) : closed ? 1 : inFlight.size());
  }

  boolean isIdle() {
    return inFlight.isEmpty();
  }

  boolean isDone() {
    return closed && isIdle();
  }

  private void deliver(int count) {
    for (int i = 0; i < count && !inFlight.isEmpty(); i++) {
      Outbound next = inFlight.remove();
      int offset = kafka.append(next.record());
      if (faults.strikes() && random.nextInt(8) == 0) {
        broken = true;
        inFlight.clear();
        next.callback().onCompletion(null, new NetworkException("The reply was lost"));
      } else {
        TopicPartition partition =
            new TopicPartition(next.record().topic(), next.record().partition());
        next.callback()
            .onCompletion(
                new RecordMetadata(partition, offset, 0, 0, 0, next.record().value().length), null);
      }
    }
  }
}
