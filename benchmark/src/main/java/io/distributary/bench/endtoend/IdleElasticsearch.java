package io.distributary.bench.endtoend;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.bench.TimedRuns.Unit;
import io.distributary.harness.Config;
import io.distributary.harness.ElasticsearchRows;
import io.distributary.harness.StoredRows;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.ElasticsearchServer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An Elasticsearch target: its requests and the bytes of their bodies. Each flush trims its
 * translog, so the size of that says nothing; the documents written stand in for it.
 */
final class IdleElasticsearch implements IdleTarget {
  private static final Figure BODIES = new Figure("request bodies", Unit.KILOBYTES, MOST_KILOBYTES);
  private static final Figure REQUESTS = new Figure("requests", Unit.COUNT, MOST_REQUESTS);
  private static final Figure WRITES = new Figure("documents written", Unit.COUNT);

  private final ElasticsearchServer server;
  private int readings;

  IdleElasticsearch(CaseServers servers, int tables) {
    server =
        servers.start(
            "the target",
            new ElasticsearchServer()
                .heap("2g")
                // Each index has a shard and a replica of it, and the sink has an index of its own.
                .setting("cluster.max_shards_per_node", 2 * tables + 1000)
                .setting("http.client_stats.closed_channels.max_age", "1d"));
  }

  @Override
  public Config sink() {
    return Config.of(TargetStore.ES.sinkClass())
        .withByteConverters()
        .with("connection.url", server.url());
  }

  @Override
  public StoredRows rows(String table) {
    return ElasticsearchRows.read(server, table);
  }

  @Override
  public Map<Figure, Double> counters() {
    JsonNode node = server.http().get("/_nodes/stats/http,indices/indexing").path("nodes");
    Map<Figure, Double> counters = new LinkedHashMap<>();
    counters.put(BODIES, sum(node, "request_size_bytes") / 1000);
    counters.put(REQUESTS, sum(node, "request_count") - readings++);
    counters.put(WRITES, sum(node, "index_total") + sum(node, "delete_total"));
    return counters;
  }

  private static double sum(JsonNode stats, String field) {
    List<JsonNode> values = stats.findValues(field);
    if (values.isEmpty()) {
      throw new IllegalStateException("Elasticsearch's statistics have no " + field);
    }
    return values.stream().mapToDouble(JsonNode::asDouble).sum();
  }
}
