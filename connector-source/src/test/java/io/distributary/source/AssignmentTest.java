package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.jdbc.TableName;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which task takes which dataset. */
class AssignmentTest {
  @Test
  void eachDatasetHasExactlyOneTaskAndAFewAreSpreadEvenly() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      int tasks = 1 + random.nextInt(8);
      List<String> present = names(random, random.nextInt(16 * tasks));
      List<Assignment.Share> shares =
          spread("*", present, tasks).stream()
              .map(config -> Assignment.share(new SourceConfig(config)).orElseThrow())
              .toList();
      assertThat(shares).hasSize(tasks);
      for (String dataset : Stream.concat(present.stream(), names(random, 20).stream()).toList()) {
        assertThat(shares).filteredOn(share -> share.has(dataset)).hasSize(1);
      }
      for (Assignment.Share share : shares) {
        assertThat(present.stream().filter(share::has).count())
            .isBetween((long) present.size() / tasks, (long) present.size() / tasks + 1);
      }
    }
  }

  @Test
  void theConfigsOfOneTaskOrOfManyDatasetsDoNotDependOnTheTables() {
    Random random = new Random(2);
    assertThat(spread("*", names(random, 3), 1)).isEqualTo(spread("*", List.of(), 1));
    assertThat(spread("*", names(random, 100), 4)).isEqualTo(spread("*", names(random, 101), 4));
  }

  @Test
  void aTaskKeepsTheListThatTheFirstReleaseGaveIt() {
    Map<String, String> stored = new HashMap<>(settings("t*"));
    stored.put("task.datasets", "{\"t1\":[\"shop\",\"t1\"]}");
    try (ConfiguredDatasets datasets = new ConfiguredDatasets(new SourceConfig(stored), () -> 0)) {
      assertThat(datasets.list()).containsExactly(spec("t1"));
      assertThat(datasets.canChange()).isFalse();
    }
  }

  private static List<String> names(Random random, int count) {
    return Stream.generate(() -> "t" + random.nextLong()).limit(count).toList();
  }

  private static DatasetSpec spec(String name) {
    return new DatasetSpec(name, new TableName("shop", name), null);
  }

  private static List<Map<String, String>> spread(String include, List<String> present, int tasks) {
    return Assignment.spread(
        () -> present.stream().map(AssignmentTest::spec).toList(), tasks, settings(include));
  }

  private static Map<String, String> settings(String include) {
    return Map.of(
        "name", "assignment",
        "connection.url", "jdbc:mysql://127.0.0.1/shop",
        "connection.user", "nobody",
        "kafka.bootstrap.servers", "127.0.0.1:9092",
        "tables.include", include);
  }
}
