package io.distributary.source.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.source.dataset.Digest;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The rows of a dataset that exist and cannot be published. Only some are named; the others are
 * counted each time that they are met, so their count can be too high until the next snapshot.
 *
 * @param named by {@link #nameOf} their keys
 * @param unnamedInSnapshot the part of {@code unnamed} that was met since the last snapshot began
 */
public record WithheldRows(Map<String, Cause> named, long unnamed, long unnamedInSnapshot) {
  public static final int MOST_NAMED = 100;
  public static final WithheldRows NONE = new WithheldRows(Map.of(), 0, 0);

  private static final int LONGEST_NAME = 200;

  /** {@code confirmed} says that the row was met since the last snapshot began. */
  public record Cause(String reason, boolean confirmed) {}

  /** A key's text; a long one is shortened, and stays distinct. */
  public static String nameOf(byte[] key) {
    String text = new String(key, UTF_8);
    return text.codePointCount(0, text.length()) <= LONGEST_NAME
        ? text
        : text.substring(0, text.offsetByCodePoints(0, LONGEST_NAME)) + "... " + Digest.of(text);
  }

  public long count() {
    return named.size() + unnamed;
  }

  /** A snapshot's page meets again the rows that were counted before; a change may be any row. */
  public WithheldRows with(String name, String reason, boolean byPage) {
    if (named.size() >= MOST_NAMED && !named.containsKey(name)) {
      long inSnapshot = unnamedInSnapshot + 1;
      return new WithheldRows(
          named, byPage ? Math.max(unnamed, inSnapshot) : unnamed + 1, inSnapshot);
    }
    return edited(names -> names.put(name, new Cause(reason, true)));
  }

  /** For a row that has been published or is gone. */
  public WithheldRows without(String name) {
    return named.containsKey(name) ? edited(names -> names.remove(name)) : this;
  }

  public WithheldRows atSnapshotBegin() {
    return new WithheldRows(named, unnamed, 0)
        .edited(names -> names.replaceAll((name, cause) -> new Cause(cause.reason(), false)));
  }

  /** Keeps what the snapshot has met. */
  public WithheldRows atSnapshotEnd() {
    return new WithheldRows(named, unnamedInSnapshot, unnamedInSnapshot)
        .edited(names -> names.values().removeIf(cause -> !cause.confirmed()));
  }

  private WithheldRows edited(Consumer<Map<String, Cause>> edit) {
    Map<String, Cause> names = new LinkedHashMap<>(named);
    edit.accept(names);
    return new WithheldRows(Collections.unmodifiableMap(names), unnamed, unnamedInSnapshot);
  }
}
