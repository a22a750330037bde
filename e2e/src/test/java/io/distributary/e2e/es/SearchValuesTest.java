package io.distributary.e2e.es;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.distributary.harness.Config;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ElasticsearchServer;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.SearchFlavor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A real table's values are found as an application would search for them. */
class SearchValuesTest {
  private static final String BODY =
      SearchedIndex.json(
          """
          {'settings':{'number_of_shards':3},
           'mappings':{'properties':{'seen':{'type':'date','format':'yyyy-MM-dd HH:mm:ss'},
                                     'place':{'type':'geo_point'},'open':{'type':'boolean'}}}}""");

  @AutoClose private final Scenario s = new Scenario();

  @Test
  void onElasticsearch() {
    valuesAreFound(s.stack().elasticsearch().http(), s.sink(TargetStore.ES, "shops"));
  }

  @Test
  @Tag("long")
  void onOpenSearch() {
    try (ElasticsearchServer server = new ElasticsearchServer(SearchFlavor.OPENSEARCH_2).start()) {
      valuesAreFound(
          server.http(), s.sink(TargetStore.ES, "shops").with("connection.url", server.url()));
    }
  }

  @Test
  @Tag("long")
  void withARoleOnTheAliasAlone() {
    String role =
        "{'indices':[{'names':['%s','distributary-state'],'privileges':['read','write','manage']}]}";
    try (ElasticsearchServer server = new ElasticsearchServer(SearchFlavor.ELASTICSEARCH_8)) {
      server
          .setting("xpack.security.enabled", true)
          .file("roles.yml", "sink: " + SearchedIndex.json(role.formatted(s.name("shops"))) + "\n")
          .file("users", "sink:s3cret\nadmin:s3cret\n")
          .file("users_roles", "sink:sink\nsuperuser:admin\n")
          .start();
      Http admin = server.http().withLogin("admin", "s3cret");
      Await.untilAsserted(
          () ->
              admin.send(
                  "PUT", "/version-1", Map.of("aliases", Map.of(s.name("shops"), Map.of()))));
      startSource();
      s.start(
          "es",
          s.sink(TargetStore.ES, "shops")
              .with("connection.url", "http://sink:s3cret@" + server.address()));

      new SearchedIndex(admin, "version-1")
          .awaitFound("{'range':{'variants.price':{'lte':10}}}", "1:a");
    }
  }

  /** The server is a mock of what Elastic documents for an API that Serverless does not offer. */
  @Test
  void validationRefusesServerless() throws IOException {
    HttpServer serverless =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    serverless.createContext(
        "/",
        exchange -> {
          boolean offered = !exchange.getRequestURI().getPath().startsWith("/_cluster");
          byte[] answer =
              SearchedIndex.json(
                      offered
                          ? "{'docs':[{'found':false}],'has_all_requested':true}"
                          : "{'error':{'type':'api_not_available_exception'},'status':410}")
                  .getBytes(UTF_8);
          exchange.sendResponseHeaders(offered ? 200 : 410, answer.length);
          exchange.getResponseBody().write(answer);
          exchange.close();
        });
    serverless.start();
    try {
      Config sink =
          s.sink(TargetStore.ES, "shops")
              .with("name", s.name("es"))
              .with("connection.url", "http://127.0.0.1:" + serverless.getAddress().getPort());

      assertThat(s.connect().validate(sink).get("connection.url")).contains("Serverless");
    } finally {
      serverless.stop(0);
    }
  }

  private void startSource() {
    s.sql(
        "CREATE TABLE shops (id INT PRIMARY KEY, tenant VARCHAR(9) NOT NULL, seen DATETIME, place POINT,"
            + " open TINYINT, variants JSON, tags JSON)",
        """
        INSERT INTO shops VALUES
          (1, 'a', '2026-03-01 10:20:30', POINT(13.4, 52.5), 2, '[{"price": 7}]', '["big sale", "new"]'),
          (2, 'a', '2026-03-02 00:00:00', POINT(52.5, 13.4), 0, '[{"price": 70}, {"price": "ask"}]', '["new"]'),
          (3, 'b', NULL, NULL, NULL, '{"a":1,"a":2}', '7')""");
    s.start(
        "source",
        s.source("shops").with("dataset.shops.key", "id, tenant").with("topic.partitions", 2));
    s.history("shops");
  }

  private void valuesAreFound(Http http, Config sink) {
    startSource();
    s.start("es", sink.with("es.index.body", BODY).with("es.routing", "${key.tenant}"));
    SearchedIndex index = new SearchedIndex(http, s.name("shops"));
    index.awaitFound("{'match_all':{}}", "1:a", "2:a", "3:b");

    assertThat(index.found("{'range':{'variants.price':{'gte':5,'lte':10}}}"))
        .containsExactly("1:a");
    assertThat(
            SearchedIndex.buckets(
                index
                    .search("{'aggs':{'f':{'terms':{'field':'tags.keyword'}}}}")
                    .at("/aggregations/f")))
        .isEqualTo(Map.of("big sale", 1, "new", 2, "7", 1));
    assertThat(index.found("{'term':{'seen':'2026-03-01 10:20:30'}}")).containsExactly("1:a");
    assertThat(index.found("{'geo_distance':{'distance':'1km','place':{'lat':52.5,'lon':13.4}}}"))
        .containsExactly("1:a");
    assertThat(index.found("{'term':{'open':true}}")).containsExactly("1:a");

    for (String tenant : List.of("c", "d", "a", "e")) {
      s.sql("UPDATE shops SET tenant = '" + tenant + "' WHERE id = 1");
      index.awaitFound("{'term':{'id':1}}", "1:" + tenant);
    }
    assertThat(index.found("{'term':{'_routing':'e'}}")).containsExactly("1:e");
    s.close();
  }
}
