package io.distributary.source.kafka;

import io.distributary.base.UnavailableException;
import io.distributary.protocol.Limits;
import io.distributary.source.config.SourceConfig;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * A task's producer. It is the task's own because a plugin cannot set up the worker's, which sends
 * one 16 KB batch at a time and may duplicate it. After a failure nothing more counts as
 * acknowledged, and the task starts over from what it has saved.
 */
public final class Outlet implements AutoCloseable {
  /** The protocol's largest message, with its key and framing. */
  static final int LARGEST_REQUEST = Limits.MESSAGE_BYTES + 64 * 1024;

  /** Enough to keep the brokers busy, yet little for a change to queue behind. */
  private static final long WINDOW_BYTES = 2 * 1024 * 1024;

  private static final String MAX_REQUEST_SIZE = "max.request.size";

  private final Producer<byte[], byte[]> producer;
  private final long maxRequestBytes;
  private final AtomicLong unacknowledgedBytes = new AtomicLong();
  private volatile @Nullable Exception failure;
  private volatile @Nullable Thread waiter;

  public Outlet(SourceConfig config) {
    Map<String, Object> settings = new HashMap<>();
    settings.put("batch.size", 256 * 1024);
    settings.put("linger.ms", 1);
    settings.put("compression.type", "lz4");
    settings.put("send.buffer.bytes", -1);
    settings.put("max.block.ms", 10_000);
    settings.put("delivery.timeout.ms", Integer.MAX_VALUE);
    settings.put(MAX_REQUEST_SIZE, LARGEST_REQUEST);
    settings.putAll(config.texts("producer.override."));
    settings.putAll(config.texts("kafka."));
    settings.put("acks", "all");
    settings.put("enable.idempotence", true);
    settings.remove("transactional.id");
    try {
      this.producer =
          new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    } catch (KafkaException e) {
      throw KafkaFailures.of(
          "set up a producer from the kafka.* settings", SourceConfig.BOOTSTRAP_SERVERS, e);
    }
    this.maxRequestBytes = Long.parseLong(String.valueOf(settings.get(MAX_REQUEST_SIZE)).strip());
  }

  /** Whether more may be read. Waits up to this long for it. */
  public boolean awaitRoom(long ms) {
    waiter = Thread.currentThread();
    if (!hasRoom()) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(ms));
    }
    waiter = null;
    requireHealthy();
    return hasRoom();
  }

  public boolean hasRoom() {
    return unacknowledgedBytes.get() < WINDOW_BYTES;
  }

  /** Gives what has been sent this long to arrive, and sends nothing afterwards. */
  public void finish(Duration patience) {
    producer.close(patience);
  }

  @Override
  public void close() {
    finish(Duration.ZERO);
  }

  long maxRequestBytes() {
    return maxRequestBytes;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  void send(ProducerRecord<byte[], byte[]> record, Callback callback) {
    unacknowledgedBytes.addAndGet(record.value().length);
    try {
      producer.send(record, callback);
    } catch (KafkaException e) {
      failed(e);
    }
    requireHealthy();
  }

  /** Returns whether it still counts. */
  boolean acknowledged(int bytes) {
    if (unacknowledgedBytes.addAndGet(-bytes) < WINDOW_BYTES / 2 && waiter != null) {
      LockSupport.unpark(waiter);
      waiter = null;
    }
    return failure == null;
  }

  synchronized void failed(Exception cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  private void requireHealthy() {
    Exception cause = failure;
    if (cause instanceof RecordTooLargeException) {
      throw new ConnectException(
          "Kafka refused a row as too large; raise the topic's max.message.bytes or kafka.buffer.memory. "
              + cause.getMessage());
    }
    // The brokers forget a producer's sequence numbers with a topic's records.
    if (cause instanceof OutOfOrderSequenceException) {
      throw new UnavailableException("Cannot publish: " + cause);
    }
    if (cause != null) {
      throw KafkaFailures.of("publish", SourceConfig.BOOTSTRAP_SERVERS, cause);
    }
  }
}
