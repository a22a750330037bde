package io.distributary.source.dataset;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ColumnReader;
import io.distributary.protocol.Message;
import java.util.List;

/** Turns a dataset's rows into messages. One thread uses it. */
public interface RowEncoder {
  /** The columns to read. */
  List<Column> columns();

  /** What to select for one of them that is not in the key. */
  default String expression(Column column) {
    return ColumnReader.expression(column.type(), column.quoted());
  }

  /** Its location is that of the dataset as a whole. */
  Message schema();

  /**
   * From one cell for each column, as the server sends it. Throws BadRecordException if no message
   * can hold the row.
   */
  EncodedRow put(byte[][] cells);

  /** From the text of each column of the primary key. */
  EncodedRow delete(List<String> key);
}
