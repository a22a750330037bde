package io.distributary.source.kafka;

import io.distributary.base.SettingException;
import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.source.config.SourceConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The topics of a real cluster. */
public final class KafkaTopicAdmin implements TopicAdmin {
  private static final Logger log = LoggerFactory.getLogger(KafkaTopicAdmin.class);
  private static final int LONGEST_CALL_MS = 10_000;
  private static final int TRIES_FOR_NEW_TOPICS = 50;

  private final SourceConfig config;
  private final Admin admin;
  private final List<KafkaTopicMonitor> monitors = new ArrayList<>();

  public KafkaTopicAdmin(SourceConfig config) {
    this.config = config;
    try {
      this.admin = Admin.create(clientSettings(config));
    } catch (KafkaException e) {
      throw KafkaFailures.of(
          "set up a Kafka client from the kafka.* settings", SourceConfig.BOOTSTRAP_SERVERS, e);
    }
  }

  /** For the clients that only make short calls. */
  static Map<String, Object> clientSettings(SourceConfig config) {
    int timeoutMs = (int) Math.min(LONGEST_CALL_MS, config.connection().timeout().toMillis());
    Map<String, Object> settings = new HashMap<>(config.texts("admin.override."));
    settings.putAll(config.texts("kafka."));
    settings.put("request.timeout.ms", timeoutMs);
    settings.put("default.api.timeout.ms", timeoutMs);
    settings.remove("client.id");
    return settings;
  }

  @Override
  public Map<String, TopicFacts> ensure(
      Set<String> topics, BiConsumer<String, SettingException> onRefusal)
      throws InterruptedException {
    Set<String> missing = new HashSet<>(topics);
    BiConsumer<String, SettingException> giveUp =
        onRefusal.andThen((name, why) -> missing.remove(name));
    Map<String, TopicFacts> facts = new HashMap<>(describe(topics, giveUp));
    missing.removeAll(facts.keySet());
    if (!missing.isEmpty()) {
      new TopicSetup(config, admin, TopicSetup.Action.CREATE)
          .apply(Set.copyOf(missing), false, giveUp);
    }
    for (int tries = 0; !missing.isEmpty(); tries++) {
      awaitBrokers(tries, "The new topics");
      facts.putAll(describe(Set.copyOf(missing), giveUp));
      missing.removeAll(facts.keySet());
    }
    return facts;
  }

  /** Describes those that exist, and has the brokers check that the others could be created. */
  public Map<String, TopicFacts> rehearse(Set<String> topics) {
    BiConsumer<String, SettingException> fail =
        (name, why) -> {
          throw why;
        };
    Map<String, TopicFacts> facts = describe(topics, fail);
    Set<String> missing = new HashSet<>(topics);
    missing.removeAll(facts.keySet());
    new TopicSetup(config, admin, TopicSetup.Action.CREATE).apply(missing, true, fail);
    return facts;
  }

  @Override
  public void grow(String topic, int partitions) {
    result(
        "add partitions to " + topic,
        SourceConfig.TOPIC_PARTITIONS,
        admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all());
  }

  @Override
  public Map<String, TopicFacts> configure(Set<String> topics) throws InterruptedException {
    Set<String> unset = withoutSettings(topics);
    if (unset.isEmpty()) {
      return Map.of();
    }
    BiConsumer<String, SettingException> leave =
        (name, why) -> {
          log.warn("Topic {} keeps the brokers' default settings: {}", name, why.getMessage());
          unset.remove(name);
        };
    new TopicSetup(config, admin, TopicSetup.Action.CONFIGURE)
        .apply(Set.copyOf(unset), false, leave);
    for (int tries = 0; !withoutSettings(unset).isEmpty(); tries++) {
      awaitBrokers(tries, "The topics' settings");
    }
    return describe(Set.copyOf(unset), leave);
  }

  private Set<String> withoutSettings(Set<String> topics) {
    Set<String> unset = new HashSet<>();
    admin
        .describeConfigs(topics.stream().map(KafkaTopicAdmin::resourceOf).toList())
        .values()
        .forEach(
            (topic, reply) ->
                result(
                        "read the settings of topic " + topic.name(),
                        SourceConfig.BOOTSTRAP_SERVERS,
                        reply)
                    .filter(
                        settings -> settings.entries().stream().noneMatch(KafkaTopicAdmin::isOwn))
                    .ifPresent(settings -> unset.add(topic.name())));
    return unset;
  }

  private static boolean isOwn(ConfigEntry setting) {
    return setting.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG;
  }

  /** The brokers learn of a change a moment after the controller. */
  private static void awaitBrokers(int tries, String what) throws InterruptedException {
    if (tries == TRIES_FOR_NEW_TOPICS) {
      throw new UnavailableException(what + " have not appeared yet");
    }
    TimeSource.SYSTEM.sleep(20L * tries);
  }

  static ConfigResource resourceOf(String topic) {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic);
  }

  /** Leaves out those that do not exist, or are refused. */
  private Map<String, TopicFacts> describe(
      Set<String> topics, BiConsumer<String, SettingException> onRefusal) {
    Map<ConfigResource, TopicDescription> found = new HashMap<>();
    admin
        .describeTopics(topics)
        .topicNameValues()
        .forEach(
            (name, reply) ->
                result(
                        "describe topic " + name,
                        SourceConfig.BOOTSTRAP_SERVERS,
                        reply,
                        why -> onRefusal.accept(name, why))
                    .ifPresent(topic -> found.put(resourceOf(name), topic)));
    if (found.isEmpty()) {
      return Map.of();
    }
    Map<ConfigResource, KafkaFuture<Config>> configs =
        admin.describeConfigs(found.keySet()).values();
    Function<TopicDescription, List<Long>> starts = offsets(found.values(), OffsetSpec.earliest());
    Function<TopicDescription, List<Long>> ends = offsets(found.values(), OffsetSpec.latest());
    Map<String, TopicFacts> facts = new HashMap<>();
    found.forEach(
        (resource, topic) ->
            result(
                    "read the settings of topic " + topic.name(),
                    SourceConfig.BOOTSTRAP_SERVERS,
                    Objects.requireNonNull(configs.get(resource)),
                    why -> onRefusal.accept(topic.name(), why))
                .ifPresent(
                    settings ->
                        facts.put(
                            topic.name(),
                            facts(topic, settings, starts.apply(topic), ends.apply(topic)))));
    return facts;
  }

  @Override
  public TopicMonitor monitor() {
    // Whoever takes a refused topic up again learns the reason from ensure().
    KafkaTopicMonitor monitor =
        new KafkaTopicMonitor(config.name(), topics -> describe(topics, (name, why) -> {}));
    monitors.add(monitor);
    return monitor;
  }

  @Override
  public void close() {
    monitors.forEach(KafkaTopicMonitor::close);
    admin.close(Duration.ZERO);
  }

  private Function<TopicDescription, List<Long>> offsets(
      Collection<TopicDescription> topics, OffsetSpec spec) {
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    topics.stream()
        .flatMap(KafkaTopicAdmin::partitions)
        .forEach(partition -> wanted.put(partition, spec));
    Map<TopicPartition, ListOffsetsResultInfo> offsets =
        result(
                "read the topics' offsets",
                SourceConfig.BOOTSTRAP_SERVERS,
                admin.listOffsets(wanted).all())
            .orElseThrow(() -> new UnavailableException("A topic was deleted meanwhile"));
    return topic ->
        partitions(topic)
            .map(partition -> Objects.requireNonNull(offsets.get(partition)).offset())
            .toList();
  }

  private static Stream<TopicPartition> partitions(TopicDescription topic) {
    return IntStream.range(0, topic.partitions().size())
        .mapToObj(i -> new TopicPartition(topic.name(), i));
  }

  private static TopicFacts facts(
      TopicDescription topic, Config settings, List<Long> starts, List<Long> ends) {
    return new TopicFacts(
        topic.name(),
        topic.topicId().toString(),
        settings
            .get(TopicConfig.CLEANUP_POLICY_CONFIG)
            .value()
            .contains(TopicConfig.CLEANUP_POLICY_COMPACT),
        Long.parseLong(settings.get(TopicConfig.RETENTION_MS_CONFIG).value()),
        Long.parseLong(settings.get(TopicConfig.RETENTION_BYTES_CONFIG).value()),
        Long.parseLong(settings.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG).value()),
        starts,
        ends);
  }

  /** Also empty if Kafka refuses the request. */
  private static <T> Optional<T> result(
      String doing, String setting, KafkaFuture<T> reply, Consumer<SettingException> onRefusal) {
    try {
      return result(doing, setting, reply);
    } catch (SettingException e) {
      onRefusal.accept(e);
      return Optional.empty();
    }
  }

  private static <T> Optional<T> result(String doing, String setting, KafkaFuture<T> reply) {
    return result(doing, refusal -> setting, reply);
  }

  /** Empty if the topic is not there, or, when creating it, is there already. */
  static <T> Optional<T> result(
      String doing, Function<Throwable, String> settingBehind, KafkaFuture<T> reply) {
    try {
      return Optional.ofNullable(reply.get());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UnavailableException("Cannot " + doing + ": interrupted");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException
          || e.getCause() instanceof TopicExistsException) {
        return Optional.empty();
      }
      throw KafkaFailures.of(doing, settingBehind.apply(Objects.requireNonNull(e.getCause())), e);
    }
  }
}
