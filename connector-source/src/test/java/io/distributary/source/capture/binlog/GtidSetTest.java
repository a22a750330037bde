package io.distributary.source.capture.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class GtidSetTest {
  private static final String UUID = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

  @Test
  void rangesInAnyOrderHoldExactlyTheirNumbers() {
    Random random = new Random(1);
    for (int round = 0; round < 2_000; round++) {
      BitSet some = new BitSet();
      BitSet others = new BitSet();
      GtidSet set = draw(random, 6, some);
      GtidSet other = draw(random, 2, others);
      for (int number = 1; number < 40; number++) {
        assertThat(set.contains(new Gtid(UUID, number))).isEqualTo(some.get(number));
      }
      assertThat(set.lasts()).containsExactly(new Gtid(UUID, some.length() - 1L));
      others.andNot(some);
      assertThat(set.containsAll(other)).isEqualTo(others.isEmpty());
    }
  }

  @Test
  void tagsDomainsAndServersAreSourcesOfTheirOwn() {
    GtidSet tagged = new GtidSet(UUID + ":1-5:tag:7");
    assertThat(tagged.lasts())
        .containsExactlyInAnyOrder(new Gtid(UUID, 5), new Gtid(UUID + ":tag", 7));
    GtidSet promoted = new GtidSet("0-1-100,0-2-130,");
    assertThat(promoted.containsAll(new GtidSet("0-1-90"))).isTrue();
    assertThat(promoted.containsAll(new GtidSet("0-1-110"))).isFalse();
    assertThat(promoted.containsAll(new GtidSet("1-1-5"))).isFalse();
  }

  private static GtidSet draw(Random random, int mostRanges, BitSet numbers) {
    StringBuilder text = new StringBuilder();
    for (int left = 1 + random.nextInt(mostRanges); left > 0; left--) {
      int first = 1 + random.nextInt(25);
      int last = first + random.nextInt(8);
      numbers.set(first, last + 1);
      text.append(UUID).append(':').append(first).append('-').append(last).append(",\n");
    }
    return new GtidSet(text.toString());
  }
}
