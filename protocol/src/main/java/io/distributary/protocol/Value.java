package io.distributary.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One JSON value, as a slice of bytes that a parser has found well-formed. Nothing is converted
 * until it is asked for, so numbers keep every digit and text is copied at most once.
 */
public final class Value {
  /** The kinds of JSON value. */
  public enum Kind {
    NULL,
    BOOLEAN,
    NUMBER,
    STRING,
    OBJECT,
    ARRAY
  }

  /** Stands for the end of a scalar, which is found only if someone wants the value. */
  static final int END_UNKNOWN = -1;

  private static final int DIGITS_THAT_FIT_A_LONG = 18;

  public static final Value NULL = new Value("null".getBytes(UTF_8), 0, 4);

  private final byte[] bytes;
  private final int start;
  private final int end;
  private final boolean escaped;

  Value(byte[] bytes, int start, int knownEnd) {
    int at = knownEnd;
    boolean escapes = false;
    if (bytes[start] == '"') {
      for (at = start + 1; bytes[at] != '"'; at++) {
        if (bytes[at] == '\\') {
          escapes = true;
          at++;
        }
      }
      at++;
    } else if (knownEnd == END_UNKNOWN) {
      at = start + 1;
      while (at < bytes.length && !endsScalar(bytes[at])) {
        at++;
      }
    }
    this.bytes = bytes;
    this.start = start;
    this.end = at;
    this.escaped = escapes;
  }

  private static boolean endsScalar(byte b) {
    return b == ',' || b == '}' || b == ']' || b <= ' ';
  }

  /** From a string, number, boolean, byte array, java.time value, map, list or null. */
  public static Value of(@Nullable Object value) {
    if (value instanceof Value given) {
      return given;
    }
    byte[] json = JsonOutput.write(value);
    return new Value(json, 0, json.length);
  }

  /** From JSON text, which is checked. */
  public static Value parse(byte[] json) {
    return JsonCursor.read(
        json,
        0,
        json.length,
        in -> {
          Value value = in.value();
          in.expectEnd();
          return value;
        });
  }

  /** As {@link #parse}, for a field of an entity, whose message adds two levels of nesting. */
  public static Value parseField(byte[] json) {
    return JsonCursor.read(
        json,
        0,
        json.length,
        in -> {
          Value value = in.valueInside(2);
          in.expectEnd();
          return value;
        });
  }

  public Kind kind() {
    return switch (bytes[start]) {
      case '"' -> Kind.STRING;
      case '{' -> Kind.OBJECT;
      case '[' -> Kind.ARRAY;
      case 'n' -> Kind.NULL;
      case 't', 'f' -> Kind.BOOLEAN;
      default -> Kind.NUMBER;
    };
  }

  public boolean isNull() {
    return bytes[start] == 'n';
  }

  public boolean isTrue() {
    return bytes[start] == 't';
  }

  /** The array that the slice lies in. It is shared, so it must not be changed. */
  public byte[] array() {
    return bytes;
  }

  /** Where the JSON text starts in {@link #array}, quotes included. */
  public int offset() {
    return start;
  }

  public int length() {
    return end - start;
  }

  /** Whether this is a string with escapes. Without, its text is the slice between the quotes. */
  public boolean isEscaped() {
    return escaped;
  }

  public String json() {
    return new String(bytes, start, length(), UTF_8);
  }

  /** A string's content, or the JSON text of any other value. */
  public String text() {
    if (bytes[start] != '"') {
      return json();
    }
    if (!escaped) {
      String text = new String(bytes, start + 1, length() - 2, UTF_8);
      // Java decodes invalid UTF-8 to U+FFFD. Only a U+FFFD that was really sent encodes back to
      // the same bytes.
      if (text.indexOf('\uFFFD') >= 0 && !Arrays.equals(text.getBytes(UTF_8), utf8())) {
        throw new BadRecordException("a string is not valid UTF-8");
      }
      return text;
    }
    return wellFormed(JsonCursor.read(bytes, start, end, in -> in.parser.getText()));
  }

  /** {@link #text} in UTF-8. */
  public byte[] utf8() {
    if (escaped) {
      return JsonEscapes.resolve(bytes, start + 1, end - 1);
    }
    int quotes = bytes[start] == '"' ? 1 : 0;
    return Arrays.copyOfRange(bytes, start + quotes, end - quotes);
  }

  /** Whether this is a number written as a plain integer that {@link #longValue} can return. */
  public boolean isLong() {
    int first = bytes[start] == '-' ? start + 1 : start;
    for (int at = first; at < end; at++) {
      if (bytes[at] < '0' || bytes[at] > '9') {
        return false;
      }
    }
    return end - first <= DIGITS_THAT_FIT_A_LONG;
  }

  /** Requires {@link #isLong}. */
  public long longValue() {
    boolean negative = bytes[start] == '-';
    long value = 0;
    for (int at = negative ? start + 1 : start; at < end; at++) {
      value = value * 10 + (bytes[at] - '0');
    }
    return negative ? -value : value;
  }

  /** The exact number, which is safe to expand to plain digits. Requires {@link Kind#NUMBER}. */
  public BigDecimal number() {
    try {
      BigDecimal number = new BigDecimal(new String(bytes, start, length(), ISO_8859_1));
      if (Math.abs((long) number.scale()) <= Limits.NUMBER_DIGITS) {
        return number;
      }
    } catch (NumberFormatException exponentTooLarge) {
      // Refused below, like any other huge exponent.
    }
    throw new BadRecordException("a number has more than " + Limits.NUMBER_DIGITS + " digits");
  }

  /** Requires {@link Kind#OBJECT}. */
  public Row row() {
    return JsonCursor.read(bytes, start, end, in -> new RowReader().read(in));
  }

  /** Requires {@link Kind#OBJECT}. Unlike a row, it may repeat a name; then the last one counts. */
  public Map<String, Value> fields() {
    return JsonCursor.read(
        bytes,
        start,
        end,
        in -> {
          Map<String, Value> fields = new LinkedHashMap<>();
          while (in.parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = in.parser.currentName();
            in.parser.nextToken();
            fields.put(name, in.value());
          }
          return fields;
        });
  }

  /** Requires {@link Kind#ARRAY}. */
  public List<Value> items() {
    return JsonCursor.read(bytes, start, end, in -> new Slices(bytes).addItems(in));
  }

  /** Half a surrogate pair has no UTF-8 form; it would turn into a question mark. */
  static String wellFormed(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (Character.isSurrogate(text.charAt(at))
          && !Character.isSupplementaryCodePoint(text.codePointAt(at++))) {
        throw new BadRecordException("a string holds half of a surrogate pair");
      }
    }
    return text;
  }

  /** Compares the JSON text, so 1 and 1.0 differ. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Value that
        && Arrays.equals(bytes, start, end, that.bytes, that.start, that.end);
  }

  @Override
  public int hashCode() {
    return json().hashCode();
  }

  @Override
  public String toString() {
    return json();
  }
}
