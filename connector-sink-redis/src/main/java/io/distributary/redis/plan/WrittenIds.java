package io.distributary.redis.plan;

import static redis.clients.jedis.Protocol.Command.SADD;
import static redis.clients.jedis.Protocol.Command.SREM;

import io.distributary.protocol.Action;
import io.distributary.redis.client.Keyspace;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.config.RowSettings.ValueFormat;
import io.distributary.redis.layout.KeyLayout;
import io.distributary.redis.layout.KeyNames;
import io.distributary.redis.layout.TargetLayouts;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * A batch's changes to the sets of ids that datasets have written. A name does not tell a row from
 * an application's key beside it, so a sweep goes by these sets. A sorted set has them from any
 * topic, for {@link ScorePatches}.
 */
public final class WrittenIds {
  public static final WrittenIds NONE = new WrittenIds();

  private record IdSet(Target target, int slot) {}

  private final Map<IdSet, Map<String, Boolean>> presence = new HashMap<>();

  private WrittenIds() {}

  /** An id goes in the set of its key's slot, so that both move and get lost together. */
  public WrittenIds(List<Write> writes, TargetLayouts layouts, Keyspace redis) {
    for (Write write : writes) {
      KeyLayout layout = layouts.of(write.target()).layout();
      if ((write.dataset() != null || layout.collection() == ValueFormat.ZSET)
          && (write.overwrites() || write.action() == Action.HSET)) {
        String id = Objects.requireNonNull(write.id());
        presence
            .computeIfAbsent(
                new IdSet(write.target(), layout.slot(redis, id)), s -> new HashMap<>())
            .put(id, write.action() != Action.DELETE);
      }
    }
  }

  /** For each target, the slots of the sets that the batch changes. */
  public Map<Target, List<Integer>> slots() {
    return presence.keySet().stream()
        .collect(
            Collectors.groupingBy(
                IdSet::target, Collectors.mapping(IdSet::slot, Collectors.toList())));
  }

  public List<RedisCommand> additions(int db) {
    return commands(db, true);
  }

  public List<RedisCommand> removals(int db) {
    return commands(db, false);
  }

  private List<RedisCommand> commands(int db, boolean present) {
    List<RedisCommand> commands = new ArrayList<>();
    presence.forEach(
        (set, ids) -> {
          if (KeyNames.db(set.target()) == db) {
            List<String> chosen = new ArrayList<>();
            ids.forEach(
                (id, isPresent) -> {
                  if (isPresent == present) {
                    chosen.add(id);
                  }
                });
            byte[] key = KeyNames.writtenIds(set.target(), set.slot());
            commands.addAll(RedisCommand.wide(present ? SADD : SREM, List.of(key), chosen));
          }
        });
    return commands;
  }
}
