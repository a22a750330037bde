package io.distributary.sink.admin;

import io.distributary.sink.state.PartitionState;
import io.distributary.sink.store.DisplacedRows;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** What a store says of one connector. */
public record SinkState(
    Map<TopicPartition, PartitionState> partitions,
    List<KeyClash> clashes,
    List<Displacement> displacements,
    List<TargetShape> targets) {
  /** The rows of a topic's dataset that a unique key keeps out of a target. */
  public record Displacement(String topic, String target, DisplacedRows rows) {}

  /**
   * Keys that two tables of a merged target both have. For a moment, that is a row on the move.
   *
   * @param life that of the target, as in {@link PartitionState.Written}
   * @param rows how many were found; there may be more
   * @param sinceMs when the oldest of them came about
   */
  public record KeyClash(String life, String holder, String waiting, int rows, long sinceMs) {}

  public List<Displacement> displacementsOf(String topic) {
    return displacements.stream().filter(its -> its.topic.equals(topic)).toList();
  }

  /** The clashes in the targets that the topic is written to. */
  public List<KeyClash> clashesOf(String topic) {
    Set<String> lives = new HashSet<>();
    partitions.forEach(
        (partition, state) -> {
          if (partition.topic().equals(topic)) {
            state.written().forEach(written -> lives.add(written.life()));
          }
        });
    return clashes.stream().filter(clash -> lives.contains(clash.life)).toList();
  }
}
