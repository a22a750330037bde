package io.distributary.source.kafka;

import io.distributary.base.SettingException;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.state.PartitionEnd;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A topic as the brokers last described it. A negative retention is unlimited.
 *
 * @param starts the first retained offset of each partition
 * @param ends the next offset of each
 */
public record TopicFacts(
    String name,
    String id,
    boolean compacted,
    long retentionMs,
    long retentionBytes,
    long maxMessageBytes,
    List<Long> starts,
    List<Long> ends) {

  public int partitions() {
    return ends.size();
  }

  public boolean isEmpty() {
    return starts.equals(ends);
  }

  /** Whether some partition lacks the last of these acknowledged records. */
  public boolean endsBefore(List<PartitionEnd> acknowledged) {
    return IntStream.range(0, Math.min(partitions(), acknowledged.size()))
        .anyMatch(i -> ends.get(i) < acknowledged.get(i).offset());
  }

  /** As it is once a {@link TopicClaim} has landed first. */
  public TopicFacts withClaim() {
    List<Long> later = new ArrayList<>(ends);
    later.set(0, later.get(0) + 1);
    return new TopicFacts(
        name,
        id,
        compacted,
        retentionMs,
        retentionBytes,
        maxMessageBytes,
        starts,
        List.copyOf(later));
  }

  public TopicFacts withSettingsOf(TopicFacts later) {
    return new TopicFacts(
        name,
        id,
        later.compacted,
        later.retentionMs,
        later.retentionBytes,
        later.maxMessageBytes,
        starts,
        ends);
  }

  public void requireUncompacted() {
    if (compacted) {
      throw new SettingException(
          SourceConfig.TOPIC_PREFIX,
          "the topic "
              + name
              + " is compacted, which would cut snapshots apart; set its cleanup.policy to delete");
    }
  }
}
