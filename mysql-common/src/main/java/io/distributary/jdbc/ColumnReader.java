package io.distributary.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.ColumnType;
import io.distributary.protocol.Value;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * Turns a column into the protocol's JSON. Select {@link #expression} with a plain Statement on a
 * {@link MySqlPool} connection, and pass what {@code ResultSet.getBytes} returns. That is the
 * server's own text, so no value meets a Java date, a time zone or the driver's conversions.
 */
public final class ColumnReader {
  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final int DATE_LENGTH = "2026-03-01".length();

  private ColumnReader() {}

  /** What to select for the column that {@code reference} names in SQL. */
  public static String expression(ColumnType type, String reference) {
    return switch (type.family()) {
      // The server prints a FLOAT with six digits only, and pads ZEROFILL.
      case FLOAT, DOUBLE -> reference + "+0e0";
      case BIT, YEAR -> "CAST(" + reference + " AS UNSIGNED)";
      case INTEGER, DECIMAL -> type.zerofill() ? reference + "+0" : reference;
      default -> reference;
    };
  }

  /** Throws BadRecordException if a JSON column holds what is not strict JSON. */
  public static void write(ColumnType type, byte @Nullable [] cell, JsonBuffer out) {
    if (cell == null) {
      out.add(NULL);
      return;
    }
    switch (type.family()) {
      case INTEGER, DECIMAL, DOUBLE, BIT, YEAR -> out.add(cell);
      case FLOAT -> out.add(text(type, cell));
      case TEXT, ENUM, SET, ADDRESS, DATE, TIME -> out.addString(cell);
      case DATETIME -> addDateTime(cell, out).add('"');
      case TIMESTAMP -> addDateTime(cell, out).add('Z').add('"');
      case BINARY, SPATIAL -> out.add('"').add(Base64.getEncoder().encode(cell)).add('"');
      case JSON -> {
        Value json = Value.parseField(cell);
        out.add(cell, json.offset(), json.offset() + json.length());
      }
    }
  }

  public static Value value(ColumnType type, byte @Nullable [] cell) {
    JsonBuffer out = new JsonBuffer();
    write(type, cell, out);
    return Value.parse(out.take());
  }

  /** The same as {@code value(type, cell).text()}. */
  public static String text(ColumnType type, byte[] cell) {
    return switch (type.family()) {
      case FLOAT -> floatText((float) Double.parseDouble(new String(cell, UTF_8)));
      case DATETIME -> new String(cell, UTF_8).replace(' ', 'T');
      case TIMESTAMP -> new String(cell, UTF_8).replace(' ', 'T') + "Z";
      case BINARY, SPATIAL -> Base64.getEncoder().encodeToString(cell);
      default -> new String(cell, UTF_8);
    };
  }

  /** Whether the cell is JSON's own null, which a message lists in {@code json_nulls}. */
  public static boolean isJsonNull(ColumnType type, byte @Nullable [] cell) {
    if (cell == null || type.family() != ColumnType.Family.JSON) {
      return false;
    }
    int at = 0;
    while (at < cell.length - 1 && cell[at] <= ' ') {
      at++;
    }
    return at < cell.length && cell[at] == 'n' && new String(cell, UTF_8).trim().equals("null");
  }

  /**
   * The fewest digits that a server, which reads them as a double, stores as this float.
   * Float.toString differs between Java versions, and keys must not.
   */
  public static String floatText(float value) {
    BigDecimal exact = new BigDecimal(value);
    for (int digits = 6; ; digits++) {
      BigDecimal rounded = exact.round(new MathContext(digits));
      double read = rounded.doubleValue();
      if ((float) read == value && Math.abs(read) <= Float.MAX_VALUE) {
        BigDecimal bare = rounded.stripTrailingZeros();
        return Math.abs(bare.scale()) < 16 ? bare.toPlainString() : bare.toString();
      }
    }
  }

  private static JsonBuffer addDateTime(byte[] cell, JsonBuffer out) {
    return out.add('"').add(cell, 0, DATE_LENGTH).add('T').add(cell, DATE_LENGTH + 1, cell.length);
  }
}
