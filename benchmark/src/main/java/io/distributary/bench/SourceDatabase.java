package io.distributary.bench;

import io.distributary.harness.Config;
import io.distributary.harness.Project;
import io.distributary.harness.ScriptRunner;
import io.distributary.harness.Stack;
import io.distributary.sandbox.ExternalCommand;
import java.nio.file.Path;

/** The source database, with the table {@code shop.orders}, and the connectors that read it. */
final class SourceDatabase {
  private static final int ROWS_A_LOAD = 200_000;

  final MySqlBenchStore database;

  private final BenchServers servers;

  SourceDatabase(BenchServers servers) {
    this.servers = servers;
    this.database = new MySqlBenchStore(servers.stack.mysql(), "shop");
  }

  /** Makes the table hold what a load leaves. */
  void fill(OrderWorkload load) {
    database.reset(load);
    int lastId = load.count() + 1;
    for (int id = OrderWorkload.FIRST_ID; id <= lastId; id += ROWS_A_LOAD) {
      database.loadDirectly(load, id, Math.min(lastId, id + ROWS_A_LOAD - 1));
    }
  }

  /** Where every source that is given this prefix publishes the table. */
  static String topic(String prefix) {
    return prefix + ".shop.orders";
  }

  Config ours(String prefix) {
    return database
        .connect(Config.of(Stack.SOURCE_CLASS))
        .with("kafka.bootstrap.servers", servers.stack.broker().address())
        .with("topic.prefix", prefix + ".shop")
        .with("tables.include", "orders");
  }

  Config debezium(String prefix) {
    return peer(resource("debezium.properties"), prefix);
  }

  Config tunedDebezium(String prefix) {
    return debezium(prefix).with(Config.parse(resource("debezium-tuning.properties")));
  }

  Config peer(String template, String prefix) {
    return PeerConnectors.source(
        template, servers.stack.mysql(), "shop", prefix, servers.stack.broker());
  }

  /** Installs the triggers that the CLI prints for this source. */
  Config withTriggers(Config source) {
    Config named = source.with("name", servers.newName());
    Path file = named.saved();
    new ScriptRunner(servers.stack.mysql())
        .follow(new ExternalCommand(Project.ROOT.resolve("distributary"), "triggers", file).run());
    return named;
  }

  /** Asks one of our sources for a snapshot, as the CLI does, without the cost of starting it. */
  void requestSnapshot(String connector, boolean repair) {
    database.execute(
        "UPDATE distributary.datasets SET %s = %d WHERE connector = '%s'"
            .formatted(
                repair ? "repair_requested" : "snapshot_requested",
                System.currentTimeMillis(),
                connector));
  }

  static String resource(String name) {
    return PeerConnectors.template(name);
  }
}
