package io.distributary.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Message;
import io.distributary.protocol.MessageDecoder;
import io.distributary.protocol.Origin;
import io.distributary.protocol.Row;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Io;
import io.distributary.source.dataset.RowGroups;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Utils;

/**
 * Follows a topic as a live replica does, and checks the contract of dataset messages on the way.
 * It applies a snapshot only if that has a new generation, so a lost change is never papered over.
 */
final class ModelReplica implements AutoCloseable {
  /** Every message that was neither from a stale epoch nor a claim on the empty topic. */
  final List<Message> messages = new ArrayList<>();

  /** Whether messages may be lost. A partition then drops its rows, and awaits a snapshot. */
  boolean allowsGaps;

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final MessageDecoder decoder = new MessageDecoder();
  private final String topic;
  private final Runnable healthCheck;
  private final List<Partition> partitions = new ArrayList<>();

  private static final class Partition {
    final Map<String, Message> rows = new HashMap<>();
    Origin last;
    long snapshot;
    long generation;
    long wholeGeneration;
    int wholeSnapshots;
    Set<String> mentioned;
    Set<String> lastSnapshotKeys = new HashSet<>();
    Entity schema;
  }

  ModelReplica(String brokers, String topic, Runnable healthCheck) {
    this.topic = topic;
    this.healthCheck = healthCheck;
    this.consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                brokers,
                "auto.offset.reset",
                "earliest",
                "allow.auto.create.topics",
                false,
                "fetch.max.wait.ms",
                50,
                "max.poll.records",
                100_000),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
  }

  void awaitAsserted(Io.IoAction assertion) {
    Await.untilAsserted(
        () -> {
          healthCheck.run();
          catchUp();
          assertion.run();
        });
  }

  void awaitSnapshots(int count) {
    awaitAsserted(
        () ->
            assertThat(partitions)
                .isNotEmpty()
                .allMatch(partition -> partition.wholeSnapshots >= count));
  }

  /** Waits for the heartbeat that says that every commit so far has been published. */
  void awaitCaughtUp() {
    long now = System.currentTimeMillis();
    awaitAsserted(
        () -> assertThat(all(Action.HEARTBEAT)).anyMatch(beat -> beat.origin().ts() > now));
  }

  Map<String, Message> rows() {
    Map<String, Message> rows = new TreeMap<>();
    partitions.forEach(partition -> rows.putAll(partition.rows));
    return rows;
  }

  Map<String, String> field(String name) {
    Map<String, String> values = new TreeMap<>();
    rows().forEach((id, put) -> values.put(id, ((Row) put.entity()).get(name).text()));
    return values;
  }

  /** These fields of each row, sorted. */
  List<String> texts(String... names) {
    return rows().values().stream()
        .map(
            put ->
                Stream.of(names)
                    .map(name -> ((Row) put.entity()).get(name).text())
                    .toList()
                    .toString())
        .sorted()
        .toList();
  }

  Set<String> lastSnapshotKeys() {
    return partitions.stream()
        .flatMap(partition -> partition.lastSnapshotKeys.stream())
        .collect(Collectors.toSet());
  }

  List<Message> all(Action action) {
    return messages.stream().filter(message -> message.action() == action).toList();
  }

  /** The key of each message about a row that was no snapshot's. */
  List<String> changedKeys() {
    return messages.stream()
        .filter(message -> !message.origin().isFlagged() && message.location().rowId() != null)
        .map(message -> message.location().rowId())
        .toList();
  }

  long generations() {
    return all(Action.SNAPSHOT_BEGIN).stream()
        .mapToLong(begin -> ((Entity.SnapshotBegin) begin.entity()).generation())
        .distinct()
        .count();
  }

  @Override
  public void close() {
    consumer.close(Duration.ZERO);
  }

  private void catchUp() {
    if (partitions.isEmpty()) {
      List<TopicPartition> all =
          consumer.partitionsFor(topic).stream()
              .map(each -> new TopicPartition(topic, each.partition()))
              .toList();
      all.forEach(each -> partitions.add(new Partition()));
      consumer.assign(all);
    }
    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(50))) {
      try {
        apply(record);
      } catch (AssertionError | RuntimeException e) {
        throw new Await.Hopeless("Offset " + record.offset() + " breaks the contract: " + e);
      }
    }
  }

  private void apply(ConsumerRecord<byte[], byte[]> record) {
    Message message = decoder.decode(record.value());
    Origin origin = message.origin();
    Partition partition = partitions.get(record.partition());
    boolean isClaim = origin.epoch() == 0;
    if (isClaim || (partition.last != null && origin.epoch() < partition.last.epoch())) {
      return;
    }
    if (partition.last != null) {
      long expected = origin.epoch() == partition.last.epoch() ? partition.last.seq() + 1 : 0;
      if (allowsGaps && origin.seq() > expected) {
        partition.rows.clear();
        partition.wholeGeneration = 0;
      } else {
        assertThat(origin.seq()).isEqualTo(expected);
      }
    }
    partition.last = origin;
    messages.add(message);
    String id = message.location().rowId();
    if (id != null) {
      assertThat(new String(record.key(), UTF_8)).isEqualTo(id);
      assertThat(record.partition())
          .isEqualTo(Utils.toPositive(Utils.murmur2(record.key())) % partitions.size());
      applyRow(partition, id, message);
    } else if (message.withheld() != null) {
      assertThat(record.partition())
          .isEqualTo(
              Utils.toPositive(Utils.murmur2(message.withheld().getBytes(UTF_8)))
                  % partitions.size());
      if (partition.mentioned != null) {
        partition.mentioned.add(message.withheld());
      }
    } else if (message.entity() instanceof Entity.SnapshotBegin begin) {
      assertThat(origin.snapshot()).isGreaterThan(partition.snapshot);
      partition.snapshot = origin.snapshot();
      partition.generation = begin.generation();
      partition.mentioned =
          begin.generation() == partition.wholeGeneration ? null : new HashSet<>();
      partition.lastSnapshotKeys = new HashSet<>();
    } else if (message.action() == Action.SCHEMA) {
      partition.schema = message.entity();
    } else if (message.action() == Action.SNAPSHOT_END && origin.snapshot() == partition.snapshot) {
      if (partition.mentioned != null) {
        partition.rows.keySet().retainAll(partition.mentioned);
      }
      partition.mentioned = null;
      partition.wholeGeneration = partition.generation;
      partition.wholeSnapshots++;
    }
  }

  private static void applyRow(Partition partition, String id, Message message) {
    if (partition.schema instanceof Entity.TableSchema schema
        && message.entity() instanceof Row row) {
      assertThat(row.names())
          .isEqualTo(
              schema.columns().stream()
                  .map(Entity.Column::name)
                  .filter(name -> !name.equals(RowGroups.KEY.name()))
                  .toList());
    }
    if (message.origin().isFlagged()) {
      partition.lastSnapshotKeys.add(id);
    }
    if (partition.mentioned != null) {
      partition.mentioned.add(id);
    } else if (message.origin().isFlagged()) {
      return;
    }
    if (message.action() == Action.DELETE) {
      partition.rows.remove(id);
    } else {
      partition.rows.put(id, message);
    }
  }
}
