package io.distributary.mysql.template;

import io.distributary.mysql.template.Token.Kind;
import io.distributary.protocol.BadRecordException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Cuts a template into tokens by MySQL's rules. What the parser judges and what the server runs are
 * both written from these tokens, so no quirk of comments or quoting lets them differ.
 */
final class Lexer {
  private static final String LETTER = "[\\w$\\x{80}-\\x{FFFF}&&[^\\p{Z}]]";
  private static final Pattern NEXT =
      Pattern.compile(
          String.join(
              "|",
              "(?<skip>[\\s\\p{Z}]++|(?:#|--(?=\\s|\\z))[^\\n]*+)",
              "(?<comment>/\\*)",
              "(?<quote>(?:[nN]|_utf8mb4|_binary)?['\"]|`)",
              "(?<literal>[xX]'\\p{XDigit}*+'|[bB]'[01]*+'|(?:0x\\p{XDigit}++|0b[01]++"
                  + "|(?:\\d++(?:\\.\\d*+)?|(?<![\\w`])\\.\\d++)(?:[eE][+-]?\\d++)?)(?!"
                  + LETTER
                  + "))",
              "(?<word>" + LETTER + "++)",
              "(?<placeholder>\\?|%s(?!" + LETTER + "))",
              "(?<symbol><=>|->>|<=|>=|<>|!=|<<|>>|&&|\\|\\||->|%%|[-+*/%=<>!~^&|(),.;])"));

  private final String template;
  private final List<Token> tokens = new ArrayList<>();
  private int at;

  private Lexer(String template) {
    this.template = template;
  }

  static List<Token> tokens(String template) {
    Lexer lexer = new Lexer(template);
    lexer.scan();
    return classify(withoutPercentStyle(lexer.tokens));
  }

  private void scan() {
    Matcher next = NEXT.matcher(template).useTransparentBounds(true);
    while (at < template.length()) {
      if (!next.region(at, template.length()).lookingAt()) {
        throw new BadRecordException(
            template.charAt(at) == '@'
                ? "a template cannot use variables"
                : "the template has a character that is no part of SQL, at position " + (at + 1));
      }
      at = next.end();
      if (next.start("comment") >= 0) {
        skipComment();
      } else if (next.start("quote") >= 0) {
        addQuoted(next.start());
      } else if (next.start("skip") < 0) {
        tokens.add(new Token(kindOf(next), next.group()));
      }
    }
    while (Token.at(tokens, tokens.size() - 1).is(";")) {
      tokens.remove(tokens.size() - 1);
    }
  }

  /** Words count as keywords until {@link #classify} has seen their neighbours. */
  private static Kind kindOf(Matcher next) {
    if (next.start("word") >= 0) {
      return Kind.KEYWORD;
    }
    if (next.start("literal") >= 0) {
      return Kind.LITERAL;
    }
    return next.start("placeholder") >= 0 ? Kind.PLACEHOLDER : Kind.SYMBOL;
  }

  private void skipComment() {
    if (template.startsWith("!", at) || template.regionMatches(true, at, "M!", 0, 2)) {
      throw new BadRecordException("a template cannot have an executable comment");
    }
    int end = template.indexOf("*/", at);
    if (end < 0) {
      throw new BadRecordException("the template has a comment that does not end");
    }
    at = end + 2;
  }

  private void addQuoted(int start) {
    char quote = template.charAt(at - 1);
    while (at < template.length()) {
      char c = template.charAt(at++);
      boolean doubled = c == quote && at < template.length() && template.charAt(at) == quote;
      if (doubled || (c == '\\' && quote != '`')) {
        at++;
      } else if (c == quote) {
        tokens.add(
            quote == '`'
                ? new Token(Kind.NAME, template.substring(start + 1, at - 1).replace("``", "`"))
                : new Token(Kind.LITERAL, template.substring(start, at)));
        return;
      }
    }
    throw new BadRecordException("the template has a quote that is not closed");
  }

  /** pymysql formats the whole text, so with %s a doubled percent sign is one, also in quotes. */
  @SuppressWarnings("OrphanedFormatString") // The messages are about %s.
  private static List<Token> withoutPercentStyle(List<Token> tokens) {
    if (tokens.stream().noneMatch(token -> token.is("%s"))) {
      return tokens;
    }
    List<Token> plain = new ArrayList<>();
    for (Token token : tokens) {
      if (token.is("?")) {
        throw new BadRecordException("the template mixes the placeholders ? and %s; use one kind");
      }
      if (!token.is("%s") && token.text().replace("%%", "").contains("%s")) {
        throw new BadRecordException(
            "the template has %s within quotes; a placeholder takes none, and a percent sign is %%");
      }
      plain.add(new Token(token.kind(), token.is("%s") ? "?" : token.text().replace("%%", "%")));
    }
    return plain;
  }

  private static List<Token> classify(List<Token> tokens) {
    List<Token> classified = new ArrayList<>();
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      if (token.is(";")) {
        throw new BadRecordException("a template is one statement; send each in its own message");
      }
      classified.add(
          token.kind() == Kind.KEYWORD
              ? word(token.text(), Token.at(classified, i - 1), Token.at(tokens, i + 1))
              : token);
    }
    return classified;
  }

  private static Token word(String word, Token before, Token after) {
    String upper = word.chars().allMatch(c -> c < 128) ? word.toUpperCase(Locale.ROOT) : "";
    if (before.is(".") || after.is(".")) {
      return new Token(Kind.NAME, word);
    }
    if (Vocabulary.isReserved(upper)) {
      return new Token(Kind.KEYWORD, upper);
    }
    if (before.is("INTO", "JOIN") || (before.is("FROM", "UPDATE") && !after.is("("))) {
      return new Token(Kind.NAME, word);
    }
    if (after.is("(") && Vocabulary.isFunction(upper)) {
      return new Token(Kind.FUNCTION, upper);
    }
    return Vocabulary.isUnreserved(upper)
        ? new Token(Kind.KEYWORD, upper)
        : new Token(Kind.NAME, word);
  }
}
