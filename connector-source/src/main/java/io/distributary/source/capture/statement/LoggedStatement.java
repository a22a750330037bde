package io.distributary.source.capture.statement;

import io.distributary.source.capture.statement.StatementTokens.Quoting;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A statement in the binlog. Whatever it does not understand counts as a change of rows. */
public final class LoggedStatement {
  /** The server logs the call of a stored function that writes as a SELECT. */
  private static final Set<String> WRITES =
      Set.of("insert", "replace", "update", "delete", "load", "with", "select", "do", "call", "(");

  private static final Set<String> CHANGING_NO_TABLE =
      Set.of(
          "begin commit rollback savepoint release xa grant revoke flush install uninstall"
              .split(" ", -1));
  private static final String[] WITHIN_TRANSACTION = {
    "begin",
    "xa start",
    "xa end",
    "savepoint",
    "rollback to",
    "release",
    "create temporary",
    "create or replace temporary",
    "drop temporary"
  };
  private static final Pattern XA_STEP =
      Pattern.compile("XA (END|COMMIT|ROLLBACK) (.*?)( ONE PHASE)?");
  private static final Pattern NOT_ASCII = Pattern.compile("[^\\x00-\\x7F]");

  private final String defaultDb;
  private final String sql;
  private final StatementTokens usual;

  /** A step of an XA transaction that follows its changes. */
  public record XaStep(XaVerb verb, String xid) {
    /** What the step does. */
    public enum XaVerb {
      END,
      COMMIT,
      ROLLBACK
    }
  }

  /** {@code sql} was decoded as UTF-8, and {@code isUtf8} says whether the client sent that. */
  public LoggedStatement(String defaultDb, String sql, boolean isUtf8) {
    this.defaultDb = defaultDb;
    this.sql =
        isUtf8 ? sql : NOT_ASCII.matcher(sql).replaceAll(String.valueOf(StatementTokens.UNDECODED));
    this.usual = tokens(Quoting.USUAL);
  }

  public Optional<XaStep> xaStep() {
    return Optional.of(XA_STEP.matcher(sql))
        .filter(Matcher::matches)
        .map(step -> new XaStep(XaStep.XaVerb.valueOf(step.group(1)), step.group(2)));
  }

  public boolean endsTransaction() {
    return !usual.atEnd() && !isWrite(usual) && !usual.rest().accept(WITHIN_TRANSACTION);
  }

  /**
   * The event's {@code sql_mode} need not be the one under which the server read the statement, so
   * one with a backslash has the effects of each way to read it.
   */
  public List<StatementEffect> effects() {
    if (sql.indexOf('\\') < 0 || isWrite(usual)) {
      return effectsOf(usual.rest());
    }
    List<StatementTokens> readings =
        Arrays.stream(Quoting.values())
            .map(this::tokens)
            .filter(StatementTokens::isWellQuoted)
            .toList();
    return readings.isEmpty()
        ? onNamedDatabases(usual)
        : readings.stream().flatMap(reading -> effectsOf(reading).stream()).toList();
  }

  private List<StatementEffect> effectsOf(StatementTokens tokens) {
    if (tokens.atEnd()
        || CHANGING_NO_TABLE.contains(tokens.peek())
        || tokens.accept("set password", "set default role")) {
      return List.of();
    }
    if (isWrite(tokens)) {
      // Through triggers, views and functions, a write can reach any table of any database.
      return writesSystemTable(tokens.rest())
          ? onNamedDatabases(tokens)
          : List.of(new StatementEffect.OnAnyOf(any -> true, "a write was logged as a statement"));
    }
    try {
      List<StatementEffect> effects = new DdlTargets(defaultDb, tokens).effects();
      // In some character sets, what looks like a backslash is the second byte of a character.
      boolean legible =
          !tokens.hasUndecodedName() && !sql.contains(StatementTokens.UNDECODED + "\\");
      return legible || effects.isEmpty() ? effects : onNamedDatabases(tokens);
    } catch (StatementTokens.UnknownSyntaxException e) {
      return onNamedDatabases(tokens);
    }
  }

  private List<StatementEffect> onNamedDatabases(StatementTokens tokens) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.add(defaultDb);
    names.addAll(tokens.names());
    boolean undecoded = tokens.hasUndecodedName();
    return List.of(
        new StatementEffect.OnAnyOf(
            table ->
                names.contains(table.db()) || (undecoded && NOT_ASCII.matcher(table.db()).find()),
            "the binlog has a statement whose tables cannot be told"));
  }

  /** Without MariaDB's prefixes SET STATEMENT ... FOR. */
  private StatementTokens tokens(Quoting quoting) {
    StatementTokens tokens = StatementTokens.of(sql, quoting);
    while (tokens.accept("set statement")) {
      tokens.skipPast("for");
    }
    return tokens.rest();
  }

  /** MariaDB's ANALYZE runs the statement that follows it. */
  private static boolean isWrite(StatementTokens statement) {
    StatementTokens tokens = statement.rest();
    if (tokens.accept("analyze") && tokens.accept("format =")) {
      tokens.next();
    }
    return WRITES.contains(tokens.peek());
  }

  /** Managed services log heartbeats so. The database mysql can have no triggers. */
  private static boolean writesSystemTable(StatementTokens tokens) {
    if (!tokens.accept("insert", "replace", "update", "delete")) {
      return false;
    }
    tokens.accept("ignore");
    tokens.accept("into", "from");
    return tokens.accept("mysql .");
  }
}
