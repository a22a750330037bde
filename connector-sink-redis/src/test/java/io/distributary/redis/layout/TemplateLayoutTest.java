package io.distributary.redis.layout;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Key;
import io.distributary.redis.layout.TemplateLayout.Ids;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TemplateLayoutTest {
  private static final String LETTERS = "\\:-e}x";

  /** If the id can be read back from its address, no two ids have the same. */
  @ParameterizedTest
  @CsvSource({
    "u:${key.a}:p, a, CANONICAL",
    "${key.a}, a, GIVEN",
    "{${key.a}}:${key.a}, a, GIVEN",
    "u:${key.a}:x, a, PLAIN",
    "${key.b}-${key.a}e${key.c}::, a b c, CANONICAL",
    "t:${key.b} (set of ${key.a}), a b, CANONICAL",
    "board (zset of ${key.b}:${key.a}x), a b, CANONICAL",
    "t:${key.a} (set of -${key.a}), a, CANONICAL"
  })
  void eachAddressGivesItsIdBack(String name, String columns, Ids ids) {
    TemplateLayout layout = new TemplateLayout(name, ids);
    Random random = new Random(1);
    for (int round = 0; round < 3000; round++) {
      Map<String, String> row = new HashMap<>();
      for (String column : columns.split(" ", -1)) {
        StringBuilder value = new StringBuilder();
        random
            .ints(random.nextInt(5), 0, LETTERS.length())
            .forEach(at -> value.append(LETTERS.charAt(at)));
        row.put(column, value.toString());
      }
      Key key = Key.of(row);
      String id =
          switch (ids) {
            case CANONICAL -> key.text();
            case GIVEN -> Key.asGiven(key.columns()).text();
            case PLAIN -> row.get("a");
          };
      assertThat(layout.idOf(layout.key(id), layout.member(id))).as("%s", row).isEqualTo(id);
      assertThat(layout.fits(layout.key(id))).isTrue();
    }
  }

  @Test
  void aValueStaysInItsPartOfAKeyAndIsPlainAsAMember() {
    TemplateLayout layout = new TemplateLayout("t:${key.team} (set of ${key.id})", Ids.CANONICAL);
    String id = Key.of(Map.of("Team", "a:b", "id", "c:\\")).text();

    assertThat(List.of(layout.key(id), layout.member(id))).containsExactly("t:a\\:b", "c:\\");
    assertThat(layout.fits("t:a:lock")).isFalse();
  }
}
