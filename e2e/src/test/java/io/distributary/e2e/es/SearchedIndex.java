package io.distributary.e2e.es;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Http;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** An index as an application searches it. JSON is written with single quotes. */
record SearchedIndex(Http http, String name) {

  static String json(String text) {
    return text.replace('\'', '"');
  }

  JsonNode search(String request) {
    http.send("POST", "/" + name + "/_refresh");
    return http.send("POST", "/" + name + "/_search?size=1000", json(request));
  }

  List<String> found(String query) {
    return search("{'query':" + query + "}").at("/hits/hits").findValuesAsText("_id");
  }

  void awaitFound(String query, String... ids) {
    Await.untilAsserted(() -> assertThat(found(query)).containsExactlyInAnyOrder(ids));
  }

  /** The name of the index that serves. */
  String serving() {
    return http.get("/" + name + "/_alias").fieldNames().next();
  }

  /** That, and any that is being filled or has yet to be deleted. */
  List<String> all() {
    return http.get("/%1$s,%1$s-*/_alias".formatted(name))
        .propertyStream()
        .map(Map.Entry::getKey)
        .toList();
  }

  JsonNode field(String field) {
    return http.get("/" + name + "/_mapping").findPath("properties").path(field);
  }

  static Map<String, Integer> buckets(JsonNode aggregation) {
    Map<String, Integer> counts = new TreeMap<>();
    aggregation
        .path("buckets")
        .forEach(its -> counts.put(its.path("key").asText(), its.path("doc_count").asInt()));
    return counts;
  }
}
