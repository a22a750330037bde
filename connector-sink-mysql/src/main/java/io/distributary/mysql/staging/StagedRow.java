package io.distributary.mysql.staging;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.jdbc.Staging;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Expiry;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.sink.store.Write;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A document or Redis key, and what its own store would make of a write to it.
 *
 * @param isString whether it is a Redis string; else the value is a JSON object
 */
public record StagedRow(boolean isString, Value value, @Nullable Long expireAt) {
  /** Null stands for no row. Throws BadRecordException. */
  public static @Nullable StagedRow after(@Nullable StagedRow before, Write write, long nowMs) {
    if (write.action() == Action.DELETE) {
      return null;
    }
    if (write.target().holds() == StoreKind.ES) {
      return document(before, write);
    }
    StagedRow after = redisKey(living(before, nowMs), write);
    // Redis has no empty hash.
    boolean empty =
        after != null
            && !after.isString
            && after.value.row().toMap().values().stream().allMatch(Value::isNull);
    return empty ? null : living(after, nowMs);
  }

  static @Nullable StagedRow living(@Nullable StagedRow row, long nowMs) {
    return row == null || (row.expireAt != null && row.expireAt <= nowMs) ? null : row;
  }

  /** In the order of {@link Staging#columns}. */
  public @Nullable Object[] parameters(StoreKind holds, String id) {
    byte[] key = id.getBytes(UTF_8);
    byte[] json =
        Arrays.copyOfRange(value.array(), value.offset(), value.offset() + value.length());
    byte[] type = (isString ? Staging.STRING : Staging.HASH).getBytes(UTF_8);
    return holds == StoreKind.ES
        ? new @Nullable Object[] {key, json}
        : new @Nullable Object[] {key, type, json, expireAt};
  }

  private static @Nullable StagedRow document(@Nullable StagedRow before, Write write) {
    Row row = (Row) write.entity();
    if (write.action() == Action.PUT) {
      return new StagedRow(false, row.json(), null);
    }
    if (before == null) {
      return null;
    }
    Map<String, Value> fields = before.fields();
    fields.putAll(row.toMap());
    return new StagedRow(false, Value.of(fields), null);
  }

  private static @Nullable StagedRow redisKey(@Nullable StagedRow before, Write write) {
    Entity entity = write.entity();
    if (write.overwrites()) {
      return entity instanceof Entity.Text text
          ? new StagedRow(true, text.value(), expiry(write, null))
          : new StagedRow(false, ((Row) entity).json(), expiry(write, null));
    }
    if (before == null && write.action() != Action.HSET) {
      return null;
    }
    if (before != null && write.action() == Action.EXPIRE) {
      return new StagedRow(before.isString, before.value, expiry(write, null));
    }
    if (before != null && before.isString && write.action() == Action.PATCH) {
      return new StagedRow(
          true, patched(before.value, (Row) entity), expiry(write, before.expireAt));
    }
    Map<String, Value> fields = before == null ? new LinkedHashMap<>() : before.fields();
    Long kept = before == null ? null : before.expireAt;
    if (entity instanceof Entity.FieldNames removed) {
      removed.names().forEach(fields::remove);
      return new StagedRow(false, Value.of(fields), kept);
    }
    fields.putAll(((Row) entity).toMap());
    return new StagedRow(false, Value.of(fields), expiry(write, kept));
  }

  /** A string that holds a JSON object can be patched. */
  private static Value patched(Value string, Row patch) {
    Map<String, Value> fields = new StagedRow(false, Value.parse(string.utf8()), null).fields();
    fields.putAll(patch.toMap());
    return Value.of(Value.of(fields).json());
  }

  private Map<String, Value> fields() {
    if (isString || value.kind() != Value.Kind.OBJECT) {
      throw new BadRecordException("the key holds a string, which has no fields; delete it first");
    }
    return value.row().toMap();
  }

  private static @Nullable Long expiry(Write write, @Nullable Long otherwise) {
    if (write.expiry() == null) {
      return otherwise;
    }
    return write.expiry() instanceof Expiry.At at ? at.epochMs() : null;
  }
}
