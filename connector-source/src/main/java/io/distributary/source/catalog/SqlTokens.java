package io.distributary.source.catalog;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.Token;

/**
 * MySQL's SQL as JSqlParser's tokens. A forbidden word is sought among these, not in the tree,
 * which leaves out parts of some expressions.
 */
final class SqlTokens {
  /**
   * What JSqlParser reads otherwise than the server: strings with backslashes or in double quotes,
   * comments with #, and two minus signs that start no comment. Quoted names are matched only so
   * that nothing is found within them.
   */
  private static final Pattern DIALECT =
      Pattern.compile(
          "`(?:[^`]++|``)*+`|'(?:[^'\\\\]++|\\\\.|'')*+'|\"(?:[^\"\\\\]++|\\\\.|\"\")*+\""
              + "|/\\*.*?\\*/|(?:#|--(?=\\s|\\z))[^\\n]*|-(?=-)",
          Pattern.DOTALL);

  /** Functions whose result can change with no write to a table. */
  private static final Set<String> UNSTEADY_FUNCTIONS =
      Set.of(
          ("NOW SYSDATE CURDATE CURTIME RAND UUID UUID_SHORT UUID_V4 UUID_V7 SYS_GUID RANDOM_BYTES"
                  + " CONNECTION_ID LAST_INSERT_ID ROW_COUNT FOUND_ROWS ROWNUM SLEEP GET_LOCK"
                  + " IS_FREE_LOCK IS_USED_LOCK LOAD_FILE NEXTVAL LASTVAL")
              .split(" ", -1));

  /** Those that need no brackets. */
  private static final Set<String> UNSTEADY_KEYWORDS =
      Set.of(
          ("CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP UTC_DATE UTC_TIME UTC_TIMESTAMP LOCALTIME"
                  + " LOCALTIMESTAMP")
              .split(" ", -1));

  private final String code;
  private final List<Token> tokens = new ArrayList<>();
  private boolean hasExecutableComment;

  /** Throws TokenMgrException for a character that SQL does not have. */
  SqlTokens(String sql) {
    this.code = DIALECT.matcher(sql).replaceAll(part -> Matcher.quoteReplacement(masked(part)));
    // The parser takes no empty text.
    CCJSqlParser lexer = CCJSqlParserUtil.newParser(code + " ");
    for (Token token = lexer.getNextToken();
        token.kind != CCJSqlParserConstants.EOF;
        token = lexer.getNextToken()) {
      tokens.add(token);
    }
  }

  /** The token's offset in the text. */
  static int start(Token token) {
    return token.absoluteBegin - 1;
  }

  static String unquote(String name) {
    return name.startsWith("`") ? name.substring(1, name.length() - 1).replace("``", "`") : name;
  }

  /** The SQL without comments and with empty strings. Each token keeps its offset. */
  String code() {
    return code;
  }

  /** Whether a comment holds SQL that the server runs. */
  boolean hasExecutableComment() {
    return hasExecutableComment;
  }

  int size() {
    return tokens.size();
  }

  Token get(int index) {
    return tokens.get(index);
  }

  /** The token in upper case; empty past the end, and after a dot, where any word is a name. */
  String keyword(int index) {
    return index >= size() || (index > 0 && get(index - 1).image.equals("."))
        ? ""
        : get(index).image.strip().toUpperCase(Locale.ROOT);
  }

  /** In upper case, the function that this token calls; empty if no bracket follows it. */
  String call(int index) {
    return keyword(index + 1).equals("(") ? unquote(get(index).image).toUpperCase(Locale.ROOT) : "";
  }

  boolean mentions(String name) {
    return tokens.stream().anyMatch(token -> unquote(token.image).equalsIgnoreCase(name));
  }

  /** Whether the name may stand for a column of the table that has this alias. */
  boolean mentions(String alias, String column) {
    for (int i = 0; i < size(); i++) {
      if (unquote(get(i).image).equalsIgnoreCase(column)) {
        String before = i == 0 ? "" : get(i - 1).image.strip();
        if (before.equals(".")
            ? unquote(get(i - 2).image).equalsIgnoreCase(alias)
            : !before.equalsIgnoreCase("AS")) {
          return true;
        }
      }
    }
    return false;
  }

  /** The first function or variable whose value can change with no write to a table. */
  Optional<String> firstUnsteady() {
    for (int i = 0; i < size(); i++) {
      String word = keyword(i);
      if (UNSTEADY_FUNCTIONS.contains(call(i))
          || (call(i).equals("UNIX_TIMESTAMP") && keyword(i + 2).equals(")"))) {
        return Optional.of(call(i));
      }
      if (UNSTEADY_KEYWORDS.contains(word)
          || word.startsWith("@")
          || (get(i).kind == CCJSqlParserConstants.K_NEXTVAL && word.startsWith("NEXT "))) {
        return Optional.of(word);
      }
    }
    return Optional.empty();
  }

  private String masked(MatchResult part) {
    String text = part.group();
    hasExecutableComment |= text.startsWith("/*!") || text.startsWith("/*M!");
    if (text.equals("-")) {
      return "+";
    }
    return switch (text.charAt(0)) {
      case '`' -> text;
      case '\'', '"' -> "''" + " ".repeat(text.length() - 2);
      default -> " ".repeat(text.length());
    };
  }
}
