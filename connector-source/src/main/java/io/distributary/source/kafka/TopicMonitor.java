package io.distributary.source.kafka;

import io.distributary.source.config.Periodic;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the facts of some topics fresh, on its own thread, so that a slow broker delays no change.
 */
public final class TopicMonitor implements AutoCloseable {
  private static final long INTERVAL_MS = 3_000;

  private final Set<String> topics;
  private final Periodic refresh;
  private volatile Map<String, TopicFacts> facts;

  public TopicMonitor(TopicAdmin admin, Map<String, TopicFacts> known, String connector) {
    this.topics = Set.copyOf(known.keySet());
    this.facts = known;
    this.refresh =
        new Periodic(
            "distributary-topics-" + connector, INTERVAL_MS, () -> facts = admin.describe(topics));
  }

  /** Null if the topic has been deleted. */
  public @Nullable TopicFacts facts(String topic) {
    return facts.get(topic);
  }

  @Override
  public void close() {
    refresh.close();
  }
}
