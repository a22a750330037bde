package io.distributary.protocol;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A streaming parser over bytes that knows where in them each value lies. */
final class JsonCursor {
  /** Reads from a parser that stands on the first token. */
  interface ReadFunction<T> {
    T from(JsonCursor json) throws IOException;
  }

  /** Reads texts on one thread. It reuses its parser after each text that was read to its end. */
  static final class ReusableReader {
    private @Nullable RefillableParser spare;

    <T> T read(byte[] bytes, int start, int end, ReadFunction<T> reading) {
      return read(bytes, start, end, reading, true);
    }

    private <T> T read(byte[] bytes, int start, int end, ReadFunction<T> reading, boolean reuse) {
      if (end - start > Limits.MESSAGE_BYTES) {
        throw new BadRecordException(
            "the message has " + (end - start) + " bytes; the limit is " + Limits.MESSAGE_BYTES);
      }
      try {
        RefillableParser parser = spare == null ? RefillableParser.create() : spare;
        spare = null;
        parser.fill(bytes, start, end);
        if (parser.nextToken() == null) {
          throw new BadRecordException("the message is empty");
        }
        T result = reading.from(new JsonCursor(parser, bytes, start));
        if (reuse && parser.canBeRefilled()) {
          spare = parser;
        } else {
          parser.retire();
        }
        return result;
      } catch (IOException e) {
        throw new BadRecordException(describe(e));
      }
    }
  }

  final RefillableParser parser;
  final byte[] bytes;
  private final int base;

  private JsonCursor(RefillableParser parser, byte[] bytes, int base) {
    this.parser = parser;
    this.bytes = bytes;
    this.base = base;
  }

  static <T> T read(byte[] bytes, int start, int end, ReadFunction<T> reading) {
    return new ReusableReader().read(bytes, start, end, reading, false);
  }

  int tokenStart() {
    // The parser notes the offset once it has read the token's first byte.
    return base + (int) parser.getTokenCharacterOffset() - 1;
  }

  /** Passes over the current value. Returns its end, or {@link Value#END_UNKNOWN} for a scalar. */
  int skip() throws IOException {
    JsonToken token = parser.currentToken();
    if (!token.isStructStart()) {
      return Value.END_UNKNOWN;
    }
    parser.skipChildren();
    return tokenStart() + 1;
  }

  Value value() throws IOException {
    int start = tokenStart();
    // A slice must be well-formed, and the parser checks a string only once it reads it.
    parser.finishToken();
    return new Value(bytes, start, skip());
  }

  /** As {@link #value}, for one that will lie inside so many objects. */
  Value valueInside(int levels) throws IOException {
    if (!parser.currentToken().isStructStart()) {
      return value();
    }
    int start = tokenStart();
    for (int depth = 1; depth > 0; ) {
      JsonToken token = parser.nextToken();
      if (token.isStructEnd()) {
        depth--;
      } else if (token.isStructStart() && ++depth + levels > Limits.JSON_DEPTH) {
        throw new BadRecordException(
            "the JSON is more than " + (Limits.JSON_DEPTH - levels) + " levels deep");
      }
    }
    return new Value(bytes, start, tokenStart() + 1);
  }

  boolean holds(int at, byte[] text) {
    int end = at + text.length;
    return end <= bytes.length && Arrays.equals(bytes, at, end, text, 0, text.length);
  }

  void expectObject(String what) throws IOException {
    if (!parser.isExpectedStartObjectToken()) {
      StrictObject.expect(what, value(), Value.Kind.OBJECT);
    }
  }

  void expectEnd() throws IOException {
    if (parser.nextToken() != null) {
      throw new BadRecordException("text follows the JSON value; a record holds one message");
    }
  }

  // Jackson's own messages quote the input, which may be row content.
  private static String describe(IOException e) {
    if (e instanceof StreamConstraintsException) {
      return "the JSON is past a limit: "
          + Limits.JSON_DEPTH
          + " levels deep, numbers of "
          + Limits.NUMBER_DIGITS
          + " digits, or names of 50000 bytes";
    }
    if (e instanceof JsonEOFException) {
      return "malformed JSON: it ends too early";
    }
    JsonLocation at = e instanceof JsonProcessingException json ? json.getLocation() : null;
    return "malformed JSON"
        + (at == null ? "" : " near byte " + at.getByteOffset())
        + ": a message is strict JSON in UTF-8, with no NaN, Infinity, comment, trailing comma"
        + " or byte order mark";
  }
}
