package io.distributary.simulation;

import io.distributary.base.TimeSource;
import io.distributary.sink.SinkPipeline;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.store.Store;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** A sink task: the real engine, and as much of Connect's worker and consumer as it talks to. */
final class SimulatedSink extends SimulatedTask<TopicPartition>
    implements SinkTaskContext, TimeSource {
  private static final int MOST_RECORDS_A_POLL = 12;

  private final Models models;
  private final SinkConfig config;
  private final Supplier<Store> connect;
  private final Map<TopicPartition, Long> positions = new LinkedHashMap<>();
  private final Set<TopicPartition> paused = new HashSet<>();
  private SinkPipeline pipeline;
  private boolean writing;

  SimulatedSink(String name, Models models, SinkConfig config, Supplier<Store> connect) {
    super(name);
    this.models = models;
    this.config = config;
    this.connect = connect;
  }

  @Override
  void work(List<TopicPartition> partitions) throws InterruptedException {
    if (pipeline == null) {
      partitions.forEach(partition -> positions.put(partition, 0L));
      pipeline =
          new SinkPipeline(config, connect.get(), this, (partition, metrics) -> () -> {}, this);
      pipeline.open(partitions);
    }
    // The engine's two threads keep no step with each other.
    int turn = models.random().nextInt(8);
    if (turn != 0) {
      pipeline.put(poll());
    }
    if (turn != 1) {
      write();
    }
  }

  @Override
  void stop() throws InterruptedException {
    if (pipeline != null) {
      pipeline.close(assignment());
    }
    kill();
  }

  @Override
  void kill() {
    if (pipeline != null) {
      pipeline.close();
    }
    pipeline = null;
    positions.clear();
    paused.clear();
  }

  private void write() throws InterruptedException {
    writing = true;
    boolean works = pipeline.writeOnce(0);
    writing = false;
    if (works) {
      return;
    }
    try {
      // It reports the writer's failure, which may be one of the simulation's own errors.
      pipeline.put(List.of());
    } catch (ConnectException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e;
    }
  }

  private List<SinkRecord> poll() {
    List<SinkRecord> records = new ArrayList<>();
    for (Map.Entry<TopicPartition, Long> position : positions.entrySet()) {
      TopicPartition partition = position.getKey();
      if (paused.contains(partition)) {
        continue;
      }
      KafkaModel.PartitionLog log = models.kafka().log(partition);
      int offset = position.getValue().intValue();
      // As auto.offset.reset=earliest.
      offset = offset < log.start || offset > log.end() ? log.start : offset;
      int end = Math.min(log.end(), offset + models.random().nextInt(1, MOST_RECORDS_A_POLL + 1));
      for (; offset < end; offset++) {
        ProducerRecord<byte[], byte[]> record = log.records.get(offset);
        records.add(
            new SinkRecord(
                partition.topic(),
                partition.partition(),
                null,
                record.key(),
                null,
                record.value(),
                offset,
                record.timestamp(),
                TimestampType.CREATE_TIME));
        for (Header header : record.headers()) {
          records.get(records.size() - 1).headers().addBytes(header.key(), header.value());
        }
      }
      position.setValue((long) offset);
    }
    return records;
  }

  @Override
  public long nowMs() {
    return models.time().nowMs();
  }

  @Override
  public long elapsedNs() {
    return models.time().elapsedNs();
  }

  @Override
  public void sleep(long ms) {
    models.time().sleep(ms);
  }

  /** While Connect's thread waits for the writer's, that usually gets its work done. */
  @Override
  public void waitOn(Object monitor, long ms) throws InterruptedException {
    if (writing || models.faults().strikes()) {
      models.time().advance(ms);
    } else {
      write();
    }
  }

  @Override
  public Map<String, String> configs() {
    return config.originalsStrings();
  }

  @Override
  public void offset(Map<TopicPartition, Long> offsets) {
    positions.putAll(offsets);
  }

  @Override
  public void offset(TopicPartition partition, long offset) {
    positions.put(partition, offset);
  }

  @Override
  public void timeout(long timeoutMs) {}

  @Override
  public Set<TopicPartition> assignment() {
    return new LinkedHashSet<>(positions.keySet());
  }

  @Override
  public void pause(TopicPartition... partitions) {
    Collections.addAll(paused, partitions);
  }

  @Override
  public void resume(TopicPartition... partitions) {
    List.of(partitions).forEach(paused::remove);
  }

  @Override
  public void requestCommit() {}
}
