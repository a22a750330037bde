package io.distributary.es;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.sandbox.Http;
import io.distributary.sink.testing.SinkDriver;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON columns under the automatic mapping. */
class JsonColumnTest extends SinkFixture {
  private static final List<String> ID = List.of("id");
  private static final List<String> KEYS =
      List.of("a", "b", "keyword", "a.b", "a.keyword", "", " ", ".", "r..", "_id", "_json");
  private static final List<String> SCALARS =
      List.of(
          "7",
          "-2.50",
          "1e400",
          "12345678901234567890123",
          "true",
          "null",
          "'x y'",
          "''",
          "'2026-03-01'",
          "'東京'");

  private void sendValues(List<String> values) {
    sendSnapshot(
        ID,
        List.of("id int", "doc json"),
        IntStream.range(0, values.size())
            .mapToObj(id -> "{'id':%d,'doc':%s}".formatted(id, values.get(id)))
            .toArray(String[]::new));
  }

  @Test
  void numbersAreFoundByRangeAndStringsAreFaceted() {
    sendSnapshot(
        ID,
        List.of("id int", "variants json", "tags json", "scores json"),
        "{'id':1,'variants':[{'price':7,'size':40},{'price':70,'size':'XL'}],'tags':['big fun','new'],'scores':[9]}",
        "{'id':2,'variants':[{'price':9.5,'colour':'Sky Blue'}],'tags':['new'],'scores':[80]}",
        "{'id':3,'variants':[{'price':60},{'price':'on request'}],'tags':[],'scores':null}");
    sink().start().catchUp();

    assertThat(found("{'range':{'variants.price':{'gte':5,'lte':10}}}")).containsExactly("1", "2");
    assertThat(found("{'range':{'scores':{'gt':10}}}")).containsExactly("2");
    assertThat(found("{'match':{'tags':'fun'}}")).containsExactly("1");
    assertThat(found("{'multi_match':{'query':'blue','fields':'variants*','lenient':true}}"))
        .containsExactly("2");
    assertThat(facet("tags.keyword")).isEqualTo(Map.of("big fun", 1, "new", 2));
    assertThat(facet("variants.size.keyword")).isEqualTo(Map.of("40", 1, "XL", 1));
    assertThat(documents().get("3").get("variants"))
        .isEqualTo(json("[{'price':60},{'price':'on request'}]"));
  }

  @Test
  void aRepeatedKeyIsKeptAsTextAndTheRestIsSearchable() {
    sendValues(List.of("{'a':1,'a':2}", "{'n':5,'o':{'a':1,'a':2}}"));
    sink().start().catchUp();

    assertThat(
            documents().get("0").findValuesAsText("_json").isEmpty()
                ? documents().get("0").path("doc").asText()
                : documents().get("0").findValue("_json").asText())
        .isEqualTo("{\"a\":1,\"a\":2}");
    assertThat(found("{'range':{'doc.n':{'gt':4}}}")).containsExactly("1");
  }

  @Test
  void textThatIsNoJsonFitsAFieldOfObjects() {
    sendValues(List.of("[{'n':1}]", "''", "'{n:1.}'", "{'n':2,'n':3}"));
    sink().set("es.index.body", body("{'doc':{'type':'nested'}}")).start().catchUp();

    assertThat(documents().values())
        .map(row -> row.at("/doc/_json").asText("none"))
        .containsExactly("none", "\"\"", "\"{n:1.}\"", "{\"n\":2,\"n\":3}");
  }

  @Test
  void deepJsonAndEverNewKeysAreStoredWhole() {
    String manyKeys =
        IntStream.range(0, 1100)
            .mapToObj(i -> "'key" + i + "':" + i)
            .collect(Collectors.joining(",", "{", "}"));
    List<String> values =
        List.of("{'first':1}", "{'k':".repeat(90) + "1" + "}".repeat(90), manyKeys);
    sendValues(values.subList(0, 2));
    SinkDriver sink = sink().start().catchUp();
    sendValues(values);
    sendSnapshot(
        ID,
        List.of("id int", "doc json", "added int"),
        "{'id':2,'added':1,'doc':" + manyKeys + "}",
        "{'id':3,'doc':{'first':3}}");
    sink.catchUp();

    assertThat(documents().get("2").get("doc")).isEqualTo(json(manyKeys));
    assertThat(found("{'term':{'added':1}}")).containsExactly("2");
    assertThat(found("{'range':{'doc.first':{'gt':2}}}")).containsExactly("3");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void drawnValuesNeverStopTheSinkAndLoseNothing(int seed) {
    Random random = new Random(seed);
    List<String> values = Stream.generate(() -> draw(random, 3)).limit(150).toList();
    sendValues(values);
    sink().pollSizes(() -> 1 + random.nextInt(60)).start().catchUp();

    Map<String, JsonNode> documents = documents();
    for (int id = 0; id < values.size(); id++) {
      assertThat(holds(documents.get("" + id).get("doc"), json(values.get(id))))
          .as("%s as %s", values.get(id), documents.get("" + id))
          .isTrue();
    }
  }

  private static String draw(Random random, int depth) {
    int kind = depth == 0 ? 0 : random.nextInt(4);
    if (kind == 0) {
      return SCALARS.get(random.nextInt(SCALARS.size()));
    }
    StringJoiner parts =
        kind == 1 ? new StringJoiner(",", "[", "]") : new StringJoiner(" , ", "{", "}");
    for (int left = random.nextInt(4); left > 0; left--) {
      String key = KEYS.get(random.nextInt(random.nextBoolean() ? 3 : KEYS.size()));
      parts.add((kind == 1 ? "" : "'" + key + "': ") + draw(random, depth - 1));
    }
    return parts.toString();
  }

  /** Whether the stored JSON is the given one, with any of its parts as their text. */
  private static boolean holds(JsonNode stored, JsonNode given) {
    JsonNode text = stored.size() == 1 && stored.has("_json") ? stored.get("_json") : stored;
    if (stored.equals(given) || (text.isTextual() && spells(text.asText(), given))) {
      return true;
    }
    return stored.isContainerNode()
        && stored.getNodeType() == given.getNodeType()
        && stored.size() == given.size()
        && (stored.isArray()
            ? IntStream.range(0, given.size()).allMatch(i -> holds(stored.get(i), given.get(i)))
            : given
                .propertyStream()
                .allMatch(its -> holds(stored.path(its.getKey()), its.getValue())));
  }

  private static boolean spells(String text, JsonNode json) {
    try {
      return Http.JSON.readTree(text).equals(json);
    } catch (IOException e) {
      return false;
    }
  }
}
