package io.distributary.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.protocol.Value;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads columns as {@link ColumnReader} does, and also what a field of JSON cannot say. The field
 * then has the nearest value, and an entry of {@code meta.exact} has the rest.
 */
public final class ExactValues {
  /** With {@link #BYTES}, in base64: text that does not come back from Unicode. */
  public static final String CHARSET = "charset";

  public static final String BYTES = "bytes";

  /**
   * With {@link #BYTES}: the text for a Unicode column, with substitutes for what has no character.
   */
  public static final String SUBSTITUTED = "substituted";

  /** A JSON column holds the field's string itself, which is not JSON that a message can hold. */
  public static final String TEXT = "text";

  /** With {@link #AFTER}: the white space around a JSON column's value. */
  public static final String BEFORE = "before";

  public static final String AFTER = "after";

  /** The field's empty string is an ENUM's error value, though it also has an empty member. */
  public static final String ERROR = "error";

  /** No member ends in a space. */
  private static final String ERROR_CELL = " ";

  private ExactValues() {}

  /** Whether {@link #write} can have an entry for the column. */
  public static boolean applyTo(Column column) {
    return column.type().family() == Family.JSON || column.hasLossyText() || hasEmptyMember(column);
  }

  /** What to select for the column. */
  public static String expression(Column column) {
    if (hasEmptyMember(column)) {
      return "IF(%1$s+0=0,'%2$s',%1$s)".formatted(column.quoted(), ERROR_CELL);
    }
    if (column.isGb18030Text()) {
      return Gb18030.expression(column.quoted());
    }
    return column.lossyCharset() == null
        ? ColumnReader.expression(column.type(), column.quoted())
        : "CAST(" + column.quoted() + " AS BINARY)";
  }

  /** Writes the field for a cell of {@link #expression}, and returns its entry, if it needs one. */
  public static @Nullable Value write(Column column, byte @Nullable [] cell, JsonBuffer out) {
    if (cell != null && column.hasLossyText()) {
      return writeText(column, cell, out);
    }
    if (cell != null && column.type().family() == Family.JSON) {
      return writeJson(cell, out);
    }
    if (cell != null && hasEmptyMember(column) && new String(cell, UTF_8).equals(ERROR_CELL)) {
      out.addString("");
      return Value.of(Map.of(ERROR, true));
    }
    ColumnReader.write(column.type(), cell, out);
    return null;
  }

  /** Whether the entry says {@link #TEXT} or {@link #ERROR}. */
  public static boolean says(@Nullable Value entry, String flag) {
    Value field = fieldOf(entry, flag);
    return field != null && field.isTrue();
  }

  /** One of the entry's strings; empty if it has none of that name. */
  public static String textOf(@Nullable Value entry, String name) {
    Value field = fieldOf(entry, name);
    return field == null ? "" : field.text();
  }

  private static @Nullable Value fieldOf(@Nullable Value entry, String name) {
    return entry != null && entry.kind() == Value.Kind.OBJECT ? entry.row().get(name) : null;
  }

  private static @Nullable Value writeText(Column column, byte[] cell, JsonBuffer out) {
    LossyCharset lossy = column.lossyCharset();
    ShownText shown = lossy == null ? Gb18030.show(cell) : lossy.show(cell);
    out.addString(shown.utf8());
    ShownText.Loss loss = shown.loss();
    return loss == null
        ? null
        : entry(
            Map.of(
                CHARSET, column.charset(),
                BYTES, Base64.getEncoder().encodeToString(loss.stored()),
                SUBSTITUTED, loss.substituted()));
  }

  private static @Nullable Value writeJson(byte[] cell, JsonBuffer out) {
    Value json;
    try {
      json = Value.parseField(cell);
    } catch (BadRecordException notStrict) {
      out.addString(cell);
      return Value.of(Map.of(TEXT, true));
    }
    int end = json.offset() + json.length();
    out.add(cell, json.offset(), end);
    return json.length() == cell.length
        ? null
        : entry(
            Map.of(
                BEFORE, new String(cell, 0, json.offset(), UTF_8),
                AFTER, new String(cell, end, cell.length - end, UTF_8)));
  }

  private static Value entry(Map<String, String> texts) {
    return Value.of(new TreeMap<>(texts));
  }

  /** A query's result may have turned an ENUM into text, which has no numbers to tell by. */
  private static boolean hasEmptyMember(Column column) {
    ColumnType type = column.type();
    return type.family() == Family.ENUM && type.members().contains("") && column.position() >= 0;
  }
}
