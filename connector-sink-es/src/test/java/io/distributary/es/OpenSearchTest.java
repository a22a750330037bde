package io.distributary.es;

import static io.distributary.es.FittedValuesTest.geometry;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Action;
import io.distributary.sandbox.SearchFlavor;
import io.distributary.sink.testing.DatasetFeed;
import io.distributary.sink.testing.SinkDriver;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The sink on OpenSearch, which also has the modules that the Elasticsearch of the tests lacks. */
class OpenSearchTest {
  private static final List<String> ID = List.of("id");

  @BeforeAll
  static void useOpenSearch() {
    SearchFlavor selected = SearchFlavor.selected();
    SharedNode.use(selected.isOpenSearch() ? selected : SearchFlavor.OPENSEARCH_2);
  }

  @AfterAll
  static void useTheSelectedServer() {
    SharedNode.use(SearchFlavor.selected());
  }

  @Nested
  class Contract extends ElasticsearchContractTest {}

  @Nested
  class JsonColumns extends JsonColumnTest {}

  @Nested
  class FittedValues extends FittedValuesTest {}

  @Nested
  class IndexSettings extends IndexSettingsTest {}

  @Nested
  @Tag("long")
  class Rebuilds extends RebuildTest {}

  @Nested
  class Modules extends SinkFixture {
    @Test
    void documentsPassThroughThePipelineOnceAndAreNoDrift() {
      SharedNode.send(
          "PUT",
          "/_ingest/pipeline/" + name,
          "{'processors':[{'rename':{'field':'a','target_field':'renamed'}}]}");
      DatasetFeed feed =
          new DatasetFeed(topic, name)
              .change(1, "x")
              .change(2, "y")
              .snapshot()
              .change(2, null)
              .snapshot();
      SinkDriver sink =
          sink().set("es.pipeline", name).set("snapshot.mode", "verify").start().catchUp();
      feed.change(3, "z").snapshot();

      assertThat(sink.catchUp().state(0).drift()).isZero();
      assertThat(facet("renamed.keyword")).isEqualTo(Map.of("x", 1, "z", 1));
    }

    @Test
    void aPatchOrADocumentThatThePipelineFailsIsABadRecord() {
      SharedNode.send(
          "PUT",
          "/_ingest/pipeline/" + name,
          "{'processors':[{'convert':{'field':'n','type':'long'}}]}");
      sendDocument("put", 1, "{'n':'7'}");
      sendDocument("put", 2, "{'n':'secret'}");
      sendDocument("patch", 1, "{'n':'8'}");
      SinkDriver sink = tolerantSink().set("es.pipeline", name).start().catchUp();

      assertThat(documents()).isEqualTo(Map.of("1", json("{'n':7}")));
      assertThat(sink.deadLetters())
          .hasSize(2)
          .allSatisfy(
              letter -> assertThat(letter.message()).contains("pipeline").doesNotContain("secret"));
    }

    @Test
    void childrenJoinTheirParentAndMoveToAnother() {
      List<String> parent = List.of("product");
      List<String> child = List.of("product", "review");
      sendSnapshot(parent, List.of("product int", "review int", "kind json"));
      IntStream.range(0, 8)
          .forEach(id -> sendChange(parent, Action.PUT, "{'product':" + id + ",'kind':'product'}"));
      String review = "{'product':%1$d,'review':100,'kind':{'name':'review','parent':%1$d}}";
      sendChange(child, Action.PUT, review.formatted(1));
      sendChange(child, Action.PUT, review.formatted(6));
      sendChange(child, Action.DELETE, review.formatted(1));
      String body =
          "{'settings':{'number_of_shards':4},'mappings':{'properties':{'kind':{'type':'join','relations':{'product':'review'}}}}}";
      sink()
          .set("es.index.body", json(body).toString())
          .set("es.routing", "${key.product}")
          .start()
          .catchUp();

      assertThat(found("{'has_child':{'type':'review','query':{'match_all':{}}}}"))
          .containsExactly("6");
      assertThat(found("{'term':{'review':100}}")).containsExactly("6:100");
    }

    @Test
    void shapesAreFoundByWhatTheyIntersect() {
      List<String> shapes =
          List.of(
              geometry((byte) 1, 13.4, 52.5),
              geometry((byte) 2, 2, 13.0, 52.5, 14.0, 52.5),
              geometry((byte) 3, 1, 4, 10.0, 50.0, 20.0, 50.0, 13.0, 60.0, 10.0, 50.0),
              geometry((byte) 4, 1, (byte) 1, 13.4, 52.5),
              geometry((byte) 5, 1, (byte) 2, 2, 13.0, 52.5, 14.0, 52.5),
              geometry((byte) 6, 1, (byte) 3, 1, 4, 10.0, 50.0, 20.0, 50.0, 13.0, 60.0, 10.0, 50.0),
              geometry((byte) 7, 2, (byte) 1, 1e-9, 0.0, (byte) 2, 2, 13.0, 52.5, 14.0, 52.5),
              geometry((byte) 1, 52.5, 13.4),
              geometry((byte) 7, 0));
      sendSnapshot(
          ID,
          List.of("id int", "area geometry"),
          IntStream.range(0, shapes.size())
              .mapToObj(id -> "{'id':%d,'area':'%s'}".formatted(id, shapes.get(id)))
              .toArray(String[]::new));
      sink().set("es.index.body", body("{'area':{'type':'geo_shape'}}")).start().catchUp();

      assertThat(
              found(
                  "{'geo_shape':{'area':{'shape':{'type':'envelope','coordinates':[[13.3,52.6],[13.5,52.4]]}}}}"))
          .containsExactly("0", "1", "2", "3", "4", "5", "6");
    }

    /** Amazon's service answers so to a path that it does not offer. */
    @Test
    void amazonsRefusalOfTheSecurityApiIsNoRefusedLogin() {
      try (Relay amazon = new Relay()) {
        amazon.follow(
            request ->
                request.path().startsWith("/_security")
                    ? new Relay.Answer(
                        401,
                        "{\"Message\":\"Your request: '" + request.path() + "' is not allowed.\"}")
                    : request.forward());
        SharedNode.send("PUT", "/" + name + "-1", "{'aliases':{'" + name + "':{}}}");
        new DatasetFeed(topic, name).change(1, "x").snapshot();
        sink(amazon.settings()).start().catchUp().stop();

        assertThat(ConnectionTest.errorsOf(amazon.settings())).isEmpty();
        assertThat(documents()).containsOnlyKeys("1");
      }
    }
  }
}
