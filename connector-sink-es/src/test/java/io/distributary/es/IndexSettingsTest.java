package io.distributary.es;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Action;
import io.distributary.sink.testing.SinkDriver;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@code es.index.body} and {@code es.routing}, where no index is rebuilt. */
class IndexSettingsTest extends SinkFixture {
  private static final List<String> KEY = List.of("id", "tenant");
  private static final List<String> COLUMNS = List.of("id int", "tenant varchar(9)");
  private static final String ROUTED =
      json("{'settings':{'number_of_shards':4},'mappings':{'_routing':{'required':true}}}")
          .toString();

  static Map<String, String> errors(String setting, String value) {
    Map<String, String> settings = new HashMap<>(SharedNode.settings());
    settings.put(setting, value);
    return ConnectionTest.errorsOf(settings);
  }

  @Test
  void aRoutedDocumentExistsOnceThroughKeyChangesAndRepairs() {
    sendSnapshot(
        KEY,
        COLUMNS,
        "{'id':1,'tenant':'a'}",
        "{'id':2,'tenant':'b'}",
        "{'id':3,'tenant':''}",
        "{'id':4,'tenant':'d'}");
    SinkDriver sink =
        sink()
            .set("es.index.body", ROUTED)
            .set("table." + name + ".es.routing", "${table}:${key.Tenant}");
    sendChange(KEY, Action.PUT, "{'id':1,'tenant':'c'}");
    sendChange(KEY, Action.DELETE, "{'id':1,'tenant':'a'}");
    sink.start().catchUp();

    assertThat(documents()).containsOnlyKeys("1:c", "2:b", "3:", "4:d");
    assertThat(
            SharedNode.send("GET", "/%1$s/_doc/1:c?routing=%1$s:c".formatted(name))
                .path("_routing")
                .asText())
        .isEqualTo(name + ":c");

    sendSnapshot(KEY, COLUMNS, "{'id':2,'tenant':'e'}");
    sink.catchUp();
    assertThat(documents()).containsOnlyKeys("2:e");
  }

  @Test
  void routingByAColumnOutsideTheKeyStopsEvenATolerantTask() {
    sendSnapshot(List.of("id"), COLUMNS, "{'id':1,'tenant':'a'}");

    assertThat(tolerantSink().set("es.routing", "${key.tenant}").start().awaitFailure())
        .hasMessageContainingAll("es.routing", "\"tenant\"", "dataset.NAME.key");
  }

  @Test
  void anIndexThatCannotBeRebuiltTakesAdditionsAndRefusesTheRest() {
    sendRow(1, "{'a':'x'}");
    String first =
        "{'settings':{'number_of_shards':2},'mappings':{'properties':{'a':{'type':'keyword'}%s}}}";
    SinkDriver sink =
        sink().set("es.index.body", json(first.formatted("")).toString()).start().catchUp();
    sink.stop();
    sendRow(2, "{'a':'y','b':'Two Words'}");
    sink.set("es.index.body", json(first.formatted(",'b':{'type':'keyword'}")).toString())
        .start()
        .catchUp();

    assertThat(facet("b")).isEqualTo(Map.of("Two Words", 1));
    assertThat(sink.set("es.routing", "${key.id}").start().awaitFailure())
        .hasMessageContainingAll("es.routing", "twice", "target.format");
    assertThat(
            sink.set("es.routing", "")
                .set("es.index.body", body("{'a':{'type':'long'}}"))
                .start()
                .awaitFailure())
        .hasMessageContainingAll("es.index.body", "[keyword] to [long]", "target.format");
    assertThat(documents()).containsOnlyKeys("1", "2");
  }

  @Test
  void validationNamesWhatIsWrongWithASetting() {
    assertThat(errors("es.index.body", body("{'a':{'type':'keyword'}}"))).isEmpty();
    assertThat(errors("es.index.body", body("{'a':{'type':'text','analyzer':'of_a_template'}}")))
        .isEmpty();
    assertThat(errors("es.index.body", "{\"mappings\": {").get("es.index.body"))
        .contains("not JSON");
    assertThat(errors("table.t.es.index.body", "{\"properties\": {}}").get("table.t.es.index.body"))
        .contains("mappings and settings");
    assertThat(errors("es.index.body", body("{'a':{'type':'keywrod'}}")).get("es.index.body"))
        .contains("keywrod");
    assertThat(errors("es.routing", "${tenant}").get("es.routing")).contains("${key.COLUMN}");
    assertThat(errors("es.pipeline", "missing").get("es.pipeline")).contains("no pipeline");
  }
}
