package io.distributary.harness;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** SQL for generated rows that both flavors take. */
public final class Numbers {
  private static final String DIGITS =
      IntStream.range(0, 10)
          .mapToObj(digit -> "SELECT " + digit + " d")
          .collect(Collectors.joining(" UNION ALL ", "(", ")"));

  private Numbers() {}

  /** A derived table whose column {@code n} counts from 0. */
  public static String below(int count) {
    List<Integer> places =
        IntStream.range(0, Integer.toString(count - 1).length()).boxed().toList();
    return "(SELECT %s n FROM %s HAVING n < %d) numbers"
        .formatted(
            places.stream()
                .map(i -> "p" + i + ".d*1" + "0".repeat(i))
                .collect(Collectors.joining("+")),
            places.stream().map(i -> DIGITS + " p" + i).collect(Collectors.joining(",")),
            count);
  }
}
