package io.distributary.cli.status;

import io.distributary.base.Choices;
import io.distributary.cli.installation.InstalledConnector;
import io.distributary.cli.status.KafkaLogs.Range;
import io.distributary.sink.admin.SinkState;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.Position;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/** Reads where one sink stands, from its store and from Kafka. */
record SinkProbe(InstalledConnector sink) {
  List<TopicReplica> read(KafkaLogs logs) {
    Predicate<String> subscribed = subscription();
    // Kafka first, so that what arrives between the two reads does not count as lag.
    Map<TopicPartition, Range> ranges = logs.ranges(subscribed);
    SinkState stored = sink.kind().sink().readState(sink.settings());
    Map<TopicPartition, PartitionState> states = stored.partitions();
    long readAtMs = System.currentTimeMillis();

    Set<TopicPartition> known = new HashSet<>(ranges.keySet());
    states.keySet().stream().filter(p -> subscribed.test(p.topic())).forEach(known::add);
    Map<TopicPartition, ReplicaPartition> partitions = new HashMap<>();
    Map<TopicPartition, Long> appliedUntil = new HashMap<>();
    for (TopicPartition id : known) {
      PartitionState state = states.getOrDefault(id, PartitionState.startingAt(Position.from(0)));
      ReplicaPartition partition =
          new ReplicaPartition(id.partition(), state, ranges.get(id), null);
      partitions.put(id, partition);
      if (partition.lags()) {
        appliedUntil.put(id, state.position().timestamp() + 1);
      }
    }
    Map<TopicPartition, ListOffsetsResultInfo> waiting = logs.firstRecordsFrom(appliedUntil);
    appliedUntil.forEach(
        (id, untilMs) ->
            partitions.computeIfPresent(
                id, (same, partition) -> withWaiting(partition, waiting.get(id), untilMs, logs)));

    Map<String, List<ReplicaPartition>> byTopic = new TreeMap<>();
    (known.isEmpty() ? subjects() : topics())
        .forEach(topic -> byTopic.put(topic, new ArrayList<>()));
    partitions.forEach(
        (id, partition) ->
            byTopic.computeIfAbsent(id.topic(), topic -> new ArrayList<>()).add(partition));
    return byTopic.entrySet().stream()
        .map(
            topic ->
                new TopicReplica(
                    sink,
                    topic.getKey(),
                    topic.getValue(),
                    stored.clashesOf(topic.getKey()),
                    stored.displacementsOf(topic.getKey()),
                    readAtMs))
        .toList();
  }

  List<StatusReport.ReplicaLine> unread(Throwable why) {
    HealthVerdict verdict = HealthVerdict.unread(sink, why);
    return subjects().stream()
        .map(
            topic ->
                StatusReport.ReplicaLine.unknown(
                    sink.name(), Choices.text(sink.kind()), topic, verdict))
        .toList();
  }

  /**
   * An idle partition's offset is not saved at each heartbeat, so the records' times tell its lag.
   */
  private static ReplicaPartition withWaiting(
      ReplicaPartition partition,
      @Nullable ListOffsetsResultInfo first,
      long appliedUntilMs,
      KafkaLogs logs) {
    if (partition.state().idleReport() == null || logs.problem().isPresent()) {
      return partition.waitingSince(first == null ? appliedUntilMs : first.timestamp());
    }
    Range log = Objects.requireNonNull(partition.log());
    return new ReplicaPartition(
        partition.number(),
        partition.state(),
        new Range(first == null ? log.end() : Math.min(first.offset(), log.end()), log.end()),
        first == null ? null : first.timestamp());
  }

  /** What to show the sink under while no partition of it is known. */
  private List<String> subjects() {
    return topics().isEmpty() ? List.of(regex()) : topics();
  }

  Predicate<String> subscription() {
    return SinkConfig.subscriptionOf(sink.setting(SinkTask.TOPICS_CONFIG), regex());
  }

  List<String> topics() {
    return SinkConfig.topicsIn(sink.setting(SinkTask.TOPICS_CONFIG));
  }

  private String regex() {
    return sink.setting(SinkTask.TOPICS_REGEX_CONFIG);
  }
}
