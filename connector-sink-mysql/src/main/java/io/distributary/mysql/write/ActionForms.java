package io.distributary.mysql.write;

import static java.util.stream.Collectors.joining;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.distributary.jdbc.Column;
import io.distributary.mysql.session.StatementForm;
import io.distributary.mysql.table.PrimaryKey;
import io.distributary.mysql.table.Table;
import io.distributary.mysql.value.Binder;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** The SQL of the actions. */
final class ActionForms {
  /** What the server raises when an upsert meets another row: "BIGINT UNSIGNED out of range". */
  static final int WRONG_ROW = MysqlErrorNumbers.ER_DATA_OUT_OF_RANGE;

  private static final String LAX_HINT = "/*+ SET_VAR(sql_mode='ALLOW_INVALID_DATES') */ ";
  private static final String ON_DUPLICATE = " ON DUPLICATE KEY UPDATE ";

  private ActionForms() {}

  /** {@code verb} is INSERT or REPLACE. */
  static StatementForm insert(String verb, Table table, List<Column> columns) {
    return values(verb, table, columns, "");
  }

  /** VALUES(c) of a column that the row lacks is its default. */
  static StatementForm upsert(Table table, List<Column> columns) {
    PrimaryKey key = table.key();
    String first = key.columns().get(0).quoted();
    StringJoiner updates = new StringJoiner(",", ON_DUPLICATE, "");
    updates.setEmptyValue(ON_DUPLICATE + first + "=" + first);
    if (table.rowsCanCollide()) {
      // The server would update whichever row collides.
      updates.add(failIfPositive(first, "NOT(" + key.isSameRow() + ")"));
    }
    List<Column> indexed = table.description().keyColumns();
    for (Column column : table.description().columns()) {
      boolean keepsItsNumber = column.autoIncrement() && !columns.contains(column);
      if (!column.generated() && !keepsItsNumber && !indexed.contains(column)) {
        updates.add("%1$s=VALUES(%1$s)".formatted(column.quoted()));
      }
    }
    return values("INSERT", table, columns, updates.toString());
  }

  /**
   * An upsert's insert that, where it meets a row, fails with {@link #WRONG_ROW} and leaves that
   * row's key in the {@link #clashVariable}s. So the server itself finds the row, whatever its
   * unique keys are.
   */
  static StatementForm insertOrNameClash(Table table, StatementForm upsert) {
    List<String> key = table.key().selectList();
    String assignments =
        IntStream.range(0, key.size())
            .mapToObj(part -> "LENGTH(%s:=%s)".formatted(clashVariable(part), key.get(part)))
            .collect(joining("+"));
    String first = table.key().columns().get(0).quoted();
    return upsert.withTail(ON_DUPLICATE + failIfPositive(first, "1+" + assignments));
  }

  static String clashVariable(int keyPart) {
    return "@distributary_clash" + keyPart;
  }

  /** Assigns the column to itself. An expression cannot signal an error, but ~0+1 overflows. */
  private static String failIfPositive(String column, String number) {
    return "%1$s=IF(~0+(%2$s),%1$s,%1$s)".formatted(column, number);
  }

  static StatementForm update(Table table, List<Column> columns, String where, int whereWidth) {
    String assignments = columns.stream().map(c -> c.quoted() + "=?").collect(joining(","));
    return StatementForm.statement(
        "UPDATE " + table.name().quoted() + " SET " + assignments + " WHERE " + where,
        columns.size() + whereWidth);
  }

  static StatementForm delete(Table table, String where, int whereWidth) {
    return StatementForm.statement(deleteFrom(table) + where, whereWidth);
  }

  static StatementForm deleteByKey(Table table) {
    PrimaryKey key = table.key();
    // One statement deletes in the order of the index, which triggers and foreign keys can tell.
    if (table.reachesOtherTables() || key.columns().isEmpty()) {
      return delete(table, key.match(), key.matchWidth());
    }
    Binder first = table.binder(key.columns().get(0).name());
    return key.matchWidth() == 1 && first.comparesInLists()
        ? StatementForm.rows(
            deleteFrom(table) + first.column().quoted() + " IN (", "?", ",", ")", 1)
        : StatementForm.rows(
            deleteFrom(table), "(" + key.match() + ")", " OR ", "", key.matchWidth());
  }

  private static String deleteFrom(Table table) {
    // MySQL works out a row's virtual columns to delete it, which can fail for a lax source's row.
    boolean lax =
        table.isForDatasets() && table.description().columns().stream().anyMatch(Column::generated);
    return "DELETE " + (lax ? LAX_HINT : "") + "FROM " + table.name().quoted() + " WHERE ";
  }

  private static StatementForm values(String verb, Table table, List<Column> columns, String tail) {
    String names = columns.stream().map(Column::quoted).collect(joining(","));
    return StatementForm.rows(
        verb + " INTO " + table.name().quoted() + " (" + names + ") VALUES ",
        StatementForm.placeholders(columns.size()),
        ",",
        tail,
        columns.size());
  }
}
