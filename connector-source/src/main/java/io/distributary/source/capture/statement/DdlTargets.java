package io.distributary.source.capture.statement;

import io.distributary.jdbc.TableName;
import io.distributary.source.capture.statement.StatementEffect.OnTable;
import io.distributary.source.capture.statement.StatementTokens.UnknownSyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Finds the tables that DDL acts on, as opposed to those that it only mentions. */
final class DdlTargets {
  /** The first word of each kind of object that holds no rows of a table. */
  private static final Set<String> OTHER_OBJECTS =
      Set.of(
          ("temporary view procedure function aggregate event package library user role server"
                  + " tablespace undo logfile resource instance")
              .split(" ", -1));

  private final String defaultDb;
  private final StatementTokens tokens;

  DdlTargets(String defaultDb, StatementTokens tokens) {
    this.defaultDb = defaultDb;
    this.tokens = tokens;
  }

  /** Throws an UnknownSyntaxException if it cannot tell them. */
  List<StatementEffect> effects() {
    String verb = tokens.peek();
    tokens.next();
    return switch (verb) {
      case "create" -> create();
      case "alter" -> alter();
      case "drop" -> drop();
      case "rename" -> tokens.accept("user") ? List.of() : rename();
      case "truncate" -> {
        tokens.accept("table");
        yield List.of(OnTable.changingRows(table(tokens)));
      }
      case "repair" -> maintenance(OnTable::changingRows);
      case "optimize", "analyze" -> maintenance(OnTable::keepingRows);
      default -> throw new UnknownSyntaxException();
    };
  }

  private List<StatementEffect> create() {
    boolean replaces = tokens.accept("or replace");
    if (tokens.accept("database", "schema")) {
      return replaces ? wholeDatabase() : List.of();
    }
    if (tokens.accept("table", "sequence")) {
      // If the table was missing, whatever removed it has been a doubt.
      boolean mayExist = tokens.accept("if not exists");
      TableName table = table(tokens);
      return List.of(mayExist ? OnTable.keepingRows(table) : OnTable.changingRows(table));
    }
    if (tokens.accept("spatial reference")) {
      return List.of();
    }
    tokens.accept("unique", "fulltext", "spatial", "vector");
    skipRoutineOptions();
    if (tokens.accept("index", "trigger")) {
      tokens.skipPast("on");
      return List.of(OnTable.keepingRows(table(tokens)));
    }
    return otherObject();
  }

  private List<StatementEffect> alter() {
    boolean dropsRowsThatFail = false;
    while (tokens.startsWith("online") || tokens.startsWith("ignore")) {
      dropsRowsThatFail |= tokens.next().equalsIgnoreCase("ignore");
    }
    if (!tokens.accept("table")) {
      skipRoutineOptions();
      return tokens.accept("database", "schema", "sequence") ? List.of() : otherObject();
    }
    tokens.accept("if exists");
    TableName table = table(tokens);
    if (tokens.accept("wait")) {
      tokens.next();
    }
    tokens.accept("nowait");
    List<StatementEffect> effects = new ArrayList<>();
    effects.add(
        dropsRowsThatFail
            ? OnTable.changingRows(table)
            : new OnTable(table, AlterClauses.disturbance(tokens.rest())));
    // EXCHANGE PARTITION and CONVERT name a second table. The name that RENAME gives was free.
    if (tokens.skipPast("table")) {
      effects.add(OnTable.changingRows(table(tokens)));
    }
    return effects;
  }

  private List<StatementEffect> drop() {
    if (tokens.accept("database", "schema")) {
      return wholeDatabase();
    }
    if (tokens.accept("table", "tables", "sequence")) {
      tokens.accept("if exists");
      return tables(OnTable::changingRows);
    }
    if (tokens.accept("index")) {
      tokens.accept("if exists");
      boolean isPrimary = tokens.name().equalsIgnoreCase("primary");
      tokens.skipPast("on");
      return List.of(new OnTable(table(tokens), any -> isPrimary));
    }
    return tokens.accept("trigger", "spatial reference") ? List.of() : otherObject();
  }

  private List<StatementEffect> rename() {
    tokens.next();
    tokens.accept("if exists");
    List<StatementEffect> effects = new ArrayList<>();
    do {
      effects.add(OnTable.changingRows(table(tokens)));
      tokens.skipPast("to");
      effects.add(OnTable.changingRows(table(tokens)));
    } while (tokens.skipPast(","));
    return effects;
  }

  private List<StatementEffect> maintenance(Function<TableName, StatementEffect> effect) {
    tokens.accept("local", "no_write_to_binlog");
    if (!tokens.accept("table", "tables", "view")) {
      throw new UnknownSyntaxException();
    }
    return tables(effect);
  }

  private List<StatementEffect> wholeDatabase() {
    tokens.accept("if exists");
    String db = tokens.name();
    return List.of(
        new StatementEffect.OnAnyOf(
            table -> table.db().equalsIgnoreCase(db), "the database " + db + " was dropped"));
  }

  private List<StatementEffect> otherObject() {
    if (!OTHER_OBJECTS.contains(tokens.peek())) {
      throw new UnknownSyntaxException();
    }
    return List.of();
  }

  /** What may come before the word VIEW, TRIGGER, PROCEDURE, FUNCTION or EVENT. */
  private void skipRoutineOptions() {
    while (tokens.accept("algorithm =", "definer =", "sql security", "@", ".")) {
      tokens.next();
      tokens.accept("( )");
    }
  }

  private List<StatementEffect> tables(Function<TableName, StatementEffect> effect) {
    List<StatementEffect> effects = new ArrayList<>();
    while (!tokens.atEnd()) {
      effects.add(effect.apply(table(tokens.until(","))));
    }
    return effects;
  }

  private TableName table(StatementTokens from) {
    from.accept(".");
    String first = from.name();
    return from.accept(".") ? new TableName(first, from.name()) : new TableName(defaultDb, first);
  }
}
