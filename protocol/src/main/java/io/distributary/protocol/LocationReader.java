package io.distributary.protocol;

import static io.distributary.protocol.BadRecordException.quote;

import com.fasterxml.jackson.core.JsonToken;
import io.distributary.protocol.Value.Kind;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads locations in the message's one pass. Neighbouring messages share their name strings. */
final class LocationReader {
  private static final List<String> FIELDS = List.of("store", "db", "table", "key", "index", "id");
  private static final int STORE = 0;
  private static final int DB = 1;
  private static final int TABLE = 2;
  private static final int KEY = 3;
  private static final int INDEX = 4;
  private static final int ID = 5;

  private final FieldOrder order = new FieldOrder("location", FIELDS);
  private final RowReader keys = new RowReader();
  private final @Nullable Value[] lastValues = new Value[FIELDS.size()];
  private final String[] lastNames = new String[FIELDS.size()];

  Location read(Json in) throws IOException {
    if (!in.parser.isExpectedStartObjectToken()) {
      throw new BadRecordException("location must be a JSON object");
    }
    @Nullable Value[] values = new Value[FIELDS.size()];
    Row keyColumns = null;
    int seen = 0;
    int given = 0;
    for (int field; (field = order.next(in, seen)) != FieldOrder.END; ) {
      seen |= 1 << field;
      JsonToken token = in.parser.nextToken();
      if (token == JsonToken.VALUE_NULL) {
        continue;
      }
      given |= 1 << field;
      if (field == KEY && token == JsonToken.START_OBJECT) {
        keyColumns = keys.read(in);
        values[KEY] = keyColumns.json();
      } else {
        values[field] = in.value();
      }
    }
    String store = name(values, STORE);
    switch (Fields.keyword(store)) {
      case "mysql" -> {
        allowOnly(given, store, 1 << DB | 1 << TABLE | 1 << KEY);
        if (keyColumns == null && values[KEY] != null) {
          throw new BadRecordException("location.key must be an object of primary-key columns");
        }
        Key key = keyColumns == null ? null : Key.of(keyColumns);
        return new Location.MySql(name(values, DB), name(values, TABLE), key);
      }
      case "redis" -> {
        allowOnly(given, store, 1 << DB | 1 << KEY);
        return new Location.Redis(redisDb(values[DB]), id("location.key", values[KEY]));
      }
      case "es" -> {
        allowOnly(given, store, 1 << INDEX | 1 << ID);
        return new Location.Es(name(values, INDEX), id("location.id", values[ID]));
      }
      default ->
          throw new BadRecordException(
              "unknown store " + quote(store) + "; use mysql, redis or es");
    }
  }

  private String name(@Nullable Value[] values, int field) {
    Value value = values[field];
    if (value == null) {
      throw new BadRecordException("location." + FIELDS.get(field) + " is missing");
    }
    if (!value.equals(lastValues[field])) {
      lastNames[field] = Fields.name("location." + FIELDS.get(field), value);
      lastValues[field] = value;
    }
    return lastNames[field];
  }

  private static void allowOnly(int given, String store, int allowed) {
    int others = given & ~(allowed | 1 << STORE);
    if (others != 0) {
      String field = FIELDS.get(Integer.numberOfTrailingZeros(others));
      throw new BadRecordException("a location in " + quote(store) + " has no " + field);
    }
  }

  private static int redisDb(@Nullable Value value) {
    long db = value == null ? 0 : Fields.count("location.db", value);
    if (db > Integer.MAX_VALUE) {
      throw new BadRecordException("location.db is no Redis database number");
    }
    return (int) db;
  }

  private static @Nullable String id(String what, @Nullable Value value) {
    if (value == null) {
      return null;
    }
    return value.kind() == Kind.NUMBER ? Key.part(what, value) : Fields.name(what, value);
  }
}
