package io.distributary.jdbc;

import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import java.math.BigDecimal;
import java.time.YearMonth;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * SQL that finds rows by the text of their keys, as {@link ColumnReader#text} or {@link
 * LossyCharset#spell} gives it. Each value becomes a checked number or a hexadecimal literal, of a
 * kind that lets the server use the index.
 */
public final class KeyPredicates {
  /** From 1,000 values on, MariaDB turns a list into a join, which it cannot push into a view. */
  public static final int MOST_KEYS = 990;

  private static final String INVALID_DATE = "/*invalid date*/";
  private static final Pattern MAYBE_INVALID =
      Pattern.compile("(\\d{4})-(0[1-9]|1[0-2])-(29|3[01])");

  private KeyPredicates() {}

  /**
   * What to run for a SELECT that has literals from here. MySQL compares with a day such as 31
   * February only in the mode that stores it, and that mode would change what other queries give.
   */
  public static String runnable(String select) {
    return select.contains(INVALID_DATE)
        ? select.replaceFirst("^SELECT ", "SELECT /*+ SET_VAR(sql_mode='ALLOW_INVALID_DATES') */ ")
        : select;
  }

  /** {@code qualifier} is empty or an alias with its dot. There is at least one key. */
  public static String anyOf(
      String qualifier, List<Column> columns, Collection<List<String>> keys) {
    if (columns.size() == 1) {
      Column column = columns.get(0);
      StringJoiner list = new StringJoiner(",", qualifier + column.quoted() + " IN (", ")");
      keys.forEach(key -> list.add(literal(column, key.get(0))));
      return list.toString();
    }
    return keys.stream()
        .map(key -> equal(qualifier, columns, key))
        .collect(Collectors.joining(" OR ", "(", ")"));
  }

  /** Compares the columns with as many leading parts of the key. */
  static String equal(String qualifier, List<Column> columns, List<String> key) {
    return IntStream.range(0, columns.size())
        .mapToObj(
            i -> qualifier + columns.get(i).quoted() + "=" + literal(columns.get(i), key.get(i)))
        .collect(Collectors.joining(" AND "));
  }

  public static String literal(Column column, String text) {
    return switch (column.type().family()) {
      case INTEGER, DECIMAL, BIT, YEAR ->
          isDigits(text) ? text : new BigDecimal(text).toPlainString();
      case FLOAT -> doubleLiteral((float) Double.parseDouble(text));
      case DOUBLE -> doubleLiteral(Double.parseDouble(text));
      case DATE, DATETIME, TIMESTAMP ->
          (isInCalendar(text) ? "" : INVALID_DATE)
              + Sql.text(text.replace('T', ' ').replace("Z", ""));
      case BINARY, SPATIAL -> Sql.bytes(Base64.getDecoder().decode(text));
      case ENUM, SET -> Long.toUnsignedString(ordinal(column.type(), text));
      case TEXT -> textLiteral(column, text);
      case TIME, JSON, ADDRESS -> Sql.text(text);
    };
  }

  /** The number by which the server stores and sorts a value of an ENUM or SET. */
  static long ordinal(ColumnType type, String text) {
    if (type.family() == Family.ENUM) {
      return type.members().indexOf(text) + 1L;
    }
    long bits = 0;
    for (String member : text.split(",", -1)) {
      int index = type.members().indexOf(member);
      bits |= index < 0 ? 0 : 1L << index;
    }
    return bits;
  }

  private static boolean isInCalendar(String text) {
    Matcher date = MAYBE_INVALID.matcher(text);
    // To MySQL, the year 0 is no leap year.
    return !date.lookingAt()
        || YearMonth.of(
                Math.max(1, Integer.parseInt(date.group(1))), Integer.parseInt(date.group(2)))
            .isValidDay(Integer.parseInt(date.group(3)));
  }

  static boolean isDigits(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return !text.isEmpty();
  }

  private static String doubleLiteral(double value) {
    String digits = BigDecimal.valueOf(value).toString();
    return digits.contains("E") ? digits : digits + "E0";
  }

  private static String textLiteral(Column column, String text) {
    String collation = column.collation();
    if (collation != null && UnspelledText.is(text)) {
      return UnspelledText.literal(column, text);
    }
    if (collation == null || collation.startsWith("utf8mb4")) {
      return Sql.text(text);
    }
    LossyCharset lossy = column.lossyCharset();
    if (lossy == null && text.chars().allMatch(c -> c < 128)) {
      return Sql.text(text);
    }
    // The server refuses to compare a column with text that its character set lacks.
    return Optional.ofNullable(lossy)
            .flatMap(charset -> charset.literal(text))
            .orElseGet(() -> "CONVERT(" + Sql.text(text) + " USING " + column.charset() + ")")
        + " COLLATE "
        + collation;
  }
}
