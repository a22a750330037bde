package io.distributary.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** From a JSON string to its UTF-8. The way through a String takes several times the heap. */
final class JsonEscapes {
  private static final String LETTERS = "bfnrt";
  private static final String CONTROLS = "\b\f\n\r\t";
  private static final int UNICODE_ESCAPE_BYTES = 6;

  private JsonEscapes() {}

  /** The bytes are those between the quotes of a string that a parser has accepted. */
  static byte[] resolve(byte[] json, int from, int to) {
    byte[] text = new byte[resolve(json, from, to, null)];
    resolve(json, from, to, text);
    return text;
  }

  /** Returns the text's length. Without an array to fill, it only counts. */
  private static int resolve(byte[] json, int from, int to, byte @Nullable [] text) {
    int length = 0;
    for (int at = from; at < to; ) {
      if (json[at] != '\\' || json[at + 1] != 'u') {
        byte next = json[at++];
        if (next == '\\') {
          next = json[at++];
          int letter = LETTERS.indexOf(next);
          next = letter < 0 ? next : (byte) CONTROLS.charAt(letter);
        }
        if (text != null) {
          text[length] = next;
        }
        length++;
      } else {
        // A surrogate pair takes two escapes.
        StringBuilder run = new StringBuilder();
        for (; at < to && json[at] == '\\' && json[at + 1] == 'u'; at += UNICODE_ESCAPE_BYTES) {
          run.append((char) Integer.parseInt(new String(json, at + 2, 4, US_ASCII), 16));
        }
        byte[] encoded = Value.wellFormed(run.toString()).getBytes(UTF_8);
        if (text != null) {
          System.arraycopy(encoded, 0, text, length, encoded.length);
        }
        length += encoded.length;
      }
    }
    return length;
  }
}
