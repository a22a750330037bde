package io.distributary.e2e.definitions;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Seeded inserts, updates and deletes for every table of a database, drawn from its catalog. Rows
 * refer to their parents where they can, so that cascades run.
 */
final class SchemaWorkload {
  private static final int TRIES = 200;

  /** After these a statement ignores the foreign keys, as it must in a cycle of them. */
  private static final int TRIES_WITH_FOREIGN_KEYS = 8;

  private record Reference(String constraint, String column, String parent, String parentColumn) {}

  private record Table(
      String name, List<CatalogColumn> columns, Collection<List<Reference>> foreignKeys) {}

  private final SqlSession session;
  private final Random random;
  private final ApplicationValues values;
  private final List<Table> parentsFirst = new ArrayList<>();

  SchemaWorkload(SqlSession session, Random random) {
    this.session = session;
    this.random = random;
    this.values = new ApplicationValues(random);
    Map<String, Table> unplaced = new TreeMap<>();
    for (List<String> row : session.query("SHOW FULL TABLES WHERE Table_type<>'VIEW'")) {
      unplaced.put(row.get(0), describe(row.get(0)));
    }
    List.copyOf(unplaced.keySet()).forEach(name -> place(name, unplaced));
  }

  List<String> tables() {
    return parentsFirst.stream().map(Table::name).toList();
  }

  /** Some rows go in twice, which a table without a key allows. */
  void insert(int timesEach) {
    change(
        parentsFirst,
        timesEach,
        (table, related) -> {
          String sql =
              "INSERT IGNORE INTO %s SET %s"
                  .formatted(quoted(table.name()), String.join(",", assignments(table, related)));
          if (session.attempt(sql) && random.nextInt(4) == 0) {
            session.attempt(sql);
          }
        });
  }

  /** Of any columns, those of the key too. */
  void update(int timesEach) {
    change(
        parentsFirst,
        timesEach,
        (table, related) -> {
          List<String> assignments = assignments(table, related);
          Collections.shuffle(assignments, random);
          String some = assignments.stream().limit(1 + random.nextInt(3)).collect(joining(","));
          session.attempt("UPDATE IGNORE " + quoted(table.name()) + " SET " + some + anyRow());
        });
  }

  /** Children first, since a cascade could leave them no row to delete. */
  void delete(int timesEach) {
    List<Table> childrenFirst = new ArrayList<>(parentsFirst);
    Collections.reverse(childrenFirst);
    change(
        childrenFirst,
        timesEach,
        (table, related) -> session.attempt("DELETE FROM " + quoted(table.name()) + anyRow()));
  }

  /** Makes attempts until each table has really changed that many times. */
  private void change(List<Table> tables, int timesEach, BiConsumer<Table, Boolean> attempt) {
    for (Table table : tables) {
      String checksum = "CHECKSUM TABLE " + quoted(table.name());
      for (int time = 0; time < timesEach; time++) {
        List<String> before = session.lines(checksum);
        int tries = 0;
        do {
          if (tries == TRIES) {
            throw new AssertionError("No drawn statement changes " + table.name());
          }
          boolean related = tries++ < TRIES_WITH_FOREIGN_KEYS;
          session.run("SET foreign_key_checks=" + related);
          attempt.accept(table, related);
        } while (session.lines(checksum).equals(before));
      }
    }
  }

  /** One for each column. Parents' values stay on the server, in variables, whatever their type. */
  private List<String> assignments(Table table, boolean related) {
    Map<String, String> byColumn = new LinkedHashMap<>();
    table.columns().forEach(column -> byColumn.put(column.name(), values.of(column)));
    Map<String, String> variables = new HashMap<>();
    for (List<Reference> key : related ? table.foreignKeys() : List.<List<Reference>>of()) {
      key.forEach(part -> variables.putIfAbsent(part.column(), "@parent" + variables.size()));
      session.run(
          "SELECT %s FROM %s%s INTO %s"
              .formatted(
                  list(key.stream().map(part -> quoted(part.parentColumn()))),
                  quoted(key.get(0).parent()),
                  anyRow(),
                  list(key.stream().map(part -> variables.get(part.column())))));
    }
    List<String> assignments = new ArrayList<>();
    byColumn.forEach(
        (column, value) ->
            assignments.add(quoted(column) + "=" + variables.getOrDefault(column, value)));
    return assignments;
  }

  private String anyRow() {
    return " ORDER BY RAND(" + random.nextInt(1_000_000) + ") LIMIT 1";
  }

  private Table describe(String name) {
    String references =
        "SELECT CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME"
            + " FROM information_schema.KEY_COLUMN_USAGE WHERE TABLE_SCHEMA=DATABASE()"
            + " AND REFERENCED_TABLE_SCHEMA=DATABASE() AND TABLE_NAME='%s' ORDER BY ORDINAL_POSITION";
    return new Table(
        name,
        CatalogColumn.of(session, name).stream().filter(column -> !column.generated()).toList(),
        session.query(references.formatted(name)).stream()
            .map(row -> new Reference(row.get(0), row.get(1), row.get(2), row.get(3)))
            .collect(groupingBy(Reference::constraint))
            .values());
  }

  private void place(String name, Map<String, Table> unplaced) {
    Table table = unplaced.remove(name);
    if (table != null) {
      table.foreignKeys().forEach(key -> place(key.get(0).parent(), unplaced));
      parentsFirst.add(table);
    }
  }

  private static String list(Stream<String> items) {
    return items.collect(joining(","));
  }

  private static String quoted(String name) {
    return "`" + name + "`";
  }
}
