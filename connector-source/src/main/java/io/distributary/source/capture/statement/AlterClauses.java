package io.distributary.source.capture.statement;

import io.distributary.source.dataset.TableDependency;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Judges the clauses of an ALTER TABLE. One that is not known to keep the rows disturbs every
 * dataset of the table.
 *
 * <p>A dataset's layout may be older or newer than the statement, and later DDL may have undone it.
 * So a clause is judged by the names in it: of a series of statements, the first that disturbs a
 * {@link TableDependency} names a part of it, or else leaves its fingerprint another for good.
 */
final class AlterClauses {
  private static final Set<String> OPTIONS_THAT_KEEP_ROWS =
      Set.of(
          ("algorithm lock comment auto_increment row_format key_block_size stats_persistent"
                  + " stats_auto_recalc stats_sample_pages pack_keys checksum page_checksum"
                  + " delay_key_write max_rows min_rows avg_row_length compression encryption"
                  + " encrypted encryption_key_id page_compressed page_compression_level"
                  + " tablespace autoextend_size")
              .split(" ", -1));
  private static final String[] INDEXES_AND_CONSTRAINTS = {
    "index",
    "key",
    "unique",
    "fulltext",
    "spatial",
    "vector index",
    "foreign",
    "check",
    "constraint"
  };

  private final List<Predicate<TableDependency>> disturbances = new ArrayList<>();

  private AlterClauses() {}

  /** {@code clauses} are all that follows the table's name. */
  static Predicate<TableDependency> disturbance(StatementTokens clauses) {
    AlterClauses judged = new AlterClauses();
    try {
      if (!judged.keepRows(clauses)) {
        return any -> true;
      }
    } catch (StatementTokens.UnknownSyntaxException e) {
      return any -> true;
    }
    return dependency ->
        dependency.readsDefaults()
            || judged.disturbances.stream().anyMatch(each -> each.test(dependency));
  }

  private boolean keepRows(StatementTokens clauses) {
    // The definitions of partitions can name an engine too.
    if (clauses.contains("blackhole")) {
      return false;
    }
    while (!clauses.atEnd()) {
      // These come last, and their commas start no other clause.
      if (clauses.accept(
          "order by",
          "add partition",
          "coalesce partition",
          "rebuild partition",
          "optimize partition",
          "analyze partition",
          "check partition")) {
        return true;
      }
      if (clauses.accept("reorganize partition")) {
        // Ranges must cover what they did, but rows that new lists leave out are deleted.
        return clauses.contains("less") && !clauses.contains("in");
      }
      if (!keepsRows(clauses.until(","))) {
        return false;
      }
    }
    return true;
  }

  private boolean keepsRows(StatementTokens clause) {
    // A cascade between this statement and one that drops the key again would go unseen.
    if (addsCascade(clause)) {
      return false;
    }
    if (clause.accept("add")) {
      return add(clause);
    }
    if (clause.accept("drop")) {
      return drop(clause);
    }
    if (clause.startsWith("modify") || clause.startsWith("change")) {
      redefine(clause);
      return true;
    }
    if (clause.accept("rename column")) {
      clause.accept("if exists");
      remove(clause.name());
      return true;
    }
    return clause.accept("alter", "rename index", "rename key") || options(clause);
  }

  private boolean add(StatementTokens clause) {
    // A primary key or a period turns its columns' NULLs into other values.
    if (clause.contains("primary")
        || clause.accept("system versioning", "period for", "period if")) {
      return false;
    }
    if (!clause.accept(INDEXES_AND_CONSTRAINTS)) {
      clause.accept("column");
      clause.accept("if not exists");
      clause.next();
      place(clause);
    }
    return true;
  }

  private boolean drop(StatementTokens clause) {
    if (clause.accept("primary", "partition", "system versioning", "period for", "period if")) {
      return false;
    }
    boolean isColumn = !clause.accept("foreign key") && !clause.accept(INDEXES_AND_CONSTRAINTS);
    clause.accept("column");
    clause.accept("if exists");

    String name = clause.name();
    if (isColumn) {
      remove(name);
    }
    return !clause.startsWith(".") && !name.equalsIgnoreCase("primary");
  }

  private void redefine(StatementTokens clause) {
    boolean hasNewName = clause.next().equalsIgnoreCase("change");
    clause.accept("column");
    clause.accept("if exists");
    String name = clause.name();
    boolean renames = hasNewName && !clause.name().equals(name);
    if (place(clause.rest()) || renames) {
      remove(name);
    }
    if (clause.startsWith(".") || clause.contains("primary")) {
      disturbances.add(any -> true);
    }
    ColumnDefinition definition = new ColumnDefinition(clause);
    disturbances.add(
        dependency -> dependency.usesValuesOf(name) && !definition.keepsValuesOf(name, dependency));
  }

  /** Returns whether the rest of a column's definition says where the column goes. */
  private boolean place(StatementTokens definition) {
    if (definition.rest().skipPast("first")) {
      disturbances.add(any -> true);
      return true;
    }
    if (definition.skipPast("after")) {
      String earlier = definition.name();
      disturbances.add(dependency -> dependency.isShiftedByColumnAfter(earlier));
      return true;
    }
    return false;
  }

  private void remove(String column) {
    disturbances.add(dependency -> dependency.usesValuesOf(column) || dependency.leads(column));
  }

  /** Table options, which need no commas between them. */
  private boolean options(StatementTokens clause) {
    // Under PARTITION BY, a row that fits no partition fails the statement.
    while (!clause.atEnd() && !clause.accept("partition by")) {
      if (clause.accept("engine")) {
        clause.accept("=");
        String engine = clause.next().replaceAll("['\"`]", "");
        disturbances.add(dependency -> !dependency.table().engine().equalsIgnoreCase(engine));
      } else if (OPTIONS_THAT_KEEP_ROWS.contains(clause.peek())) {
        clause.next();
        clause.accept("=");
        clause.next();
      } else if (!clause.accept(
          "force",
          "enable keys",
          "disable keys",
          "with validation",
          "without validation",
          "remove partitioning")) {
        return false;
      }
    }
    return true;
  }

  private static boolean addsCascade(StatementTokens clause) {
    return clause.contains("references") && (clause.contains("cascade") || clause.contains("set"));
  }
}
