package io.distributary.redis.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static redis.clients.jedis.Protocol.Command.SADD;
import static redis.clients.jedis.Protocol.Command.SREM;

import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.config.RowSettings.ValueFormat;
import io.distributary.redis.layout.RowFormat;
import io.distributary.redis.plan.KeyChange.Guard;
import io.distributary.redis.plan.KeyChange.Guarded;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.commands.ProtocolCommand;

/**
 * Plans, in one pass, a batch that only adds and removes members of one target's sets on one node.
 * Redis does those so fast that a {@link KeyEditor} for each key would cost as much as the
 * commands.
 */
final class SetEditPlan {
  private static final Guard SET_OR_NOTHING = Guard.typeOrNothing(KeyEditor.UNSORTED);

  private final int db;
  private final Map<String, KeyEdits> byKey;
  private final List<byte[]> keys = new ArrayList<>();
  private final List<KeyChange> changes = new ArrayList<>();

  private SetEditPlan(int db, int writes) {
    this.db = db;
    this.byKey = new HashMap<>(2 * writes);
  }

  /** One key's commands. The last one's arguments still grow. */
  private static final class KeyEdits {
    final byte[] key;
    final List<RedisCommand> commands = new ArrayList<>(1);
    private List<Object> arguments = List.of();

    KeyEdits(String key) {
      this.key = key.getBytes(UTF_8);
    }

    void add(ProtocolCommand command, String member) {
      if (commands.isEmpty()
          || !commands.get(commands.size() - 1).name().equals(command)
          || arguments.size() > RedisCommand.MOST_ITEMS) {
        arguments = new ArrayList<>(2);
        arguments.add(key);
        commands.add(new RedisCommand(List.of(arguments), command, null));
      }
      arguments.add(member.getBytes(UTF_8));
    }
  }

  /**
   * Null if the batch does anything else, or one of its keys holds another type.
   *
   * @throws io.distributary.protocol.BadRecordException if a write names no usable key
   */
  static @Nullable List<KeyChange> of(
      List<Write> writes, int db, RowFormat format, SetKeyCheck check) {
    Target target = writes.get(0).target();
    if (!editsSet(writes.get(0), format)) {
      return null;
    }
    SetEditPlan plan = new SetEditPlan(db, writes.size());
    for (Write write : writes) {
      if (!write.target().equals(target) || !editsSet(write, format)) {
        return null;
      }
      plan.add(write, format);
    }
    return check.passes(db, plan.keys) ? plan.changes : null;
  }

  private static boolean editsSet(Write write, RowFormat format) {
    if (write.expiry() != null) {
      return false;
    }
    return write.entity() instanceof Entity.Members members
        ? (write.action() == Action.SADD || write.action() == Action.SREM)
            && !members.replaces()
            && !format.addsExpiry(write)
        : format.layout().collection() == ValueFormat.SET
            && (write.action() == Action.PUT || write.action() == Action.DELETE);
  }

  private void add(Write write, RowFormat format) {
    KeyEdits edits = byKey.computeIfAbsent(KeyPlanner.key(write, format), this::begin);
    ProtocolCommand command =
        write.action() == Action.SADD || write.action() == Action.PUT ? SADD : SREM;
    if (write.entity() instanceof Entity.Members members) {
      members.scores().keySet().forEach(member -> edits.add(command, member));
    } else {
      edits.add(command, format.layout().member(Objects.requireNonNull(write.id())));
    }
  }

  private KeyEdits begin(String name) {
    KeyEdits edits = new KeyEdits(name);
    keys.add(edits.key);
    changes.add(
        new KeyChange.MemberEdits(
            new Guarded(db, edits.key, SET_OR_NOTHING, edits.commands, List.of())));
    return edits;
  }
}
