package io.distributary.source.capture.binlog;

import io.distributary.jdbc.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Judges a statement in the binlog by its words, since no parser knows all that both servers take.
 * It errs towards doubt: a word that is spelled like a table counts as that table.
 */
final class LoggedStatement {
  /** Comments and strings, which are skipped; then the groups that the constants below name. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "/\\*M?!\\d*|/\\*.*?\\*/|(?:#|--\\s)[^\\n]*|'(?:[^'\\\\]++|\\\\.)*+'"
              + "|`((?:[^`]++|``)*+)`|\"((?:[^\"]++|\"\")*+)\"|([\\w$\\x80-\\x{10FFFF}]++|\\.)",
          Pattern.DOTALL);

  private static final int BACKTICKED = 1;
  private static final int DOUBLE_QUOTED = 2;
  private static final int BARE = 3;

  private static final Pattern HARMLESS =
      Pattern.compile(
          "(begin|commit|rollback|savepoint|release|xa|grant|revoke|analyze (local |no_write_to_binlog )?tables?|optimize|flush|install|uninstall"
              + "|set (password|default role)|(create|alter) (or replace )?(temporary|user|role|server)"
              + "|(create|alter) (database|schema)|(drop|rename) (temporary|user|role|server)"
              + "|(create|alter|drop) (or replace )?(definer .*?)?(trigger|procedure|function|event)) ");
  private static final Pattern WITHIN_TRANSACTION =
      Pattern.compile(
          "(begin|xa (start|end)|savepoint|rollback to|release|(create|drop) (or replace )?temporary) ");
  private static final Pattern WHOLE_DATABASE =
      Pattern.compile("(drop|create or replace) (database|schema) ");
  private static final Pattern CREATE_TABLE =
      Pattern.compile("create (or replace )?table (if not exists )?");
  private static final Pattern DDL = Pattern.compile("(create|alter|drop|rename|truncate|repair) ");

  /** The server logs the call of a stored function that writes as a SELECT. */
  private static final Pattern WRITE =
      Pattern.compile("(insert|replace|update|delete|load|with|select|do|call) ");

  /** Managed services log heartbeats so. The database mysql can have no triggers. */
  private static final Pattern SYSTEM_WRITE =
      Pattern.compile("(insert|replace|update|delete) (ignore |into |from )*mysql \\. ");

  private static final Pattern XA_STEP =
      Pattern.compile("XA (END|COMMIT|ROLLBACK) (.*?)( ONE PHASE)?");
  private static final int OPENING_WORDS = 12;

  private final String defaultDb;
  private final String sql;

  /** In lower case: keywords, names, and the dots between names. */
  private final List<String> words;

  /** The first words, each followed by a space. */
  private final String opening;

  /** A step of an XA transaction that follows its changes. */
  record XaStep(XaVerb verb, String xid) {
    enum XaVerb {
      END,
      COMMIT,
      ROLLBACK
    }
  }

  LoggedStatement(String defaultDb, String sql) {
    this.defaultDb = defaultDb.toLowerCase(Locale.ROOT);
    this.sql = sql;
    this.words = withoutSettings(words(sql));
    this.opening = String.join(" ", words.subList(0, Math.min(words.size(), OPENING_WORDS))) + " ";
  }

  Optional<XaStep> xaStep() {
    return Optional.of(XA_STEP.matcher(sql))
        .filter(Matcher::matches)
        .map(step -> new XaStep(XaStep.XaVerb.valueOf(step.group(1)), step.group(2)));
  }

  boolean endsTransaction() {
    return !words.isEmpty() && !opensWith(WITHIN_TRANSACTION) && !opensWith(WRITE);
  }

  /** The tables whose rows it may change; empty if it changes none. */
  Optional<Predicate<TableName>> mayChange() {
    if (words.isEmpty() || opensWith(HARMLESS)) {
      return Optional.empty();
    }
    if (opensWith(WHOLE_DATABASE)) {
      return Optional.of(table -> words.contains(table.lowerCase().db()));
    }
    // Through triggers, views and functions, a write can reach any table of any database.
    if (opensWith(WRITE) && !opensWith(SYSTEM_WRITE)) {
      return Optional.of(table -> true);
    }
    List<TableName> named = namedTables();
    // A name in another character set than UTF-8 is not recognised.
    boolean legible = words.stream().noneMatch(word -> word.contains("\uFFFD"));
    if (opensWith(DDL) && legible) {
      return Optional.of(table -> named.contains(table.lowerCase()));
    }
    Set<String> databases = named.stream().map(TableName::db).collect(Collectors.toSet());
    return Optional.of(table -> databases.contains(table.lowerCase().db()));
  }

  private boolean opensWith(Pattern pattern) {
    return pattern.matcher(opening).lookingAt();
  }

  /** CREATE TABLE changes only the first table that it names, and reads or copies the others. */
  private List<TableName> namedTables() {
    Matcher create = CREATE_TABLE.matcher(opening);
    if (!create.lookingAt()) {
      return names(words);
    }
    int keywords = create.group().split(" ", -1).length - 1;
    return names(words.subList(keywords, words.size())).stream().limit(1).toList();
  }

  private List<TableName> names(List<String> among) {
    List<TableName> names = new ArrayList<>();
    for (int i = 0; i < among.size(); ) {
      boolean qualified = i + 2 < among.size() && among.get(i + 1).equals(".");
      names.add(
          qualified
              ? new TableName(among.get(i), among.get(i + 2))
              : new TableName(defaultDb, among.get(i)));
      i += qualified ? 3 : 1;
    }
    return names;
  }

  private static List<String> words(String sql) {
    List<String> words = new ArrayList<>();
    Matcher token = TOKEN.matcher(sql.toLowerCase(Locale.ROOT));
    while (token.find()) {
      if (token.group(BARE) != null) {
        words.add(token.group(BARE));
      } else if (token.group(BACKTICKED) != null) {
        words.add(token.group(BACKTICKED).replace("``", "`"));
      } else if (token.group(DOUBLE_QUOTED) != null) {
        words.add(token.group(DOUBLE_QUOTED).replace("\"\"", "\""));
      }
    }
    return words;
  }

  /** Drops MariaDB's prefix SET STATEMENT ... FOR. */
  private static List<String> withoutSettings(List<String> words) {
    boolean prefixed =
        words.size() > 2 && words.get(0).equals("set") && words.get(1).equals("statement");
    return prefixed ? words.subList(words.indexOf("for") + 1, words.size()) : words;
  }
}
