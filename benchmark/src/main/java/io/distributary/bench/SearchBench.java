package io.distributary.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.bench.OrderWorkload.ChangeMix;
import io.distributary.bench.TimedRuns.RunSample;
import io.distributary.harness.Config;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Http;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * Times the Elasticsearch sink's settings on a real source's snapshot. The ceiling is a direct load
 * of the documents that the sink wrote, into the same mappings.
 */
final class SearchBench {
  private static final double TARGET = 0.4;
  private static final int DOCUMENTS_A_BULK = 5000;
  private static final String PIPELINE = "bench";
  private static final String FITTED =
      """
      {"mappings": {"properties": {"seen": {"type": "date", "format": "yyyy-MM-dd HH:mm:ss"},
        "place": {"type": "geo_point"}, "paid": {"type": "boolean"}}}}""";

  private final BenchServers servers;
  private final ElasticsearchBenchStore copy;
  private final Http http;
  private final String index;
  private final OrderWorkload load;

  private SearchBench(BenchServers servers) {
    this.servers = servers;
    this.copy = new ElasticsearchBenchStore(servers.stack.elasticsearch());
    this.http = servers.stack.elasticsearch().http();
    this.index = servers.newName();
    this.load = servers.workload(ChangeMix.LOAD, 1);
  }

  static Map<String, BenchCases.Case> cases() {
    Map<String, BenchCases.Case> cases = new LinkedHashMap<>();
    add(cases, "routing", Map.of("es.routing", "${key.id}"));
    add(cases, "pipeline", Map.of("es.pipeline", PIPELINE));
    add(
        cases,
        "fitted",
        Map.of("es.index.body", FITTED),
        "ADD seen DATETIME, ADD place POINT, ADD paid BOOLEAN",
        "seen = FROM_UNIXTIME(placed_at DIV 1000), place = POINT(price / 10, quantity), paid = id % 2");
    add(
        cases,
        "json",
        Map.of(),
        "ADD variants JSON",
        "variants = JSON_ARRAY(JSON_OBJECT('price', price, 'status', status), JSON_OBJECT('price', quantity, 'status', 'new'))");
    cases.put("path-es-rebuild", (servers, name) -> new SearchBench(servers).rebuild(name));
    return cases;
  }

  /** {@code columns} is empty, or what to add to the table and how to fill it. */
  private static void add(
      Map<String, BenchCases.Case> cases,
      String path,
      Map<String, String> settings,
      String... columns) {
    cases.put(
        "path-es-" + path,
        (servers, name) -> new SearchBench(servers).load(name, settings, columns));
  }

  private List<BenchResult> load(String name, Map<String, String> settings, String... columns) {
    http.send("PUT", "/_ingest/pipeline/" + PIPELINE, Map.of("processors", List.of()));
    Config sink = sink(columns).with(settings);
    Function<Boolean, RunSample> ours =
        last -> {
          drop();
          String connector = servers.launch(sink);
          RunSample sample =
              servers.time(
                  connector,
                  load.count(),
                  () -> has(OrderWorkload.FIRST_ID),
                  () -> has(load.count() + 1));
          servers.remove(connector);
          requireAllRows();
          return sample;
        };
    // It leaves the documents and mappings for the direct load.
    var unused = ours.apply(false);
    List<BenchResult> results = compare(Measurement.ofRate(name, ours), sink);
    drop();
    return results;
  }

  /** From when the new index exists until it serves. */
  private List<BenchResult> rebuild(String name) {
    Config sink = sink().with("name", servers.newName());
    String connector = servers.launch(sink);
    servers.await(connector, () -> has(load.count() + 1));
    requireAllRows();
    Measurement ours =
        Measurement.ofRate(
            name,
            last -> {
              String before = indices().get(0);
              servers.launch(
                  sink.with(
                      "es.index.body",
                      "{\"mappings\":{\"_meta\":{\"after\":\"" + before + "\"}}}"));
              RunSample sample =
                  servers.time(
                      connector,
                      load.count(),
                      () -> indices().size() == 2,
                      () -> !http.get("/" + index + "/_alias").has(before));
              servers.await(connector, () -> indices().size() == 1);
              requireAllRows();
              return sample;
            });
    List<BenchResult> results = compare(ours, sink);
    servers.remove(connector);
    drop();
    return results;
  }

  private Config sink(String... columns) {
    SourceDatabase shop = new SourceDatabase(servers);
    shop.fill(load);
    if (columns.length > 0) {
      shop.database.execute("ALTER TABLE orders " + columns[0]);
      shop.database.execute("UPDATE orders SET " + columns[1]);
    }
    String topic = SourceDatabase.topic(index);
    String source = servers.launch(shop.ours(index));
    // The rows, their two markers, begin, schema and end.
    servers.await(source, () -> servers.size(topic) >= load.count() + 5);
    servers.remove(source);
    return copy.sink().with("topics", topic).with("target.format", index);
  }

  /** The index must hold what the sink writes. */
  private List<BenchResult> compare(Measurement ours, Config sink) {
    JsonNode mappings = http.get("/" + index + "/_mapping").findPath("mappings");
    List<StringBuilder> bulks = new ArrayList<>();
    AtomicInteger count = new AtomicInteger();
    copy.forEachRow(
        index,
        (id, document) -> {
          if (count.getAndIncrement() % DOCUMENTS_A_BULK == 0) {
            bulks.add(new StringBuilder());
          }
          String routing = sink.containsKey("es.routing") ? ",\"routing\":\"" + id + "\"" : "";
          bulks
              .get(bulks.size() - 1)
              .append(
                  "{\"index\":{\"_id\":\"%s\",\"version\":1,\"version_type\":\"external\"%s}}\n%s\n"
                      .formatted(id, routing, document));
        });
    List<String> bodies = bulks.stream().map(StringBuilder::toString).toList();
    bulks.clear();
    String direct = "/direct-" + index;
    String options = "&pipeline=" + sink.getOrDefault("es.pipeline", "_none");
    Measurement ceiling =
        Measurement.ofRate(
            "direct load",
            last -> {
              http.send("PUT", direct, Map.of("mappings", mappings));
              double seconds = copy.send(direct + "/_bulk?filter_path=errors" + options, bodies);
              http.send("DELETE", direct);
              return RunSample.of(load.count() / seconds);
            });
    List<BenchResult> results = servers.compare(ours, TARGET, List.of(ceiling));
    servers.stack.topics().delete(SourceDatabase.topic(index));
    return results;
  }

  /** An index that is being created has no shard to ask yet. */
  private boolean has(int id) {
    try {
      return copy.has(index, id);
    } catch (Http.Refusal notYet) {
      return false;
    }
  }

  private void requireAllRows() {
    Await.until(
        "all rows in " + index,
        () -> {
          http.send("POST", "/" + index + "/_refresh");
          return http.get("/" + index + "/_count").path("count").asInt() == load.count() + 2;
        });
  }

  private List<String> indices() {
    return http.get("/%1$s,%1$s-*/_settings?ignore_unavailable=true".formatted(index))
        .propertyStream()
        .map(Map.Entry::getKey)
        .toList();
  }

  private void drop() {
    indices().forEach(name -> http.send("DELETE", "/" + name));
  }
}
