package io.distributary.cli.status;

import io.distributary.base.UnavailableException;
import io.distributary.cli.installation.ConnectorKind;
import io.distributary.cli.installation.Installation;
import io.distributary.cli.installation.InstalledConnector;
import io.distributary.cli.installation.UsageException;
import io.distributary.sink.state.Phase;
import io.distributary.source.admin.SourceAdmin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/**
 * What some sinks must reach to hold all that was committed before one moment. It compares no
 * clocks: each source is asked for heartbeats that follow those commits, and the sinks record them.
 */
public final class CatchUp implements AutoCloseable {
  private final List<InstalledConnector> sinks;
  private final KafkaLogs logs;
  private final boolean hasEverySource;
  private final Map<String, Long> requestsByTopic = new TreeMap<>();
  private final Map<TopicPartition, Long> producersEnds = new HashMap<>();

  /** Fixes the moment. The sinks are the installation's wanted ones, and the sources any of its. */
  public CatchUp(Installation installation) {
    List<InstalledConnector> all = installation.all();
    this.sinks =
        installation.wanted().stream().filter(its -> its.kind() != ConnectorKind.SOURCE).toList();
    if (sinks.isEmpty()) {
      throw new UsageException("This command waits for sinks, and none was given");
    }
    Predicate<String> isRead =
        topic -> sinks.stream().anyMatch(sink -> new SinkProbe(sink).subscription().test(topic));
    for (InstalledConnector source : all) {
      if (source.kind() == ConnectorKind.SOURCE) {
        requestsByTopic.putAll(source.administer(admin -> request(admin, isRead)));
      }
    }
    this.hasEverySource = installation.connectAddress().isPresent() && !requestsByTopic.isEmpty();
    this.logs = new KafkaLogs(installation.worker(), all, installation.timeout());
    logs.ranges(isRead.and(topic -> !requestsByTopic.containsKey(topic)))
        .forEach(
            (partition, range) -> {
              if (range.end() > range.start()) {
                producersEnds.put(partition, range.end());
              }
            });
  }

  /** The topics that each sink has not caught up on, by its name. Empty once all have. */
  public Map<String, List<String>> outstanding() {
    Map<String, List<String>> outstanding = new TreeMap<>();
    for (InstalledConnector sink : sinks) {
      SinkProbe probe = new SinkProbe(sink);
      Set<String> topics = new TreeSet<>(requestsByTopic.keySet());
      producersEnds.keySet().forEach(partition -> topics.add(partition.topic()));
      topics.removeIf(probe.subscription().negate());
      for (TopicReplica copy : sink.call(settings -> probe.read(logs))) {
        if (hasCaughtUp(copy)) {
          topics.remove(copy.topic());
        } else {
          topics.add(copy.topic());
        }
      }
      if (!topics.isEmpty()) {
        outstanding.put(sink.name(), List.copyOf(topics));
      }
    }
    return outstanding;
  }

  @Override
  public void close() {
    logs.close();
  }

  private static Map<String, Long> request(SourceAdmin admin, Predicate<String> isRead) {
    List<String> topics = admin.topics().stream().filter(isRead).toList();
    long id = topics.isEmpty() ? 0 : admin.requestWait();
    return topics.stream().collect(Collectors.toMap(topic -> topic, topic -> id));
  }

  private boolean hasCaughtUp(TopicReplica copy) {
    Long request = requestsByTopic.get(copy.topic());
    if (request != null) {
      return copy.pinnedPartitions() > 0
          && copy.used().size() == copy.pinnedPartitions()
          && copy.used().stream()
              .allMatch(
                  partition ->
                      partition.state().phase() == Phase.LIVE
                          && partition.state().servedWait() >= request)
          && !copy.differsFromSource();
    }
    if (copy.pinnedPartitions() > 0) {
      // If none of Connect's sources publishes it, a pattern has matched a table that is gone.
      if (!new SinkProbe(copy.sink()).topics().contains(copy.topic()) && hasEverySource) {
        return true;
      }
      throw new UsageException(
          copy.sink().name() + " reads a dataset on " + copy.topic() + "; give its source too");
    }
    if (copy.partitions().stream().anyMatch(partition -> partition.log() == null)
        || logs.problem().isPresent()) {
      throw new UnavailableException(
          "Cannot see where "
              + copy.topic()
              + " ends. "
              + logs.problem().orElse("Give --worker-config"));
    }
    return copy.partitions().stream()
        .allMatch(
            partition ->
                partition.state().position().offset() + partition.state().harmlessSkip()
                    >= producersEnds.getOrDefault(
                        new TopicPartition(copy.topic(), partition.number()), 0L));
  }
}
