package io.distributary.e2e;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.sandbox.ElasticsearchServer;
import io.distributary.sandbox.Http;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Reads {@link Rows} from Elasticsearch. */
public final class ElasticsearchRows {
  private ElasticsearchRows() {}

  /** All documents that the index has acknowledged, refreshed or not. */
  public static Rows read(ElasticsearchServer server, String index) {
    return read(server.http(), index);
  }

  public static Rows read(Http http, String index) {
    http.send("POST", "/" + index + "/_refresh");
    NavigableMap<String, JsonNode> byId = new TreeMap<>();
    JsonNode page = http.get("/" + index + "/_search?scroll=1m&size=5000&sort=_doc");
    while (!page.at("/hits/hits").isEmpty()) {
      page.at("/hits/hits").forEach(hit -> byId.put(hit.path("_id").asText(), hit.path("_source")));
      page = http.send("POST", "/_search/scroll?scroll=1m", scrollId(page));
    }
    http.send("DELETE", "/_search/scroll", scrollId(page));
    return new Rows(byId, false);
  }

  private static Map<String, String> scrollId(JsonNode page) {
    return Map.of("scroll_id", page.path("_scroll_id").asText());
  }
}
