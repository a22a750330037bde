package io.distributary.bench.endtoend;

import static io.distributary.bench.PeerConnectors.template;
import static io.distributary.bench.endtoend.CaseServers.DATABASE;

import io.distributary.bench.BenchOptions;
import io.distributary.bench.PeerConnectors;
import io.distributary.harness.Config;
import java.util.List;

/** Debezium's source and a JDBC sink, both tuned. The sink is the peer, or else Debezium's own. */
final class DebeziumChain extends ConnectorPair {
  DebeziumChain(CaseServers servers, SysbenchPrimary primary) {
    super(
        name(servers.options),
        servers,
        primary,
        DebeziumToKafka.plugin(),
        PeerConnectors.debeziumJdbcSink());
  }

  static String name(BenchOptions options) {
    return options.peerTemplate().isPresent()
        ? "the chain, peer's sink"
        : "the chain, Debezium's sink";
  }

  @Override
  List<String> topics() {
    return SysbenchTables.NAMES;
  }

  @Override
  void prepare() {
    super.prepare();
    topics().forEach(topic -> kafka.create(topic, 1));
  }

  @Override
  void start() {
    connect.put(
        source,
        DebeziumToKafka.defaults(servers, primary, source)
            .with(Config.parse(template("debezium-tuning.properties")))
            .with(Config.parse(template("debezium-chain.properties"))));
    connect.put(
        sink,
        servers
            .options
            .peerTemplate()
            .map(this::sinkConfig)
            .orElseGet(
                () ->
                    sinkConfig(template("debezium-jdbc.properties"))
                        .without("collection.name.format")));
  }

  private Config sinkConfig(String template) {
    return PeerConnectors.sink(template, copy.server, DATABASE, String.join(",", topics()));
  }
}
