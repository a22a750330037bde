package io.distributary.mysql.template;

import io.distributary.mysql.template.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The VALUES of an INSERT or REPLACE whose rows are all written alike and hold all placeholders.
 * One row stands for them, and the rows of many messages can share a statement.
 *
 * @param tokens the statement with one row
 * @param from that row's opening bracket
 * @param to the token after its closing bracket
 */
record RepeatedRows(List<Token> tokens, int from, int to, int count) {
  static Optional<RepeatedRows> find(List<Token> tokens) {
    int from = firstRow(tokens);
    if (from < 0 || tokens.stream().anyMatch(token -> token.is("SELECT"))) {
      return Optional.empty();
    }
    int to = afterClosing(tokens, from);
    List<Token> row = tokens.subList(from, to);
    int end = to;
    int count = 1;
    while (Token.at(tokens, end).is(",")) {
      int next = Math.min(end + 1 + row.size(), tokens.size());
      if (!tokens.subList(end + 1, next).equals(row)) {
        return Optional.empty();
      }
      end = next;
      count++;
    }
    List<Token> shortened = new ArrayList<>(tokens.subList(0, to));
    shortened.addAll(tokens.subList(end, tokens.size()));
    return placeholders(shortened) == placeholders(row)
        ? Optional.of(new RepeatedRows(shortened, from, to, count))
        : Optional.empty();
  }

  /** The bracket that opens the first row after VALUES, or -1. */
  static int firstRow(List<Token> tokens) {
    if (!Token.at(tokens, 0).is("INSERT", "REPLACE")) {
      return -1;
    }
    for (int i = 0; i < tokens.size() && !tokens.get(i).is("SET", "SELECT"); i++) {
      if (tokens.get(i).is("VALUES", "VALUE") && Token.at(tokens, i + 1).is("(")) {
        return i + 1;
      }
    }
    return -1;
  }

  static int placeholders(List<Token> tokens) {
    return (int) tokens.stream().filter(token -> token.kind() == Kind.PLACEHOLDER).count();
  }

  private static int afterClosing(List<Token> tokens, int opening) {
    int at = opening;
    int depth = 0;
    do {
      Token token = tokens.get(at++);
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    } while (depth > 0 && at < tokens.size());
    return at;
  }
}
