package io.distributary.sink;

import io.distributary.base.HeapLimit;
import io.distributary.base.TimeSource;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.handoff.RecordQueue;
import io.distributary.sink.input.KnownColumns;
import io.distributary.sink.intake.RecordIntake;
import io.distributary.sink.metrics.MetricsPublisher;
import io.distributary.sink.metrics.OutageTimer;
import io.distributary.sink.replica.ReplicaWriter;
import io.distributary.sink.store.Store;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/**
 * All of a sink task but its threads. Connect's thread calls the methods that a {@link SinkTask}
 * has too, and one other calls {@link #writeOnce} over and over. A simulation may take turns on
 * one.
 */
public final class SinkPipeline implements AutoCloseable {
  // What is not written by then is read again by the partition's next owner.
  private static final long DRAIN_WAIT_MS = 2000;

  private final RecordQueue queue;
  private final OutageTimer outages;
  private final RecordIntake intake;
  private final ReplicaWriter writer;
  private volatile @Nullable Throwable failure;
  private volatile boolean closed;

  public SinkPipeline(
      SinkConfig config,
      Store store,
      SinkTaskContext context,
      MetricsPublisher metrics,
      TimeSource time) {
    KnownColumns columns = new KnownColumns(time);
    this.queue = new RecordQueue(config.batchMaxBytes(), time);
    this.outages = new OutageTimer(time);
    this.intake = new RecordIntake(config, context, queue, outages, columns, metrics, time);
    this.writer =
        new ReplicaWriter(config, store, outages, columns, context.errantRecordReporter(), time);
  }

  public void open(Collection<TopicPartition> partitions) {
    intake.open(partitions);
  }

  /** Throws the writer's failure, if it has had one. */
  public void put(Collection<SinkRecord> records) {
    Throwable cause = failure;
    if (cause instanceof OutOfMemoryError) {
      throw new ConnectException(HeapLimit.exhaustion(), cause);
    }
    if (cause != null) {
      throw cause instanceof ConnectException own ? own : new ConnectException(cause);
    }
    try {
      intake.put(records);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while waiting for the store", e);
    }
  }

  /** The store holds the offsets that count; the consumer group only gets a copy. */
  public Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    return intake.savedOffsets(consumed);
  }

  public void close(Collection<TopicPartition> partitions) {
    if (failure == null) {
      intake.awaitWriter(DRAIN_WAIT_MS);
    }
    intake.revoke(partitions);
  }

  /**
   * Waits for records or claims, and writes what has gathered. Returns false once the writer has
   * failed or been closed, after which it must not be called again.
   */
  public boolean writeOnce(long longestWaitMs) throws InterruptedException {
    boolean goesOn = false;
    try {
      writer.write(queue.take(Math.min(longestWaitMs, writer.checkIntervalMs())));
      goesOn = !closed;
    } catch (RuntimeException | Error e) {
      failure = e;
    } finally {
      queue.noteWritten();
      if (!goesOn) {
        writer.releaseFiles();
      }
    }
    return goesOn;
  }

  /** Gives up all partitions, and breaks off a write that is under way. */
  @Override
  public void close() {
    closed = true;
    intake.close();
    writer.close();
  }
}
