package io.distributary.protocol;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Builds messages for Java producers, each with the Kafka key that keeps it in order. Values are
 * any that {@link Value#of} takes.
 */
public final class Messages {
  private Messages() {}

  /** For a table that is written only by key. Its rows spread over the topic's partitions. */
  public static TableRows rows(String db, String table) {
    return new TableRows(db, table);
  }

  /** For a table that gets any action. All its messages share a partition, and so an order. */
  public static Table table(String db, String table) {
    return new Table(db, table);
  }

  public static RedisKey redis(String key) {
    return redis(0, key);
  }

  public static RedisKey redis(int db, String key) {
    return new RedisKey(new Location.Redis(db, key), key);
  }

  public static Index index(String index) {
    return new Index(index);
  }

  private static Outgoing outgoing(String key, Location location, Action action, Entity entity) {
    return new Outgoing(key, new Message(location, action, entity), null);
  }

  private static List<Value> values(List<?> values) {
    return values.stream().map(Value::of).toList();
  }

  /** The actions on one row of a table, and its schema. */
  public static sealed class TableRows permits Table {
    private final String db;
    private final String table;

    private TableRows(String db, String table) {
      this.db = db;
      this.table = table;
    }

    public Outgoing put(Map<String, ?> key, Map<String, ?> row) {
      return message(Key.of(key), Action.PUT, Row.of(row));
    }

    public Outgoing patch(Map<String, ?> key, Map<String, ?> fields) {
      return message(Key.of(key), Action.PATCH, Row.of(fields));
    }

    public Outgoing delete(Map<String, ?> key) {
      return message(Key.of(key), Action.DELETE, Entity.NONE);
    }

    /** Send it to each partition that will get rows. */
    public Outgoing schema(List<Entity.Column> columns, List<String> key) {
      return message(null, Action.SCHEMA, new Entity.TableSchema(columns, key));
    }

    Outgoing message(@Nullable Key key, Action action, Entity entity) {
      String kafkaKey = key == null || this instanceof Table ? db + "." + table : key.text();
      return outgoing(kafkaKey, new Location.MySql(db, table, key), action, entity);
    }
  }

  /** Every action on a table. */
  public static final class Table extends TableRows {
    private Table(String db, String table) {
      super(db, table);
    }

    public Outgoing insert(List<String> columns, List<? extends List<?>> rows) {
      return message(null, Action.INSERT, cells(columns, rows));
    }

    public Outgoing replace(List<String> columns, List<? extends List<?>> rows) {
      return message(null, Action.REPLACE, cells(columns, rows));
    }

    public Outgoing update(Map<String, ?> set, Condition where) {
      return message(null, Action.UPDATE, new Entity.Update(Row.of(set), where));
    }

    public Outgoing deleteWhere(Condition where) {
      return message(null, Action.DELETE, new Entity.Where(where));
    }

    public Outgoing sql(String template, @Nullable Object... params) {
      return message(
          null, Action.SQL, new Entity.Template(template, values(Arrays.asList(params))));
    }

    private static Entity cells(List<String> columns, List<? extends List<?>> rows) {
      List<Value> cells = new ArrayList<>();
      for (List<?> row : rows) {
        if (row.size() != columns.size()) {
          throw new BadRecordException("each row must have " + columns.size() + " values");
        }
        cells.addAll(values(row));
      }
      if (columns.isEmpty()) {
        throw new BadRecordException("entity.columns is empty");
      }
      return new Entity.Rows(columns, cells);
    }
  }

  /** Every action on a Redis key. */
  public static final class RedisKey {
    private final Location location;
    private final String key;

    private RedisKey(Location location, String key) {
      this.location = location;
      this.key = key;
    }

    public Outgoing put(Map<String, ?> row) {
      return outgoing(key, location, Action.PUT, Row.of(row));
    }

    public Outgoing patch(Map<String, ?> fields) {
      return outgoing(key, location, Action.PATCH, Row.of(fields));
    }

    public Outgoing delete() {
      return outgoing(key, location, Action.DELETE, Entity.NONE);
    }

    public Outgoing set(String value) {
      return outgoing(key, location, Action.SET, new Entity.Text(Value.of(value)));
    }

    public Outgoing hset(Map<String, ?> fields) {
      return outgoing(key, location, Action.HSET, Row.of(fields));
    }

    public Outgoing hdel(String... fields) {
      return outgoing(key, location, Action.HDEL, new Entity.FieldNames(List.of(fields)));
    }

    public Outgoing sadd(String... members) {
      return members(Action.SADD, List.of(members), false);
    }

    /** Makes the key a set of just these members. */
    public Outgoing replaceSet(String... members) {
      return members(Action.SADD, List.of(members), true);
    }

    public Outgoing srem(String... members) {
      return members(Action.SREM, List.of(members), false);
    }

    public Outgoing zadd(Map<String, ? extends Number> scores) {
      return members(Action.ZADD, scores, false);
    }

    /** Makes the key a sorted set of just these members. */
    public Outgoing replaceSortedSet(Map<String, ? extends Number> scores) {
      return members(Action.ZADD, scores, true);
    }

    public Outgoing zrem(String... members) {
      return members(Action.ZREM, List.of(members), false);
    }

    private Outgoing members(Action action, Object members, boolean replaces) {
      Entity entity = Entity.Members.of(Value.of(members), action == Action.ZADD, replaces);
      return outgoing(key, location, action, entity);
    }

    public Outgoing expireAt(Instant when) {
      return persist().expiringAt(when);
    }

    public Outgoing expireAfter(Duration ttl) {
      return persist().expiringAfter(ttl);
    }

    /** Removes the key's expiry. */
    public Outgoing persist() {
      return outgoing(key, location, Action.EXPIRE, Entity.NONE).with(Expiry.NEVER, Set.of());
    }
  }

  /** Every action on an index. */
  public static final class Index {
    private final String index;

    private Index(String index) {
      this.index = index;
    }

    public Outgoing put(String id, Map<String, ?> document) {
      return outgoing(id, new Location.Es(index, id), Action.PUT, Row.of(document));
    }

    public Outgoing patch(String id, Map<String, ?> fields) {
      return outgoing(id, new Location.Es(index, id), Action.PATCH, Row.of(fields));
    }

    public Outgoing delete(String id) {
      return outgoing(id, new Location.Es(index, id), Action.DELETE, Entity.NONE);
    }

    /** Send it to each partition that will get documents. */
    public Outgoing schema(Map<String, ?> mappings, Map<String, ?> settings) {
      Entity schema = new Entity.IndexSchema(Value.of(mappings), Value.of(settings));
      return outgoing(index, new Location.Es(index, null), Action.SCHEMA, schema);
    }
  }
}
