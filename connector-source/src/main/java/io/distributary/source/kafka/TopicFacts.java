package io.distributary.source.kafka;

import io.distributary.base.SettingException;
import io.distributary.source.config.SourceConfig;
import java.util.List;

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
