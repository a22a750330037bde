package io.distributary.mysql.value;

import io.distributary.jdbc.Column;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.protocol.Value;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** FLOAT and DOUBLE, which by their nature store the nearest binary fraction. */
final class FloatBinder extends NumberBinder {
  private final boolean single;

  FloatBinder(Column column) {
    super(column);
    this.single = column.type().family() == Family.FLOAT;
  }

  @Override
  public Object stored(Value value) {
    double number = nearest(value);
    if ((number == 0 && number(value).signum() != 0) || (number < 0 && column.type().unsigned())) {
      throw refusal("is out of range");
    }
    int scale = column.type().scale();
    if (scale != ColumnType.UNSPECIFIED
        && !isRoundedByServer(number, scale)
        && narrow(number(value).setScale(scale, RoundingMode.HALF_EVEN).doubleValue()) != number) {
      throw refusal("has more decimal places than the column keeps; round it or widen the column");
    }
    return number;
  }

  @Override
  public Object key(Value value) {
    BigDecimal given = number(value).stripTrailingZeros();
    BigDecimal kept = new BigDecimal(nearest(value));
    if (kept.round(new MathContext(given.precision(), RoundingMode.HALF_EVEN)).compareTo(given) != 0
        && kept.round(new MathContext(given.precision())).compareTo(given) != 0) {
      throw refusal("is a key with more digits than the column keeps");
    }
    return super.key(value);
  }

  @Override
  public Object operand(Value value) {
    return nearest(value);
  }

  /** A server rounds the fraction alone, so its DOUBLE(12,3) holds 1.235 as 1.2349999999999999. */
  private boolean isRoundedByServer(double number, int scale) {
    double whole = Math.floor(number);
    double unit = Math.pow(10, scale);
    return narrow(whole + Math.rint((number - whole) * unit) / unit) == number;
  }

  private double nearest(Value value) {
    double number =
        narrow(
            value.kind() == Value.Kind.NUMBER
                ? Double.parseDouble(value.json())
                : number(value).doubleValue());
    if (Double.isInfinite(number)) {
      throw refusal("is out of range");
    }
    return number;
  }

  private double narrow(double number) {
    return single ? (float) number : number;
  }
}
