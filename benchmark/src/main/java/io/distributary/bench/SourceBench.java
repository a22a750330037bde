package io.distributary.bench;

import io.distributary.bench.OrderWorkload.ChangeMix;
import io.distributary.bench.TimedRuns.RunSample;
import io.distributary.harness.Config;
import io.distributary.harness.DatasetHistory;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Io;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Times sources, from the first record in Kafka to the last. */
final class SourceBench {
  private static final int ROWS_AN_UPDATE = 1000;
  private static final int SINGLE_READS = 5000;

  // A source may send this many records that are not rows before the first that is.
  private static final int PREAMBLE = 10;

  /** A source's settings for a topic prefix; ours is checked by feeding a copy from it. */
  private record Contender(String name, Function<String, Config> config, boolean isOurs) {}

  private final BenchServers servers;
  private final SourceDatabase shop;
  private final BenchStore witness;

  SourceBench(BenchServers servers, SourceDatabase shop, BenchStore witness) {
    this.servers = servers;
    this.shop = shop;
    this.witness = witness;
  }

  List<BenchResult> againstDebezium(String name, ChangeMix shape, double target) {
    OrderWorkload workload = servers.workload(shape, 1);
    List<Contender> others =
        new ArrayList<>(List.of(new Contender("Debezium, tuned", shop::tunedDebezium, false)));
    BenchOptions.Peer peer = servers.options.peer;
    if (peer != null) {
      others.add(new Contender("peer", prefix -> shop.peer(peer.template(), prefix), false));
    }
    if (shape == ChangeMix.LOAD) {
      shop.fill(workload);
    }
    return servers.compare(
        publish(new Contender(name, shop::ours, true), workload),
        target,
        others.stream().map(other -> publish(other, workload)).toList());
  }

  /** A backlog of updates to a view that joins each order to its customer. */
  List<BenchResult> view(String name) {
    String query = "SELECT o.* FROM orders o JOIN customers c ON c.id = o.customer_id";
    Function<String, Config> config =
        prefix -> {
          shop.database.execute("CREATE TABLE IF NOT EXISTS customers (id BIGINT PRIMARY KEY)");
          shop.database.execute("INSERT IGNORE customers SELECT customer_id FROM orders");
          shop.database.execute("CREATE INDEX by_customer ON orders (customer_id)");
          return shop.ours(prefix)
              .without("tables.include")
              .with("datasets", "orders")
              .with("dataset.orders.table", "orders")
              .with("dataset.orders.query", query)
              .with("dataset.orders.watch", "customers.id=orders.customer_id");
        };
    return againstSingleReads(
        backlogOf(new Contender(name, config, true)), query + " WHERE o.id = ");
  }

  /** A backlog of updates that triggers have logged. */
  List<BenchResult> changeTable(String name) {
    Function<String, Config> config =
        prefix -> shop.withTriggers(shop.ours(prefix).with("capture", "table"));
    return againstSingleReads(
        backlogOf(new Contender(name, config, true)), "SELECT * FROM orders WHERE id = ");
  }

  /** One delete of customers that cascades to their orders, from its commit on. */
  List<BenchResult> cascade(String name) {
    OrderWorkload workload = servers.workload(ChangeMix.LOAD, 0.125);
    return againstSingleReads(
        Measurement.ofRate(name, last -> cascade(workload)), "SELECT * FROM orders WHERE id = ");
  }

  private RunSample cascade(OrderWorkload workload) {
    shop.fill(workload);
    shop.database.execute(
        "CREATE TABLE buyers (id BIGINT PRIMARY KEY) SELECT DISTINCT customer_id id FROM orders");
    shop.database.execute(
        "ALTER TABLE orders ADD FOREIGN KEY (customer_id) REFERENCES buyers (id) ON DELETE CASCADE");
    String prefix = servers.newName();
    String topic = SourceDatabase.topic(prefix);
    String connector = servers.launch(shop.ours(prefix));
    published(connector, topic, 0, workload.count());
    long before = settledSize(topic);
    shop.database.execute("DELETE FROM buyers");
    servers.meter.reset();
    RunSample sample =
        servers.time(
            connector,
            workload.count(),
            () -> true,
            () -> servers.size(topic) >= before + workload.count());
    DatasetHistory history = DatasetHistory.of(servers.stack.topics(), topic);
    if (history.generations() > 1 || history.changes() < workload.count() - PREAMBLE) {
      throw new IllegalStateException("The cascade's rows were not named: " + history);
    }
    servers.remove(connector);
    servers.stack.topics().delete(topic);
    // The baseline reads these rows.
    shop.fill(workload);
    return sample;
  }

  private Measurement backlogOf(Contender contender) {
    return publish(contender, servers.workload(ChangeMix.UPDATE, 0.25));
  }

  private List<BenchResult> againstSingleReads(Measurement measurement, String select) {
    TimedRuns ours = servers.measure(measurement);
    TimedRuns single =
        servers.measure(
            Measurement.ofRate(
                "one at a time",
                last ->
                    RunSample.of(
                        SINGLE_READS
                            / Stopwatch.seconds(
                                () ->
                                    IntStream.range(0, SINGLE_READS)
                                        .forEach(id -> shop.database.execute(select + id))))));
    return List.of(new BenchResult(ours, single, 1));
  }

  /** For a load, a first snapshot of the table; for an update, the backlog that a restart finds. */
  private Measurement publish(Contender contender, OrderWorkload workload) {
    return Measurement.ofRate(
        contender.name(),
        last -> {
          if (workload.shape() == ChangeMix.UPDATE) {
            shop.fill(workload);
          }
          String prefix = servers.newName();
          String topic = SourceDatabase.topic(prefix);
          String connector = servers.launch(contender.config().apply(prefix));
          RunSample sample = published(connector, topic, 0, workload.count());
          if (workload.shape() == ChangeMix.UPDATE) {
            sample = backlog(connector, topic, workload);
          }
          if (last && contender.isOurs()) {
            check(topic, workload);
          }
          servers.remove(connector);
          servers.stack.topics().delete(topic);
          return sample;
        });
  }

  private RunSample backlog(String connector, String topic, OrderWorkload workload) {
    // A change that follows the snapshot shows that the source is past it and has saved that.
    long afterSnapshot = settledSize(topic);
    shop.database.execute("UPDATE orders SET revision = -1 WHERE id = 1");
    servers.await(connector, () -> servers.size(topic) > afterSnapshot);
    settledSize(topic);
    servers.connect.stop(connector);
    for (int id = 1; id <= workload.count(); id += ROWS_AN_UPDATE) {
      shop.database.execute(
          "UPDATE orders SET revision = id + 1 WHERE id BETWEEN %d AND %d"
              .formatted(id, Math.min(workload.count(), id + ROWS_AN_UPDATE - 1)));
    }
    long before = servers.size(topic);
    servers.meter.reset();
    servers.connect.resumeWithoutWaiting(connector);
    return published(connector, topic, before, workload.count());
  }

  private RunSample published(String connector, String topic, long before, int records) {
    return servers.time(
        connector,
        records,
        () -> servers.size(topic) > before + PREAMBLE,
        () -> servers.size(topic) >= before + records);
  }

  private long settledSize(String topic) {
    long size = servers.size(topic);
    Io.run(() -> Thread.sleep(500));
    return servers.size(topic) == size ? size : settledSize(topic);
  }

  private void check(String topic, OrderWorkload workload) {
    witness.reset(workload);
    String sink = servers.launch(witness.sink().with("topics", topic));
    servers.await(sink, () -> witness.has("orders", workload.count()));
    Await.untilAsserted(() -> witness.check(workload));
    servers.remove(sink);
  }
}
