package io.distributary.redis.plan;

import static redis.clients.jedis.Protocol.Command.HDEL;
import static redis.clients.jedis.Protocol.Command.HSET;
import static redis.clients.jedis.Protocol.Command.PERSIST;
import static redis.clients.jedis.Protocol.Command.PEXPIREAT;
import static redis.clients.jedis.Protocol.Command.SADD;
import static redis.clients.jedis.Protocol.Command.SET;
import static redis.clients.jedis.Protocol.Command.SREM;
import static redis.clients.jedis.Protocol.Command.UNLINK;
import static redis.clients.jedis.Protocol.Command.ZADD;
import static redis.clients.jedis.Protocol.Command.ZREM;

import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Expiry;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.config.RowSettings.ValueFormat;
import io.distributary.redis.layout.RowFormat;
import io.distributary.redis.layout.Scores;
import io.distributary.redis.plan.KeyChange.Guard;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.commands.ProtocolCommand;

/**
 * Turns the writes to one key into commands. It follows the key's type from write to write, so that
 * what Redis would refuse is known before anything is sent.
 *
 * <p>It does not know when an edit empties the key. So the engine ends a batch between two edits
 * that need different types.
 */
final class KeyEditor {
  static final String STRING = "string";
  static final String NONE = "none";
  private static final String HASH = "hash";
  static final String UNSORTED = "set";
  private static final String SORTED = "zset";

  private final byte[] key;
  private final long nowMs;
  private final List<RedisCommand> commands = new ArrayList<>(2);
  private String type;
  private byte @Nullable [] string;
  private ProtocolCommand runCommand = SADD;
  private List<String> run = List.of();
  private boolean onlyEditsMembers = true;
  private boolean replaced;
  private Guard guard = Guard.ANYTHING;

  /**
   * Starts from what Redis holds.
   *
   * @param string the key's value, if it is a string that gets patched
   */
  KeyEditor(byte[] key, long nowMs, String type, byte @Nullable [] string) {
    this.key = key;
    this.nowMs = nowMs;
    this.type = type;
    this.string = string;
  }

  List<RedisCommand> commands() {
    endRun();
    return commands;
  }

  /** Whether the commands only add and remove members, so that they may be made twice. */
  boolean onlyEditsMembers() {
    return onlyEditsMembers;
  }

  /** What the commands rely on. */
  Guard guard() {
    return guard;
  }

  /**
   * Adds a write's commands.
   *
   * @throws BadRecordException having added none
   */
  void apply(Write write, RowFormat format) {
    if (format.layout().collection() != null) {
      editRow(write, format);
      return;
    }
    Expiry expiry = format.expiry(write, nowMs);
    if (write.entity() instanceof Entity.Members members) {
      editMembers(write.action(), members);
      if (expiry == null) {
        return;
      }
    }
    endRun();
    onlyEditsMembers = false;
    if (!(write.entity() instanceof Entity.Members)) {
      editValue(write, format);
    }
    expire(expiry);
  }

  private void editValue(Write write, RowFormat format) {
    if (write.overwrites()) {
      overwrite(write, format);
    } else if (write.action() == Action.PATCH && string != null) {
      patchJson(string, (Row) write.entity());
    } else if (write.action() != Action.EXPIRE) {
      editHash(write, format);
    }
  }

  private void expire(@Nullable Expiry expiry) {
    if (expiry instanceof Expiry.At at) {
      if (at.epochMs() <= nowMs) {
        become(NONE, null, new RedisCommand(UNLINK, key));
      } else {
        commands.add(new RedisCommand(PEXPIREAT, key, at.epochMs()));
      }
    } else if (expiry != null) {
      commands.add(new RedisCommand(PERSIST, key));
    }
  }

  /** For a row that is a member. */
  private void editRow(Write write, RowFormat format) {
    boolean sorted = format.layout().collection() == ValueFormat.ZSET;
    String needed = sorted ? SORTED : UNSORTED;
    if (write.expiry() instanceof Expiry.At) {
      throw new BadRecordException("the row is a member of a set, and so cannot expire");
    }
    if (write.action() == Action.PATCH && !format.givesScore((Row) write.entity())) {
      return;
    }
    Double score = format.score(write);
    if (score == null && !type.equals(needed) && !type.equals(NONE)) {
      return;
    }
    require(needed, write.action());
    addToRun(sorted, format.layout().member(Objects.requireNonNull(write.id())), score);
  }

  /** Edits of one kind in a row become one wide command. A null score removes the member. */
  private void addToRun(boolean sorted, String member, @Nullable Double score) {
    ProtocolCommand command = score == null ? (sorted ? ZREM : SREM) : (sorted ? ZADD : SADD);
    if (run.isEmpty() || !command.equals(runCommand)) {
      endRun();
      runCommand = command;
      run = new ArrayList<>(2);
    }
    if (sorted && score != null) {
      run.add(Scores.text(score));
    }
    run.add(member);
  }

  private void endRun() {
    if (!run.isEmpty()) {
      add(runCommand, run);
      run = List.of();
    }
  }

  private void editMembers(Action action, Entity.Members members) {
    boolean sorted = action == Action.ZADD || action == Action.ZREM;
    if (members.replaces()) {
      endRun();
      onlyEditsMembers = false;
      become(NONE, null, new RedisCommand(UNLINK, key));
    }
    require(sorted ? SORTED : UNSORTED, action);
    boolean adds = action == Action.SADD || action == Action.ZADD;
    members.scores().forEach((member, score) -> addToRun(sorted, member, adds ? score : null));
  }

  private void overwrite(Write write, RowFormat format) {
    Value value = format.string(write);
    if (value != null) {
      byte[] text = value.utf8();
      become(STRING, text, new RedisCommand(SET, key, text));
    } else {
      List<Object> fields = write.entity() instanceof Row row ? format.fields(row) : List.of();
      become(fields.isEmpty() ? NONE : HASH, null, new RedisCommand(UNLINK, key));
      add(HSET, fields);
    }
  }

  private void patchJson(byte[] json, Row patch) {
    Map<String, Value> fields = fieldsOf(json);
    fields.putAll(patch.toMap());
    byte[] patched = Value.of(fields).utf8();
    if (!replaced) {
      guard = Guard.string(json);
    }
    // XX: by Redis's clock, an expiry earlier in the batch may have removed the key.
    become(STRING, patched, new RedisCommand(SET, key, patched, "XX", "KEEPTTL"));
  }

  private static Map<String, Value> fieldsOf(byte[] json) {
    try {
      Value value = Value.parse(json);
      if (value.kind() == Value.Kind.OBJECT) {
        return value.row().toMap();
      }
    } catch (BadRecordException notJson) {
      // Refused below. The parser's own words would seem to be about the message, not the key.
    }
    throw new BadRecordException(
        "patch needs a hash or a JSON object, but the key holds another string (WRONGTYPE)");
  }

  private void editHash(Write write, RowFormat format) {
    List<Object> fields = write.entity() instanceof Row row ? format.fields(row) : List.of();
    require(HASH, write.action());
    if (write.entity() instanceof Row row) {
      // Removing first could empty the hash, which would take its expiry with it.
      add(write.action() == Action.PATCH ? AllOrNothingCall.HSET_IF_EXISTS : HSET, fields);
      add(HDEL, RowFormat.nullFields(row));
    } else {
      add(HDEL, ((Entity.FieldNames) write.entity()).names());
    }
  }

  /** From here on the key has this type, or is missing. */
  private void require(String needed, Action action) {
    if (!type.equals(needed) && !type.equals(NONE)) {
      throw new BadRecordException(
          "%s needs a %s, but the key holds a %s (WRONGTYPE)"
              .formatted(action.text(), needed, type));
    }
    if (!replaced && guard.equals(Guard.ANYTHING)) {
      guard = Guard.typeOrNothing(needed);
    }
    type = needed;
  }

  private void add(ProtocolCommand name, List<?> items) {
    commands.addAll(RedisCommand.wide(name, List.of(key), items));
  }

  private void become(String newType, byte @Nullable [] newString, RedisCommand command) {
    type = newType;
    string = newString;
    replaced = true;
    commands.add(command);
  }
}
