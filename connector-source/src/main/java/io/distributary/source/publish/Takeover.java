package io.distributary.source.publish;

import io.distributary.base.SettingException;
import io.distributary.base.UnavailableException;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.kafka.TopicAdmin;
import io.distributary.source.kafka.TopicFacts;
import io.distributary.source.state.DatasetState;
import io.distributary.source.state.StateStore;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Ties a task's datasets to their topics. */
public final class Takeover {
  private Takeover() {}

  public static Set<String> topicsOf(SourceConfig config, Collection<DatasetSpec> datasets) {
    return datasets.stream()
        .map(dataset -> config.topicOf(dataset.name()))
        .collect(Collectors.toSet());
  }

  /** Refuses a compacted topic, and one that a running connector fills from another table. */
  public static void requireUsable(
      SourceConfig config,
      Collection<DatasetSpec> datasets,
      Map<String, TopicFacts> topics,
      StateStore store) {
    topics.values().forEach(TopicFacts::requireUncompacted);
    List<StateStore.Entry> neighbours = store.liveNeighbours();
    for (DatasetSpec dataset : datasets) {
      TopicFacts topic = topics.get(config.topicOf(dataset.name()));
      for (StateStore.Entry other : neighbours) {
        if (topic != null
            && other.state().topicId.equals(topic.id())
            && !other.state().table.equals(dataset.table().toString())) {
          throw new SettingException(
              SourceConfig.TOPIC_PREFIX,
              "the connector "
                  + other.connector()
                  + " publishes "
                  + other.state().table
                  + " to "
                  + topic.name()
                  + ", but a topic holds one dataset; choose another prefix");
        }
      }
    }
  }

  /** Refuses more partitions for a topic in use, since keys would move between them. */
  public static void requireSamePartitions(
      SourceConfig config, Map<String, TopicFacts> topics, StateStore store) {
    for (StateStore.Entry entry : store.entries()) {
      TopicFacts topic = topics.get(entry.state().topic);
      if (topic != null
          && topic.id().equals(entry.state().topicId)
          && config.getInt(SourceConfig.TOPIC_PARTITIONS) > entry.state().partitions) {
        throw new SettingException(
            SourceConfig.TOPIC_PARTITIONS,
            topic.name()
                + " keeps its "
                + entry.state().partitions
                + " partitions; to have more, stop the connector and delete the topic");
      }
    }
  }

  static Map<String, TopicFacts> prepareTopics(
      SourceConfig config, Collection<DatasetSpec> datasets, TopicAdmin admin, StateStore store)
      throws InterruptedException {
    Map<String, TopicFacts> topics = admin.ensure(topicsOf(config, datasets));
    requireUsable(config, datasets, topics, store);
    Set<String> inUse =
        store.entries().stream().map(entry -> entry.state().topicId).collect(Collectors.toSet());
    int wanted = config.getInt(SourceConfig.TOPIC_PARTITIONS);
    // A consumer may have had the broker create a topic, with the broker's partition count.
    List<TopicFacts> small =
        topics.values().stream()
            .filter(topic -> !inUse.contains(topic.id()) && topic.partitions() < wanted)
            .toList();
    if (!small.isEmpty()) {
      small.forEach(topic -> admin.grow(topic.name(), wanted));
      throw new UnavailableException("The topics are getting their " + wanted + " partitions");
    }
    return topics;
  }

  static Ledger bind(DatasetSpec dataset, StateStore.Entry entry, TopicFacts topic) {
    Ledger ledger = new Ledger(entry);
    DatasetState state = ledger.state;
    state.table = dataset.table().toString();
    if (!state.topicId.equals(topic.id())) {
      state.topic = topic.name();
      state.topicId = topic.id();
      state.partitions = topic.partitions();
      ledger.abandon("its topic is new");
    }
    return ledger;
  }
}
