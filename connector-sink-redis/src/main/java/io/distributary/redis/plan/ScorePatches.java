package io.distributary.redis.plan;

import static redis.clients.jedis.Protocol.Command.SISMEMBER;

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

/**
 * Leaves out the patches of a sorted set's rows that do not exist. The sorted set cannot tell,
 * since a row without a score is no member, so the target's {@link WrittenIds} do.
 */
final class ScorePatches {
  private record RowOf(Target target, String id) {}

  private ScorePatches() {}

  static List<Write> ofExistingRows(List<Write> writes, TargetLayouts layouts, Keyspace redis) {
    Map<RowOf, Boolean> exists = new HashMap<>();
    for (Write write : writes) {
      if (write.action() == Action.PATCH
          && layouts.of(write.target()).layout().collection() == ValueFormat.ZSET) {
        exists.put(rowOf(write), false);
      }
    }
    if (exists.isEmpty()) {
      return writes;
    }
    List<RowOf> rows = List.copyOf(exists.keySet());
    List<RedisCommand> questions = new ArrayList<>();
    for (RowOf row : rows) {
      KeyLayout layout = layouts.of(row.target).layout();
      byte[] ids = KeyNames.writtenIds(row.target, layout.slot(redis, row.id));
      questions.add(new RedisCommand(SISMEMBER, ids, row.id));
    }
    List<Object> replies = redis.call(KeyNames.db(rows.get(0).target), questions);
    for (int at = 0; at < rows.size(); at++) {
      exists.put(rows.get(at), replies.get(at).equals(1L));
    }
    List<Write> kept = new ArrayList<>(writes.size());
    for (Write write : writes) {
      if (write.action() != Action.PATCH) {
        exists.replace(rowOf(write), write.action() != Action.DELETE);
      }
      if (write.action() != Action.PATCH || exists.getOrDefault(rowOf(write), true)) {
        kept.add(write);
      }
    }
    return kept;
  }

  private static RowOf rowOf(Write write) {
    return new RowOf(write.target(), Objects.requireNonNull(write.id()));
  }
}
