package io.distributary.mysql.session;

import java.util.Collections;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * SQL with a part that repeats, so that one round trip carries many writes.
 *
 * @param width the placeholders in each repeat
 */
public record StatementForm(
    Kind kind, String head, String repeat, String separator, String tail, int width) {
  /** How the repeats are joined. */
  public enum Kind {
    /** In one statement, which the server undoes as a whole if it fails. */
    ROWS,
    /** Each is a statement. MariaDB takes several in a block; MySQL one at a time. */
    STATEMENTS
  }

  /** The most that the protocol's two-byte count allows. */
  public static final int MOST_PLACEHOLDERS = 65_535;

  private static final Pattern PLACEHOLDER_OR_NAME = Pattern.compile("\\?|`[^`]*+`");

  public static StatementForm rows(
      String head, String repeat, String separator, String tail, int width) {
    return new StatementForm(Kind.ROWS, head, repeat, separator, tail, width);
  }

  public static StatementForm statement(String sql, int width) {
    return new StatementForm(Kind.STATEMENTS, "BEGIN NOT ATOMIC ", sql, "; ", "; END", width);
  }

  public static String placeholders(int count) {
    return "(" + String.join(",", Collections.nCopies(count, "?")) + ")";
  }

  /** With other SQL in place of some placeholders, by their position in a repeat. */
  public StatementForm withPlaceholders(Map<Integer, String> others) {
    AtomicInteger position = new AtomicInteger();
    String changed =
        PLACEHOLDER_OR_NAME
            .matcher(repeat)
            .replaceAll(
                found ->
                    Matcher.quoteReplacement(
                        found.group().equals("?")
                            ? others.getOrDefault(position.getAndIncrement(), "?")
                            : found.group()));
    return new StatementForm(kind, head, changed, separator, tail, width);
  }

  public StatementForm withTail(String other) {
    return new StatementForm(kind, head, repeat, separator, other, width);
  }

  String sql(int repeats) {
    return kind == Kind.STATEMENTS && repeats == 1
        ? repeat
        : head + String.join(separator, Collections.nCopies(repeats, repeat)) + tail;
  }
}
