package io.distributary.mysql.value;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.type.NumberRange;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.protocol.Value;
import java.math.BigDecimal;

/** Integers, BIT, YEAR and DECIMAL. */
final class ExactNumberBinder extends NumberBinder {
  private static final BigDecimal LEAST_LONG = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal MOST_LONG = BigDecimal.valueOf(Long.MAX_VALUE);
  private static final int FIRST_YEAR = 1901;

  private final NumberRange range;
  private final long least;
  private final long most;
  private final boolean year;

  ExactNumberBinder(Column column, boolean forDataset) {
    super(column);
    ColumnType type = column.type();
    this.range = NumberRange.of(type);
    this.least = range.least().max(LEAST_LONG).longValue();
    this.most = range.most().min(MOST_LONG).longValue();
    // MariaDB's YEAR(2) shows two digits, and takes them back.
    this.year = type.family() == Family.YEAR && !(forDataset && type.length() == 2);
  }

  @Override
  public Object stored(Value value) {
    if (value.isLong()) {
      long number = value.longValue();
      if (number < least || number > most) {
        throw refusal("is out of range");
      }
      return whole(number);
    }
    BigDecimal number = number(value).stripTrailingZeros();
    if (number.compareTo(range.least()) < 0 || number.compareTo(range.most()) > 0) {
      throw refusal("is out of range");
    }
    if (number.scale() > range.scale()) {
      throw refusal("has more decimal places than the column keeps; round it or widen the column");
    }
    return parameter(number);
  }

  @Override
  public Object operand(Value value) {
    BigDecimal number = number(value).stripTrailingZeros();
    if (number.scale() > NumberRange.MOST_SCALE
        || number.precision() - Math.min(number.scale(), 0) > NumberRange.MOST_DIGITS) {
      throw refusal("has more digits than MySQL compares exactly");
    }
    return parameter(number);
  }

  private Object parameter(BigDecimal number) {
    if (number.scale() > 0) {
      return number;
    }
    boolean fitsLong = number.compareTo(LEAST_LONG) >= 0 && number.compareTo(MOST_LONG) <= 0;
    return fitsLong ? whole(number.longValue()) : number.setScale(0);
  }

  private Object whole(long number) {
    // The server would read 69 as 2069.
    if (year && number > 0 && number < FIRST_YEAR) {
      throw refusal("is not a year from 1901 to 2155, or 0");
    }
    return number;
  }
}
