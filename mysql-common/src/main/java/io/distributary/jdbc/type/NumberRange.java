package io.distributary.jdbc.type;

import io.distributary.protocol.ColumnType;
import java.math.BigDecimal;

/** The numbers that an integer, BIT, YEAR or DECIMAL column holds. */
public record NumberRange(BigDecimal least, BigDecimal most, int scale) {
  public static final int MOST_DIGITS = 65;
  public static final int MOST_SCALE = 38;

  private static final int DEFAULT_DIGITS = 10;
  private static final int LAST_YEAR = 2155;

  public static NumberRange of(ColumnType type) {
    return switch (type.name()) {
      case "tinyint" -> ofBits(8, type.unsigned());
      case "smallint" -> ofBits(16, type.unsigned());
      case "mediumint" -> ofBits(24, type.unsigned());
      case "int" -> ofBits(32, type.unsigned());
      case "bigint" -> ofBits(64, type.unsigned());
      case "bit" -> ofBits(Math.min(Math.max(type.length(), 1), 64), true);
      case "year" -> new NumberRange(BigDecimal.ZERO, BigDecimal.valueOf(LAST_YEAR), 0);
      default -> ofDecimal(type);
    };
  }

  public boolean holds(NumberRange other) {
    return scale >= other.scale
        && least.compareTo(other.least) <= 0
        && most.compareTo(other.most) >= 0;
  }

  /** How many digits stand before the point. */
  public int wholeDigits() {
    return most.precision() - most.scale();
  }

  private static NumberRange ofBits(int bits, boolean unsigned) {
    BigDecimal limit = BigDecimal.valueOf(2).pow(unsigned ? bits : bits - 1);
    return new NumberRange(
        unsigned ? BigDecimal.ZERO : limit.negate(), limit.subtract(BigDecimal.ONE), 0);
  }

  private static NumberRange ofDecimal(ColumnType type) {
    int digits = type.length() <= 0 ? DEFAULT_DIGITS : Math.min(type.length(), MOST_DIGITS);
    int scale = Math.max(type.scale(), 0);
    BigDecimal most = BigDecimal.TEN.pow(digits).subtract(BigDecimal.ONE).movePointLeft(scale);
    return new NumberRange(type.unsigned() ? BigDecimal.ZERO : most.negate(), most, scale);
  }
}
