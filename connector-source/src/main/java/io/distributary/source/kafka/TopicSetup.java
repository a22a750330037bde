package io.distributary.source.kafka;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_DELETE;
import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;

import io.distributary.base.SettingException;
import io.distributary.source.config.SourceConfig;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates or configures topics from the {@code topic.*} settings, with room for the largest message
 * that the brokers allow. Managed services cap that size, and each words its refusal in its own
 * way, so the cap is found by asking which sizes they would take.
 */
final class TopicSetup {
  private static final Logger log = LoggerFactory.getLogger(TopicSetup.class);

  /** Kafka's own default is just above it. */
  private static final int SMALLEST_CAP = 1_000_000;

  private final SourceConfig config;
  private final Admin admin;
  private final Map<String, String> chosen;
  private final Action action;

  enum Action {
    /** A topic that exists is no failure. */
    CREATE,
    /** Gives topics that exist the settings that they would have been created with. */
    CONFIGURE
  }

  TopicSetup(SourceConfig config, Admin admin, Action action) {
    this.config = config;
    this.admin = admin;
    this.chosen = config.texts(SourceConfig.TOPIC_CONFIG);
    this.action = action;
  }

  void apply(
      Set<String> topics, boolean rehearsal, BiConsumer<String, SettingException> onRefusal) {
    if (chosen.getOrDefault(CLEANUP_POLICY_CONFIG, "").contains(CLEANUP_POLICY_COMPACT)) {
      throw new SettingException(
          SourceConfig.TOPIC_CONFIG + CLEANUP_POLICY_CONFIG,
          "compaction would cut snapshots apart; remove this setting");
    }
    Map<String, SettingException> refused =
        request(topics, Optional.of(KafkaRecordSender.LARGEST_REQUEST), rehearsal);
    if (!refused.isEmpty() && !chosen.containsKey(MAX_MESSAGE_BYTES_CONFIG)) {
      // The refusals of this rehearsal have nothing to do with the size.
      Map<String, SettingException> atAnySize = request(refused.keySet(), Optional.empty(), true);
      refused.keySet().removeAll(atAnySize.keySet());
      if (!refused.isEmpty()) {
        Optional<Integer> cap = capFor(refused.keySet().iterator().next());
        log.info(
            "The brokers limit {}, so new topics get {}",
            MAX_MESSAGE_BYTES_CONFIG,
            cap.map(Object::toString).orElse("their default"));
        refused = request(refused.keySet(), cap, rehearsal);
      }
      refused.putAll(atAnySize);
    }
    refused.forEach(onRefusal);
  }

  /** Empty if the brokers let no size be set. */
  private Optional<Integer> capFor(String topic) {
    if (!allows(topic, SMALLEST_CAP)) {
      return Optional.empty();
    }
    int allowed = SMALLEST_CAP;
    for (int refused = KafkaRecordSender.LARGEST_REQUEST; refused - allowed > 1; ) {
      int middle = (allowed + refused) / 2;
      if (allows(topic, middle)) {
        allowed = middle;
      } else {
        refused = middle;
      }
    }
    return Optional.of(allowed);
  }

  private boolean allows(String topic, int messageBytes) {
    return request(Set.of(topic), Optional.of(messageBytes), true).isEmpty();
  }

  /** Returns the refusals by topic. */
  private Map<String, SettingException> request(
      Set<String> topics, Optional<Integer> messageBytes, boolean rehearsal) {
    Map<String, String> settings = new HashMap<>();
    settings.put(CLEANUP_POLICY_CONFIG, CLEANUP_POLICY_DELETE);
    messageBytes.ifPresent(bytes -> settings.put(MAX_MESSAGE_BYTES_CONFIG, bytes.toString()));
    settings.putAll(chosen);
    Map<String, SettingException> refused = new HashMap<>();
    Map<String, KafkaFuture<Void>> replies =
        switch (action) {
          case CREATE -> createTopics(topics, settings, rehearsal);
          case CONFIGURE -> alterTopics(topics, settings, rehearsal);
        };
    replies.forEach(
        (topic, reply) -> {
          try {
            KafkaTopicAdmin.result(
                action.name().toLowerCase(Locale.ROOT) + " topic " + topic,
                this::settingBehind,
                reply);
          } catch (SettingException e) {
            refused.put(topic, e);
          }
        });
    return refused;
  }

  private Map<String, KafkaFuture<Void>> createTopics(
      Set<String> topics, Map<String, String> settings, boolean rehearsal) {
    Optional<Integer> partitions = Optional.of(config.getInt(SourceConfig.TOPIC_PARTITIONS));
    Optional<Short> replicas = Optional.ofNullable(config.getShort(SourceConfig.TOPIC_REPLICATION));
    List<NewTopic> wanted =
        topics.stream()
            .map(topic -> new NewTopic(topic, partitions, replicas).configs(settings))
            .toList();
    return admin.createTopics(wanted, new CreateTopicsOptions().validateOnly(rehearsal)).values();
  }

  private Map<String, KafkaFuture<Void>> alterTopics(
      Set<String> topics, Map<String, String> settings, boolean rehearsal) {
    List<AlterConfigOp> changes =
        settings.entrySet().stream()
            .map(each -> new ConfigEntry(each.getKey(), each.getValue()))
            .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
            .toList();
    Map<ConfigResource, Collection<AlterConfigOp>> wanted = new HashMap<>();
    topics.forEach(topic -> wanted.put(KafkaTopicAdmin.resourceOf(topic), changes));
    return admin
        .incrementalAlterConfigs(wanted, new AlterConfigsOptions().validateOnly(rehearsal))
        .values()
        .entrySet()
        .stream()
        .collect(Collectors.toMap(reply -> reply.getKey().name(), Map.Entry::getValue));
  }

  /** A policy's refusal has only its text to tell which setting it is about. */
  private String settingBehind(Throwable refusal) {
    if (refusal instanceof AuthorizationException || refusal instanceof InvalidTopicException) {
      return SourceConfig.TOPIC_PREFIX;
    }
    String text = String.valueOf(refusal.getMessage()).toLowerCase(Locale.ROOT);
    Optional<String> named = chosen.keySet().stream().filter(text::contains).findFirst();
    if (named.isPresent()) {
      return SourceConfig.TOPIC_CONFIG + named.get();
    }
    if (refusal instanceof InvalidReplicationFactorException || text.contains("replication")) {
      return SourceConfig.TOPIC_REPLICATION;
    }
    return refusal instanceof InvalidPartitionsException || text.contains("partition")
        ? SourceConfig.TOPIC_PARTITIONS
        : SourceConfig.TOPIC_PREFIX;
  }
}
