package io.distributary.source.capture.statement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A cursor over a logged statement's tokens. The server has accepted the statement, so nothing here
 * checks its syntax. Keywords are given in lower case.
 */
final class StatementTokens {
  /** Stands for a character that could not be decoded. */
  static final char UNDECODED = '\uFFFD';

  private static final String ESCAPING = "%1$s(?:[^%1$s\\\\]++|%1$s%1$s|\\\\.)*+%1$s";
  private static final String LITERAL = "%1$s(?:[^%1$s]++|%1$s%1$s)*+%1$s";

  private final List<StatementToken> tokens;
  private int at;

  /** What a backslash does within quotes, which depends on the session's {@code sql_mode}. */
  enum Quoting {
    USUAL(ESCAPING, ESCAPING),
    ANSI_QUOTES(ESCAPING, LITERAL),
    NO_BACKSLASH_ESCAPES(LITERAL, LITERAL);

    private final Pattern token;

    /** The server logs a versioned comment as a plain one if it did not run it. */
    Quoting(String single, String doubled) {
      this.token =
          Pattern.compile(
              "/\\*M?!\\d*|\\*/(?!\\*)|/\\*.*?\\*/|(?:#|--(?=\\s|\\z))[^\\n]*|("
                  + String.join(
                      "|", single.formatted("'"), doubled.formatted("\""), LITERAL.formatted("`"))
                  + "|[\\w$\\x80-\\x{10FFFF}]++|\\S)",
              Pattern.DOTALL);
    }
  }

  /** {@code keyword} is in lower case, and empty for what is quoted or follows a dot. */
  private record StatementToken(String text, String keyword) {
    boolean isName() {
      char first = text.charAt(0);
      return first >= 0x80 || Character.isLetterOrDigit(first) || "_$`\"".indexOf(first) >= 0;
    }

    String name() {
      String quote = text.substring(0, 1);
      return text.length() > 1 && (quote.equals("`") || quote.equals("\""))
          ? text.substring(1, text.length() - 1).replace(quote + quote, quote)
          : text;
    }
  }

  private StatementTokens(List<StatementToken> tokens) {
    this.tokens = tokens;
  }

  static StatementTokens of(String sql, Quoting quoting) {
    List<StatementToken> tokens = new ArrayList<>();
    Matcher matcher = quoting.token.matcher(sql);
    while (matcher.find()) {
      String text = matcher.group(1);
      if (text != null) {
        boolean isQualified =
            sql.startsWith(".", matcher.start() - 1) && Character.isLetter(text.charAt(0));
        boolean neverKeyword = isQualified || "'\"`".indexOf(text.charAt(0)) >= 0;
        tokens.add(new StatementToken(text, neverKeyword ? "" : text.toLowerCase(Locale.ROOT)));
      }
    }
    return new StatementTokens(tokens);
  }

  /** Whether the server could have read it so: no quote is left open, and no backslash outside. */
  boolean isWellQuoted() {
    return tokens.stream().noneMatch(token -> Set.of("'", "\"", "`", "\\").contains(token.text()));
  }

  boolean hasUndecodedName() {
    return names().stream().anyMatch(name -> name.indexOf(UNDECODED) >= 0);
  }

  boolean atEnd() {
    return at >= tokens.size();
  }

  /** The next token as a keyword; empty if it is none. */
  String peek() {
    return atEnd() ? "" : tokens.get(at).keyword();
  }

  /** Whether these keywords, which spaces separate, come next. */
  boolean startsWith(String phrase) {
    int from = at;
    boolean found = accept(phrase);
    at = from;
    return found;
  }

  /** Passes the first of the phrases that comes next, and returns whether one did. */
  boolean accept(String... phrases) {
    for (String phrase : phrases) {
      List<String> words = Arrays.asList(phrase.split(" ", -1));
      int end = Math.min(tokens.size(), at + words.size());
      if (tokens.subList(at, end).stream().map(StatementToken::keyword).toList().equals(words)) {
        at = end;
        return true;
      }
    }
    return false;
  }

  /** Whether the keyword is among the remaining tokens, at any depth of brackets. */
  boolean contains(String keyword) {
    return tokens.subList(at, tokens.size()).stream()
        .anyMatch(token -> token.keyword().equals(keyword));
  }

  /** Passes a token, or brackets with all that is in them, and returns that text. */
  String next() {
    int from = at;
    for (int depth = 0; !atEnd() && (at == from || depth > 0); at++) {
      String text = tokens.get(at).text();
      depth += text.equals("(") ? 1 : 0;
      depth -= text.equals(")") ? 1 : 0;
    }
    return tokens.subList(from, at).stream()
        .map(StatementToken::text)
        .collect(Collectors.joining(" "));
  }

  /** Passes tokens up to and with this keyword outside brackets, and returns whether it came. */
  boolean skipPast(String keyword) {
    while (!atEnd()) {
      if (accept(keyword)) {
        return true;
      }
      next();
    }
    return false;
  }

  /** Passes tokens up to and with this keyword outside brackets, and returns those before it. */
  StatementTokens until(String keyword) {
    int from = at;
    int end = skipPast(keyword) ? at - 1 : at;
    return new StatementTokens(tokens.subList(from, end));
  }

  /** A cursor of its own over the remaining tokens. */
  StatementTokens rest() {
    return new StatementTokens(tokens.subList(at, tokens.size()));
  }

  /** Passes a name, and returns it without quotes. */
  String name() {
    if (atEnd() || !tokens.get(at).isName()) {
      throw new UnknownSyntaxException();
    }
    return tokens.get(at++).name();
  }

  /** Every token that could be a name, also those that have been passed. */
  List<String> names() {
    return tokens.stream().filter(StatementToken::isName).map(StatementToken::name).toList();
  }

  /** The statement has a form that we do not know. */
  static final class UnknownSyntaxException extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }
}
