package io.distributary.protocol;

/** A record that can never be applied. The message names the cause and quotes no row content. */
public final class BadRecordException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_NAME = 64;

  public BadRecordException(String cause) {
    super(cause, null, false, false);
  }

  /** A field, column or table name from a message, made short and safe for a line of a log. */
  public static String quote(String name) {
    String shown = name.length() > LONGEST_NAME ? name.substring(0, LONGEST_NAME) + "..." : name;
    return '"' + shown.replaceAll("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}]", "?") + '"';
  }
}
