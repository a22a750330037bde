package io.distributary.source.catalog;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableDescription;
import io.distributary.protocol.ColumnType;
import io.distributary.source.dataset.Checksums;
import io.distributary.source.dataset.RootKey;
import io.distributary.source.dataset.RowSizes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Picks the columns that make the {@link RowGroups} of a table without a key: those that a row
 * event, a trigger and a query all spell alike. A column that is left out costs only larger groups.
 * Copies store the resulting keys, so no index has a say.
 */
final class GroupColumns {
  // These keep a trigger's row_key within its TEXT column, or the application's write would fail.
  private static final int MOST_COLUMNS = 100;
  private static final int MOST_CHARACTERS = 4_000;

  /** No index holds more of utf8mb4. */
  private static final int LONGEST_STRING = 768;

  private GroupColumns() {}

  /** {@code usable} says which columns the dataset may group by. */
  static RootKey of(
      TableDescription table, String definition, TableIndexes indexes, Predicate<Column> usable) {
    List<Column> columns = new ArrayList<>();
    int charactersLeft = MOST_CHARACTERS;
    for (Column column : table.columns()) {
      if (columns.size() == MOST_COLUMNS
          || !usable.test(column)
          || !isSpelledAlike(column, definition)) {
        continue;
      }
      int length = lengthOf(column.type());
      if (length <= Math.min(LONGEST_STRING, charactersLeft)
          || isChangedByCascades(table, column)) {
        columns.add(column);
        charactersLeft = Math.max(0, charactersLeft - length);
      } else if (RowSizes.isUnbounded(column.type()) || column.type().name().startsWith("var")) {
        columns.add(Checksums.of(column));
      }
    }
    return new RootKey(
        List.copyOf(columns), null, columns.stream().filter(indexes::findsRowsBy).toList());
  }

  private static boolean isSpelledAlike(Column column, String definition) {
    ColumnType type = column.type();
    // MariaDB's JSON is text. MySQL's has a binary form in row events.
    boolean isBinaryJson = type.family() == ColumnType.Family.JSON && column.collation() == null;
    String line =
        "(?m)^\\s*" + Pattern.quote(column.quoted()) + " \\S+ /\\*[^*]*(COMPRESSED|mariadb-5\\.3)";
    return !column.generated()
        && !isBinaryJson
        && !type.name().equals("vector")
        && !type.members().contains("")
        && KeyChoice.hasSpelledMembers(type)
        && !Pattern.compile(line).matcher(definition).find();
  }

  /** 0 for the types whose values are all short. */
  private static int lengthOf(ColumnType type) {
    if (RowSizes.isUnbounded(type)) {
      return Integer.MAX_VALUE;
    }
    return switch (type.family()) {
      case TEXT, BINARY -> Math.max(1, type.length());
      case ENUM -> type.members().stream().mapToInt(String::length).max().orElse(0);
      case SET -> String.join(",", type.members()).length();
      default -> 0;
    };
  }

  /** The replay of a cascade needs such a column's value. */
  private static boolean isChangedByCascades(TableDescription table, Column column) {
    return table.foreignKeys().stream()
        .filter(key -> key.columns().contains(column.name()))
        .anyMatch(
            key ->
                DependencyFinder.changesChildren(key.onUpdate())
                    || key.onDelete().startsWith("SET"));
  }
}
