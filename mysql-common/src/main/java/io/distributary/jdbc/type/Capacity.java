package io.distributary.jdbc.type;

import io.distributary.protocol.ColumnType;

/** How long a value of a text or binary type can be. */
public final class Capacity {
  private Capacity() {}

  /** In characters for CHAR and VARCHAR, else in bytes. */
  public static long of(ColumnType type) {
    return switch (type.name()) {
      case "char", "varchar", "binary", "varbinary" -> type.length() < 0 ? 1 : type.length();
      case "tinytext", "tinyblob" -> (1L << 8) - 1;
      case "text", "blob" -> Math.max((1L << 16) - 1, type.length());
      case "mediumtext", "mediumblob" -> (1L << 24) - 1;
      case "vector" -> 4L * (type.length() < 0 ? 2048 : type.length());
      default -> (1L << 32) - 1;
    };
  }

  /** In bytes, when text is utf8mb4. */
  public static long inBytes(ColumnType type) {
    return type.name().endsWith("char") ? 4 * of(type) : of(type);
  }
}
