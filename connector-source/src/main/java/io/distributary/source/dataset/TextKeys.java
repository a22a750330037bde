package io.distributary.source.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ColumnReader;
import io.distributary.jdbc.Gb18030;
import io.distributary.jdbc.LossyCharset;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.UnspelledText;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.Value;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gets the text of keys and join columns out of the server with nothing lost on the way.
 *
 * <p>A {@link LossyCharset} travels as bytes and is spelled here. Unicode's own encodings leave no
 * character free for that, so their few bad values cannot be keys: surrogates, which MariaDB
 * stores, and the unassigned codes of gb18030.
 */
public final class TextKeys {
  private static final byte SURROGATE_LEAD = (byte) 0xED;
  private static final int FIRST_SURROGATE_TRAIL = 0xA0;

  /** A surrogate, which the server puts before the bytes of a text that has an unassigned code. */
  private static final byte[] UNASSIGNED = {
    SURROGATE_LEAD, (byte) FIRST_SURROGATE_TRAIL, (byte) 0x80
  };

  private TextKeys() {}

  /** Whether the column can hold codes that have neither a character nor a substitute. */
  private static boolean mayBeUnassigned(Column column) {
    return column.charset().equals(Gb18030.NAME);
  }

  /** Whether CONVERT can give '?' for such a code, or on MySQL NULL for a surrogate. */
  public static boolean mayNotConvert(Column column) {
    return mayBeUnassigned(column) || column.charset().equals("ucs2");
  }

  /** The text, or NULL in place of a '?' that would stand for an unassigned code. */
  public static String unlessUnassigned(Column column, String text) {
    return mayBeUnassigned(column)
        ? "IF(" + LossyCharset.survives(text, Gb18030.NAME) + ", " + text + ", NULL)"
        : text;
  }

  /** Whether these bytes, which the server calls UTF-8, encode a surrogate. */
  public static boolean hasSurrogate(byte[] utf8) {
    for (int at = 0; at < utf8.length - 1; at++) {
      if (utf8[at] == SURROGATE_LEAD && (utf8[at + 1] & 0xFF) >= FIRST_SURROGATE_TRAIL) {
        return true;
      }
    }
    return false;
  }

  /** The member of a change table's {@code row_key} that gives a column's stored bytes. */
  public static String hexName(Column column) {
    return "HEX(" + column.name() + ")";
  }

  /**
   * A column of a {@code row_key} in {@link KeyText}'s spelling, or null for NULL. Throws a
   * RuntimeException, which may quote the key, if that does not name one value.
   */
  public static @Nullable String inRowKey(Column column, Map<String, Value> rowKey) {
    LossyCharset lossy = column.lossyCharset();
    Value hex = lossy != null || mayNotConvert(column) ? rowKey.get(hexName(column)) : null;
    if (hex != null && !hex.isNull()) {
      return KeyText.of(
          column.type(), Objects.requireNonNull(lossy).spell(HexFormat.of().parseHex(hex.text())));
    }
    Value value = Objects.requireNonNull(rowKey.getOrDefault(column.name(), hex));
    if (value.isNull()) {
      return null;
    }
    // An application that writes '?' for an ascii column means it, as in a URL.
    if (lossy != null && !column.charset().equals("ascii") && lossy.isAmbiguous(value.text())) {
      throw new IllegalArgumentException("several codes look like this");
    }
    return KeyText.of(column.type(), value.text());
  }

  /** What to select for a key's column. Pass the cell through {@link #spelled}. */
  static String expression(Column column, String reference) {
    if (column.type().family() != ColumnType.Family.TEXT) {
      return ColumnReader.expression(column.type(), reference);
    }
    String stored = "CAST(" + reference + " AS BINARY)";
    if (column.lossyCharset() != null) {
      return stored;
    }
    return mayBeUnassigned(column)
        ? "IF(%s, CAST(CONVERT(%s USING utf8mb4) AS BINARY), CONCAT(%s, %s))"
            .formatted(
                LossyCharset.survives(reference, Gb18030.NAME),
                reference,
                Sql.bytes(UNASSIGNED),
                stored)
        : reference;
  }

  /** In place of a cell that {@link #spelled} refuses. */
  static byte[] unspelled(Column column, byte[] cell) {
    return UnspelledText.of(cell, mayBeUnassigned(column) ? UNASSIGNED.length : 0).getBytes(UTF_8);
  }

  /** A text key's cell in UTF-8. Throws BadRecordException if it has no spelling. */
  static byte[] spelled(Column column, byte[] cell) {
    LossyCharset lossy = column.lossyCharset();
    if (lossy == null && hasSurrogate(cell)) {
      throw new BadRecordException(
          "its key column "
              + column.name()
              + " holds a surrogate or an unassigned code, which is no Unicode text");
    }
    return lossy == null ? cell : lossy.spell(cell).getBytes(UTF_8);
  }
}
