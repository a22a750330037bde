package io.distributary.cli.status;

import io.distributary.cli.installation.ConnectorKind;
import io.distributary.cli.installation.InstalledConnector;
import io.distributary.cli.installation.Secrets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where Kafka's logs start and end. It reads no record, so it needs only the right to describe
 * topics. If Kafka is unknown or fails, the answers are empty, and the stores are still shown.
 */
final class KafkaLogs implements AutoCloseable {
  private static final String BROKERS = AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG;

  /** {@code end} is the offset that the next record will get. */
  record Range(long start, long end) {}

  private interface Question<T> {
    Map<TopicPartition, T> ask(Admin admin) throws ExecutionException, InterruptedException;
  }

  private final Map<String, String> settings;
  private @Nullable Admin client;
  private volatile @Nullable String problem;

  /** Takes the first client settings that name brokers: the worker's, a source's, a sink's. */
  KafkaLogs(Map<String, String> worker, List<InstalledConnector> connectors, Duration timeout) {
    Stream<Map<String, String>> own =
        connectors.stream()
            .sorted(Comparator.comparing(InstalledConnector::kind))
            .map(
                c ->
                    c.settingsUnder(
                        c.kind() == ConnectorKind.SOURCE ? "kafka." : "consumer.override."));
    settings =
        Stream.concat(Stream.of(worker), own)
            .filter(candidate -> candidate.containsKey(BROKERS))
            .findFirst()
            .orElse(Map.of());
    Map<String, Object> bounded = new HashMap<>(settings);
    bounded.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) timeout.toMillis());
    bounded.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) timeout.toMillis());
    // A worker's reporters are not on this class path.
    bounded.put(AdminClientConfig.METRIC_REPORTER_CLASSES_CONFIG, "");
    try {
      client = settings.isEmpty() ? null : Admin.create(bounded);
    } catch (KafkaException e) {
      fail(e);
    }
  }

  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** The offsets that each partition holds, of those chosen topics that exist. */
  Map<TopicPartition, Range> ranges(Predicate<String> topics) {
    return answer(
        admin -> {
          List<String> names = admin.listTopics().names().get().stream().filter(topics).toList();
          List<TopicPartition> all = new ArrayList<>();
          for (TopicDescription topic :
              admin.describeTopics(names).allTopicNames().get().values()) {
            topic
                .partitions()
                .forEach(p -> all.add(new TopicPartition(topic.name(), p.partition())));
          }
          var starts = offsets(admin, all, id -> OffsetSpec.earliest());
          Map<TopicPartition, Range> ranges = new HashMap<>();
          offsets(admin, all, id -> OffsetSpec.latest())
              .forEach(
                  (id, end) ->
                      ranges.put(
                          id, new Range(starts.getOrDefault(id, end).offset(), end.offset())));
          return ranges;
        });
  }

  /** For each partition that has one, its first record from the given time on. */
  Map<TopicPartition, ListOffsetsResultInfo> firstRecordsFrom(Map<TopicPartition, Long> times) {
    return answer(
        admin -> {
          Map<TopicPartition, ListOffsetsResultInfo> first =
              new HashMap<>(
                  offsets(
                      admin,
                      times.keySet(),
                      id -> OffsetSpec.forTimestamp(times.getOrDefault(id, 0L))));
          first.values().removeIf(found -> found.timestamp() < 0);
          return first;
        });
  }

  @Override
  public void close() {
    if (client != null) {
      client.close(Duration.ZERO);
    }
  }

  private <T> Map<TopicPartition, T> answer(Question<T> question) {
    try {
      return client == null || problem != null ? Map.of() : question.ask(client);
    } catch (ExecutionException | InterruptedException e) {
      fail(e);
      return Map.of();
    }
  }

  private void fail(Exception failure) {
    problem =
        Secrets.hide(
            "Cannot ask Kafka at %s, so lag is unknown (%s). --worker-config names other brokers or another login"
                .formatted(
                    settings.get(BROKERS),
                    Objects.requireNonNullElse(failure.getCause(), failure).getMessage()),
            settings);
  }

  private static Map<TopicPartition, ListOffsetsResultInfo> offsets(
      Admin admin, Collection<TopicPartition> partitions, Function<TopicPartition, OffsetSpec> spec)
      throws ExecutionException, InterruptedException {
    return partitions.isEmpty()
        ? Map.of()
        : admin
            .listOffsets(partitions.stream().collect(Collectors.toMap(id -> id, spec)))
            .all()
            .get();
  }
}
