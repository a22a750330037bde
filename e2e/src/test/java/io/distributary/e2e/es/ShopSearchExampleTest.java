package io.distributary.e2e.es;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.e2e.operations.Cli;
import io.distributary.harness.Config;
import io.distributary.harness.Project;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Io;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs examples/shop-search from its files. */
class ShopSearchExampleTest {
  private static final String VIEW = "catalog";

  @AutoClose private final Scenario s = new Scenario();

  @Test
  void variantsAreFilteredAndFacetedBeforeAndAfterAReindex() {
    s.sql(file("schema.sql").strip().split(";"));
    Config sink = Config.parse(file("sink-es.properties")).without("name");
    assertThat(sink).containsEntry("topics", "distributary." + VIEW);
    s.start(
        "source",
        Config.parse(file("source.properties"))
            .without("name")
            .connectedAs(s.source())
            .with("topic.prefix", s.database()));
    String connector = s.start("es", sink.with(s.sink(TargetStore.ES, VIEW)));
    SearchedIndex index = new SearchedIndex(s.stack().elasticsearch().http(), s.name(VIEW));

    awaitSearch(index, Map.of("Ridge", 1, "Swift", 1), "1", "3");
    assertThat(
            SearchedIndex.buckets(
                index.search(file("search.json")).at("/aggregations/variants/sizes")))
        .isEqualTo(Map.of("41", 1, "42", 1, "43", 1));
    assertThat(index.found("{'term':{'on_sale':true}}")).containsExactly("1");

    s.sql(block("sql"));
    String changed =
        file("sink-es.properties").replace("  \"on_sale\"", block("text") + "  \"on_sale\"");
    s.create("es", Config.parse(changed).without("name").with(s.sink(TargetStore.ES, VIEW)));
    Await.until("the new mapping", () -> index.field("title").has("index_prefixes"));
    awaitSearch(index, Map.of("Ridge", 2, "Swift", 1), "1", "2", "3");

    String second = index.serving();
    String url = s.stack().worker().url();
    assertThat(Cli.run("reindex", url, "--connector", connector, "--index", "misspelt").err())
        .contains(index.name());
    // The first rebuild is over once the task has recorded its swap.
    Await.untilAsserted(() -> Cli.print("status", url, "--connector", connector));
    Cli reindex = Cli.run("reindex", url, "--connector", connector);

    assertThat(reindex.code()).as(reindex.err()).isZero();
    assertThat(reindex.err()).contains("100%", "1 of 1 swapped");
    assertThat(index.all()).singleElement().isNotEqualTo(second);
    awaitSearch(index, Map.of("Ridge", 2, "Swift", 1), "1", "2", "3");
  }

  private void awaitSearch(SearchedIndex index, Map<String, Integer> brands, String... ids) {
    Await.untilAsserted(
        () -> {
          s.connectors().forEach(s.connect()::requireNoFailure);
          JsonNode result = index.search(file("search.json"));
          assertThat(result.at("/hits/hits").findValuesAsText("_id"))
              .containsExactlyInAnyOrder(ids);
          assertThat(SearchedIndex.buckets(result.at("/aggregations/brands"))).isEqualTo(brands);
        });
  }

  private static String block(String language) {
    return file("README.md").replaceFirst("(?s).*```" + language + "\n(.*?)```.*", "$1");
  }

  private static String file(String name) {
    return Io.get(() -> Files.readString(Project.ROOT.resolve("examples/shop-search/" + name)));
  }
}
