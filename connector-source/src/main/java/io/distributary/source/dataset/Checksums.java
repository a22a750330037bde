package io.distributary.source.dataset;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.Sql;
import io.distributary.protocol.ColumnType;

/**
 * Columns that stand for the CRC-32 of another's stored bytes. Capture then neither keeps nor
 * converts a large value, and the server can still find its row.
 */
public final class Checksums {
  private static final String OPENING = "CRC32(";
  private static final ColumnType TYPE = ColumnType.parse("int unsigned");

  private Checksums() {}

  /** It has the position of its source. */
  public static Column of(Column source) {
    return new Column(
        OPENING + source.name() + ")",
        source.position(),
        TYPE,
        source.nullable(),
        null,
        null,
        true,
        false,
        true);
  }

  public static boolean is(Column column) {
    return column.generated() && column.name().startsWith(OPENING);
  }

  /** The name of the column that it is, or is the checksum of. */
  public static String sourceName(Column column) {
    String name = column.name();
    return is(column) ? name.substring(OPENING.length(), name.length() - 1) : name;
  }

  /** SQL for any column. {@code qualifier} is empty or an alias with its dot. */
  public static String reference(String qualifier, Column column) {
    String source = qualifier + Sql.quote(sourceName(column));
    return is(column) ? OPENING + source + ")" : source;
  }
}
