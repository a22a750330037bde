package io.distributary.bench;

import static io.distributary.bench.OrderWorkload.ChangeMix.CHURN;
import static io.distributary.bench.OrderWorkload.ChangeMix.LOAD;
import static io.distributary.bench.OrderWorkload.ChangeMix.UPDATE;

import io.distributary.bench.OrderWorkload.ChangeMix;
import io.distributary.harness.Config;
import io.distributary.sandbox.RedisCluster;
import io.distributary.sandbox.RedisServer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Every case, with its target. */
final class BenchCases {
  /** Runs a case, which is told its own name. */
  interface Case extends BiFunction<BenchServers, String, List<BenchResult>> {}

  private static final String JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter";
  private static final Map<String, ?> ROWS =
      Map.of("input.format", "rows", "key.fields", "id", "target.format", "orders");

  private final Map<String, Case> cases = new LinkedHashMap<>();

  private BenchCases() {}

  static Map<String, Case> all() {
    BenchCases all = new BenchCases();
    all.addTargets();
    all.addOtherPaths();
    all.tenfold("mysql", BenchCases::mysql);
    all.tenfold("redis", BenchCases::hashes);
    all.tenfold("es", BenchCases::elasticsearch);
    all.cases.putAll(SearchBench.cases());
    return all.cases;
  }

  private void addTargets() {
    ceiling("mysql", BenchCases::mysql, LOAD, 0.9);
    ceiling("mysql", BenchCases::mysql, CHURN, 1);
    ceiling("redis-json", servers -> redis(servers, true), LOAD, 0.6);
    ceiling("redis-json", servers -> redis(servers, true), CHURN, 0);
    ceiling("redis-hash", BenchCases::hashes, LOAD, 0.8);
    ceiling("redis-hash", BenchCases::hashes, CHURN, 0);
    for (RedisLayoutBenchStore.Layout layout : RedisLayoutBenchStore.Layout.values()) {
      ceiling(
          "redis-" + layout.name().toLowerCase(Locale.ROOT),
          servers -> new RedisLayoutBenchStore(servers.stack.redis(), layout),
          LOAD,
          0.4);
    }
    ceiling("es", BenchCases::elasticsearch, LOAD, 0.95);
    ceiling("es", BenchCases::elasticsearch, CHURN, 2);
    cases.put("source-snapshot", (servers, name) -> source(servers).againstDebezium(name, LOAD, 4));
    cases.put(
        "source-backlog", (servers, name) -> source(servers).againstDebezium(name, UPDATE, 3));
    cases.put("debezium-events", (servers, name) -> pipeline(servers).debeziumEvents(name, 3));
    cases.put("pass-over", (servers, name) -> pipeline(servers).passOver(name, 0.8));
    latency("mysql", BenchCases::mysql);
    latency("redis", BenchCases::hashes);
    latency("es", BenchCases::elasticsearch);
  }

  private void addOtherPaths() {
    Function<BenchServers, OrderWorkload> updates = servers -> servers.workload(UPDATE, 0.125);
    Function<BenchServers, OrderWorkload> load = servers -> servers.workload(LOAD, 0.25);
    path("mysql-patch", BenchCases::mysql, updates, WorkloadEncoding.PATCH, Map.of());
    path("redis-patch", BenchCases::hashes, updates, WorkloadEncoding.PATCH, Map.of());
    path("es-patch", BenchCases::elasticsearch, updates, WorkloadEncoding.PATCH, Map.of());
    path("templates", BenchCases::mysql, updates, WorkloadEncoding.TEMPLATE, Map.of());
    path("conditions", BenchCases::mysql, updates, WorkloadEncoding.CONDITIONAL, Map.of());
    path("rows", BenchCases::mysql, load, WorkloadEncoding.ROW, ROWS);
    Config structs =
        Config.parse("")
            .with(ROWS)
            .with("key.converter", JSON_CONVERTER)
            .with("value.converter", JSON_CONVERTER);
    path("structs", BenchCases::mysql, load, WorkloadEncoding.ROW_SCHEMA, structs);
    put("10kb-rows", servers -> servers.workload(LOAD, 0.025).withRows(10_000, 10, 0), Map.of());
    put("100-columns", servers -> servers.workload(LOAD, 0.125).withRows(60, 100, 0), Map.of());
    put("50-tables", load.andThen(its -> its.spreadOver(50, 1)), Map.of());
    put("4-tasks", servers -> servers.workload(LOAD, 1).spreadOver(1, 4), Map.of("tasks.max", 4));
    put(
        "bad-records",
        load.andThen(its -> its.withRows(60, 10, 100)),
        Config.parse("").withDeadLetters("dead-letters"));
    cases.put("path-redis-cluster", BenchCases::cluster);
    cases.put("path-view", (servers, name) -> source(servers).view(name));
    cases.put("path-change-table", (servers, name) -> source(servers).changeTable(name));
    cases.put("path-cascade", (servers, name) -> source(servers).cascade(name));
    cases.put("path-repair", (servers, name) -> pipeline(servers).repair(name));
    cases.put("path-merged", (servers, name) -> pipeline(servers).merged(name));
  }

  private void ceiling(
      String family, Function<BenchServers, BenchStore> copy, ChangeMix shape, double target) {
    cases.put(
        family + (shape == LOAD ? "-load" : "-churn"),
        (servers, name) ->
            new SinkBench(servers, copy.apply(servers)).againstDirect(name, shape, target));
  }

  private void tenfold(String store, Function<BenchServers, BenchStore> copy) {
    cases.put(
        "tenfold-" + store,
        (servers, name) -> new SinkBench(servers, copy.apply(servers)).tenfold(name, 0.9, 1.1));
  }

  private void latency(String store, Function<BenchServers, BenchStore> copy) {
    cases.put(
        "latency-" + store,
        (servers, name) ->
            new LatencyBench(servers, new SourceDatabase(servers)).of(name, copy.apply(servers)));
  }

  private void put(
      String path, Function<BenchServers, OrderWorkload> workload, Map<String, ?> settings) {
    path(path, BenchCases::mysql, workload, WorkloadEncoding.PUT, settings);
  }

  private void path(
      String path,
      Function<BenchServers, BenchStore> copy,
      Function<BenchServers, OrderWorkload> workload,
      WorkloadEncoding encoding,
      Map<String, ?> settings) {
    cases.put(
        "path-" + path,
        (servers, name) -> {
          SinkBench sinks = new SinkBench(servers, copy.apply(servers));
          OrderWorkload its = workload.apply(servers);
          Measurement ours = sinks.ours(name, its, encoding, settings);
          return servers.compare(ours, 1, List.of(sinks.oneAtATime(its, encoding)));
        });
  }

  private static List<BenchResult> cluster(BenchServers servers, String name) {
    OrderWorkload load = servers.workload(LOAD, 0.5);
    try (RedisCluster cluster = new RedisCluster(3)) {
      BenchStore copy = new RedisBenchStore(cluster.nodes(), cluster.url(), false);
      Measurement ours =
          new SinkBench(servers, copy).ours(name, load, WorkloadEncoding.PUT, Map.of());
      Measurement single =
          new SinkBench(servers, hashes(servers)).oneAtATime(load, WorkloadEncoding.PUT);
      return servers.compare(ours, 1, List.of(single));
    }
  }

  private static SourceBench source(BenchServers servers) {
    return new SourceBench(servers, new SourceDatabase(servers), redis(servers, true));
  }

  private static PipelineBench pipeline(BenchServers servers) {
    return new PipelineBench(servers, new SourceDatabase(servers), mysql(servers));
  }

  private static MySqlBenchStore mysql(BenchServers servers) {
    return new MySqlBenchStore(servers.stack.mysql(), "replica");
  }

  private static BenchStore hashes(BenchServers servers) {
    return redis(servers, false);
  }

  private static BenchStore redis(BenchServers servers, boolean json) {
    RedisServer server = servers.stack.redis();
    return new RedisBenchStore(List.of(server), server.url(), json);
  }

  private static BenchStore elasticsearch(BenchServers servers) {
    return new ElasticsearchBenchStore(servers.stack.elasticsearch());
  }
}
