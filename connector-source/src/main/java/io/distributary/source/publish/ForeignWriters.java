package io.distributary.source.publish;

import io.distributary.base.SettingException;
import io.distributary.base.TimeSource;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.kafka.TopicFacts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The topics that another producer writes to. Snapshots cannot mend what it goes on doing, so after
 * a while the dataset waits until the topic is quiet. Any thread may call it.
 */
final class ForeignWriters {
  private static final long PATIENCE_MS = 60_000;

  private final TimeSource time;
  private final long quietMs;
  private final Map<String, Writes> byTopic = new HashMap<>();

  /** {@code ends} are the topic's when it was last described, once the dataset waits. */
  private record Writes(long firstMs, long lastMs, List<Long> ends) {
    boolean persist() {
      return lastMs - firstMs > PATIENCE_MS;
    }
  }

  /** A task notices others' records only when it sends, so at least once a heartbeat. */
  ForeignWriters(long heartbeatMs, TimeSource time) {
    this.time = time;
    this.quietMs = Math.max(PATIENCE_MS / 2, 2 * heartbeatMs);
  }

  synchronized void noteWrite(String topic) {
    long nowMs = time.elapsedMs();
    Writes before = byTopic.get(topic);
    long firstMs = before == null || nowMs - before.lastMs() > quietMs ? nowMs : before.firstMs();
    byTopic.put(topic, new Writes(firstMs, nowMs, List.of()));
  }

  synchronized boolean persistIn(String topic) {
    Writes writes = byTopic.get(topic);
    return writes != null && writes.persist();
  }

  /** Refuses a topic in which they persisted, until its ends have stood still for a while. */
  synchronized void requireGoneFrom(TopicFacts topic) {
    Writes writes = byTopic.get(topic.name());
    if (writes == null || !writes.persist()) {
      return;
    }
    long nowMs = time.elapsedMs();
    if (!writes.ends().equals(topic.ends())) {
      byTopic.put(topic.name(), new Writes(writes.firstMs(), nowMs, topic.ends()));
    } else if (nowMs - writes.lastMs() > quietMs) {
      byTopic.remove(topic.name());
      return;
    }
    throw new SettingException(
        SourceConfig.TOPIC_PREFIX,
        "another producer keeps writing to "
            + topic.name()
            + ", but a topic holds one dataset; stop it, or choose another prefix");
  }
}
