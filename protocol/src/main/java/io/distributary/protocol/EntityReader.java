package io.distributary.protocol;

import static io.distributary.protocol.BadRecordException.quote;

import com.fasterxml.jackson.core.JsonToken;
import io.distributary.protocol.Value.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gives an entity its action's shape, and checks that both suit the location. */
final class EntityReader {
  private static final String ENTITY = "entity";

  private EntityReader() {}

  static Entity read(Location location, Action action, @Nullable Row given) {
    checkLocation(location, action);
    boolean takesNone =
        switch (action) {
          case EXPIRE, SNAPSHOT_END -> true;
          case DELETE -> location.rowId() != null;
          case SCHEMA -> location instanceof Location.Redis && (given == null || given.size() == 0);
          default -> false;
        };
    if (takesNone) {
      if (given != null && given.size() > 0) {
        throw new BadRecordException(action.text() + " at this location takes no entity");
      }
      return Entity.NONE;
    }
    if (given == null) {
      throw new BadRecordException(
          action == Action.DELETE
              ? "delete needs location.key, or an entity with where"
              : action.text() + " needs an entity");
    }
    return switch (action) {
      case PUT, PATCH -> row(location, given);
      case DELETE -> new Entity.Where(where(new StrictObject(ENTITY, given, "where")));
      case SCHEMA -> location instanceof Location.Es ? indexSchema(given) : tableSchema(given);
      case INSERT, REPLACE -> rows(given);
      case UPDATE -> update(given);
      case SQL -> template(given);
      case SET -> new Entity.Text(new StrictObject(ENTITY, given, "value").required("value"));
      case HSET -> filled(new StrictObject(ENTITY, given, "fields"), "fields");
      case HDEL ->
          new Entity.FieldNames(someNames(new StrictObject(ENTITY, given, "fields"), "fields"));
      case SADD, SREM, ZADD, ZREM -> MembersReader.read(action, given);
      case SNAPSHOT_BEGIN -> snapshotBegin(given);
      case HEARTBEAT ->
          new Entity.Heartbeat(new StrictObject(ENTITY, given, "generation").count("generation"));
      case EXPIRE, SNAPSHOT_END -> Entity.NONE;
    };
  }

  private static void checkLocation(Location location, Action action) {
    if (!action.isFor(location.store())) {
      throw new BadRecordException(
          action.text() + " is no action of the store " + StrictObject.lower(location.store()));
    }
    boolean namesRow = location.rowId() != null;
    boolean needsRow =
        switch (action) {
          case PUT, PATCH, SET, HSET, HDEL, SADD, SREM, ZADD, ZREM, EXPIRE -> true;
          case DELETE -> namesRow || !(location instanceof Location.MySql);
          case SCHEMA -> namesRow && location instanceof Location.Redis;
          default -> false;
        };
    if (needsRow != namesRow) {
      throw new BadRecordException(
          action.text()
              + (needsRow ? " needs location." : " takes no location.")
              + (location instanceof Location.Es ? "id" : "key"));
    }
  }

  private static Row row(Location location, Row row) {
    if (location instanceof Location.MySql table && table.key() != null) {
      table.key().requireAgreement(row);
    }
    return row;
  }

  private static Entity indexSchema(Row given) {
    StrictObject fields = new StrictObject(ENTITY, given, "mappings", "settings");
    return new Entity.IndexSchema(
        fields.optional("mappings", Kind.OBJECT), fields.optional("settings", Kind.OBJECT));
  }

  private static Entity tableSchema(Row given) {
    StrictObject fields = new StrictObject(ENTITY, given, "columns", "key");
    List<Entity.Column> columns = new ArrayList<>();
    for (Value item : fields.required("columns", Kind.ARRAY).items()) {
      Row row = StrictObject.expect("each of entity.columns", item, Kind.OBJECT).row();
      StrictObject column = new StrictObject("column", row, "name", "type", "nullable");
      Value nullable = column.optional("nullable", Kind.BOOLEAN);
      columns.add(
          new Entity.Column(
              column.name("name"), column.name("type"), nullable == null || nullable.isTrue()));
    }
    Map<String, String> spellings = distinct(columns.stream().map(Entity.Column::name).toList());
    List<String> key = new ArrayList<>();
    for (String name : someNames(fields, "key")) {
      String column = spellings.get(name);
      if (column == null) {
        throw new BadRecordException("the key column " + quote(name) + " is not in entity.columns");
      }
      key.add(column);
    }
    distinct(key);
    return new Entity.TableSchema(List.copyOf(columns), List.copyOf(key));
  }

  private static Entity rows(Row given) {
    StrictObject fields = new StrictObject(ENTITY, given, "columns", "rows");
    List<String> columns = someNames(fields, "columns");
    distinct(columns);
    Value rows = fields.required("rows", Kind.ARRAY);
    Slices cells = new Slices(rows.array());
    return JsonCursor.read(
        rows.array(),
        rows.offset(),
        rows.offset() + rows.length(),
        in -> {
          for (int n = 1; in.parser.nextToken() != JsonToken.END_ARRAY; n++) {
            if (!in.parser.isExpectedStartArrayToken()
                || cells.addItems(in).size() != (long) n * columns.size()) {
              throw new BadRecordException(
                  "row " + n + " is not an array of " + columns.size() + " values, one a column");
            }
          }
          return new Entity.Rows(columns, cells);
        });
  }

  private static Entity update(Row given) {
    StrictObject fields = new StrictObject(ENTITY, given, "set", "where");
    return new Entity.Update(filled(fields, "set"), where(fields));
  }

  private static Entity template(Row given) {
    StrictObject fields = new StrictObject(ENTITY, given, "template", "params");
    Value params = fields.optional("params", Kind.ARRAY);
    return new Entity.Template(
        fields.name("template"), params == null ? List.of() : params.items());
  }

  private static Entity snapshotBegin(Row given) {
    StrictObject fields = new StrictObject(ENTITY, given, "generation", "partitions", "server");
    long partitions = fields.count("partitions");
    if (partitions == 0 || partitions > Integer.MAX_VALUE) {
      throw new BadRecordException("entity.partitions is no partition count");
    }
    Value server = fields.optional("server", Kind.STRING);
    return new Entity.SnapshotBegin(
        fields.count("generation"), (int) partitions, server == null ? "" : server.text());
  }

  private static Condition where(StrictObject fields) {
    return ConditionReader.read(fields.required("where", Kind.OBJECT));
  }

  private static Row filled(StrictObject fields, String field) {
    Row row = fields.required(field, Kind.OBJECT).row();
    requireSome(row.names(), field);
    return row;
  }

  private static List<String> someNames(StrictObject fields, String field) {
    return requireSome(fields.names(field), field);
  }

  private static List<String> requireSome(List<String> names, String field) {
    if (names.isEmpty()) {
      throw new BadRecordException("entity." + field + " is empty");
    }
    return names;
  }

  /** Maps a column's name in any letter case to the name as given. */
  private static Map<String, String> distinct(List<String> columns) {
    Map<String, String> spellings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String column : columns) {
      if (spellings.put(column, column) != null) {
        throw new BadRecordException("the column " + quote(column) + " is repeated");
      }
    }
    return spellings;
  }
}
