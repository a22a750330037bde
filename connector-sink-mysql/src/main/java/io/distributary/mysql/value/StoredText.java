package io.distributary.mysql.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.distributary.jdbc.Column;
import java.util.HexFormat;

/**
 * A parameter that gives text as the bytes of its column's character set. The server takes any
 * other for utf8mb4, so this one needs a placeholder of its own.
 */
public record StoredText(Column column, String hex) {
  static StoredText of(Column column, byte[] stored) {
    return new StoredText(column, HexFormat.of().formatHex(stored));
  }

  public byte[] stored() {
    return HexFormat.of().parseHex(hex);
  }

  public String placeholder() {
    return "CONVERT(UNHEX(?) USING %s) COLLATE %s".formatted(column.charset(), column.collation());
  }

  public byte[] parameter() {
    return hex.getBytes(US_ASCII);
  }
}
