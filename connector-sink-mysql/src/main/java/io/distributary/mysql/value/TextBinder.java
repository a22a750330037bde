package io.distributary.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ExactValues;
import io.distributary.jdbc.LossyCharset;
import io.distributary.jdbc.type.Capacity;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.protocol.Value;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Character types, ENUM and SET. Any other JSON value is stored as its text. */
final class TextBinder extends Binder {
  private static final Pattern ORDINAL = Pattern.compile("\\s*[+-]?\\d+\\s*");

  private final long capacity;
  private final boolean countsCharacters;
  private final Set<String> members;
  private final boolean forDataset;

  TextBinder(Column column, boolean forDataset) {
    super(column);
    this.forDataset = forDataset;
    ColumnType type = column.type();
    this.capacity = type.family() == Family.TEXT ? Capacity.of(type) : Long.MAX_VALUE;
    // In another character set, a TEXT column can hold more than its size in UTF-8.
    this.countsCharacters =
        type.name().endsWith("char") || !String.valueOf(column.collation()).startsWith("utf8");
    this.members = Set.copyOf(type.members());
  }

  @Override
  public Object stored(Value value) {
    // The server reads a number that is no member as a member's position.
    if (!members.isEmpty()
        && !members.contains(value.text())
        && ORDINAL.matcher(value.text()).matches()) {
      throw refusal("is not one of the column's members");
    }
    return fitting(value.utf8());
  }

  @Override
  public Object exact(Value value, Value entry) {
    if (column.type().family() == Family.ENUM && ExactValues.says(entry, ExactValues.ERROR)) {
      return 0L;
    }
    Object nearest = stored(value);
    String charset = ExactValues.textOf(entry, ExactValues.CHARSET);
    if (column.hasLossyText() && charset.equals(column.charset())) {
      return StoredText.of(column, bytesOf(entry));
    }
    String substituted = ExactValues.textOf(entry, ExactValues.SUBSTITUTED);
    boolean takesSubstitutes =
        column.type().family() == Family.TEXT && column.charset().matches("utf8mb4|utf16.*|utf32");
    return takesSubstitutes && !substituted.isEmpty()
        ? fitting(substituted.getBytes(UTF_8))
        : nearest;
  }

  private byte[] bytesOf(Value entry) {
    try {
      return Base64.getDecoder().decode(ExactValues.textOf(entry, ExactValues.BYTES));
    } catch (IllegalArgumentException quotesTheValue) {
      throw refusal("has bytes in meta.exact that are not base64");
    }
  }

  @Override
  public Object key(Value value) {
    if (value.kind() == Value.Kind.BOOLEAN) {
      return stored(Value.of(value.isTrue() ? "1" : "0"));
    }
    if (value.kind() == Value.Kind.NUMBER) {
      return stored(Value.of(value.number().stripTrailingZeros().toPlainString()));
    }
    if (column.type().name().equals("char") && value.text().endsWith(" ")) {
      throw refusal("is a key that ends in a space, which CHAR drops; use VARCHAR");
    }
    if (!members.isEmpty() && !isSpelledAsStored(value.text())) {
      throw refusal("is a key, so it must be spelled exactly as the column's members are");
    }
    LossyCharset lossy = column.lossyCharset();
    if (forDataset && lossy != null && LossyCharset.hasSubstitute(value.text())) {
      return StoredText.of(
          column,
          lossy.bytes(value.text()).orElseThrow(() -> refusal("is not of its character set")));
    }
    return stored(value);
  }

  @Override
  public Object operand(Value value) {
    return value.text().getBytes(UTF_8);
  }

  private boolean isSpelledAsStored(String text) {
    // The server's description of a member has a question mark for what is outside the BMP.
    String described = text.replaceAll("[^\\x{0}-\\x{FFFF}]", "?");
    if (column.type().family() == Family.ENUM) {
      return members.contains(text)
          || members.contains(described)
          || (forDataset && text.isEmpty());
    }
    List<String> given = List.of(described.split(",", -1));
    return text.isEmpty()
        || column.type().members().stream().filter(given::contains).toList().equals(given);
  }

  // The server cuts spaces past the end without an error.
  private byte[] fitting(byte[] text) {
    if (text.length > capacity && (!countsCharacters || characters(text) > capacity)) {
      throw refusal("is too long");
    }
    return text;
  }

  private static int characters(byte[] utf8) {
    int count = 0;
    for (byte b : utf8) {
      if ((b & 0xC0) != 0x80) {
        count++;
      }
    }
    return count;
  }
}
