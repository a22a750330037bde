package io.distributary.source.capture.cascade;

import io.distributary.source.dataset.RowGroups;
import io.distributary.source.dataset.WatchedColumns;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Some values of a row, in {@link io.distributary.source.dataset.KeyText}'s spelling. A value is
 * null for NULL, and {@link #UNKNOWN} if the binlog does not tell it.
 */
public record RowValues(List<@Nullable String> values) {
  /** No text has half a surrogate pair. */
  public static final String UNKNOWN = "\uDC01";

  /** The values at these positions; null if one is NULL, since such a row joins nothing. */
  public @Nullable List<String> at(int[] positions) {
    String[] picked = new String[positions.length];
    for (int i = 0; i < positions.length; i++) {
      String value = values.get(positions[i]);
      if (value == null) {
        return null;
      }
      picked[i] = value;
    }
    return List.of(picked);
  }

  /** What these positions give a watch. */
  public @Nullable List<String> of(WatchedColumns watch, int[] positions) {
    return watch.namesGroups()
        ? Arrays.stream(positions)
            .mapToObj(at -> Objects.requireNonNullElse(values.get(at), RowGroups.NULL))
            .toList()
        : at(positions);
  }

  public static boolean areKnown(List<String> values) {
    return !values.contains(UNKNOWN);
  }
}
