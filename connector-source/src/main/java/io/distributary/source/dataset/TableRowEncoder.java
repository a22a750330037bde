package io.distributary.source.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ColumnReader;
import io.distributary.jdbc.ExactValues;
import io.distributary.jdbc.JsonBuffer;
import io.distributary.jdbc.TableName;
import io.distributary.jdbc.definition.TableDefinition;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Key;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.Value;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rows of a table or view, copied from the server's bytes into their message. */
public final class TableRowEncoder implements RowEncoder {
  /** The last column of a table that has no key. It names the row, and is no field of it. */
  public static final String ROW_KEY = TableName.STATE_PREFIX + "_row";

  private static final byte[] PUT = "},\"action\":\"put\",\"entity\":".getBytes(UTF_8);
  private static final byte[] DELETE = "},\"action\":\"delete\"}".getBytes(UTF_8);

  private final TableName name;
  private final List<Column> columns;
  private final ColumnType[] types;
  private final int[] key;
  private final int fields;
  private final byte[] opening;
  private final byte[][] labels;
  private final boolean keyIsOneInteger;
  private final boolean holdsJson;
  private final boolean[] mayNeedExact;
  private final @Nullable Value definition;
  private final JsonBuffer out = new JsonBuffer();

  public TableRowEncoder(TableName name, List<Column> columns, List<Column> keyColumns) {
    this(name, columns, keyColumns, null);
  }

  public TableRowEncoder(
      TableName name,
      List<Column> columns,
      List<Column> keyColumns,
      @Nullable TableDefinition definition) {
    this.definition = definition == null ? null : definition.json();
    this.mayNeedExact = new boolean[columns.size()];
    for (int i = 0; i < mayNeedExact.length; i++) {
      Column column = columns.get(i);
      mayNeedExact[i] = ExactValues.applyTo(column) && !keyColumns.contains(column);
    }
    this.name = name;
    this.columns = columns;
    this.types = columns.stream().map(Column::type).toArray(ColumnType[]::new);
    this.key = keyColumns.stream().mapToInt(columns::indexOf).toArray();
    this.fields = columns.size() - (columns.get(columns.size() - 1).name().equals(ROW_KEY) ? 1 : 0);
    this.opening =
        out.add("{\"location\":{\"store\":\"mysql\",\"db\":")
            .addString(name.db())
            .add(",\"table\":")
            .addString(name.table())
            .add(",\"key\":")
            .take();
    this.labels = new byte[columns.size()][];
    Arrays.setAll(labels, i -> out.addString(columns.get(i).name()).add(':').take());
    this.keyIsOneInteger = key.length == 1 && types[key[0]].family() == ColumnType.Family.INTEGER;
    this.holdsJson = Arrays.stream(types).anyMatch(type -> type.family() == ColumnType.Family.JSON);
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public String expression(Column column) {
    return ExactValues.expression(column);
  }

  @Override
  public Message schema() {
    return new Message(
        new Location.MySql(name.db(), name.table(), null),
        Action.SCHEMA,
        new Entity.TableSchema(
            columns.stream()
                .map(
                    column ->
                        new Entity.Column(column.name(), column.type().sql(), column.nullable()))
                .toList(),
            Arrays.stream(key).mapToObj(i -> columns.get(i).name()).toList(),
            definition));
  }

  @Override
  public EncodedRow put(byte[][] cells) {
    out.clear();
    for (int i = 0; i < key.length; i++) {
      ColumnReader.write(types[key[i]], cells[key[i]], field(i, key[i]));
    }
    byte[] id = open(cells[key[0]]);
    out.add(PUT);
    Map<String, Value> exact = null;
    for (int i = 0; i < fields; i++) {
      try {
        if (!mayNeedExact[i]) {
          ColumnReader.write(types[i], cells[i], field(i, i));
          continue;
        }
        Value entry = ExactValues.write(columns.get(i), cells[i], field(i, i));
        if (entry != null) {
          exact = exact == null ? new LinkedHashMap<>() : exact;
          exact.put(columns.get(i).name(), entry);
        }
      } catch (BadRecordException e) {
        throw new BadRecordException("in column " + columns.get(i).name() + ", " + e.getMessage());
      }
    }
    out.add('}');
    if (holdsJson) {
      addJsonNulls(cells);
    }
    if (exact != null) {
      out.add(",\"meta\":{\"exact\":").add(Value.of(exact).json()).add('}');
    }
    return new EncodedRow(id, out.add('}').take());
  }

  @Override
  public EncodedRow delete(List<String> texts) {
    // A row that was refused has left its beginning.
    out.clear();
    for (int i = 0; i < key.length; i++) {
      if (KeyText.isNumber(types[key[i]])) {
        field(i, key[i]).add(texts.get(i));
      } else {
        field(i, key[i]).addString(texts.get(i));
      }
    }
    byte[] id = open(texts.get(0).getBytes(UTF_8));
    return new EncodedRow(id, out.add(DELETE).take());
  }

  private JsonBuffer field(int position, int column) {
    return out.add(position == 0 ? '{' : ',').add(labels[column]);
  }

  /** Puts the location around the key's fields in the buffer, and returns its canonical text. */
  private byte[] open(byte[] firstKeyCell) {
    byte[] keyJson = out.add('}').take();
    out.add(opening).add(keyJson);
    return keyIsOneInteger
        ? firstKeyCell
        : Key.of(Value.parse(keyJson).row()).text().getBytes(UTF_8);
  }

  private void addJsonNulls(byte[][] cells) {
    boolean any = false;
    for (int i = 0; i < types.length; i++) {
      if (ColumnReader.isJsonNull(types[i], cells[i])) {
        out.add(any ? "," : ",\"json_nulls\":[").addString(columns.get(i).name());
        any = true;
      }
    }
    if (any) {
      out.add(']');
    }
  }
}
