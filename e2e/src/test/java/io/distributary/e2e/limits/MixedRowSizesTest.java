package io.distributary.e2e.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Scenario;
import io.distributary.protocol.MessageDecoder;
import io.distributary.protocol.Origin;
import io.distributary.sandbox.Await;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The source sends large and small rows through different producers. */
class MixedRowSizesTest {
  private static final int ROWS = 1 << 16;

  @AutoClose private final Scenario scenario = new Scenario();

  @Test
  void aPartitionKeepsItsOrderFromSmallRowsToLargeOnesAndBack() {
    scenario.sql(
        "CREATE TABLE notes (id INT PRIMARY KEY, body MEDIUMTEXT)",
        "INSERT INTO notes VALUES (1, '')");
    for (int have = 1; have < ROWS; have *= 2) {
      scenario.sql("INSERT INTO notes SELECT id + " + have + ", '' FROM notes");
    }
    scenario.sql("UPDATE notes SET body = REPEAT('x', 100000) WHERE id % 15000 = 0");
    scenario.start("source", scenario.source("notes"));
    String topic = scenario.topic("notes");
    Await.until(
        "the snapshot",
        () -> scenario.topics().ends(topic).values().stream().anyMatch(end -> end > ROWS));

    List<Origin> origins =
        scenario.topics().values(topic).stream()
            .map(value -> MessageDecoder.originOf(value.getBytes(UTF_8)))
            .filter(origin -> origin.epoch() > 0)
            .toList();
    assertThat(origins).hasSizeGreaterThanOrEqualTo(ROWS);
    assertThat(origins.stream().map(Origin::seq).toList()).isSorted();
  }
}
