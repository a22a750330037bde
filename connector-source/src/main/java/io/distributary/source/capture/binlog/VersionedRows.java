package io.distributary.source.capture.binlog;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableDescription;
import io.distributary.protocol.ColumnType;
import java.util.stream.IntStream;

/** In a table with system versioning, MariaDB logs a delete as an update that ends the row. */
final class VersionedRows {
  private final int[] rowEnd;

  /** For a table without it, nothing ends a row. */
  VersionedRows(TableDescription table, CellType[] cells) {
    String name = table.rowEnd();
    this.rowEnd =
        name == null
            ? new int[0]
            : new int[] {
              table.column(name).map(Column::position).orElseGet(() -> lastTimestamp(cells))
            };
  }

  boolean isDelete(RowImage before, RowImage after, EventBytes rows) {
    return after.mayDiffer(before, rowEnd, rows);
  }

  /**
   * The hidden period follows the table's own columns, and only hashes of unique keys follow it.
   */
  private static int lastTimestamp(CellType[] cells) {
    return IntStream.range(0, cells.length)
        .filter(i -> cells[i].family() == ColumnType.Family.TIMESTAMP)
        .max()
        .orElseThrow();
  }
}
