package io.distributary.jdbc;

import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * Stands for a key's text that Unicode cannot spell, so that its row can still be found and paged
 * past. It is never published. It opens with two noncharacters, which no real text has.
 */
public final class UnspelledText {
  private static final String MARK = "\uFFFF\uFFFE";
  private static final Pattern FORM = Pattern.compile(MARK + "([0-9A-F]{2})++");

  private UnspelledText() {}

  /** The bytes are those of the column's character set for gb18030, and else UTF-8. */
  public static String of(byte[] bytes, int from) {
    return MARK + HexFormat.of().withUpperCase().formatHex(bytes, from, bytes.length);
  }

  public static boolean is(String text) {
    return text.startsWith(MARK) && FORM.matcher(text).matches();
  }

  /** For people: the bytes in hexadecimal. Any other text stays as it is. */
  public static String shown(String text) {
    return is(text) ? "x'" + text.substring(MARK.length()) + "'" : text;
  }

  /** In the column's own character set, since MySQL refuses a surrogate in a literal of UTF-8. */
  static String literal(Column column, String text) {
    String given = text.substring(MARK.length());
    String stored =
        switch (column.charset()) {
          case "ucs2" -> codePoints(given, "%04X");
          case "utf32" -> codePoints(given, "%08X");
          default -> given;
        };
    return "_%s x'%s' COLLATE %s".formatted(column.charset(), stored, column.collation());
  }

  /** Java's own decoder would replace the surrogates. */
  private static String codePoints(String utf8InHex, String format) {
    byte[] utf8 = HexFormat.of().parseHex(utf8InHex);
    StringBuilder hex = new StringBuilder();
    for (int at = 0; at < utf8.length; ) {
      int leadingOnes = Integer.numberOfLeadingZeros(~utf8[at] << 24);
      int codePoint = utf8[at++] & (0x7F >> leadingOnes);
      for (; at < utf8.length && (utf8[at] & 0xC0) == 0x80; at++) {
        codePoint = codePoint << 6 | (utf8[at] & 0x3F);
      }
      hex.append(format.formatted(codePoint));
    }
    return hex.toString();
  }
}
