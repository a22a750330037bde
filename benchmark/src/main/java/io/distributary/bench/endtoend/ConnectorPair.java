package io.distributary.bench.endtoend;

import io.distributary.harness.Topics;
import io.distributary.sandbox.ConnectClient;
import io.distributary.sandbox.ConnectWorker;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A source and a sink, in a worker that runs nothing else. */
abstract class ConnectorPair extends Replicator {
  final CaseServers servers;
  final SysbenchPrimary primary;
  final Topics kafka;
  final ConnectClient connect;

  /** The connectors' names, which are new for each first copy so that no offset carries over. */
  String source = "";

  String sink = "";

  private final ConnectWorker worker;

  ConnectorPair(String name, CaseServers servers, SysbenchPrimary primary, Path... plugins) {
    super(name, servers);
    this.servers = servers;
    this.primary = primary;
    this.kafka = servers.stack.topics();
    this.worker = servers.worker("the worker of " + name, plugins);
    this.connect = worker.client();
  }

  /** The topics between the two. */
  abstract List<String> topics();

  @Override
  void prepare() {
    source = CaseServers.newName();
    sink = CaseServers.newName();
    primary.createTablesOn(copy);
  }

  @Override
  final void stop() {
    List.of(source, sink).forEach(connect::stop);
  }

  @Override
  final void resume() {
    List.of(source, sink).forEach(connect::resumeWithoutWaiting);
  }

  @Override
  final void remove() {
    stop();
    List.of(source, sink).forEach(connect::delete);
    topics().forEach(kafka::delete);
  }

  @Override
  final void requireNoFailure() {
    List.of(source, sink).forEach(connect::requireNoFailure);
  }

  @Override
  final Optional<ConnectWorker> worker() {
    return Optional.of(worker);
  }
}
