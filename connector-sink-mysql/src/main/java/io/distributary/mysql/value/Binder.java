package io.distributary.mysql.value;

import static io.distributary.protocol.BadRecordException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ExactValues;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Value;

/**
 * Turns JSON values other than null into parameters for one column: a Long, Double, BigDecimal,
 * bytes or {@link StoredText}. What the server would silently round, cut or take for something else
 * is a bad record. Values that a column stores alike give equal parameters.
 */
public abstract class Binder {
  final Column column;

  Binder(Column column) {
    this.column = column;
  }

  /** A dataset's values may also be those that a server stores only in a lax mode. */
  public static Binder of(Column column, boolean forDataset) {
    return switch (column.type().family()) {
      case INTEGER, BIT, YEAR, DECIMAL -> new ExactNumberBinder(column, forDataset);
      case FLOAT, DOUBLE -> new FloatBinder(column);
      case DATE, TIME, DATETIME, TIMESTAMP -> new TemporalBinder(column, forDataset);
      case TEXT, ENUM, SET, ADDRESS -> new TextBinder(column, forDataset);
      case BINARY, SPATIAL -> new BytesBinder(column);
      case JSON -> new JsonBinder(column);
    };
  }

  /** For a place in SQL that belongs to no column. */
  public static Object untyped(Value value) {
    return switch (value.kind()) {
      case NUMBER -> value.isLong() ? (Object) value.longValue() : value.number();
      case BOOLEAN -> value.isTrue() ? 1L : 0L;
      default -> value.text().getBytes(UTF_8);
    };
  }

  public final Column column() {
    return column;
  }

  /** The SQL that stands for a {@link #key} or an {@link #operand} in a comparison. */
  public String placeholder() {
    return "?";
  }

  /** Whether IN and BETWEEN compare it as exactly as single comparisons do. */
  public final boolean comparesInLists() {
    return placeholder().equals("?");
  }

  /** A value to store. */
  public abstract Object stored(Value value);

  /** A dataset's value to store, with its entry of {@link ExactValues}. */
  public Object exact(Value value, Value entry) {
    return stored(value);
  }

  /** A value that names a row, and so must not be taken for another row's. */
  public Object key(Value value) {
    return stored(value);
  }

  /** A value to compare with, which need not fit the column. */
  public Object operand(Value value) {
    return stored(value);
  }

  /** {@code problem} follows the words "the value of column x". */
  public final BadRecordException refusal(String problem) {
    String type = column.type().members().isEmpty() ? column.type().sql() : column.type().name();
    return new BadRecordException(
        "the value of column " + quote(column.name()) + " (" + type + ") " + problem);
  }
}
