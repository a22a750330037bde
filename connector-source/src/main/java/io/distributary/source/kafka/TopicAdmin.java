package io.distributary.source.kafka;

import io.distributary.base.SettingException;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** Creates and describes the datasets' topics. Results are by the topic's name. */
public interface TopicAdmin extends AutoCloseable {
  /**
   * Creates those that are missing, and describes all but those that Kafka refuses, which it passes
   * to {@code onRefusal}.
   */
  Map<String, TopicFacts> ensure(Set<String> topics, BiConsumer<String, SettingException> onRefusal)
      throws InterruptedException;

  void grow(String topic, int partitions);

  /**
   * Gives a new topic's settings to those that have none of their own, and describes them. A topic
   * for which Kafka refuses that stays as it is.
   */
  Map<String, TopicFacts> configure(Set<String> topics) throws InterruptedException;

  /**
   * Describes the topics every few seconds until this is closed. It does so in the background, so
   * that a slow broker delays no change.
   */
  TopicMonitor monitor();

  @Override
  void close();
}
