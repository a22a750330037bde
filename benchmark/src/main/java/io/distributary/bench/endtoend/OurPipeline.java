package io.distributary.bench.endtoend;

import io.distributary.bench.Polling;
import io.distributary.harness.TargetStore;
import java.util.List;

/** Our source and MySQL sink, on their defaults. */
final class OurPipeline extends ConnectorPair {
  private static final long TOPIC_POLL_MS = 20;

  OurPipeline(CaseServers servers, SysbenchPrimary primary) {
    super(Scoreboard.OURS, servers, primary);
  }

  @Override
  List<String> topics() {
    return SysbenchTables.NAMES.stream().map(table -> source + "." + table).toList();
  }

  @Override
  void start() {
    connect.put(source, servers.source(primary.server, source));
    // Otherwise the sink's consumer would have the broker create them, without the source's
    // settings.
    Polling.await(
        "the creation of " + topics(),
        TOPIC_POLL_MS,
        () -> kafka.names().containsAll(topics()),
        () -> connect.requireNoFailure(source));
    connect.put(
        sink,
        CaseServers.connector(TargetStore.MYSQL.sinkClass(), copy.server)
            .with("topics", String.join(",", topics())));
  }
}
