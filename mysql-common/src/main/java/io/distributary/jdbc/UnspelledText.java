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

  static String literal(Column column, String text) {
    String charset = column.charset();
    return "CONVERT(_%s %s USING %s) COLLATE %s"
        .formatted(
            charset.equals(Gb18030.NAME) ? charset : "utf8mb4",
            shown(text),
            charset,
            column.collation());
  }
}
