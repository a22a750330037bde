package io.distributary.mysql.template;

import io.distributary.jdbc.Sql;
import java.util.List;

/**
 * A piece of a template.
 *
 * @param text a name without its quotes; a keyword or function in upper case; else as written
 */
record Token(Kind kind, String text) {
  enum Kind {
    KEYWORD,
    FUNCTION,
    NAME,
    LITERAL,
    SYMBOL,
    PLACEHOLDER,
    /** Lies before the first token and after the last. */
    EDGE
  }

  private static final Token EDGE = new Token(Kind.EDGE, "");

  static Token at(List<Token> tokens, int index) {
    return index >= 0 && index < tokens.size() ? tokens.get(index) : EDGE;
  }

  /** Whether this is one of these keywords, functions or symbols. */
  boolean is(String... words) {
    return kind != Kind.NAME && kind != Kind.LITERAL && List.of(words).contains(text);
  }

  /** Whether it can stand for a column or table: some keywords, such as DATE, can. */
  boolean canName() {
    return kind == Kind.NAME || (kind == Kind.KEYWORD && Vocabulary.isUnreserved(text));
  }

  String sql() {
    return kind == Kind.NAME ? Sql.quote(text) : text;
  }

  /** Spaces keep two tokens from forming a third, such as the start of a comment. */
  static boolean needSpace(Token before, Token after) {
    return before.kind != Kind.EDGE
        && before.kind != Kind.FUNCTION
        && !(before.is(".") && after.kind == Kind.NAME)
        && !(after.is(".") && before.kind == Kind.NAME);
  }

  static String sql(List<Token> tokens) {
    StringBuilder sql = new StringBuilder();
    for (int i = 0; i < tokens.size(); i++) {
      sql.append(needSpace(at(tokens, i - 1), tokens.get(i)) ? " " : "")
          .append(tokens.get(i).sql());
    }
    return sql.toString();
  }
}
