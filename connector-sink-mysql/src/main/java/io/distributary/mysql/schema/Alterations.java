package io.distributary.mysql.schema;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.TableName;
import io.distributary.jdbc.type.Widening;
import io.distributary.mysql.schema.WantedTable.Wanted;
import io.distributary.mysql.table.Table;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.sink.store.Dataset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The clauses of ALTER TABLE that make a table fit a schema. No column is dropped. */
final class Alterations {
  private static final String MARK = "distributary table v1";
  private static final String MARK_OF_DATASET = MARK + " of dataset ";
  private static final int LONGEST_STEM = 54;

  /** A column's line in SHOW CREATE TABLE, from its type on. The group is what follows the type. */
  private static final String LINE =
      " \\w+(?:\\((?:[^')]|'(?:[^'\\\\]|\\\\.)*+')*+\\))?(?: unsigned)?(?: zerofill)?(.*?),?$";

  private final Table table;
  private final WantedTable wantedTable;
  private final @Nullable Dataset dataset;

  Alterations(Table table, WantedTable wantedTable, @Nullable Dataset dataset) {
    this.table = table;
    this.wantedTable = wantedTable;
    this.dataset = dataset;
  }

  /** The comment of a table that the sink creates. */
  static String mark(@Nullable Dataset dataset) {
    return dataset == null ? MARK : MARK_OF_DATASET + dataset.name();
  }

  static boolean isOfSomeDataset(String comment) {
    return comment.startsWith(MARK_OF_DATASET);
  }

  /**
   * Whether the table may be altered in ways that spoil its rows: a snapshot follows all DDL at the
   * source, and rewrites them. With several partitions, some would still be sending rows of the old
   * shape.
   */
  boolean mayReshape() {
    return dataset != null && dataset.partitions() == 1 && isDatasetsOwn();
  }

  private boolean isDatasetsOwn() {
    return dataset != null && table.description().comment().equals(mark(dataset));
  }

  /** Whether the table has the schema's key and, for a dataset's sweep, spells it the same way. */
  boolean hasKey() {
    List<Column> key = table.key().columns();
    return key.size() == wantedTable.key().size()
        && wantedTable.columns().stream()
            .filter(Wanted::key)
            .allMatch(
                wanted ->
                    columnOf(wanted)
                        .filter(key::contains)
                        .filter(have -> dataset == null || spellsAlike(have.type(), wanted.type()))
                        .isPresent());
  }

  /** The clauses that give the table the schema's key, if its rows allow it. */
  List<String> keyChange() {
    List<String> clauses = new ArrayList<>();
    for (Wanted wanted : wantedTable.columns()) {
      if (wanted.key()) {
        String verb = columnOf(wanted).isPresent() ? "MODIFY " : "ADD ";
        clauses.add(verb + wantedTable.definition(wanted, wanted.type(), false));
      }
    }
    for (Column old : table.key().columns()) {
      if (wantedTable.key().stream().noneMatch(old.name()::equalsIgnoreCase)) {
        clauses.add(modify(old, old.type(), true));
      }
    }
    clauses.add("DROP PRIMARY KEY, ADD " + wantedTable.primaryKey());
    return clauses;
  }

  /**
   * Empty if the table fits.
   *
   * @param offRow use types that do not count against the row's size
   * @param setAside rename a column that changes its family of types, instead of converting it
   */
  List<String> clauses(boolean offRow, boolean setAside) {
    List<String> clauses = new ArrayList<>();
    for (Wanted wanted : wantedTable.columns()) {
      Column have = columnOf(wanted).orElse(null);
      String fresh = wantedTable.definition(wanted, wanted.type(), offRow);
      if (have == null) {
        clauses.add("ADD " + fresh);
      } else if (mayReshape() && !wanted.key() && isOfOtherKind(have, wanted)) {
        clauses.add(setAside ? setAside(table, have.name()) + ", ADD " + fresh : "MODIFY " + fresh);
      } else if (!have.generated()) {
        widen(have, wanted, offRow).ifPresent(clauses::add);
      }
    }
    return clauses;
  }

  private boolean isOfOtherKind(Column have, Wanted wanted) {
    return !have.generated()
        && (have.type().family() != wanted.type().family() || wider(have, wanted).isEmpty());
  }

  private Optional<String> widen(Column have, Wanted wanted, boolean offRow) {
    ColumnType type =
        wider(have, wanted)
            .orElseThrow(() -> conflict(table.name(), have.name(), have.type(), wanted.declared()));
    // A producer's columns are nullable by default, so only a dataset's schema lifts NOT NULL.
    boolean relaxes = dataset != null && wanted.nullable() && !wanted.key() && !have.nullable();
    if (type.equals(have.type()) && !relaxes) {
      return Optional.empty();
    }
    return Optional.of(
        modify(have, offRow && !wanted.key() ? Widening.offRow(type) : type, relaxes));
  }

  private Optional<ColumnType> wider(Column have, Wanted wanted) {
    return have.type().equals(wanted.declared())
        ? Optional.of(have.type())
        : Widening.of(
            respelled(have, wanted.type()), wanted.type(), isDatasetsOwn() && !wanted.key());
  }

  /** A collation that ignores case cannot have a member beside the source's new spelling of it. */
  private ColumnType respelled(Column have, ColumnType want) {
    if (dataset == null || !String.valueOf(have.collation()).endsWith("_ci")) {
      return have.type();
    }
    List<String> members = new ArrayList<>(have.type().members());
    members.replaceAll(
        old ->
            want.members().contains(old)
                ? old
                : want.members().stream().filter(old::equalsIgnoreCase).findFirst().orElse(old));
    return Widening.withMembers(have.type(), members);
  }

  /** MODIFY drops what it does not repeat: default, collation, comment, AUTO_INCREMENT. */
  private String modify(Column column, ColumnType type, boolean nullable) {
    Matcher line =
        Pattern.compile("(?md)^  " + Pattern.quote(column.quoted()) + LINE)
            .matcher(table.definition());
    if (!line.find()) {
      throw new BadRecordException("cannot alter " + quote(column.name()) + "; alter it by hand");
    }
    String rest = nullable ? line.group(1).replaceFirst(" NOT NULL", " NULL") : line.group(1);
    return "MODIFY " + column.quoted() + " " + type.sql() + rest;
  }

  static String setAside(Table table, String column) {
    String stem = column.substring(0, Math.min(column.length(), LONGEST_STEM));
    String free =
        IntStream.iterate(1, n -> n + 1)
            .mapToObj(n -> stem + "_old_" + n)
            .filter(name -> table.findBinder(name).isEmpty())
            .findFirst()
            .orElseThrow();
    return "RENAME COLUMN " + Sql.quote(column) + " TO " + Sql.quote(free);
  }

  private Optional<Column> columnOf(Wanted wanted) {
    return table.findBinder(wanted.name()).map(binder -> binder.column());
  }

  static boolean spellsAlike(ColumnType have, ColumnType want) {
    if (have.family() == Family.TEXT) {
      return want.family() != Family.BINARY;
    }
    return switch (want.family()) {
      case INTEGER, DECIMAL, BIT, YEAR ->
          List.of(Family.INTEGER, Family.DECIMAL, Family.BIT, Family.YEAR).contains(have.family());
      case TIME, DATETIME, TIMESTAMP ->
          have.family() == want.family()
              && Math.max(have.length(), 0) == Math.max(want.length(), 0);
      default -> have.family() == want.family();
    };
  }

  static BadRecordException conflict(
      TableName table, String column, ColumnType have, ColumnType want) {
    return new BadRecordException(
        "the column %s of %s is %s, which cannot safely be widened to %s; alter it by hand"
            .formatted(quote(column), table, have.name(), want.name()));
  }
}
