package io.distributary.sink.input;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Condition;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Key;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.sink.config.ColumnSelection;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.store.TargetColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes the protocol's messages for the rows of one table in one schema, whatever their format. */
final class TableMapper {
  private final Location.MySql table;
  private final @Nullable DataType rowType;
  private final TargetColumns target;
  private final List<String> keyFields;
  private final ColumnSelection selection;
  private final Function<String, Encoding> encodings;

  private final RowDecoder rows = new RowDecoder();
  private final RowDecoder keys = new RowDecoder();
  private @Nullable Message schema;
  private List<String> schemaKey = List.of();

  TableMapper(
      Location.MySql table,
      @Nullable DataType rowType,
      TargetColumns target,
      SinkConfig config,
      Function<String, Encoding> encodings) {
    this.table = table;
    this.rowType = rowType;
    this.target = target;
    this.keyFields = config.tables().of(table.db(), table.table()).keyFields();
    this.selection = config.columnsOf(table.db(), table.table());
    this.encodings = encodings;
  }

  TargetColumns target() {
    return target;
  }

  /** The key's columns as the setting or else the target names them; perhaps none. */
  List<String> keyColumns() {
    return keyFields.isEmpty() ? target.key() : keyFields;
  }

  /** A column that the sink leaves out must not make a bad record, so it goes before decoding. */
  Row withoutExcluded(Row encoded) {
    return selection.select(encoded);
  }

  /** The named columns of a row, still encoded, or null if it lacks one. Names ignore case. */
  static @Nullable Row select(List<String> names, Row row) {
    Value[] values = new Value[names.size()];
    for (int i = 0; i < values.length; i++) {
      int index = indexOf(names.get(i), row.names());
      if (index < 0) {
        return null;
      }
      values[i] = row.value(index);
    }
    return Row.of(names, Arrays.asList(values));
  }

  static int indexOf(String column, List<String> names) {
    int index = names.indexOf(column);
    for (int i = 0; index < 0 && i < names.size(); i++) {
      index = names.get(i).equalsIgnoreCase(column) ? i : -1;
    }
    return index;
  }

  /** The key of a row whose record has none: the columns that the setting or the target names. */
  Row keyIn(Row row) {
    List<String> names = keyColumns();
    Row key = names.isEmpty() ? null : select(names, row);
    if (key == null) {
      throw new BadRecordException(
          "the record has no usable key; set "
              + SinkConfig.KEY_FIELDS
              + " to columns that every row has and that tell rows apart");
    }
    return key;
  }

  Row decodeKey(Row encoded) {
    return keys.decode(encoded, null);
  }

  /**
   * The schema, if the record has one, and then the row.
   *
   * @param keyTypes the MySQL type of a key column that the row's schema lacks
   */
  List<Message> write(Action action, Key key, Row encoded, Function<String, String> keyTypes) {
    Set<String> jsonNulls = new HashSet<>();
    Row row = rows.decode(encoded, jsonNulls);
    Message message = new Message(null, at(key), action, row, null, Set.copyOf(jsonNulls));
    if (rowType == null) {
      return List.of(message);
    }
    List<String> keyNames = key.columns().names();
    if (schema == null || !keyNames.equals(schemaKey)) {
      schema = new Message(table, Action.SCHEMA, describe(rowType, keyNames, keyTypes));
      schemaKey = keyNames;
    }
    return List.of(schema, message);
  }

  Message delete(Key key) {
    return new Message(at(key), Action.DELETE, Entity.NONE);
  }

  Message truncate() {
    return new Message(table, Action.DELETE, new Entity.Where(Condition.EVERY_ROW));
  }

  private Location at(Key key) {
    return new Location.MySql(table.db(), table.table(), key);
  }

  private Entity describe(DataType type, List<String> keyNames, Function<String, String> keyTypes) {
    Map<String, String> spellings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    type.fields.keySet().forEach(name -> spellings.putIfAbsent(name, name));
    Map<String, String> types = new LinkedHashMap<>();
    List<String> key = new ArrayList<>();
    for (String name : keyNames) {
      if (spellings.putIfAbsent(name, name) == null) {
        types.put(name, keyTypes.apply(name));
      }
      key.add(spellings.getOrDefault(name, name));
    }
    type.fields.forEach(
        (name, field) -> {
          String mysql = encodings.apply(name).type();
          // MySQL has no true type for booleans and nested values. They are left out of an index's
          // schema, since its dynamic mapping suits them better.
          boolean standsIn =
              mysql.equals("boolean") || (mysql.equals("json") && !field.type.isPrimitive());
          if (target.isTable() || !standsIn || key.contains(name)) {
            types.put(name, mysql);
          }
        });
    List<Entity.Column> columns = new ArrayList<>();
    types.forEach(
        (name, wanted) -> {
          String present = target.isTable() ? target.types().getOrDefault(name, "") : "";
          columns.add(
              new Entity.Column(
                  name, SchemaEncodings.columnType(wanted, present), !key.contains(name)));
        });
    return new Entity.TableSchema(List.copyOf(columns), List.copyOf(key));
  }

  /** Decodes rows. It looks the encodings up again only when a row has other columns. */
  private final class RowDecoder {
    private List<String> names = List.of();
    private List<Encoding> columns = List.of();
    private boolean isPlain = true;

    Row decode(Row row, @Nullable Set<String> jsonNulls) {
      if (!row.names().equals(names)) {
        columns = row.names().stream().map(encodings).toList();
        isPlain = columns.stream().allMatch(column -> column.decoding() == null);
        names = row.names();
      }
      if (isPlain) {
        return row;
      }
      Value[] values = new Value[row.size()];
      boolean changed = false;
      for (int i = 0; i < values.length; i++) {
        Value given = row.value(i);
        try {
          values[i] = columns.get(i).decode(given);
        } catch (BadRecordException e) {
          throw new BadRecordException("the column " + quote(names.get(i)) + ": " + e.getMessage());
        }
        changed = changed || !values[i].equals(given);
        if (jsonNulls != null && values[i].isNull() && !given.isNull()) {
          jsonNulls.add(names.get(i));
        }
      }
      return changed ? Row.of(row.names(), Arrays.asList(values)) : row;
    }
  }
}
