package io.distributary.redis.layout;

import io.distributary.sink.config.NameTemplate;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A key or a member that is made from the values of a row's key, so that they can be read back from
 * it. A backslash goes before whatever in a value could be taken for its end. The result is stored
 * in users' systems, so it never changes.
 */
final class ValueTemplate {
  private static final char ESCAPE = '\\';

  private final List<String> literals;
  private final int[] columns;
  private final boolean isKey;

  /**
   * From a bound template, in which each placeholder but the last is followed by text.
   *
   * @param keyColumns in the order of the values that the methods take
   * @param isKey whether colons are always escaped, so that a value cannot reach into the keys that
   *     lie below it
   */
  ValueTemplate(NameTemplate template, List<String> keyColumns, boolean isKey) {
    this.literals = template.literals();
    this.columns =
        template.keyColumns().stream().mapToInt(name -> indexOf(name, keyColumns)).toArray();
    this.isKey = isKey;
  }

  static int indexOf(String column, List<String> names) {
    for (int at = 0; at < names.size(); at++) {
      if (names.get(at).equalsIgnoreCase(column)) {
        return at;
      }
    }
    return -1;
  }

  /** With {@code keepsColons}, only a colon that could end a value is escaped. */
  String render(String[] values, boolean keepsColons) {
    if (columns.length == 0) {
      return literals.get(0);
    }
    if (!isKey && columns.length == 1 && literalLength() == 0) {
      return values[columns[0]];
    }
    StringBuilder text = new StringBuilder(64).append(literals.get(0));
    for (int at = 0; at < columns.length; at++) {
      String value = values[columns[at]];
      char end = at == columns.length - 1 ? ESCAPE : literals.get(at + 1).charAt(0);
      if (isEscaped(at)) {
        appendEscaped(text, value, end, isKey && !keepsColons ? ':' : ESCAPE);
      } else {
        text.append(value);
      }
      text.append(literals.get(at + 1));
    }
    return text.toString();
  }

  private boolean isEscaped(int placeholder) {
    return isKey || placeholder < columns.length - 1;
  }

  private static void appendEscaped(StringBuilder text, String value, char one, char other) {
    int from = 0;
    for (int at = 0; at < value.length(); at++) {
      char c = value.charAt(at);
      if (c == ESCAPE || c == one || c == other) {
        text.append(value, from, at).append(ESCAPE);
        from = at;
      }
    }
    text.append(value, from, value.length());
  }

  /**
   * Fills in the values that the text gives, or returns false. It also takes some texts that {@link
   * #render} would have escaped otherwise.
   */
  boolean read(String text, String[] values) {
    if (columns.length == 0) {
      return text.equals(literals.get(0));
    }
    int at = 0;
    for (int n = 0; n < columns.length; n++) {
      if (!text.startsWith(literals.get(n), at)) {
        return false;
      }
      int start = at + literals.get(n).length();
      String after = literals.get(n + 1);
      at =
          n == columns.length - 1
              ? text.length() - after.length()
              : endOf(text, start, after.charAt(0));
      if (at < start) {
        return false;
      }
      String value = text.substring(start, at);
      values[columns[n]] = isEscaped(n) ? unescaped(value) : value;
    }
    return text.endsWith(literals.get(columns.length));
  }

  /** Where the separator first stands without an escape, or else the text's length. */
  static int endOf(String text, int from, char separator) {
    int at = from;
    while (at < text.length() && text.charAt(at) != separator) {
      at += text.charAt(at) == ESCAPE ? 2 : 1;
    }
    return Math.min(at, text.length());
  }

  static String unescaped(String text) {
    if (text.indexOf(ESCAPE) < 0) {
      return text;
    }
    StringBuilder plain = new StringBuilder(text.length());
    for (int at = 0; at < text.length(); at++) {
      plain.append(text.charAt(text.charAt(at) == ESCAPE && at + 1 < text.length() ? ++at : at));
    }
    return plain.toString();
  }

  List<String> literals() {
    return literals;
  }

  int literalLength() {
    int length = 0;
    for (int at = 0; at < literals.size(); at++) {
      length += literals.get(at).length();
    }
    return length;
  }

  /** A pattern for SCAN in which the literals stand only for themselves. */
  static String glob(List<String> literals) {
    return literals.stream()
        .map(literal -> literal.replaceAll("[\\\\*?\\[\\]]", "\\\\$0"))
        .collect(Collectors.joining("*"));
  }
}
