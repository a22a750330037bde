package io.distributary.source.capture.statement;

import io.distributary.jdbc.TableName;
import io.distributary.source.dataset.TableDependency;
import java.util.function.Predicate;

/** Something that a logged statement may have done. */
public sealed interface StatementEffect {
  /**
   * DDL on one table.
   *
   * @param disturbs whether it may have changed or moved what a dataset depends on. If not, it kept
   *     the rows, and comparing the dataset's fingerprint tells the rest
   */
  record OnTable(TableName table, Predicate<TableDependency> disturbs) implements StatementEffect {
    static OnTable changingRows(TableName table) {
      return new OnTable(table, any -> true);
    }

    static OnTable keepingRows(TableName table) {
      return new OnTable(table, any -> false);
    }
  }

  /** Rows of any of these tables may have changed. */
  record OnAnyOf(Predicate<TableName> tables, String reason) implements StatementEffect {}
}
