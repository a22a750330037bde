package io.distributary.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Damages JSON for fuzzing: mostly token by token, so that much of it still parses. */
public final class Damage {
  private static final Pattern TOKEN = Pattern.compile("\"[^\"]*+\"|[-\\w.]++");
  private static final Pattern INNERMOST = Pattern.compile("\\{[^{}]*+}|\\[[^\\[\\]]*+]");
  private static final List<String> VALUES =
      List.of(
          """
          null true false 0 -0 1 -1 1.5 1.0 2e0 1e400 1e-400 1e99999999999 1e2147483647 2147483648
          -9223372036854775808 9223372036854775807 18446744073709551616 1767225600 [] {} [[]] [null]
          [1,2] ["a"] {"a":1} {"a":null} {"a":1,"a":2} {"wkb":1} "" "a" "Z" ".Z" "=" "-2147483648"
          "2147483647" "\\ud800" "\\u0000" "\\\\" "a:b" "ÿ" "AAAAAAAAAAAAAAAA"
          """
              .strip()
              .split("\\s+", -1));

  private Damage() {}

  public static byte[] to(byte[] json, Random random) {
    String text = new String(json, ISO_8859_1);
    do {
      text = random.nextInt(5) == 0 ? ofBytes(text, random) : ofValues(text, random);
    } while (random.nextInt(3) == 0);
    return text.getBytes(ISO_8859_1);
  }

  private static String ofValues(String text, Random random) {
    List<MatchResult> places =
        (random.nextInt(5) == 0 ? INNERMOST : TOKEN).matcher(text).results().toList();
    if (places.isEmpty()) {
      return text;
    }
    MatchResult place = places.get(random.nextInt(places.size()));
    String other =
        random.nextInt(4) == 0
            ? places.get(random.nextInt(places.size())).group()
            : VALUES.get(random.nextInt(VALUES.size()));
    return text.substring(0, place.start()) + other + text.substring(place.end());
  }

  private static String ofBytes(String text, Random random) {
    int start = random.nextInt(text.length() + 1);
    int end = Math.min(text.length(), start + random.nextInt(random.nextBoolean() ? 3 : 40));
    String inserted = random.nextBoolean() ? "" : String.valueOf((char) random.nextInt(256));
    return text.substring(0, start) + inserted + text.substring(end);
  }

  /** Reads a value in every way that a store might. */
  public static void readAll(Value value) {
    value.text();
    value.utf8();
    switch (value.kind()) {
      case OBJECT -> value.row().toMap().values().forEach(Damage::readAll);
      case ARRAY -> value.items().forEach(Damage::readAll);
      case NUMBER -> Key.part("", value);
      default -> {}
    }
  }
}
