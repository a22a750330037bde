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
 * @param type a document counts as a hash
 * @param stored the JSON, unless {@code members} has taken its place
 */
public record StagedRow(
    String type, Value stored, @Nullable StagedMembers members, @Nullable Long expireAt) {
  StagedRow(String type, Value stored, @Nullable Long expireAt) {
    this(type, stored, null, expireAt);
  }

  Value value() {
    return members == null ? stored : members.json();
  }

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
            && after.type.equals(Staging.HASH)
            && after.stored.row().toMap().values().stream().allMatch(Value::isNull);
    return empty ? null : living(after, nowMs);
  }

  static @Nullable StagedRow living(@Nullable StagedRow row, long nowMs) {
    return row == null || (row.expireAt != null && row.expireAt <= nowMs) ? null : row;
  }

  /** In the order of {@link Staging#columns}. */
  public @Nullable Object[] parameters(StoreKind holds, String id) {
    byte[] key = id.getBytes(UTF_8);
    Value value = value();
    byte[] json =
        Arrays.copyOfRange(value.array(), value.offset(), value.offset() + value.length());
    return holds == StoreKind.ES
        ? new @Nullable Object[] {key, json}
        : new @Nullable Object[] {key, type.getBytes(UTF_8), json, expireAt};
  }

  private static @Nullable StagedRow document(@Nullable StagedRow before, Write write) {
    Row row = (Row) write.entity();
    if (write.action() == Action.PUT) {
      return new StagedRow(Staging.HASH, row.json(), null);
    }
    if (before == null) {
      return null;
    }
    Map<String, Value> fields = before.fields();
    fields.putAll(row.toMap());
    return new StagedRow(Staging.HASH, Value.of(fields), null);
  }

  private static @Nullable StagedRow redisKey(@Nullable StagedRow before, Write write) {
    Entity entity = write.entity();
    if (entity instanceof Entity.Members edit) {
      return withMembers(edit.replaces() ? null : before, write, edit);
    }
    if (write.overwrites()) {
      return entity instanceof Entity.Text text
          ? new StagedRow(Staging.STRING, text.value(), expiry(write, null))
          : new StagedRow(Staging.HASH, ((Row) entity).json(), expiry(write, null));
    }
    if (before == null && write.action() != Action.HSET) {
      return null;
    }
    if (before != null && write.action() == Action.EXPIRE) {
      return new StagedRow(before.type, before.stored, before.members, expiry(write, null));
    }
    if (before != null && before.type.equals(Staging.STRING) && write.action() == Action.PATCH) {
      return new StagedRow(
          Staging.STRING, patched(before.stored, (Row) entity), expiry(write, before.expireAt));
    }
    Map<String, Value> fields = before == null ? new LinkedHashMap<>() : before.fields();
    Long kept = before == null ? null : before.expireAt;
    if (entity instanceof Entity.FieldNames removed) {
      removed.names().forEach(fields::remove);
      return new StagedRow(Staging.HASH, Value.of(fields), kept);
    }
    fields.putAll(((Row) entity).toMap());
    return new StagedRow(Staging.HASH, Value.of(fields), expiry(write, kept));
  }

  private static @Nullable StagedRow withMembers(
      @Nullable StagedRow before, Write write, Entity.Members edit) {
    String type = StagedMembers.typeFor(write.action());
    if (before != null && !before.type.equals(type)) {
      throw new BadRecordException(
          "the key holds a %s, not a %s; delete it first".formatted(before.type, type));
    }
    StagedMembers members =
        before == null
            ? new StagedMembers(type)
            : before.members == null ? new StagedMembers(type, before.stored) : before.members;
    members.apply(write.action(), edit);
    Long kept = before == null ? null : before.expireAt;
    boolean removes = write.action() == Action.SREM || write.action() == Action.ZREM;
    return members.isEmpty()
        ? null
        : new StagedRow(type, Value.NULL, members, removes ? kept : expiry(write, kept));
  }

  /** A string that holds a JSON object can be patched. */
  private static Value patched(Value string, Row patch) {
    Map<String, Value> fields =
        new StagedRow(Staging.HASH, Value.parse(string.utf8()), null).fields();
    fields.putAll(patch.toMap());
    return Value.of(Value.of(fields).json());
  }

  private Map<String, Value> fields() {
    if (!type.equals(Staging.HASH) || stored.kind() != Value.Kind.OBJECT) {
      throw new BadRecordException(
          "the key holds a " + type + ", which has no fields; delete it first");
    }
    return stored.row().toMap();
  }

  private static @Nullable Long expiry(Write write, @Nullable Long otherwise) {
    if (write.expiry() == null) {
      return otherwise;
    }
    return write.expiry() instanceof Expiry.At at ? at.epochMs() : null;
  }
}
