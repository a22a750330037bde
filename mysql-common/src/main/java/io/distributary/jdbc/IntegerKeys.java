package io.distributary.jdbc;

import io.distributary.protocol.ColumnType.Family;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * SQL that finds any number of a table's rows by one integer column. Consecutive keys, as a counter
 * or a bulk update leaves them, become a range, which the server reads without a descent for each.
 */
public final class IntegerKeys {
  /** Without an index each row is compared with every range, so there must be few. */
  private static final int SHORTEST_RANGE = 16;

  private static final int DIGITS_THAT_FIT_A_LONG = 18;

  private IntegerKeys() {}

  public static boolean applyTo(List<Column> key) {
    return key.size() == 1 && key.get(0).type().family() == Family.INTEGER;
  }

  /** As {@link KeyPredicates#anyOf}, in lists that the server leaves as lists. */
  public static String anyOf(Column column, List<List<String>> keys) {
    StringJoiner alternatives = new StringJoiner(" OR ", "(", ")");
    List<List<String>> scattered = new ArrayList<>(keys.size());
    for (int from = 0, to; from < keys.size(); from = to) {
      long first = numberOf(keys.get(from));
      to = from + 1;
      while (first >= 0 && to < keys.size() && numberOf(keys.get(to)) == first + to - from) {
        to++;
      }
      if (to - from >= SHORTEST_RANGE) {
        alternatives.add(column.quoted() + " BETWEEN " + first + " AND " + (first + to - from - 1));
      } else {
        scattered.addAll(keys.subList(from, to));
      }
    }
    for (int from = 0; from < scattered.size(); from += KeyPredicates.MOST_KEYS) {
      int to = Math.min(scattered.size(), from + KeyPredicates.MOST_KEYS);
      alternatives.add(KeyPredicates.anyOf("", List.of(column), scattered.subList(from, to)));
    }
    return alternatives.toString();
  }

  /** -1 for a key that is negative or very large, which is never part of a range. */
  private static long numberOf(List<String> key) {
    String text = key.get(0);
    return text.length() <= DIGITS_THAT_FIT_A_LONG && KeyPredicates.isDigits(text)
        ? Long.parseLong(text)
        : -1;
  }
}
