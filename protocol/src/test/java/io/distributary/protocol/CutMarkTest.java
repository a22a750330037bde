package io.distributary.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CutMarkTest {
  @Test
  void isWrittenAsTheManualShows() {
    CutMark mark =
        new CutMark(
            "s5f1",
            9,
            6,
            1767225600000L,
            1,
            null,
            List.of(new CutMark.Touched(0, 0, 7), new CutMark.Touched(1, 3, 9)));
    assertThat(mark.text()).isEqualTo("s5f1 9 6 1767225600000 1 exact 0@2 1-3@0");
  }

  @Test
  void everyMarkIsReadBackAndNoDamageThrows() {
    Random random = new Random(14);
    List<CutMark.Flaw> flaws = List.of(CutMark.Flaw.values());
    for (int round = 0; round < 2_000; round++) {
      long cut = random.nextLong(1, Long.MAX_VALUE);
      List<CutMark.Touched> touched =
          random
              .ints(random.nextInt(5), 0, 5_000)
              .mapToObj(
                  first ->
                      new CutMark.Touched(
                          first, first + random.nextInt(3), random.nextLong(cut) + 1))
              .toList();
      CutMark.Flaw flaw = random.nextBoolean() ? null : flaws.get(random.nextInt(flaws.size()));
      CutMark mark =
          new CutMark(
              "s" + round,
              cut,
              random.nextLong(cut),
              random.nextLong(1L << 50),
              random.nextInt(5_000),
              flaw,
              touched);
      assertThat(CutMark.parse(mark.text())).isEqualTo(mark);

      StringBuilder damaged = new StringBuilder(mark.text());
      damaged.setCharAt(random.nextInt(damaged.length()), " -@x9".charAt(random.nextInt(5)));
      assertThatNoException().isThrownBy(() -> CutMark.parse(damaged.toString()));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "open",
        "s 1 0 0 0 odd",
        "s 1 0 0 -1 exact",
        "s 1 0 0 0 exact 0-2000000000@0",
        "s 1 0 0 0 exact 3-1@0"
      })
  void whatIsNoMarkIsNone(String text) {
    assertThat(CutMark.parse(text)).isNull();
  }
}
