package io.distributary.sink.intake;

import io.distributary.base.TimeSource;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.handoff.HeapEstimate;
import io.distributary.sink.handoff.IncomingRecord;
import io.distributary.sink.handoff.PartitionClaim;
import io.distributary.sink.handoff.RecordQueue;
import io.distributary.sink.input.InputFormat;
import io.distributary.sink.input.InputFormats;
import io.distributary.sink.input.KnownColumns;
import io.distributary.sink.metrics.MetricsPublisher;
import io.distributary.sink.metrics.OutageTimer;
import io.distributary.sink.metrics.ReplicaMetrics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** The task thread's half of a sink. It never waits long, so the consumer stays in its group. */
public final class RecordIntake implements AutoCloseable {
  // Connect calls put() after each poll, and only there can the task hear from its writer.
  private static final long POLL_MS = 200;
  private static final long SHORT_POLL_MS = 20;

  // A pause costs a refetch, so a store that is merely slower than Kafka is waited for.
  private static final long ROOM_WAIT_MS = 3000;
  private static final long CLAIM_WAIT_MS = 3000;

  // The group's offsets only inform others, such as lag monitors; once a minute would mislead.
  private static final long COMMIT_INTERVAL_MS = 2000;

  private final InputFormat format;
  private final boolean mayNeedDeadLetters;
  private final SinkTaskContext context;
  private final RecordQueue queue;
  private final OutageTimer outages;
  private final MetricsPublisher metrics;
  private final TimeSource time;
  private final Map<TopicPartition, PartitionReader> readers = new HashMap<>();
  private boolean hasRoom = true;
  private long commitRequestedAtMs;
  private long offsetSumAtRequest;

  public RecordIntake(
      SinkConfig config,
      SinkTaskContext context,
      RecordQueue queue,
      OutageTimer outages,
      KnownColumns columns,
      MetricsPublisher metrics,
      TimeSource time) {
    this.metrics = metrics;
    this.time = time;
    this.commitRequestedAtMs = time.elapsedMs() - COMMIT_INTERVAL_MS;
    this.format = InputFormats.of(config, columns::known);
    this.mayNeedDeadLetters = config.toleratesBadRecords();
    this.context = context;
    this.queue = queue;
    this.outages = outages;
    context.timeout(SHORT_POLL_MS);
  }

  public void open(Collection<TopicPartition> partitions) {
    revoke(partitions);
    dropUnassigned(context.assignment());
    for (TopicPartition partition : partitions) {
      PartitionClaim claim = new PartitionClaim(partition, new ReplicaMetrics(outages, time));
      readers.put(partition, new PartitionReader(claim, context, queue, metrics, time));
    }
    // This runs inside a poll. If a pause or resume has used up the timeout that we asked for, that
    // poll lasts until the next commit, a minute away, unless records end it. So avoid pausing.
    awaitWriter(CLAIM_WAIT_MS);
    steer();
  }

  /** Waits for the writer to finish all that it has been given, unless the store is down. */
  public void awaitWriter(long longestMs) {
    try {
      queue.awaitDrained(outages.isOngoing() ? 0 : longestMs);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  public void put(Collection<SinkRecord> records) throws InterruptedException {
    List<IncomingRecord> accepted = new ArrayList<>(records.size());
    long polledAtMs = time.elapsedMs();
    int decoded = 0;
    long bytes = 0;
    long largest = 0;
    TopicPartition partition = null;
    PartitionReader reader = null;
    Map<TopicPartition, Long> unread = new HashMap<>();
    for (SinkRecord record : records) {
      if (partition == null
          || partition.partition() != record.originalKafkaPartition()
          || !partition.topic().equals(record.originalTopic())) {
        partition = new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
        reader = readers.get(partition);
        if (reader == null) {
          unread.putIfAbsent(partition, record.originalKafkaOffset());
        }
      }
      IncomingRecord incoming = reader == null ? null : reader.read(record, format, polledAtMs);
      if (incoming != null) {
        incoming = mayNeedDeadLetters ? incoming : incoming.withoutRecord();
        accepted.add(incoming);
        decoded += incoming.messages() == null ? 0 : 1;
        long size = HeapEstimate.of(record, incoming);
        bytes += size;
        largest = Math.max(largest, size);
      }
    }
    if (!accepted.isEmpty()) {
      queue.add(accepted, decoded, bytes, largest);
    }
    hasRoom = queue.awaitRoom(hasRoom ? ROOM_WAIT_MS : POLL_MS);
    followAssignment(unread);
  }

  /**
   * A pause or resume that breaks into a rebalance makes Connect leave out open(), and later
   * close(), for partitions that it assigns all the same.
   *
   * @param unread the first offset that was dropped for want of a reader
   */
  private void followAssignment(Map<TopicPartition, Long> unread) {
    Set<TopicPartition> assigned = context.assignment();
    if (readers.keySet().equals(assigned)) {
      steer();
    } else {
      unread.forEach(context::offset);
      open(assigned.stream().filter(partition -> !readers.containsKey(partition)).toList());
    }
  }

  private void dropUnassigned(Set<TopicPartition> assigned) {
    revoke(readers.keySet().stream().filter(partition -> !assigned.contains(partition)).toList());
  }

  /** The offsets that the store holds, as far as Connect has read. */
  public Map<TopicPartition, OffsetAndMetadata> savedOffsets(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    // When the connector is paused, Connect breaks its poll off and calls this instead of put().
    context.timeout(POLL_MS);
    Map<TopicPartition, OffsetAndMetadata> saved = new HashMap<>();
    consumed.forEach(
        (partition, read) -> {
          PartitionReader reader = readers.get(partition);
          long offset = reader == null ? -1 : reader.savedOffset();
          if (offset >= 0 && offset <= read.offset()) {
            saved.put(partition, new OffsetAndMetadata(offset));
          }
        });
    return saved;
  }

  public void revoke(Collection<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      PartitionReader reader = readers.remove(partition);
      if (reader != null) {
        reader.close();
      }
    }
  }

  @Override
  public void close() {
    revoke(List.copyOf(readers.keySet()));
  }

  private void steer() {
    long nowMs = time.elapsedMs();
    boolean anyWaiting = false;
    long offsetSum = 0;
    for (PartitionReader reader : readers.values()) {
      anyWaiting |= reader.steer(hasRoom, nowMs);
      offsetSum += reader.savedOffset();
    }
    context.timeout(anyWaiting && !outages.isOngoing() ? SHORT_POLL_MS : POLL_MS);
    if (offsetSum != offsetSumAtRequest && nowMs - commitRequestedAtMs > COMMIT_INTERVAL_MS) {
      offsetSumAtRequest = offsetSum;
      commitRequestedAtMs = nowMs;
      context.requestCommit();
    }
  }
}
