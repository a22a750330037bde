package io.distributary.source.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TopicFactsTest {
  @Test
  void aRecreatedTopicKeepsTheCountThatItWasWrittenWith() {
    assertThat(countAfterTwo(126L, 139L, 0L)).isEqualTo(2);
    assertThat(countAfterTwo(126L, 139L, 1L)).isEqualTo(3);
    assertThat(countAfterTwo(1L, 0L, 0L)).as("only a claim").isEqualTo(3);
  }

  private static int countAfterTwo(Long... ends) {
    return new TopicFacts("t", "id", false, -1, -1, 1000, List.of(0L, 0L, 0L), List.of(ends))
        .narrowedIfWrittenWith(2)
        .partitions();
  }
}
