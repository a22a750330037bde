package io.distributary.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Limits;
import java.util.Arrays;

/**
 * Builds JSON from UTF-8 bytes as the server sent them, without decoding them. It throws
 * BadRecordException instead of growing far past the largest message, which escapes could make it.
 */
public final class JsonBuffer {
  private static final int USUAL_CAPACITY = 1024;
  private static final int KEPT_CAPACITY = 64 * 1024;
  private static final byte[] HEX = "0123456789abcdef".getBytes(UTF_8);

  private byte[] bytes = new byte[USUAL_CAPACITY];
  private int size;

  public JsonBuffer add(char ascii) {
    reserve(1);
    bytes[size++] = (byte) ascii;
    return this;
  }

  /** Adds JSON text as it is. */
  public JsonBuffer add(byte[] json) {
    return add(json, 0, json.length);
  }

  public JsonBuffer add(String json) {
    return add(json.getBytes(UTF_8));
  }

  public JsonBuffer add(byte[] json, int from, int to) {
    reserve(to - from);
    System.arraycopy(json, from, bytes, size, to - from);
    size += to - from;
    return this;
  }

  public JsonBuffer addString(String text) {
    return addString(text.getBytes(UTF_8));
  }

  public JsonBuffer addString(byte[] utf8) {
    add('"');
    int plainFrom = 0;
    for (int at = 0; at < utf8.length; at++) {
      int b = utf8[at] & 0xFF;
      if (b < ' ' || b == '"' || b == '\\') {
        add(utf8, plainFrom, at).addEscape(b);
        plainFrom = at + 1;
      }
    }
    return add(utf8, plainFrom, utf8.length).add('"');
  }

  /** Returns the content and starts anew. */
  public byte[] take() {
    byte[] content = Arrays.copyOf(bytes, size);
    clear();
    return content;
  }

  public void clear() {
    size = 0;
    if (bytes.length > KEPT_CAPACITY) {
      bytes = new byte[USUAL_CAPACITY];
    }
  }

  private void addEscape(int b) {
    add('\\');
    switch (b) {
      case '"', '\\' -> add((char) b);
      case '\n' -> add('n');
      case '\r' -> add('r');
      case '\t' -> add('t');
      default -> add('u').add('0').add('0').add((char) HEX[b >> 4]).add((char) HEX[b & 15]);
    }
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      if (more > Limits.MESSAGE_BYTES - size) {
        throw new BadRecordException(
            "the message grows past the protocol's limit of " + Limits.MESSAGE_BYTES + " bytes");
      }
      int wanted = Math.max(size + more + USUAL_CAPACITY, size + size / 2);
      bytes = Arrays.copyOf(bytes, Math.min(wanted, Limits.MESSAGE_BYTES));
    }
  }
}
