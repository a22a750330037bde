package io.distributary.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class JsonEscapesTest {
  private static final List<String> PIECES =
      List.of(
          "u",
          "n",
          "é",
          "😀",
          "\\\\",
          "\\\"",
          "\\/",
          "\\b",
          "\\f",
          "\\n",
          "\\r",
          "\\t",
          "\\u0000",
          "\\u20aC",
          "\\ud83d\\ude00");

  @Test
  void aStringsBytesAreThoseOfTheTextThatTheParserReads() {
    Random random = new Random(5);
    for (int run = 0; run < 2000; run++) {
      StringBuilder json = new StringBuilder("\"");
      random.ints(random.nextInt(8), 0, PIECES.size()).forEach(at -> json.append(PIECES.get(at)));
      Value value = Value.parse((json + "\"").getBytes(UTF_8));
      assertThat(value.utf8()).as("%s", json).isEqualTo(value.text().getBytes(UTF_8));
    }
  }

  @Test
  void halfASurrogatePairIsRefused() {
    assertThatThrownBy(() -> Value.parse("\"\\ud83d x\"".getBytes(UTF_8)).utf8())
        .isInstanceOf(BadRecordException.class);
  }
}
