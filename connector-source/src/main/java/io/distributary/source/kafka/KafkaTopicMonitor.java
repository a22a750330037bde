package io.distributary.source.kafka;

import io.distributary.source.config.Periodic;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Describes the watched topics on its own thread. */
final class KafkaTopicMonitor implements TopicMonitor, AutoCloseable {
  private static final long INTERVAL_MS = 3_000;

  private final Map<String, TopicFacts> latest = new ConcurrentHashMap<>();
  private final Periodic looks;

  KafkaTopicMonitor(String connector, Function<Set<String>, Map<String, TopicFacts>> describe) {
    this.looks =
        new Periodic("distributary-topics-" + connector, INTERVAL_MS, () -> look(describe));
  }

  @Override
  public void watch(TopicFacts topic) {
    latest.put(topic.name(), topic);
  }

  @Override
  public void forget(String topic) {
    latest.remove(topic);
  }

  @Override
  public @Nullable TopicFacts latest(String topic) {
    return latest.get(topic);
  }

  @Override
  public void close() {
    looks.close();
  }

  /** A topic that was watched anew during the look keeps that later description. */
  private void look(Function<Set<String>, Map<String, TopicFacts>> describe) {
    Map<String, TopicFacts> before = new HashMap<>(latest);
    Map<String, TopicFacts> found = describe.apply(before.keySet());
    before.forEach(
        (name, old) ->
            latest.computeIfPresent(name, (same, now) -> now.equals(old) ? found.get(name) : now));
  }
}
