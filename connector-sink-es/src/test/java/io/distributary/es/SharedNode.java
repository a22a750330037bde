package io.distributary.es;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.es.client.Rest;
import io.distributary.sandbox.ElasticsearchServer;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.SearchFlavor;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The one open node that most tests share, and how a user looks at it. */
final class SharedNode {
  static final int LARGEST_REQUEST_KB = 600;

  private static final Map<SearchFlavor, ElasticsearchServer> SERVERS = new ConcurrentHashMap<>();
  private static volatile SearchFlavor flavor = SearchFlavor.selected();

  private SharedNode() {}

  /** Holds for the tests that follow. Those of a JVM run one at a time. */
  static void use(SearchFlavor other) {
    flavor = other;
  }

  static boolean isOpenSearch() {
    return flavor.isOpenSearch();
  }

  static ElasticsearchServer server() {
    return SERVERS
        .computeIfAbsent(
            flavor,
            its ->
                new ElasticsearchServer(its)
                    .setting("http.max_content_length", LARGEST_REQUEST_KB + "kb"))
        .start();
  }

  static Map<String, String> settings() {
    return Map.of("connection.url", server().url());
  }

  static JsonNode send(String method, String path, String body) {
    return server().http().send(method, path, body.replace('\'', '"'));
  }

  static JsonNode send(String method, String path) {
    return send(method, path, "");
  }

  /** Each document's source by id; none if there is no such index. */
  static Map<String, JsonNode> documents(String index) {
    return search(index, "{'match_all':{}}");
  }

  static Map<String, JsonNode> search(String index, String query) {
    String path = "/" + Rest.segment(index);
    Map<String, JsonNode> found = new TreeMap<>();
    try {
      send("POST", path + "/_refresh");
      send("POST", path + "/_search", "{'size':10000,'query':" + query + "}")
          .at("/hits/hits")
          .forEach(hit -> found.put(hit.path("_id").asText(), hit.path("_source")));
    } catch (Http.Refusal e) {
      // An index that is being created has no shard to search yet.
      if (e.status() != 404 && e.status() != 503) {
        throw e;
      }
    }
    return found;
  }
}
