package io.distributary.protocol;

import static io.distributary.protocol.BadRecordException.quote;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row's primary key and its canonical text, which serves as Kafka key, document id and Redis key.
 * The text is stored in users' systems, so it never changes.
 */
public final class Key {
  /** The order of a key's columns in its text. MySQL ignores the case of column names. */
  public static final Comparator<String> COLUMN_ORDER =
      String.CASE_INSENSITIVE_ORDER.thenComparing(Comparator.naturalOrder());

  // The text of an empty key, since Elasticsearch has no empty id. No other key has this text.
  private static final String EMPTY = "\\e";

  private final Row columns;
  private final String text;

  private Key(Row columns, String text) {
    this.columns = columns;
    this.text = text;
  }

  public static Key of(Map<String, ?> columns) {
    return of(Row.of(columns));
  }

  public static Key of(Row columns) {
    if (columns.size() == 0 || columns.size() > Limits.KEY_COLUMNS) {
      throw new BadRecordException("a key has from 1 to " + Limits.KEY_COLUMNS + " columns");
    }
    String text =
        columns.size() == 1 ? part(columns.names().get(0), columns.value(0)) : joinedParts(columns);
    return new Key(columns, text.isEmpty() ? EMPTY : text);
  }

  private static String joinedParts(Row columns) {
    List<String> names = columns.names();
    // A key has few columns, so inserting each is cheaper than sorting boxed positions.
    int[] order = new int[names.size()];
    for (int at = 1; at < order.length; at++) {
      int place = at;
      while (place > 0 && COLUMN_ORDER.compare(names.get(order[place - 1]), names.get(at)) > 0) {
        order[place] = order[place - 1];
        place--;
      }
      order[place] = at;
    }
    StringBuilder text = new StringBuilder(32);
    for (int at = 0; at < order.length; at++) {
      Value value = columns.value(order[at]);
      text.append(at == 0 ? "" : ":");
      if (value.isLong()) {
        text.append(value.longValue());
      } else {
        text.append(part(names.get(order[at]), value));
      }
    }
    return text.toString();
  }

  /**
   * A key that was one string to begin with, such as a Kafka record's. Its text is that string, as
   * other readers of the record know it; with no second column, a colon needs no escape.
   */
  public static Key asGiven(Row columns) {
    if (columns.size() == 1 && columns.value(0).kind() == Value.Kind.STRING) {
      String text = columns.value(0).text();
      // Text with a backslash is escaped as usual, or it could equal the text of the empty key.
      if (!text.isEmpty() && text.indexOf('\\') < 0) {
        return new Key(columns, text);
      }
    }
    return of(columns);
  }

  /**
   * The partition of the row whose key has this text in UTF-8: the one that Kafka's producer picks
   * for such a record key. The source sends by it and a sweep deletes by it, so it never changes.
   */
  public static int partitionOf(byte[] keyText, int partitions) {
    return partitions == 1 ? 0 : (Murmur2.hash(keyText) & Integer.MAX_VALUE) % partitions;
  }

  /** One column's share of the text. */
  static String part(String column, Value value) {
    return switch (value.kind()) {
      case STRING -> value.text().replace("\\", "\\\\").replace(":", "\\:");
      case NUMBER ->
          value.isLong()
              ? Long.toString(value.longValue())
              : value.number().stripTrailingZeros().toPlainString();
      case BOOLEAN -> value.isTrue() ? "1" : "0";
      case NULL, OBJECT, ARRAY ->
          throw new BadRecordException(
              "the key column " + quote(column) + " must be a string, number or boolean");
    };
  }

  /**
   * A column's value as in the key's text, but without escapes. Its name ignores case.
   *
   * @throws BadRecordException if the key has no such column
   */
  public String valueOf(String column) {
    List<String> names = columns.names();
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equalsIgnoreCase(column)) {
        Value value = columns.value(i);
        return value.kind() == Value.Kind.STRING ? value.text() : part(column, value);
      }
    }
    throw new BadRecordException(
        quote(column) + " is not in the row's key, which is " + quote(String.join(", ", names)));
  }

  /** The columns as they were written. */
  public Row columns() {
    return columns;
  }

  public String text() {
    return text;
  }

  /** Refuses a row that gives a key column another value: it would mean two rows at once. */
  public void requireAgreement(Row row) {
    List<String> names = columns.names();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      Value own = columns.value(i);
      Value given = row.get(name);
      if (given != null
          && !given.equals(own)
          && !(isScalar(given) && part(name, given).equals(part(name, own)))) {
        throw new BadRecordException(
            "the entity's "
                + quote(name)
                + " differs from the key's; to change a key, delete the row and put it again");
      }
    }
  }

  private static boolean isScalar(Value value) {
    return !value.isNull() && value.kind() != Value.Kind.OBJECT && value.kind() != Value.Kind.ARRAY;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key that && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
