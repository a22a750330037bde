package io.distributary.jdbc.definition;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes apart SQL as SHOW CREATE TABLE prints it, with every name in backticks. */
public final class SqlText {
  private static final String STRING = "'(?:[^'\\\\]++|\\\\.|'')*+'";
  private static final Pattern QUOTED =
      Pattern.compile("`(?:[^`]++|``)*+`|" + STRING, Pattern.DOTALL);
  private static final Pattern LITERAL =
      Pattern.compile(
          "-?\\d+(?:\\.\\d+)?(?:e[+-]?\\d+)?|0x\\p{XDigit}+|(?:_\\w+ ?)?[bx]?" + STRING,
          Pattern.DOTALL | Pattern.CASE_INSENSITIVE);
  private static final Pattern CLOCK =
      Pattern.compile("current_timestamp(?:\\(\\d?\\))?", Pattern.CASE_INSENSITIVE);

  /** In masked text: a stray quote, a comment, a variable, or a name in another table. */
  private static final Pattern REACHES_OUT = Pattern.compile("['\"`\\\\;#@{]|/\\*|--|\\$\\s*\\.");

  private SqlText() {}

  public static boolean isLiteral(String sql) {
    return LITERAL.matcher(sql).matches();
  }

  /** Whether it is CURRENT_TIMESTAMP, which a definition takes without brackets. */
  public static boolean isClock(String sql) {
    return CLOCK.matcher(sql).matches();
  }

  /**
   * Whether the text, put in brackets, is one expression on its own table at most, whoever wrote
   * it. In a definition the server itself refuses subqueries, stored functions and file access.
   */
  public static boolean isSelfContained(String sql) {
    String code = masked(sql);
    int depth = 0;
    for (int at = 0; at < code.length() && depth >= 0; at++) {
      depth += nesting(code.charAt(at));
    }
    return depth == 0 && !code.isBlank() && !REACHES_OUT.matcher(code).find();
  }

  /** The names in backticks, unquoted. */
  public static List<String> names(String sql) {
    return QUOTED
        .matcher(sql)
        .results()
        .map(MatchResult::group)
        .filter(quoted -> quoted.startsWith("`"))
        .map(name -> name.substring(1, name.length() - 1).replace("``", "`"))
        .toList();
  }

  /** Splits at the commas that are in no quotes or brackets. */
  static List<String> items(String sql) {
    return split(sql, c -> c == ',');
  }

  /** Splits at the spaces that are in no quotes or brackets. */
  static List<String> words(String sql) {
    return split(sql, Character::isWhitespace);
  }

  /** What is between the first bracket and its partner. */
  static String bracketed(String sql) {
    String code = masked(sql);
    int open = code.indexOf('(');
    int at = open;
    for (int depth = 1; depth > 0; ) {
      depth += nesting(code.charAt(++at));
    }
    return sql.substring(open + 1, at);
  }

  static String withoutOuterBrackets(String sql) {
    return sql.startsWith("(") && bracketed(sql).length() == sql.length() - 2
        ? withoutOuterBrackets(bracketed(sql))
        : sql;
  }

  private static List<String> split(String sql, IntPredicate isSeparator) {
    String code = masked(sql);
    List<String> parts = new ArrayList<>();
    int from = 0;
    int depth = 0;
    for (int at = 0; at <= code.length(); at++) {
      if (at < code.length() && (depth > 0 || !isSeparator.test(code.charAt(at)))) {
        depth += nesting(code.charAt(at));
      } else {
        parts.add(sql.substring(from, at).strip());
        from = at + 1;
      }
    }
    parts.removeIf(String::isEmpty);
    return parts;
  }

  /** Of the same length, with dollar signs in place of strings and names. */
  private static String masked(String sql) {
    return QUOTED
        .matcher(sql)
        .replaceAll(quoted -> Matcher.quoteReplacement("$".repeat(quoted.group().length())));
  }

  private static int nesting(char c) {
    return c == '(' ? 1 : c == ')' ? -1 : 0;
  }
}
