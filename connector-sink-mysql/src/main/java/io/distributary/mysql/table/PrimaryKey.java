package io.distributary.mysql.table;

import static java.util.stream.Collectors.joining;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ColumnReader;
import io.distributary.jdbc.ExactValues;
import io.distributary.jdbc.LossyCharset;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.value.Binder;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.protocol.Key;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds a row by the exact bytes of its key, whatever the table's collation equates. */
public final class PrimaryKey {
  /**
   * A last column of the index that the server fills with a digest of the others' bytes. With it,
   * keys that their collation equates can stand side by side. No message names it.
   */
  public static final String SPELLING = TableName.STATE_PREFIX + "_spelling";

  private static final Set<Family> FREELY_SPELLED =
      EnumSet.of(
          Family.DATE,
          Family.TIME,
          Family.DATETIME,
          Family.TIMESTAMP,
          Family.FLOAT,
          Family.DOUBLE,
          Family.ADDRESS);

  private final TableDescription table;
  private final List<Column> columns;
  private final List<Binder> binders;
  private final List<Integer> looseParts = new ArrayList<>();
  private final boolean exact;
  private final boolean hasOneSpelling;

  PrimaryKey(TableDescription table, boolean forDataset) {
    this.table = table;
    this.columns =
        table.keyColumns().stream().filter(column -> !column.name().equals(SPELLING)).toList();
    this.binders = columns.stream().map(column -> Binder.of(column, forDataset)).toList();
    for (int i = 0; i < columns.size(); i++) {
      if (equatesDifferentTexts(columns.get(i))) {
        looseParts.add(i);
      }
    }
    this.exact = hasSpellingColumn() || (looseParts.isEmpty() && !hasPrefixes());
    this.hasOneSpelling =
        columns.stream().noneMatch(column -> FREELY_SPELLED.contains(column.type().family()));
  }

  public List<Column> columns() {
    return columns;
  }

  /** Whether the index tells all different keys apart, letter case and final spaces included. */
  public boolean isExact() {
    return exact;
  }

  public boolean hasSpellingColumn() {
    return columns.size() < table.primaryKey().size();
  }

  public boolean hasPrefixes() {
    return table.primaryKey().stream().anyMatch(part -> part.prefixLength() > 0);
  }

  /** Whether keys whose texts differ always name different rows. */
  public boolean hasOneSpelling() {
    return hasOneSpelling;
  }

  /** Binds the key's columns, in the table's order, to the start of the parameters. */
  public void bind(Key key, @Nullable Object[] parameters, int offset) {
    Row given = key.columns();
    if (given.size() != columns.size()) {
      throw mismatch();
    }
    for (int i = 0; i < binders.size(); i++) {
      parameters[offset + i] = binders.get(i).key(valueOf(given, columns.get(i)));
    }
  }

  /** A condition for one row, with {@link #matchWidth} placeholders. */
  public String match() {
    return binders.stream()
            .map(part -> part.column().quoted() + "=" + part.placeholder())
            .collect(joining(" AND "))
        + looseParts.stream()
            .map(part -> " AND " + hasBytesOfParameter(columns.get(part)))
            .collect(joining());
  }

  private static String hasBytesOfParameter(Column column) {
    return column.lossyCharset() == null
        ? "CAST(CONVERT(%s USING utf8mb4) AS BINARY)=CAST(? AS BINARY)".formatted(column.quoted())
        : "CAST(%s AS BINARY)=CAST(CONVERT(? USING %s) AS BINARY)"
            .formatted(column.quoted(), column.charset());
  }

  public int matchWidth() {
    return columns.size() + looseParts.size();
  }

  public void bindMatch(Key key, @Nullable Object[] parameters, int offset) {
    bind(key, parameters, offset);
    for (int i = 0; i < looseParts.size(); i++) {
      parameters[offset + columns.size() + i] = parameters[offset + looseParts.get(i)];
    }
  }

  /** Within ON DUPLICATE KEY UPDATE: whether the row that was found has the new row's key. */
  public String isSameRow() {
    return columns.stream()
        .map(
            column ->
                (equatesDifferentTexts(column)
                        ? "CAST(%1$s AS BINARY)=CAST(VALUES(%1$s) AS BINARY)"
                        : "%1$s=VALUES(%1$s)")
                    .formatted(column.quoted()))
        .collect(joining(" AND "));
  }

  /** The expressions that select a row's key for {@link #read}. */
  public List<String> selectList() {
    return columns.stream()
        .map(
            column ->
                column.lossyCharset() == null
                    ? ColumnReader.expression(column.type(), column.quoted())
                    : ExactValues.expression(column))
        .toList();
  }

  /** A stored key, spelled as the source spells it. */
  public Map<String, Value> read(ResultSet row) throws SQLException {
    Map<String, Value> key = new LinkedHashMap<>();
    for (Column column : columns) {
      byte[] cell = row.getBytes(key.size() + 1);
      LossyCharset lossy = column.lossyCharset();
      key.put(
          column.name(),
          lossy == null ? ColumnReader.value(column.type(), cell) : Value.of(lossy.spell(cell)));
    }
    return key;
  }

  public Value valueOf(Row key, Column column) {
    for (int i = 0; i < key.size(); i++) {
      if (key.names().get(i).equalsIgnoreCase(column.name())) {
        return key.value(i);
      }
    }
    throw mismatch();
  }

  private BadRecordException mismatch() {
    return new BadRecordException(
        columns.isEmpty()
            ? table.name() + " has no primary key; add one, or use actions that take no key"
            : "the key must have exactly the columns of the primary key of "
                + table.name()
                + ": "
                + columns.stream().map(Column::name).collect(joining(", ")));
  }

  /** Whether the collation tells all different texts apart. */
  public static boolean isExact(String collation) {
    return collation.endsWith("_nopad_bin") || collation.equals("utf8mb4_0900_bin");
  }

  private static boolean equatesDifferentTexts(Column column) {
    return column.type().family() == Family.TEXT && !isExact(String.valueOf(column.collation()));
  }
}
