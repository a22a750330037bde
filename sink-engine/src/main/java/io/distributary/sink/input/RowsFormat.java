package io.distributary.sink.input;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Key;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.protocol.Value.Kind;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.input.PayloadReader.Payload;
import io.distributary.sink.input.TableMappers.RowWriter;
import io.distributary.sink.input.TableMappers.TableInput;
import java.util.List;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** {@code input.format=rows}: the topic is a table, the key is a row's id, a tombstone deletes. */
final class RowsFormat implements InputFormat {
  private static final List<String> DEFAULT_KEY = List.of("id");
  private static final List<String> CHANGE_EVENT = List.of("before", "after", "source", "op");

  private final PayloadReader values = new PayloadReader("value.converter");
  private final RecordKeys keys = new RecordKeys();
  private final TableMappers mappers;

  RowsFormat(TableMappers mappers) {
    this.mappers = mappers;
  }

  @Override
  public List<Message> decode(SinkRecord record) {
    Payload payload = values.readIfPresent(record.topic(), record.valueSchema(), record.value());
    Row row = payload == null ? null : row(payload);
    Payload recordKey = keys.read(record);
    TableMapper mapper = mapper(record, payload == null ? null : payload.type());
    Row given = recordKey == null ? null : columns(record, recordKey, mapper);
    if (row == null) {
      if (given == null) {
        throw new BadRecordException("a tombstone needs a key with a value for each key column");
      }
      return List.of(mapper.delete(Key.asGiven(given)));
    }
    Key key = Key.asGiven(given == null ? mapper.decodeKey(mapper.keyIn(row)) : given);
    if (given != null && mapper.target().isTable()) {
      requireAgreement(key, row, mapper);
    }
    return mapper.write(
        Action.PUT, key, mapper.withoutExcluded(row), column -> keyType(recordKey, column));
  }

  private TableMapper mapper(SinkRecord record, @Nullable DataType type) {
    Location.MySql table = new Location.MySql("", record.topic(), null);
    return mappers.of(new TableInput(record.topic(), table, type, RowWriter.APPLICATION));
  }

  private static Row row(Payload payload) {
    Row row = payload.data().row();
    if (row == null) {
      throw new BadRecordException("a row must be a JSON object, a map or a struct");
    }
    if (row.names().containsAll(CHANGE_EVENT)) {
      throw new BadRecordException("this is a change event, not a row; set input.format=debezium");
    }
    // Only the change event says whether a stored row has the value.
    String unavailable = UnavailableValues.firstIn(row);
    if (unavailable != null) {
      throw new BadRecordException(
          "the column %s holds Debezium's placeholder for a value that it could not read; send the"
                  .formatted(quote(unavailable))
              + " events unflattened, and set input.format=debezium");
    }
    return row;
  }

  /** The record's key as decoded columns, or null if it is one value and the table needs more. */
  private @Nullable Row columns(SinkRecord record, Payload recordKey, TableMapper mapper) {
    Row fields = recordKey.data().row();
    DataType type = recordKey.type();
    if (fields != null) {
      return type == null ? fields : mapper(record, type).decodeKey(fields);
    }
    List<String> names = mapper.keyColumns();
    Value value = recordKey.data().value();
    return names.size() > 1
        ? null
        : Row.of(
            names.isEmpty() ? DEFAULT_KEY : names,
            List.of(type == null ? value : SchemaEncodings.of(type, "").decode(value)));
  }

  private static String keyType(@Nullable Payload recordKey, String column) {
    DataType type = recordKey == null ? null : recordKey.type();
    if (type != null) {
      return SchemaEncodings.of(type.fields.getOrDefault(column, type), "").type();
    }
    Row fields = recordKey == null ? null : recordKey.data().row();
    Value value =
        fields != null ? fields.get(column) : recordKey == null ? null : recordKey.data().value();
    return value != null && value.kind() == Kind.NUMBER && value.isLong() ? "bigint" : "longtext";
  }

  /** A table has one place for both, so the key's value would silently replace the row's. */
  private static void requireAgreement(Key key, Row row, TableMapper mapper) {
    Row columns = key.columns();
    for (int i = 0; i < columns.size(); i++) {
      List<String> name = List.of(columns.names().get(i));
      int index = TableMapper.indexOf(name.get(0), row.names());
      Value own = columns.value(i);
      if (index < 0 || row.value(index).isNull() || row.value(index).text().equals(own.text())) {
        continue;
      }
      Row inRow =
          mapper.decodeKey(Row.of(List.of(row.names().get(index)), List.of(row.value(index))));
      if (!Key.of(inRow).equals(Key.of(Row.of(name, List.of(own))))) {
        throw new BadRecordException(
            "the row's "
                + quote(name.get(0))
                + " differs from the record's key; set "
                + SinkConfig.KEY_FIELDS
                + " to the column that the key belongs in");
      }
    }
  }
}
