package io.distributary.jdbc;

import io.distributary.protocol.ColumnType;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table or of a query's result.
 *
 * @param position in its table, from 0. It counts columns that the server hides, such as MySQL's
 *     generated primary key, as the binlog's rows do
 * @param type {@code json} also for MariaDB's alias of it
 * @param collation null unless the column holds text
 * @param lossyCharset null unless it holds text whose bytes Unicode cannot always tell apart
 * @param hasDefault whether an INSERT may leave it out
 */
public record Column(
    String name,
    int position,
    ColumnType type,
    boolean nullable,
    @Nullable String collation,
    @Nullable LossyCharset lossyCharset,
    boolean generated,
    boolean autoIncrement,
    boolean hasDefault) {
  private static final int IN_NO_TABLE = -1;

  /** A column that is only read. */
  public static Column of(String name, ColumnType type, boolean nullable) {
    return new Column(name, IN_NO_TABLE, type, nullable, null, null, false, false, nullable);
  }

  public static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }

  /** This column as a query's result has it, under a name of the query's choice. */
  public Column selectedAs(String label) {
    return new Column(
        label, IN_NO_TABLE, type, nullable, collation, lossyCharset, false, false, nullable);
  }

  /** As {@link #selectedAs}, where a join may find no row. */
  public Column joinedAs(String label) {
    return new Column(label, IN_NO_TABLE, type, true, collation, lossyCharset, false, false, true);
  }

  /** Whether both have their values in the same place of a row, and in the same form. */
  public boolean isStoredLike(Column other) {
    return position == other.position
        && type.equals(other.type)
        && Objects.equals(collation, other.collation);
  }

  /** Empty unless the column holds text. */
  public String charset() {
    return charsetOf(collation);
  }

  /** Whether it can hold text that does not come back from Unicode. */
  public boolean hasLossyText() {
    return lossyCharset != null || isGb18030Text();
  }

  boolean isGb18030Text() {
    return type.family() == ColumnType.Family.TEXT
        && collation != null
        && collation.startsWith(Gb18030.NAME);
  }

  public String quoted() {
    return Sql.quote(name);
  }

  public static String charsetOf(@Nullable String collation) {
    int end = collation == null ? -1 : collation.indexOf('_');
    return collation == null || end < 0 ? "" : collation.substring(0, end);
  }
}
