package io.distributary.source.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ColumnReader;
import io.distributary.jdbc.JsonBuffer;
import io.distributary.jdbc.TableName;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Key;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.Value;
import java.util.Arrays;
import java.util.List;

/** Rows of a table or view, copied from the server's bytes into their message. */
public final class TableRowEncoder implements RowEncoder {
  private static final byte[] PUT = "},\"action\":\"put\",\"entity\":".getBytes(UTF_8);
  private static final byte[] DELETE = "},\"action\":\"delete\"}".getBytes(UTF_8);

  private final TableName name;
  private final List<Column> columns;
  private final ColumnType[] types;
  private final int[] key;
  private final byte[] opening;
  private final byte[][] labels;
  private final boolean keyIsOneInteger;
  private final boolean holdsJson;
  private final JsonBuffer out = new JsonBuffer();

  public TableRowEncoder(TableName name, List<Column> columns, List<Column> keyColumns) {
    this.name = name;
    this.columns = columns;
    this.types = columns.stream().map(Column::type).toArray(ColumnType[]::new);
    this.key = keyColumns.stream().mapToInt(columns::indexOf).toArray();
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
            Arrays.stream(key).mapToObj(i -> columns.get(i).name()).toList()));
  }

  @Override
  public EncodedRow put(byte[][] cells) {
    out.clear();
    for (int i = 0; i < key.length; i++) {
      ColumnReader.write(types[key[i]], cells[key[i]], field(i, key[i]));
    }
    byte[] id = open(cells[key[0]]);
    out.add(PUT);
    for (int i = 0; i < types.length; i++) {
      try {
        ColumnReader.write(types[i], cells[i], field(i, i));
      } catch (BadRecordException e) {
        throw new BadRecordException("in column " + columns.get(i).name() + ", " + e.getMessage());
      }
    }
    out.add('}');
    if (holdsJson) {
      addJsonNulls(cells);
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
