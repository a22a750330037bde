package io.distributary.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.harness.Config;
import io.distributary.harness.ElasticsearchRows;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.ElasticsearchServer;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.SandboxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;

/** Indices with dynamic mappings and default settings. */
final class ElasticsearchBenchStore implements BenchStore {
  private static final int DOCUMENTS_A_BULK = 5000;
  private static final int THREADS = 3;
  private static final int NOT_FOUND = 404;

  private final ElasticsearchServer server;
  private final Http http;

  ElasticsearchBenchStore(ElasticsearchServer server) {
    this.server = server;
    this.http = server.http();
  }

  @Override
  public TargetStore store() {
    return TargetStore.ES;
  }

  @Override
  public Config sink() {
    return Config.of(store().sinkClass()).withByteConverters().with("connection.url", server.url());
  }

  @Override
  public void reset(OrderWorkload workload) {
    // It would keep an earlier case's writer from sharing a filled index with this one's.
    http.send("DELETE", "/distributary-state?ignore_unavailable=true");
    for (String index : workload.tableNames()) {
      http.send("DELETE", "/" + index + "?ignore_unavailable=true");
      http.send("PUT", "/" + index);
    }
  }

  @Override
  public boolean has(String table, int id) {
    try {
      return http.get("/" + table + "/_doc/" + id + "?_source=false").path("found").asBoolean();
    } catch (Http.Refusal refusal) {
      if (refusal.status() != NOT_FOUND) {
        throw refusal;
      }
      return false;
    }
  }

  @Override
  public void forEachRow(String table, BiConsumer<String, JsonNode> action) {
    ElasticsearchRows.forEach(http, table, action);
  }

  @Override
  public double loadDirectly(OrderWorkload workload, int fromId, int toId) {
    List<String> bodies = new ArrayList<>();
    for (int id = fromId; id <= toId; id += DOCUMENTS_A_BULK) {
      bodies.add(bulk(workload, id, Math.min(toId, id + DOCUMENTS_A_BULK - 1)));
    }
    return send("/orders/_bulk?filter_path=errors", bodies);
  }

  /** Sends the bulks as fast as the server takes them. Returns the seconds that it took. */
  double send(String path, List<String> bodies) {
    List<Callable<JsonNode>> bulks = new ArrayList<>();
    bodies.forEach(body -> bulks.add(() -> http.send("POST", path, body)));
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      return Stopwatch.seconds(
          () -> {
            for (Future<JsonNode> reply : threads.invokeAll(bulks)) {
              if (Io.get(reply::get).path("errors").asBoolean()) {
                throw new SandboxException("Elasticsearch refused documents of a direct load");
              }
            }
          });
    } finally {
      threads.shutdown();
    }
  }

  @Override
  public void applyOne(OrderWorkload workload, WorkloadEncoding encoding, int id, int revision) {
    String index = "/" + workload.tableOf(id);
    if (encoding == WorkloadEncoding.PATCH && !workload.isMarker(id)) {
      http.send("POST", index + "/_update/" + id, Map.of("doc", Map.of("revision", revision)));
    } else {
      http.send("PUT", index + "/_doc/" + id, workload.row(id, revision));
    }
  }

  private static String bulk(OrderWorkload workload, int fromId, int toId) {
    StringBuilder body = new StringBuilder();
    for (int id = fromId; id <= toId; id++) {
      body.append("{\"index\":{\"_id\":\"").append(id);
      body.append("\",\"version\":1,\"version_type\":\"external\"}}\n");
      body.append(new String(WorkloadEncoding.json(workload.row(id, id)), UTF_8)).append('\n');
    }
    return body.toString();
  }
}
