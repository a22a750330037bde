package io.distributary.faults;

import io.distributary.harness.RandomWorkload;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.TcpProxy;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * Faults that destroy history or a copy.
 *
 * <p>Each ends in a snapshot, which also mends whatever an earlier fault did wrong. So each strikes
 * one dataset, never the ledger: only the rare purge, flush and lossy failover reach that.
 */
record DataLossFaults(SeedPipeline pipeline, Random random) {

  private static final long FALLING_BEHIND_MS = 1200;

  /** One sink is paused first, so that it has not read all that goes. */
  Fault dropHistory() {
    String dataset = dataset();
    String topic = pipeline.topic(dataset);
    String sink = pipeline.sink(store());
    Component worker = Component.WORKERS.get(random.nextInt(Component.WORKERS.size()));
    Http rest = pipeline.rest(worker);
    return new Fault(
        "drop the history of " + topic + " ahead of " + sink,
        Set.of(Component.BROKER, worker),
        () -> {
          Await.untilAsserted(() -> rest.send("PUT", "/connectors/" + sink + "/pause"));
          Thread.sleep(FALLING_BEHIND_MS);
          awaitTopic(topic);
          Await.untilAsserted(() -> pipeline.servers.topics.dropHistory(topic));
          Await.untilAsserted(() -> rest.send("PUT", "/connectors/" + sink + "/resume"));
        },
        List.of(dataset));
  }

  Fault deleteTopic() {
    String dataset = dataset();
    String topic = pipeline.topic(dataset);
    return Fault.of(
            "delete the topic " + topic,
            Component.BROKER,
            () -> {
              awaitTopic(topic);
              pipeline.servers.topics.delete(topic);
            })
        .doubting(List.of(dataset));
  }

  /** The source is cut off first, so that it has not read all that goes. */
  Fault purgeBinlog() {
    TcpProxy proxy = pipeline.servers.proxy(Component.SOURCE);
    return Fault.of(
            "purge the binlog ahead of the source",
            Component.SOURCE,
            () -> {
              proxy.refuse();
              try {
                Thread.sleep(FALLING_BEHIND_MS);
                pipeline.servers.source().execute("FLUSH BINARY LOGS");
                pipeline.servers.sources.awaitStandbyCaughtUp();
                pipeline.servers.source().purgeOldBinlogs();
              } finally {
                proxy.restore();
              }
            })
        .doubting(pipeline.usesTriggers ? List.of() : SeedPipeline.DATASETS);
  }

  Fault failOver() {
    return Fault.of(
            "fail over to the standby, losing published commits",
            Component.SOURCE,
            () -> pipeline.servers.sources.failOverLosing(FALLING_BEHIND_MS))
        .doubting(SeedPipeline.DATASETS);
  }

  Fault wipeCopy() {
    TargetStore store = store();
    String target = pipeline.target(dataset());
    FaultServers servers = pipeline.servers;
    String drop = "DROP TABLE " + pipeline.name + "." + target;
    // A table or index may not have been created yet, or not again.
    return switch (store) {
      case MYSQL ->
          Fault.of(
              "drop the table " + target,
              Component.MYSQL,
              () -> Await.untilAsserted(() -> servers.mysql.execute(drop)));
      case REDIS -> Fault.of("flush Redis", Component.REDIS, () -> servers.redis.call("FLUSHALL"));
      case ES ->
          Fault.of(
              "delete the index " + target,
              Component.ES,
              () ->
                  Await.untilAsserted(
                      () -> servers.elasticsearch.http().send("DELETE", "/" + target)));
    };
  }

  private void awaitTopic(String topic) {
    Await.until(topic + " to exist", () -> pipeline.servers.topics.names().contains(topic));
  }

  private String dataset() {
    return List.of(RandomWorkload.ACCOUNTS, RandomWorkload.ITEMS, SeedPipeline.VIEW)
        .get(random.nextInt(3));
  }

  private TargetStore store() {
    return List.of(TargetStore.values()).get(random.nextInt(TargetStore.values().length));
  }
}
