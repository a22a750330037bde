package io.distributary.sink.testing;

import io.distributary.sandbox.Await;
import io.distributary.sink.StoreSinkConnector;
import io.distributary.sink.StoreSinkTask;
import io.distributary.sink.admin.SinkState;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** Runs a sink's task on a {@link Topic}, on a thread of its own, as Connect's worker does. */
public final class SinkDriver implements AutoCloseable {
  /** A record that the task reported, with the error's message. */
  public record DeadLetter(long offset, String message) {}

  private final StoreSinkConnector connector;
  private final Map<String, String> settings;
  private final Topic topic;
  private final List<DeadLetter> deadLetters = new CopyOnWriteArrayList<>();
  private final Map<TopicPartition, Long> groupOffsets = new ConcurrentHashMap<>();
  private final Map<TopicPartition, Long> saved = new ConcurrentHashMap<>();
  private final Map<String, BiConsumer<Store, Object[]>> hooks = new ConcurrentHashMap<>();
  private List<TopicPartition> assignment;
  private volatile IntSupplier pollSizes = () -> 500;
  private volatile boolean stopping;
  private volatile Throwable failure;
  private Thread thread;

  /** The connector's name is the topic's, unless the settings give one. */
  public SinkDriver(StoreSinkConnector connector, Map<String, String> settings, Topic topic) {
    this.connector = connector;
    this.settings = new HashMap<>(settings);
    this.settings.putIfAbsent("name", topic.name());
    this.settings.putIfAbsent("topics", topic.name());
    this.topic = topic;
    assign(IntStream.range(0, topic.partitions()).toArray());
  }

  /** Like {@link #assign}, it counts from the next start. */
  public SinkDriver set(String setting, String value) {
    settings.put(setting, value);
    return this;
  }

  public SinkDriver assign(int... partitions) {
    assignment =
        IntStream.of(partitions).mapToObj(each -> new TopicPartition(topic.name(), each)).toList();
    return this;
  }

  public SinkDriver pollSizes(IntSupplier sizes) {
    pollSizes = sizes;
    return this;
  }

  /** Sets the consumer group's offset in partition 0, as another connector would have left it. */
  public SinkDriver groupOffset(long offset) {
    groupOffsets.put(new TopicPartition(topic.name(), 0), offset);
    return this;
  }

  /**
   * Runs the hook on the writer's thread, just before its next call of this method of the store.
   */
  public void onceBefore(String storeMethod, Runnable hook) {
    hooks.put(
        storeMethod,
        (store, arguments) -> {
          hooks.remove(storeMethod);
          hook.run();
        });
  }

  /** Runs the hook on the writer's thread, just before each call of this method of the store. */
  public void beforeEach(String storeMethod, Runnable hook) {
    hooks.put(storeMethod, (store, arguments) -> hook.run());
  }

  /** Counts the task's calls of this method of the store, from now on. */
  public AtomicInteger countCalls(String storeMethod) {
    AtomicInteger calls = new AtomicInteger();
    hooks.put(storeMethod, (store, arguments) -> calls.incrementAndGet());
    return calls;
  }

  /** Applies each batch once without its offsets first, as a crash between the two would. */
  public SinkDriver replayingEachBatch() {
    hooks.put(
        "write",
        (store, arguments) ->
            store.write(
                ((List<?>) arguments[0]).stream().map(Write.class::cast).toList(), List.of()));
    return this;
  }

  public SinkDriver start() {
    stop();
    stopping = false;
    failure = null;
    saved.clear();
    thread = new Thread(new Worker());
    thread.start();
    return this;
  }

  public void stop() {
    stopping = true;
    if (thread != null) {
      Await.until("the task's end", () -> !thread.isAlive());
    }
  }

  @Override
  public void close() {
    stop();
  }

  /** Waits until the store holds the offset after each partition's last record. */
  public SinkDriver catchUp() {
    Await.until(
        "the sink to catch up",
        () ->
            failure != null
                || assignment.stream()
                    .allMatch(
                        each ->
                            saved.getOrDefault(each, -1L) == topic.afterLast(each.partition())
                                || topic.afterLast(each.partition()) < 0));
    if (failure != null) {
      throw new AssertionError("The task failed", failure);
    }
    return this;
  }

  public Throwable awaitFailure() {
    Await.until("the task to fail", () -> failure != null);
    stop();
    return failure;
  }

  /** Null while the task runs. */
  public Throwable failure() {
    return failure;
  }

  public List<DeadLetter> deadLetters() {
    return deadLetters;
  }

  /** What the store holds for a partition, or null. */
  public PartitionState state(int partition) {
    return connector
        .readState(settings)
        .partitions()
        .get(new TopicPartition(topic.name(), partition));
  }

  /** The consumer group's offset, as the task last gave it to Connect. */
  public long committedOffset(int partition) {
    return groupOffsets.getOrDefault(new TopicPartition(topic.name(), partition), -1L);
  }

  /** The ids of all targets' state in the store. */
  public Set<String> targetStateIds() throws ReflectiveOperationException {
    HookedStoreType type = new HookedStoreType(connector, Map.of());
    try (Store store = type.open(new SinkConfig(type, settings))) {
      return store.readAll(StateFormat.TARGETS).keySet();
    }
  }

  public Collection<PartitionState> states() {
    return connector.readState(settings).partitions().values();
  }

  public List<SinkState.Displacement> displacements() {
    return connector.readState(settings).displacementsOf(topic.name());
  }

  public List<SinkState.KeyClash> clashes() {
    return connector.readState(settings).clashesOf(topic.name());
  }

  /** As Connect's offsets API does, for partition 0. Null resets. */
  public SinkDriver alterOffset(Long offset) {
    stop();
    connector.alterOffsets(
        settings, Collections.singletonMap(new TopicPartition(topic.name(), 0), offset));
    return this;
  }

  private final class Worker implements Runnable, SinkTaskContext {
    private final Map<TopicPartition, Long> positions = new HashMap<>(groupOffsets);
    private final Set<TopicPartition> paused = new HashSet<>();

    @Override
    public void run() {
      SinkTask task = null;
      try {
        task = new StoreSinkTask(new HookedStoreType(connector, hooks)) {};
        task.initialize(this);
        task.start(Map.copyOf(settings));
        task.open(assignment);
        while (!stopping) {
          List<SinkRecord> records = poll();
          task.put(records);
          commit(task);
          if (records.isEmpty()) {
            LockSupport.parkNanos(3_000_000);
          }
        }
        task.close(assignment);
      } catch (ReflectiveOperationException | RuntimeException e) {
        failure = e;
      } finally {
        if (task != null) {
          task.stop();
        }
      }
    }

    private List<SinkRecord> poll() {
      List<SinkRecord> records = new ArrayList<>();
      for (TopicPartition each : assignment) {
        if (!paused.contains(each)) {
          long offset = topic.inRange(each.partition(), positions.getOrDefault(each, 0L));
          for (SinkRecord record : topic.fetch(each.partition(), offset, pollSizes.getAsInt())) {
            records.add(record);
            offset = record.kafkaOffset() + 1;
          }
          positions.put(each, offset);
        }
      }
      return records;
    }

    private void commit(SinkTask task) {
      Map<TopicPartition, OffsetAndMetadata> consumed = new HashMap<>();
      positions.forEach((each, offset) -> consumed.put(each, new OffsetAndMetadata(offset)));
      Map<TopicPartition, OffsetAndMetadata> offsets = task.preCommit(consumed);
      saved.keySet().retainAll(offsets.keySet());
      offsets.forEach((each, offset) -> saved.put(each, offset.offset()));
      groupOffsets.putAll(saved);
    }

    @Override
    public Map<String, String> configs() {
      return settings;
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
      return Set.copyOf(assignment);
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

    @Override
    public ErrantRecordReporter errantRecordReporter() {
      return (record, error) -> {
        deadLetters.add(new DeadLetter(record.kafkaOffset(), error.getMessage()));
        return CompletableFuture.completedFuture(null);
      };
    }
  }
}
