package io.distributary.source.catalog;

import io.distributary.base.SettingException;
import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableDescription;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.Limits;
import io.distributary.source.config.DatasetSettings;
import io.distributary.source.dataset.RootKey;
import io.distributary.source.dataset.RowSizes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Picks a dataset's key among the columns of its root table. */
final class KeyChoice {
  private KeyChoice() {}

  /** Empty if the table has no key, and the settings give none. */
  static Optional<RootKey> of(
      @Nullable DatasetSettings settings, TableDescription table, TableIndexes indexes) {
    List<TableDescription.UniqueIndex> unique = indexes.keys();
    if (settings == null || settings.key().isEmpty()) {
      return unique.stream()
          .findFirst()
          .map(index -> RootKey.of(TableIndexes.columnsOf(index), index));
    }
    List<Column> columns =
        settings.key().stream().map(name -> keyColumn(settings, table, name)).distinct().toList();
    if (columns.size() > Limits.KEY_COLUMNS) {
      throw settings.refusal(
          DatasetSettings.KEY, "a key has at most " + Limits.KEY_COLUMNS + " columns");
    }
    TableDescription.UniqueIndex index =
        unique.stream()
            .filter(each -> columns.containsAll(TableIndexes.columnsOf(each)))
            .findFirst()
            .orElseThrow(() -> notUnique(settings, table, unique));
    for (Column column : columns) {
      if (RowSizes.isUnbounded(column.type()) && !TableIndexes.columnsOf(index).contains(column)) {
        throw settings.refusal(
            DatasetSettings.KEY,
            "the column %s of %s is of type %s, which is too large for a key; leave it out"
                .formatted(column.name(), table.name(), column.type().name()));
      }
    }
    return Optional.of(RootKey.of(columns, index));
  }

  /** The catalog has '?' for an emoji or an unassigned code, and one character for twin codes. */
  static boolean hasSpelledMembers(ColumnType type) {
    List<String> members = type.members();
    return members.stream().noneMatch(member -> member.contains("?"))
        && Set.copyOf(members).size() == members.size();
  }

  private static Column keyColumn(DatasetSettings settings, TableDescription table, String name) {
    Column column =
        table
            .column(name)
            .orElseThrow(
                () ->
                    settings.refusal(
                        DatasetSettings.KEY,
                        "%s has no column %s; it has %s"
                            .formatted(table.name(), name, Column.names(table.columns()))));
    if (column.nullable()) {
      throw settings.refusal(
          DatasetSettings.KEY,
          "the column %s of %s may be NULL; make it NOT NULL, or leave it out"
              .formatted(column.name(), table.name()));
    }
    return column;
  }

  private static SettingException notUnique(
      DatasetSettings settings, TableDescription table, List<TableDescription.UniqueIndex> unique) {
    String remedy =
        unique.isEmpty()
            ? "add a unique index on them, or remove the setting"
            : unique.stream()
                .map(index -> Column.names(TableIndexes.columnsOf(index)).toString())
                .collect(Collectors.joining(" or ", "include ", ", or add a unique index on them"));
    return settings.refusal(
        DatasetSettings.KEY,
        "the columns %s include no unique key that finds the rows of %s; %s"
            .formatted(settings.key(), table.name(), remedy));
  }
}
