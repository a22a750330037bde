package io.distributary.mysql.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ExactValues;
import io.distributary.jdbc.JsonBuffer;
import io.distributary.jdbc.KeyPredicates;
import io.distributary.jdbc.Sql;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.table.Table;
import io.distributary.mysql.value.Binder;
import io.distributary.mysql.value.SameJson;
import io.distributary.mysql.value.StoredText;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.protocol.Key;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.sink.store.Write;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Finds the puts and deletes that would change a table. Stored rows are read as the source reads
 * them and then bound like any message, so that both sides have one spelling.
 */
public final class RowComparison {
  private static final int ROWS_PER_READ = 200;

  /** What a write binds: the key's columns first. A delete has no others. */
  private record Expected(Write write, List<@Nullable Object> parameters) {}

  private record Found(List<@Nullable Object> parameters, boolean restIsDefault) {}

  private final ReplicaConnection connection;
  private final Table table;
  private final List<Column> key;
  private final JsonBuffer field = new JsonBuffer();
  private final Set<Write> differing = Collections.newSetFromMap(new IdentityHashMap<>());

  private RowComparison(ReplicaConnection connection, Table table) {
    this.connection = connection;
    this.table = table;
    this.key = table.key().columns();
  }

  public static List<Write> differing(ReplicaConnection connection, Table table, List<Write> writes)
      throws SQLException {
    boolean ofDataset = writes.stream().anyMatch(write -> write.dataset() != null);
    RowComparison comparison =
        new RowComparison(connection, ofDataset ? table.forDatasets() : table);
    for (Map.Entry<List<Column>, List<Expected>> shape : comparison.bind(writes).entrySet()) {
      List<Expected> rows = shape.getValue();
      String select = comparison.selectList(shape.getKey());
      for (int from = 0; from < rows.size(); from += ROWS_PER_READ) {
        comparison.compare(
            select,
            shape.getKey(),
            rows.subList(from, Math.min(from + ROWS_PER_READ, rows.size())));
      }
    }
    return writes.stream().filter(comparison.differing::contains).toList();
  }

  private Map<List<Column>, List<Expected>> bind(List<Write> writes) {
    TableSteps steps = new TableSteps(table);
    Map<List<Column>, List<Expected>> shapes = new LinkedHashMap<>();
    for (Write write : writes) {
      try {
        Key rowKey = Objects.requireNonNull(write.key());
        Row row = write.entity() instanceof Row given ? steps.rowToPut(write, given) : null;
        @Nullable Object[] parameters;
        if (row == null) {
          parameters = new Object[key.size()];
          table.key().bind(rowKey, parameters, 0);
        } else {
          parameters = steps.parametersOfPut(write, rowKey, row);
        }
        shapes
            .computeIfAbsent(row == null ? key : steps.columnsOfPut(row), any -> new ArrayList<>())
            .add(new Expected(write, Arrays.asList(parameters)));
      } catch (BadRecordException e) {
        differing.add(write);
      }
    }
    return shapes;
  }

  private void compare(String select, List<Column> columns, List<Expected> rows)
      throws SQLException {
    List<List<String>> keys = rows.stream().map(row -> keyTexts(row.parameters())).toList();
    Map<List<String>, Found> stored = new HashMap<>();
    connection
        .select(
            KeyPredicates.runnable(
                "SELECT %s FROM %s WHERE %s"
                    .formatted(select, table.name().quoted(), KeyPredicates.anyOf("", key, keys))),
            row -> found(row, columns))
        .forEach(found -> stored.put(keyTexts(found.parameters()), found));
    for (int i = 0; i < rows.size(); i++) {
      Expected expected = rows.get(i);
      Found found = stored.get(keys.get(i));
      boolean same =
          expected.write().entity() instanceof Row
              ? found != null && found.restIsDefault() && isSame(columns, expected, found)
              : found == null;
      if (!same) {
        differing.add(expected.write());
      }
    }
  }

  /** The columns, and then whether all others have their defaults. */
  private String selectList(List<Column> columns) throws SQLException {
    StringJoiner list = new StringJoiner(",");
    table.key().selectList().forEach(list::add);
    columns.stream().skip(key.size()).map(ExactValues::expression).forEach(list::add);
    StringJoiner defaults = new StringJoiner(" AND ").add("TRUE");
    List<Column> absent = new ArrayList<>(table.description().columns());
    absent.removeIf(c -> columns.contains(c) || c.generated() || c.autoIncrement());
    absent.removeAll(table.description().keyColumns());
    List<String> computed = absent.isEmpty() ? List.of() : columnsWithComputedDefaults();
    for (Column column : absent) {
      if (!column.hasDefault()) {
        boolean isGeometry = column.type().family() == Family.SPATIAL;
        defaults.add(isGeometry ? "LENGTH(" + column.quoted() + ")=0" : "FALSE");
      } else if (!computed.contains(column.name())) {
        defaults.add(
            "CAST(%1$s AS BINARY)<=>CAST(DEFAULT(%1$s) AS BINARY)".formatted(column.quoted()));
      }
    }
    return list.add(defaults.toString()).toString();
  }

  /** Such as CURRENT_TIMESTAMP, which would count as drift for ever. */
  private List<String> columnsWithComputedDefaults() throws SQLException {
    return Sql.query(
        connection.jdbc(),
        "SELECT COLUMN_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA=? AND TABLE_NAME=?"
            + (connection.server().mariaDb()
                ? " AND COLUMN_DEFAULT LIKE '%(%' AND LEFT(COLUMN_DEFAULT,1)<>''''"
                : " AND EXTRA LIKE '%DEFAULT_GENERATED%'"),
        row -> row.getString(1),
        table.name().db(),
        table.name().table());
  }

  private Found found(ResultSet row, List<Column> columns) throws SQLException {
    @Nullable Object[] parameters = new Object[columns.size()];
    boolean restIsDefault = row.getBoolean(columns.size() + 1);
    try {
      table.key().bind(Key.of(table.key().read(row)), parameters, 0);
      for (int i = key.size(); i < parameters.length; i++) {
        byte[] cell = row.getBytes(i + 1);
        parameters[i] = cell == null ? null : parameterThatStores(columns.get(i), cell);
      }
    } catch (BadRecordException noWriteStoresThis) {
      restIsDefault = false;
    }
    return new Found(Arrays.asList(parameters), restIsDefault);
  }

  private Object parameterThatStores(Column column, byte[] cell) {
    field.clear();
    Value entry = ExactValues.write(column, cell, field);
    Value value = Value.parse(field.take());
    Binder binder = table.binder(column.name());
    return entry == null ? binder.stored(value) : binder.exact(value, entry);
  }

  private static boolean isSame(List<Column> columns, Expected expected, Found found) {
    for (int i = 0; i < columns.size(); i++) {
      Object one = expected.parameters().get(i);
      Object other = found.parameters().get(i);
      if (!Objects.deepEquals(one, other)
          && !(one instanceof byte[] given
              && other instanceof byte[] kept
              && isRespelled(columns.get(i), given, kept))) {
        return false;
      }
    }
    return true;
  }

  /** Whether the server has only spelled the value in its own way. */
  private static boolean isRespelled(Column column, byte[] given, byte[] kept) {
    String text = new String(given, UTF_8);
    String stored = new String(kept, UTF_8);
    return switch (column.type().family()) {
      case JSON ->
          SameJson.isJson(given)
              && SameJson.isJson(kept)
              && SameJson.test(Value.parse(given), Value.parse(kept));
      case SET -> members(text).equals(members(stored));
      case ADDRESS -> text.equalsIgnoreCase(stored);
      default -> column.type().name().equals("char") && text.replaceAll(" +$", "").equals(stored);
    };
  }

  private static Set<String> members(String list) {
    return Set.copyOf(Arrays.asList(list.split(",", -1)));
  }

  private List<String> keyTexts(List<@Nullable Object> parameters) {
    List<String> texts = new ArrayList<>();
    for (int i = 0; i < key.size(); i++) {
      Object part = parameters.get(i);
      if (part instanceof StoredText text) {
        texts.add(Objects.requireNonNull(key.get(i).lossyCharset()).spell(text.stored()));
      } else if (part instanceof byte[] bytes) {
        boolean binary = key.get(i).type().family() == Family.BINARY;
        texts.add(binary ? Base64.getEncoder().encodeToString(bytes) : new String(bytes, UTF_8));
      } else {
        texts.add(
            part instanceof BigDecimal number ? number.toPlainString() : String.valueOf(part));
      }
    }
    return texts;
  }
}
