package io.distributary.sink.config;

import io.distributary.base.ColumnPattern;
import io.distributary.base.SettingException;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Row;
import io.distributary.protocol.RowProjection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The columns of one table that {@code columns.include} and {@code columns.exclude} let through.
 */
public final class ColumnSelection {
  private static final int MOST_SHAPES = 100;

  private final TableSettings settings;
  private final String db;
  private final String table;
  private final Map<List<String>, RowProjection> projections = new HashMap<>();
  private List<String> lastNames = List.of();
  private RowProjection lastProjection = new RowProjection(lastNames, any -> true);
  private List<String> storedKey = List.of();
  private Entity lastSchema = Entity.NONE;
  private Entity lastSelectedSchema = Entity.NONE;

  /** It remembers the shapes that it has seen, and serves one thread. */
  ColumnSelection(TableSettings settings, String db, String table) {
    this.settings = settings;
    this.db = db;
    this.table = table;
    if (!settings.included().isEmpty() && describe(settings.included()).isEmpty()) {
      throw new SettingException(
          settings.config().givenAs(SinkConfig.COLUMNS_INCLUDE),
          "names no column of %s, so nothing of it would be written. For all its columns, add %s.*"
              .formatted(BadRecordException.quote(table), table));
    }
  }

  /** Whether a pattern may be about this table. */
  public boolean concernsTable() {
    return !toString().isEmpty();
  }

  public boolean keeps(String column) {
    return (settings.included().isEmpty() || matches(settings.included(), column))
        && !matches(settings.excluded(), column);
  }

  private boolean matches(List<ColumnPattern> patterns, String column) {
    return patterns.stream().anyMatch(pattern -> pattern.matches(db, table, column));
  }

  public Row select(Row row) {
    if (!settings.selectsColumns()) {
      return row;
    }
    if (!row.names().equals(lastNames)) {
      if (projections.size() == MOST_SHAPES) {
        projections.clear();
      }
      lastNames = row.names();
      lastProjection =
          projections.computeIfAbsent(lastNames, names -> new RowProjection(names, this::keeps));
    }
    return lastProjection.apply(row);
  }

  /** A table's schema keeps its key columns, which address the rows. */
  @SuppressWarnings("ReferenceEquality") // Records mostly bring the same instance.
  public Entity selectFromSchema(Entity schema) {
    if (!settings.selectsColumns() || !(schema instanceof Entity.TableSchema given)) {
      return schema;
    }
    if (schema != lastSchema) {
      lastSchema = schema;
      lastSelectedSchema =
          new Entity.TableSchema(
              given.columns().stream()
                  .filter(column -> given.key().contains(column.name()) || keeps(column.name()))
                  .toList(),
              given.key(),
              given.definition());
    }
    return lastSelectedSchema;
  }

  /** For a store that keeps the key in columns, and so would write one that is excluded. */
  public void requireKeyNotExcluded(List<String> key) {
    if (!key.equals(storedKey)) {
      for (String column : key) {
        if (matches(settings.excluded(), column)) {
          throw new SettingException(
              settings.config().givenAs(SinkConfig.COLUMNS_EXCLUDE),
              "matches %s in the primary key of %s, which the table needs"
                  .formatted(BadRecordException.quote(column), BadRecordException.quote(table)));
        }
      }
      storedKey = key;
    }
  }

  private String describe(List<ColumnPattern> patterns) {
    return patterns.stream()
        .filter(pattern -> pattern.mayApplyTo(db, table))
        .map(pattern -> pattern.toString().toLowerCase(Locale.ROOT))
        .sorted()
        .distinct()
        .collect(Collectors.joining(","));
  }

  /** Empty if all columns are kept. It is stored, and changes only when the choice may have. */
  @Override
  public String toString() {
    String included = describe(settings.included());
    String excluded = describe(settings.excluded());
    return (included.isEmpty() ? "" : "only " + included + ";")
        + (excluded.isEmpty() ? "" : "without " + excluded + ";");
  }
}
