package io.distributary.source.capture.cascade;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.KeyPredicates;
import io.distributary.jdbc.Sql;
import io.distributary.protocol.ColumnType;
import io.distributary.source.connection.ViewConnection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells which values a foreign key takes for the same. Text is compared under its collation, which
 * only the server knows. It may take two values for the same that are not, but never the reverse.
 */
final class CollationWeights {
  private static final int VALUES_A_QUERY = 500;

  /** Spaces, and what a collation may weigh as a space or not at all. */
  private static final Pattern PADDING =
      Pattern.compile("(?<![\\p{Z}\\p{Cc}\\p{Cf}])[\\p{Z}\\p{Cc}\\p{Cf}]++\\z");

  private final ViewConnection connection;
  private final Map<String, Map<String, String>> byCollation = new HashMap<>();

  CollationWeights(ViewConnection connection) {
    this.connection = connection;
  }

  /** Asks the server for the weights of all text in the table's linked columns. */
  void learn(LinkedTable table, Collection<RowValues> rows) {
    Stream.concat(
            table.toChildren.stream().map(link -> link.parentPositions),
            table.toParents.stream().map(link -> link.childPositions))
        .flatMapToInt(Arrays::stream)
        .filter(position -> isText(table.columns().get(position)))
        .forEach(
            position ->
                learn(
                    table.columns().get(position),
                    rows.stream().map(row -> row.values().get(position))));
  }

  /** Values that are the same under the columns' collations give equal results. */
  List<String> of(List<Column> columns, List<String> values) {
    List<String> weights = new ArrayList<>(values);
    for (int i = 0; i < weights.size(); i++) {
      if (isText(columns.get(i))) {
        weights.set(i, Objects.requireNonNull(known(columns.get(i)).get(unpadded(values.get(i)))));
      }
    }
    return weights;
  }

  private void learn(Column column, Stream<@Nullable String> values) {
    Map<String, String> known = known(column);
    List<String> missing =
        values
            .filter(value -> value != null && !value.equals(RowValues.UNKNOWN))
            .map(value -> unpadded(Objects.requireNonNull(value)))
            .filter(value -> !known.containsKey(value))
            .distinct()
            .toList();
    for (int from = 0; from < missing.size(); from += VALUES_A_QUERY) {
      List<String> some = missing.subList(from, Math.min(missing.size(), from + VALUES_A_QUERY));
      String sql =
          some.stream()
              .map(
                  value ->
                      "HEX(WEIGHT_STRING(CONVERT(%s USING %s) COLLATE %s))"
                          .formatted(
                              KeyPredicates.literal(column, value),
                              column.charset(),
                              column.collation()))
              .collect(Collectors.joining(",", "SELECT ", ""));
      Sql.Mapper<Boolean> keep =
          row -> {
            for (int i = 0; i < some.size(); i++) {
              known.put(some.get(i), String.valueOf(row.getString(i + 1)));
            }
            return true;
          };
      connection.call("compare keys", open -> Sql.query(open, sql, keep));
    }
  }

  private Map<String, String> known(Column column) {
    return byCollation.computeIfAbsent(String.valueOf(column.collation()), any -> new HashMap<>());
  }

  private static String unpadded(String text) {
    return PADDING.matcher(text).replaceFirst("");
  }

  private static boolean isText(Column column) {
    return column.type().family() == ColumnType.Family.TEXT;
  }
}
