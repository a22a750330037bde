package io.distributary.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HexFormat;

/**
 * Reads MySQL's gb18030, which shows its unassigned codes as '?'. They are too many for a {@link
 * LossyCharset}'s table, so the server converts the text, and adds the bytes where they are needed.
 */
public final class Gb18030 {
  public static final String NAME = "gb18030";

  /** UTF-8 never has this byte. */
  private static final byte[] HAS_BYTES = {(byte) 0xFF};

  private Gb18030() {}

  /** The text in UTF-8; if that loses a code, after {@link #HAS_BYTES}, the bytes and a colon. */
  static String expression(String text) {
    String converted = "CAST(CONVERT(" + text + " USING utf8mb4) AS BINARY)";
    return "IF(%1$s,%2$s,CONCAT(%3$s,CAST(HEX(%4$s) AS BINARY),x'3A',%2$s))"
        .formatted(LossyCharset.survives(text, NAME), converted, Sql.bytes(HAS_BYTES), text);
  }

  /** For a cell of {@link #expression}. */
  static ShownText show(byte[] cell) {
    if (cell.length == 0 || cell[0] != HAS_BYTES[0]) {
      return new ShownText(cell, null);
    }
    String[] parts = new String(cell, 1, cell.length - 1, UTF_8).split(":", 2);
    byte[] stored = HexFormat.of().parseHex(parts[0]);
    return new ShownText(
        parts[1].getBytes(UTF_8), new ShownText.Loss(stored, substituted(parts[1], stored)));
  }

  /** An unassigned code has four bytes, and takes a substitute for each half. */
  private static String substituted(String shown, byte[] stored) {
    ByteBuffer codes = ByteBuffer.wrap(stored);
    StringBuilder text = new StringBuilder();
    for (int character : shown.codePoints().toArray()) {
      int at = codes.position();
      int length = stored[at] >= 0 ? 1 : Character.isDigit(stored[at + 1]) ? 4 : 2;
      if (character == '?' && length > 1) {
        while (codes.position() < at + length) {
          text.appendCodePoint(LossyCharset.FIRST_SUBSTITUTE + codes.getChar());
        }
      } else {
        text.appendCodePoint(character);
        codes.position(at + length);
      }
    }
    return text.toString();
  }
}
