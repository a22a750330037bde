package io.distributary.jdbc;

import org.jspecify.annotations.Nullable;

/**
 * Stored text as the server converts it to Unicode.
 *
 * @param loss null if that text leads back to the stored bytes
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would cost each cell.
record ShownText(byte[] utf8, @Nullable Loss loss) {
  /**
   * What the conversion leaves out.
   *
   * @param substituted the text with a substitute in place of each code that has no character
   */
  record Loss(byte[] stored, String substituted) {}
}
