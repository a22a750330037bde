package io.distributary.source.kafka;

import io.distributary.base.UnavailableException;
import io.distributary.source.config.SourceConfig;
import java.util.Collection;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * What all of a task's datasets send through. It limits what is in flight. After one failure
 * nothing more counts as acknowledged, and the task starts over from what it has saved.
 */
public final class TaskProducer {
  /** Enough to keep the brokers busy, yet little for a change to queue behind. */
  private static final long WINDOW_BYTES = 2 * 1024 * 1024;

  private final RecordSender sender;
  private final AtomicLong unacknowledgedBytes = new AtomicLong();
  private volatile @Nullable Exception failure;
  private volatile @Nullable Thread waiter;

  public TaskProducer(RecordSender sender) {
    this.sender = sender;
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

  /** See {@link RecordSender#lookUp}. */
  public void lookUp(Collection<String> topics) throws InterruptedException {
    sender.lookUp(topics);
  }

  long maxRequestBytes() {
    return sender.maxRequestBytes();
  }

  void keepBatchesWithin(long maxMessageBytes) {
    if (sender.keepBatchesWithin(maxMessageBytes) && failure != null) {
      throw new UnavailableException(
          "A topic's max.message.bytes was lowered with records in flight");
    }
  }

  /** The callback must pass its arguments to {@link #completed}. */
  void send(ProducerRecord<byte[], byte[]> record, Callback callback) {
    unacknowledgedBytes.addAndGet(record.value().length);
    try {
      sender.send(record, callback);
    } catch (KafkaException e) {
      failed(e);
    }
    requireHealthy();
  }

  /** Takes a record's outcome, and returns whether the record counts as acknowledged. */
  boolean completed(RecordMetadata written, @Nullable Exception cause) {
    if (cause != null) {
      failed(cause);
    } else {
      release(written.serializedValueSize());
    }
    return failure == null;
  }

  /** These bytes no longer count as in flight. */
  void release(long bytes) {
    if (unacknowledgedBytes.addAndGet(-bytes) < WINDOW_BYTES / 2 && waiter != null) {
      LockSupport.unpark(waiter);
      waiter = null;
    }
  }

  private synchronized void failed(Exception cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  /** Throws if any record has failed. */
  public void requireHealthy() {
    Exception cause = failure;

    if (cause != null) {
      throw KafkaFailures.of("publish", SourceConfig.BOOTSTRAP_SERVERS, cause);
    }
  }
}
