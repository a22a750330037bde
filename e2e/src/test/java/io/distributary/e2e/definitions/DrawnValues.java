package io.distributary.e2e.definitions;

import io.distributary.e2e.definitions.CatalogColumn.Kind;
import java.util.List;
import java.util.Random;

/** SQL for values, many of which a server stores only in a lax mode, or in part. */
final class DrawnValues {
  private static final List<String> NUMBERS =
      list(
          "0 ¦ 1 ¦ -1 ¦ 7 ¦ 42 ¦ 70 ¦ 255 ¦ -129 ¦ 2024 ¦ 1.005 ¦ -0.5 ¦ 12345.678 ¦ 4294967296"
              + " ¦ 18446744073709551615 ¦ -9223372036854775808 ¦ 99999999999999999999999.999");
  private static final List<String> APPROXIMATE =
      list("0 ¦ 1 ¦ -1.5 ¦ 1.2345678 ¦ 0.1e0+0.2e0 ¦ 16777217 ¦ 1e-40 ¦ 3.4e38 ¦ 1e300 ¦ 999.9999");
  private static final List<String> DATES =
      list(
          "'2025-02-31' ¦ '2025-04-31 10:00:00.5' ¦ '0000-00-00' ¦ '2026-00-00' ¦ '2024-02-29'"
              + " ¦ '2026-03-01 23:30:00.123456' ¦ '1970-01-01 06:00:00' ¦ '9999-12-31 23:59:59'"
              + " ¦ '0000-02-29' ¦ '2025-03-01' ¦ '2025-02-28 20:00:00'");
  private static final List<String> TIMES =
      list("'00:00:00' ¦ '-838:59:59' ¦ '100:00:00.000001' ¦ '23:59:59.9999' ¦ '-00:00:00.5'");
  private static final List<String> WORDS =
      list(
          "'' ¦ 'a' ¦ 'A' ¦ 'a ' ¦ 'á' ¦ 'us' ¦ 'US' ¦ 'Us' ¦ 'abc' ¦ 'ABC' ¦ 'ß' ¦ 'ss' ¦ 'ö' ¦ 'z'"
              + " ¦ 'green tea' ¦ 'Black Tea' ¦ 'it''s' ¦ 'a:b' ¦ '7' ¦ '日本' ¦ 'я'");
  private static final List<String> ODD_TEXT =
      list(
          "'😀' ¦ '😁' ¦ 'a\\\\b' ¦ 'x\\0y' ¦ '?' ¦ x'8740' ¦ x'8741' ¦ x'eee0' ¦ x'fbfc' ¦ x'98'"
              + " ¦ x'e9' ¦ REPEAT('é',200) ¦ REPEAT('xy',700) ¦ CONCAT(REPEAT('x',30),'1')");
  private static final List<String> MEMBERS =
      list("'new' ¦ 'NEW' ¦ 'paid' ¦ '' ¦ '1' ¦ 'é' ¦ 'new,paid' ¦ 'none' ¦ '😀' ¦ '?'");
  private static final List<String> BYTES =
      list("x'' ¦ x'00' ¦ x'ff' ¦ x'6100' ¦ 'a' ¦ 'A' ¦ x'c328' ¦ x'275c20' ¦ REPEAT(x'fe',400)");
  private static final List<String> JSON =
      list(
          "'{}' ¦ '{\"a\": 1}' ¦ '{\"a\":\"tea\",\"b\":[1,2]}' ¦ '[1, 2.50]' ¦ 'null' ¦ '\"x\"'"
              + " ¦ '{\"n\":1.}' ¦ ' {\"a\":2}\\n' ¦ '{\"a\":1,\"a\":2}' ¦ '{\"a\":\"😀\"}' ¦ '7'");
  private static final List<String> GEOMETRIES =
      list("POINT(0,0) ¦ POINT(1.5,-2) ¦ LINESTRING(POINT(0,0),POINT(1,1)) ¦ POINT(139.69,35.68)");
  private static final List<String> ADDRESSES =
      list(
          "'::1' ¦ 'FE80::A' ¦ '123e4567-e89b-12d3-a456-426614174000'"
              + " ¦ 'F23E4567-E89B-42D3-A456-426614174001'");

  private final Random random;

  DrawnValues(Random random) {
    this.random = random;
  }

  static List<String> list(String items) {
    return List.of(items.split(" ¦ ", -1));
  }

  <T> T pick(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  /** One that a query can compare with a column of the kind, whatever its plan. */
  String plain(Kind kind) {
    return pick(
        switch (kind) {
          case NUMBER -> NUMBERS.subList(0, 7);
          case APPROXIMATE -> APPROXIMATE.subList(0, 3);
          case DATE -> list("'2024-02-29' ¦ '2025-03-01'");
          case TIME -> TIMES.subList(0, 1);
          case TEXT -> WORDS;
          case MEMBERS -> MEMBERS.subList(0, 3);
          default -> BYTES;
        });
  }

  String any(Kind kind) {
    if (random.nextInt(12) == 0 && kind != Kind.GEOMETRY && kind != Kind.JSON) {
      return random.nextBoolean() ? "NULL" : pick(WORDS);
    }
    return pick(
        switch (kind) {
          case NUMBER -> NUMBERS;
          case APPROXIMATE -> APPROXIMATE;
          case DATE -> DATES;
          case TIME -> TIMES;
          case TEXT -> random.nextInt(3) == 0 ? ODD_TEXT : WORDS;
          case MEMBERS -> MEMBERS;
          case BYTES -> BYTES;
          case JSON -> JSON;
          case GEOMETRY -> GEOMETRIES;
          case ADDRESS -> ADDRESSES;
        });
  }
}
