package io.distributary.source.dataset;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableDescription;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The parts of a table's definition that a dataset's rows and watches depend on.
 *
 * @param used the names of the columns whose values matter, each with what its values originate
 *     from: any generation expression, and its default if that is the only sign of a column added
 *     anew
 * @param leading the names of the table's columns up to the last that is read from row events,
 *     which give a cell's position but not its name
 * @param cascading the foreign keys along which the dataset watches a parent
 * @param defaultCollation what a text column gets whose definition names none
 * @param readsDefaults whether values come from DEFAULT(column), so that any DDL may change them
 */
public record TableDependency(
    TableDescription table,
    Map<String, String> used,
    List<String> leading,
    List<TableDescription.ForeignKey> cascading,
    String defaultCollation,
    boolean readsDefaults) {

  public boolean usesValuesOf(String column) {
    return used.keySet().stream().anyMatch(column::equalsIgnoreCase);
  }

  /** Whether a cell that is read from row events has another position without this column. */
  public boolean leads(String column) {
    return leading.stream().anyMatch(column::equalsIgnoreCase);
  }

  public boolean isShiftedByColumnAfter(String column) {
    return leads(column) && !leading.get(leading.size() - 1).equalsIgnoreCase(column);
  }

  /** For a table that two shards depend on, such as their common parent. */
  TableDependency and(TableDependency other) {
    Map<String, String> both = new HashMap<>(used);
    both.putAll(other.used);
    return new TableDependency(
        table,
        both,
        leading.size() < other.leading.size() ? other.leading : leading,
        Stream.concat(cascading.stream(), other.cascading.stream()).distinct().toList(),
        defaultCollation,
        readsDefaults || other.readsDefaults);
  }

  /**
   * It is part of a saved fingerprint, so a change in how it is made costs every user a snapshot.
   */
  String digest() {
    return Digest.of(
        table.name(),
        table.engine(),
        table.rowEnd(),
        leading,
        table.columns().stream()
            .filter(column -> used.containsKey(column.name()))
            .map(this::digest)
            .toList(),
        cascading.stream().map(TableDependency::digest).sorted().distinct().toList());
  }

  private String digest(Column column) {
    return Digest.of(
        column.name(),
        column.type().sql(),
        column.nullable(),
        column.collation(),
        column.autoIncrement(),
        used.get(column.name()));
  }

  private static String digest(TableDescription.ForeignKey key) {
    return Digest.of(
        key.columns(), key.parent(), key.parentColumns(), key.onDelete(), key.onUpdate());
  }
}
