package io.distributary.sink.input;

import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Key;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.protocol.Value.Kind;
import io.distributary.sink.config.TargetFormat;
import io.distributary.sink.input.PayloadReader.Payload;
import io.distributary.sink.input.TableMappers.RowWriter;
import io.distributary.sink.input.TableMappers.TableInput;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** {@code input.format=debezium}: change events, which name their table in {@code source}. */
final class DebeziumFormat implements InputFormat {
  private static final int BEFORE = 0;
  private static final int AFTER = 1;
  private static final int SOURCE = 2;

  // For a key column that the row has and its schema lacks.
  private static final String ABSENT_KEY_TYPE = "longtext";

  // Fields that only schema changes, transaction markers and notifications have.
  private static final Set<String> OTHER_EVENTS =
      Set.of("ddl", "tableChanges", "data_collections", "aggregate_type");

  private final PayloadReader values =
      new PayloadReader("value.converter", "before", "after", "source");
  private final PayloadReader keys = new PayloadReader("key.converter");

  private final TombstoneTables tombstoneTables;
  private final TableMappers mappers;

  DebeziumFormat(TableMappers mappers, TargetFormat targetFormat) {
    this.tombstoneTables = new TombstoneTables(targetFormat);
    this.mappers = mappers;
  }

  @Override
  public List<Message> decode(SinkRecord record) {

    Payload payload = values.readIfPresent(record.topic(), record.valueSchema(), record.value());
    if (payload == null) {
      return tombstone(record);
    }
    Row event = payload.data().row();
    String op = event == null ? "" : text(event, "op");
    if (op.equals("m") || (op.isEmpty() && event != null && isAboutNoRow(event))) {
      return List.of();
    }
    List<@Nullable Row> parts = payload.data().nested();
    Row origin = parts.get(SOURCE);
    if (op.isEmpty() || origin == null || text(origin, "table").isEmpty()) {
      throw new BadRecordException(
          "a Debezium change event has op and source.table, and this record has not; for plain or"
              + " flattened rows set input.format=rows");
    }
    TableInput table = tableOf(record.topic(), origin, payload.type());
    Payload recordKey = op.equals("t") ? null : key(record);
    if (recordKey != null) {
      tombstoneTables.noteEvent(record, recordKey, table, op.equals("d"));
    }
    TableMapper mapper = mappers.of(table);
    return switch (op) {
      case "r", "c" -> write(recordKey, mapper, null, parts.get(AFTER), false);
      case "u" -> write(recordKey, mapper, parts.get(BEFORE), parts.get(AFTER), true);
      case "d" -> List.of(delete(recordKey, mapper, parts.get(BEFORE)));
      case "t" -> List.of(mapper.truncate());
      default -> throw new BadRecordException("the event's op is none of r, c, u, d, t and m");
    };
  }

  private static boolean isAboutNoRow(Row event) {
    boolean isHeartbeat = event.names().equals(List.of("ts_ms"));
    return isHeartbeat || event.names().stream().anyMatch(OTHER_EVENTS::contains);
  }

  private static TableInput tableOf(String topic, Row origin, @Nullable DataType envelope) {
    String schema = text(origin, "schema");
    String connector = text(origin, "connector");
    return new TableInput(
        topic,
        new Location.MySql(
            schema.isEmpty() ? text(origin, "db") : schema, text(origin, "table"), null),
        envelope == null ? null : envelope.fields.get("after"),
        connector.equals("mysql") || connector.equals("mariadb")
            ? RowWriter.DEBEZIUM_FOR_MYSQL
            : RowWriter.OTHER_DEBEZIUM);
  }

  private List<Message> write(
      @Nullable Payload recordKey,
      TableMapper mapper,
      @Nullable Row before,
      @Nullable Row after,
      boolean isUpdate) {
    if (after == null) {
      throw new BadRecordException("the event has no row in after");
    }
    Row given = recordKey == null ? mapper.keyIn(after) : columns(recordKey);
    Row inRow = recordKey == null ? given : TableMapper.select(given.names(), after);
    if (inRow == null) {
      throw new BadRecordException(
          "the record's key has a column that the event lacks; Debezium's column filters must let"
              + " key columns through");
    }
    Key key = keyOf(inRow, mapper);
    // Debezium sends a change of its own key as a delete and a create, but it knows no key.fields.
    Row earlier =
        recordKey != null || before == null ? null : TableMapper.select(given.names(), before);
    Key old = earlier == null ? key : keyOf(earlier, mapper);
    boolean keepsKey = old.equals(key);

    Row row = mapper.withoutExcluded(after);
    String unavailable = UnavailableValues.firstIn(row);
    if (unavailable != null) {
      if (!isUpdate || !keepsKey) {
        throw lacks(unavailable, "a row with a new key has no stored value to keep");
      }
      return mapper.write(
          Action.PATCH, key, UnavailableValues.removedFrom(row), column -> ABSENT_KEY_TYPE);
    }
    List<Message> messages = mapper.write(Action.PUT, key, row, column -> ABSENT_KEY_TYPE);
    if (keepsKey) {
      return messages;
    }
    List<Message> moved = new ArrayList<>(messages);
    moved.add(moved.size() - 1, mapper.delete(old));
    return moved;
  }

  private Message delete(@Nullable Payload recordKey, TableMapper mapper, @Nullable Row before) {
    Row key =
        recordKey != null
            ? columns(recordKey)
            : mapper.keyIn(before == null ? Row.of(Map.of()) : before);
    return mapper.delete(keyOf(key, mapper));
  }

  private List<Message> tombstone(SinkRecord record) {
    Payload recordKey = key(record);
    return recordKey == null
        ? List.of()
        : List.of(delete(recordKey, mappers.of(tombstoneTables.of(record, recordKey)), null));
  }

  private static Key keyOf(Row encoded, TableMapper mapper) {
    String unavailable = UnavailableValues.firstIn(encoded);
    if (unavailable != null) {
      throw lacks(unavailable, "it is part of the key");
    }
    return Key.of(mapper.decodeKey(encoded));
  }

  private static BadRecordException lacks(String column, String whyItIsNeeded) {
    return new BadRecordException(
        "Debezium sent a placeholder for the column %s, and %s; give the table REPLICA IDENTITY"
                .formatted(BadRecordException.quote(column), whyItIsNeeded)
            + " FULL, or have Debezium's ReselectColumnsPostProcessor fetch the value");
  }

  private @Nullable Payload key(SinkRecord record) {
    return keys.readIfPresent(record.topic(), record.keySchema(), record.key());
  }

  private static Row columns(Payload recordKey) {
    Row key = recordKey.data().row();
    if (key == null) {
      throw new BadRecordException(
          "the record's key is not an object of columns, as Debezium writes it; remove the"
              + " transform that changes it");
    }
    if (key.get(TombstoneTables.TABLE_IDENTIFIER) == null) {
      return key;
    }
    Map<String, Value> fields = key.toMap();
    fields.remove(TombstoneTables.TABLE_IDENTIFIER);
    return Row.of(fields);
  }

  private static String text(Row row, String field) {
    Value value = row.get(field);
    return value == null || value.kind() != Kind.STRING ? "" : value.text();
  }
}
