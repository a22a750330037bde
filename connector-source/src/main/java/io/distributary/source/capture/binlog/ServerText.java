package io.distributary.source.capture.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.LossyCharset;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.Sql;
import io.distributary.protocol.ColumnType;
import io.distributary.source.capture.Changes;
import io.distributary.source.capture.cascade.LinkedTable;
import io.distributary.source.capture.cascade.RowChange;
import io.distributary.source.capture.cascade.RowValues;
import io.distributary.source.dataset.TextKeys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Text that only the server can spell exactly: character sets other than UTF-8, whose tables differ
 * from Java's, and MariaDB's UUID and INET. The binlog's thread has no connection to ask on, so
 * such a value stays in hexadecimal until its batch is taken.
 */
final class ServerText {
  /** Marks a value in hexadecimal. It is half a surrogate pair, which no decoded text has. */
  private static final char UNDECODED = '\uDC00';

  private static final int VALUES_A_QUERY = 200;
  private static final Pattern UNLIKE_ASCII = Pattern.compile("(ucs2|utf16|utf32).*");

  private ServerText() {}

  static String of(Column column, byte[] bytes) {
    LossyCharset lossy = column.lossyCharset();
    if (lossy != null) {
      return lossy.spell(bytes);
    }
    String collation = column.collation();
    if (column.type().family() == ColumnType.Family.TEXT
        && collation != null
        && (collation.startsWith("utf8")
            ? !TextKeys.hasSurrogate(bytes)
            : (isAscii(bytes) && !UNLIKE_ASCII.matcher(collation).matches()))) {
      return new String(bytes, UTF_8);
    }
    return UNDECODED + HexFormat.of().formatHex(bytes);
  }

  /** Replaces the values that {@link #of} left undecoded. One that has no text is a doubt. */
  static void decode(MySqlPool pool, Changes changes) {
    changes
        .datasets()
        .forEach(
            (dataset, dirty) ->
                dirty.forEach(
                    (watch, values) -> {
                      if (!decode(pool, watch.columns(), values)) {
                        changes.doubt(dataset, "a watched value is no Unicode text");
                      }
                    }));
  }

  /** The same for linked rows, in which a value that has no text becomes unknown. */
  static List<RowChange> decode(MySqlPool pool, List<RowChange> events) {
    Map<LinkedTable, List<Map<String, String>>> texts = new HashMap<>();
    events.stream()
        .collect(
            Collectors.groupingBy(
                RowChange::table,
                Collectors.flatMapping(
                    event -> event.images().map(RowValues::values), Collectors.toList())))
        .forEach((table, rows) -> texts.put(table, textsOf(pool, table.columns(), rows)));
    return events.stream()
        .map(
            event ->
                event.map(
                    event.table(),
                    row -> replace(row.values(), Objects.requireNonNull(texts.get(event.table())))))
        .toList();
  }

  private static boolean decode(MySqlPool pool, List<Column> columns, Set<List<String>> values) {
    if (columns.stream().allMatch(column -> column.type().family() == ColumnType.Family.INTEGER)) {
      return true;
    }
    List<List<String>> undecoded =
        values.stream().filter(parts -> parts.stream().anyMatch(ServerText::isUndecoded)).toList();
    undecoded.forEach(values::remove);
    List<Map<String, String>> texts = textsOf(pool, columns, undecoded);
    int[] all = IntStream.range(0, columns.size()).toArray();
    undecoded.forEach(parts -> values.add(Objects.requireNonNull(replace(parts, texts).at(all))));
    return undecoded.isEmpty() || !values.removeIf(parts -> !RowValues.areKnown(parts));
  }

  private static RowValues replace(
      List<? extends @Nullable String> row, List<Map<String, String>> texts) {
    List<@Nullable String> decoded = new ArrayList<>(row.size());
    for (String value : row) {
      decoded.add(value == null ? null : texts.get(decoded.size()).getOrDefault(value, value));
    }
    return new RowValues(decoded);
  }

  /** For each column, the text of each undecoded value that the rows have in it. */
  private static List<Map<String, String>> textsOf(
      MySqlPool pool, List<Column> columns, List<? extends List<? extends @Nullable String>> rows) {
    List<Map<String, String>> texts = new ArrayList<>();
    for (Column column : columns) {
      Set<String> undecoded = new HashSet<>();
      for (List<? extends @Nullable String> row : rows) {
        String value = row.get(texts.size());
        if (value != null && isUndecoded(value)) {
          undecoded.add(value);
        }
      }
      texts.add(ask(pool, column, List.copyOf(undecoded)));
    }
    return texts;
  }

  private static Map<String, String> ask(MySqlPool pool, Column column, List<String> values) {
    Map<String, String> texts = new HashMap<>();
    for (int from = 0; from < values.size(); from += VALUES_A_QUERY) {
      List<String> some = values.subList(from, Math.min(values.size(), from + VALUES_A_QUERY));
      String sql =
          some.stream()
              .map(value -> expression(column, value.substring(1)))
              .collect(Collectors.joining(",", "SELECT ", ""));
      Sql.Mapper<Boolean> keep =
          row -> {
            for (int i = 0; i < some.size(); i++) {
              byte[] text = row.getBytes(i + 1);
              texts.put(
                  some.get(i),
                  text == null || TextKeys.hasSurrogate(text)
                      ? RowValues.UNKNOWN
                      : new String(text, UTF_8));
            }
            return true;
          };
      pool.call("decode keys", connection -> Sql.query(connection, sql, keep));
    }
    return texts;
  }

  private static String expression(Column column, String hex) {
    String type = column.type().name();
    if (column.type().family() == ColumnType.Family.ADDRESS) {
      // The binlog drops trailing zero bytes.
      int digits = type.equals("inet4") ? 8 : 32;
      return "CAST(X'"
          + hex
          + "0".repeat(Math.max(0, digits - hex.length()))
          + "' AS "
          + type
          + ")";
    }
    return TextKeys.unlessUnassigned(
        column, "CONVERT(X'" + hex + "' USING " + column.charset() + ")");
  }

  private static boolean isUndecoded(String text) {
    return !text.isEmpty() && text.charAt(0) == UNDECODED;
  }

  private static boolean isAscii(byte[] bytes) {
    return IntStream.range(0, bytes.length).allMatch(i -> bytes[i] >= 0);
  }
}
