package io.distributary.source.kafka;

import org.jspecify.annotations.Nullable;

/** The latest description of some topics. Its calls never wait for a broker. */
public interface TopicMonitor {
  /** Starts from this description. */
  void watch(TopicFacts topic);

  void forget(String topic);

  /** Null once the topic is gone, or the source may no longer describe it. */
  @Nullable TopicFacts latest(String topic);
}
