package io.distributary.protocol;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.UTF8StreamJsonParser;
import java.io.IOException;
import java.util.Arrays;

/** A streaming parser over bytes that knows where in them each value lies. */
final class Json implements AutoCloseable {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.JSON_DEPTH)
                  .maxNumberLength(Limits.NUMBER_DIGITS)
                  .build())
          .build();

  /** Reads from a parser that stands on the first token. */
  interface Reading<T> {
    T from(Json json) throws IOException;
  }

  final UTF8StreamJsonParser parser;
  final byte[] bytes;
  private final int base;

  private Json(byte[] bytes, int start, int end) throws IOException {
    this.parser = (UTF8StreamJsonParser) FACTORY.createParser(bytes, start, end - start);
    this.bytes = bytes;
    this.base = start;
  }

  static <T> T read(byte[] bytes, int start, int end, Reading<T> reading) {
    if (end - start > Limits.MESSAGE_BYTES) {
      throw new BadRecordException(
          "the message has " + (end - start) + " bytes; the limit is " + Limits.MESSAGE_BYTES);
    }
    try (Json json = new Json(bytes, start, end)) {
      if (json.parser.nextToken() == null) {
        throw new BadRecordException("the message is empty");
      }
      return reading.from(json);
    } catch (IOException e) {
      throw new BadRecordException(describe(e));
    }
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

  boolean holds(int at, byte[] text) {
    int end = at + text.length;
    return end <= bytes.length && Arrays.equals(bytes, at, end, text, 0, text.length);
  }

  void expectObject(String what) throws IOException {
    if (!parser.isExpectedStartObjectToken()) {
      Fields.expect(what, value(), Value.Kind.OBJECT);
    }
  }

  void expectEnd() throws IOException {
    if (parser.nextToken() != null) {
      throw new BadRecordException("text follows the JSON value; a record holds one message");
    }
  }

  @Override
  public void close() throws IOException {
    parser.close();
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
