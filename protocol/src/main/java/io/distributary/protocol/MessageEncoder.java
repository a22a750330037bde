package io.distributary.protocol;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes messages, with {@code origin} first so that a sink can skip the rest. */
public final class MessageEncoder {
  private MessageEncoder() {}

  public static byte[] encode(Message message) {
    Map<String, @Nullable Object> meta =
        object(Message.IDENTITY, message.identity(), Message.WITHHELD, message.withheld());
    if (message.entity() instanceof Entity.TableSchema table && table.definition() != null) {
      meta.put(Message.DEFINITION, table.definition());
    }
    return encode(message, meta.isEmpty() ? null : meta);
  }

  static byte[] encode(Message message, @Nullable Object meta) {
    Map<String, @Nullable Object> fields =
        object(
            "origin", origin(message.origin()),
            "location", location(message.location()),
            "action", message.action().text(),
            "entity", entity(message.action(), message.entity()),
            "json_nulls", message.jsonNulls().isEmpty() ? null : new TreeSet<>(message.jsonNulls()),
            "meta", meta);
    if (message.expiry() instanceof Expiry.After after) {
      fields.put("ttl_ms", after.ms());
    } else if (message.expiry() != null) {
      fields.put("expire_at", message.expiry() instanceof Expiry.At at ? at.epochMs() : null);
    }
    return JsonOutput.write(fields);
  }

  private static @Nullable Object origin(@Nullable Origin origin) {
    return origin == null
        ? null
        : object(
            "dataset", origin.dataset(),
            "epoch", origin.epoch(),
            "seq", origin.seq(),
            "snapshot", origin.isFlagged() ? origin.snapshot() : null,
            "ts", origin.ts() == Origin.NONE ? null : origin.ts());
  }

  private static Object location(Location location) {
    String store = StrictObject.lower(location.store());
    if (location instanceof Location.MySql table) {
      Row key = table.key() == null ? null : table.key().columns();
      return object("store", store, "db", table.db(), "table", table.table(), "key", key);
    }
    if (location instanceof Location.Redis redis) {
      return object("store", store, "db", redis.db() == 0 ? null : redis.db(), "key", redis.key());
    }
    return object(
        "store", store, "index", ((Location.Es) location).index(), "id", location.rowId());
  }

  private static @Nullable Object entity(Action action, Entity entity) {
    if (entity instanceof Row row) {
      return action == Action.HSET ? object("fields", row) : row;
    } else if (entity instanceof Entity.Rows rows) {
      List<List<Value>> cells = IntStream.range(0, rows.count()).mapToObj(rows::row).toList();
      return object("columns", rows.columns(), "rows", cells);
    } else if (entity instanceof Entity.Update update) {
      return object("set", update.set(), "where", condition(update.where()));
    } else if (entity instanceof Entity.Where where) {
      return object("where", condition(where.condition()));
    } else if (entity instanceof Entity.Template template) {
      return object("template", template.sql(), "params", template.params());
    } else if (entity instanceof Entity.FieldNames fields) {
      return object("fields", fields.names());
    } else if (entity instanceof Entity.Members members) {
      return object(
          "members",
          action == Action.ZADD ? members.scores() : List.copyOf(members.scores().keySet()),
          "replace",
          members.replaces() ? true : null);
    } else if (entity instanceof Entity.IndexSchema schema) {
      return object("mappings", schema.mappings(), "settings", schema.settings());
    }
    // The other records' components are named as the protocol's fields are.
    return entity instanceof Entity.None ? null : entity;
  }

  private static Object condition(Condition condition) {
    if (condition instanceof Condition.And and) {
      return object("and", and.parts().stream().map(MessageEncoder::condition).toList());
    } else if (condition instanceof Condition.Or or) {
      return object("or", or.parts().stream().map(MessageEncoder::condition).toList());
    } else if (condition instanceof Condition.Not not) {
      return object("not", condition(not.part()));
    } else if (condition instanceof Condition.Comparison comparison) {
      Object operand =
          switch (comparison.operator()) {
            case IN, BETWEEN -> comparison.operands();
            default -> comparison.operands().get(0);
          };
      return object(
          StrictObject.lower(comparison.operator()), object(comparison.column(), operand));
    }
    return object();
  }

  /** From names and values in turn, leaving out the null values. */
  private static Map<String, @Nullable Object> object(@Nullable Object... namesAndValues) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      if (namesAndValues[i + 1] != null) {
        fields.put(String.valueOf(namesAndValues[i]), namesAndValues[i + 1]);
      }
    }
    return fields;
  }
}
