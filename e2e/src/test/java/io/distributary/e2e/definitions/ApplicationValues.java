package io.distributary.e2e.definitions;

import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * SQL for values such as an application writes, and varied enough to fill a unique key. The server
 * cuts each to its column's size.
 */
final class ApplicationValues {
  private static final List<String> WORDS =
      DrawnValues.list(
          " ¦ tea ¦ Green Tea ¦ it''s ¦ a:b ¦ C:\\\\tmp ¦ Zoë ¦ 日本 ¦ 😀 ¦ <p>\"q\"\\n</p> ¦ a:1:{i:0;b:1;}");

  private final Random random;

  ApplicationValues(Random random) {
    this.random = random;
  }

  String of(CatalogColumn column) {
    return switch (column.kind()) {
      case JSON -> "JSON_OBJECT('n',%d,'tags',JSON_ARRAY(%s))".formatted(number(), text());
      case GEOMETRY -> "POINT(%d.5,%d)".formatted(random.nextInt(80), random.nextInt(80));
      case ADDRESS ->
          (column.type().equals("uuid") ? "'123e4567-e89b-12d3-a456-%012d'" : "'::%x'")
              .formatted(number());
      case NUMBER, APPROXIMATE -> orAbsent(column.inKey() ? "" + number() : amount());
      case DATE ->
          orAbsent(
              "'2001-01-01' + INTERVAL %d.%03d SECOND"
                  .formatted(random.nextInt(1_000_000_000), random.nextInt(1000)));
      case TIME -> orAbsent("SEC_TO_TIME(" + number() + ")");
      case TEXT -> orAbsent(text());
      case MEMBERS -> orAbsent("" + (1 + random.nextInt(2)));
      case BYTES -> orAbsent("x'%016x'".formatted(random.nextLong()));
    };
  }

  /** A column that takes no null gets its type's zero instead, such as the date 0000-00-00. */
  private String orAbsent(String value) {
    return random.nextInt(8) > 0 ? value : random.nextBoolean() ? "NULL" : "DEFAULT";
  }

  private int number() {
    return random.nextInt(random.nextBoolean() ? 120 : 30_000);
  }

  private String amount() {
    return String.format(Locale.ROOT, "%.4f", number() * (random.nextDouble() - 0.1));
  }

  private String text() {
    String unique = Integer.toString(number(), Character.MAX_RADIX);
    return "'" + unique + WORDS.get(random.nextInt(WORDS.size())) + "'";
  }
}
