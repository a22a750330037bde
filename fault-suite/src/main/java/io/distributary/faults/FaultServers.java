package io.distributary.faults;

import io.distributary.harness.Project;
import io.distributary.harness.Stack;
import io.distributary.harness.Topics;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.ElasticsearchServer;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.KafkaBroker;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.RedisServer;
import io.distributary.sandbox.ServerProcess;
import io.distributary.sandbox.TcpProxy;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ClassicGroupDescription;
import org.apache.kafka.common.ClassicGroupState;

/**
 * The servers, which one seed after another uses, and the proxies through which workers reach them.
 */
final class FaultServers implements AutoCloseable {
  private static final String CLUSTER = "faults";
  private static final int SESSION_SECONDS = 3;
  private static final List<Component> STORES =
      Component.BEHIND_PROXIES.stream().filter(part -> part != Component.SOURCE).toList();

  // A deleted topic that a client has the broker create must not come back with fewer partitions.
  // A consumer that knew a later leader epoch of those that are then added ignores them for good.
  final KafkaBroker broker =
      new KafkaBroker().property("num.partitions", SeedPipeline.MOST_PARTITIONS);
  final SourceServers sources = new SourceServers();
  final MySqlServer mysql = new MySqlServer("--skip-log-bin");
  // Without its log, a killed Redis would come back empty, and the rebuild would hide any fault.
  final RedisServer redis = new RedisServer("--appendonly", "yes");
  final ElasticsearchServer elasticsearch = new ElasticsearchServer();
  final Topics topics = new Topics(broker.address());
  final List<ConnectWorker> workers = List.of(newWorker(broker), newWorker(broker));

  private final Map<Component, TcpProxy> proxies = new EnumMap<>(Component.class);

  void start() {
    STORES.forEach(part -> proxies.put(part, new TcpProxy(server(part).port())));
    broker.property("advertised.listeners", "PLAINTEXT://" + proxy(Component.BROKER).address());
    startStopped();
  }

  /** A seed that fails can leave a server down, which must not fail the seeds after it. */
  void startStopped() {
    for (List<Component> together : List.of(STORES, Component.WORKERS)) {
      List<ServerProcess> stopped =
          together.stream().map(this::server).filter(server -> !server.isRunning()).toList();
      stopped.forEach(ServerProcess::launch);
      stopped.forEach(ServerProcess::awaitReady);
    }
  }

  ServerProcess server(Component part) {
    return switch (part) {
      case WORKER_1, WORKER_2 -> worker(part);
      case BROKER -> broker;
      case SOURCE -> source();
      case MYSQL -> mysql;
      case REDIS -> redis;
      case ES -> elasticsearch;
    };
  }

  /** The present primary. */
  MySqlServer source() {
    return sources.primary();
  }

  ConnectWorker worker(Component part) {
    return workers.get(Component.WORKERS.indexOf(part));
  }

  TcpProxy proxy(Component part) {
    return part == Component.SOURCE
        ? sources.forWorkers
        : Objects.requireNonNull(proxies.get(part));
  }

  /**
   * Whether this many workers share all tasks. The tasks' status can be stale; the group is not.
   */
  boolean isSettledWith(int workerCount) {
    ClassicGroupDescription group =
        Objects.requireNonNull(
            Io.get(() -> topics.admin().describeClassicGroups(List.of(CLUSTER)).all().get())
                .get(CLUSTER));
    return group.state() == ClassicGroupState.STABLE && group.members().size() == workerCount;
  }

  @Override
  public void close() {
    topics.close();
    Stream.of(Component.values()).map(this::server).forEach(ServerProcess::close);
    proxies.values().forEach(TcpProxy::close);
    sources.close();
  }

  private static ConnectWorker newWorker(KafkaBroker broker) {
    ConnectWorker worker =
        new ConnectWorker(broker, CLUSTER)
            .heap("512m")
            .timeZone(Stack.WORKER_ZONE)
            .sessionTimeout(SESSION_SECONDS)
            // The longest that a sink's poll can last.
            .property("offset.flush.interval.ms", 5000)
            // How soon a sink sees the partitions of a recreated topic.
            .property("consumer.metadata.max.age.ms", 3000);
    Project.archives().forEach(worker::install);
    return worker;
  }
}
