package io.distributary.redis.plan;

import static redis.clients.jedis.Protocol.Command.SADD;
import static redis.clients.jedis.Protocol.Command.SREM;
import static redis.clients.jedis.Protocol.Command.ZADD;
import static redis.clients.jedis.Protocol.Command.ZREM;

import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.layout.Scores;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Changes to the members of one set or sorted set, as a few wide commands. The last one wins. */
final class MemberEdits {
  private final boolean sorted;
  private final Map<String, @Nullable Double> scores = new LinkedHashMap<>();

  MemberEdits(boolean sorted) {
    this.sorted = sorted;
  }

  boolean isSorted() {
    return sorted;
  }

  /** A null score removes the member. In a plain set any other adds it. */
  void put(String member, @Nullable Double score) {
    scores.put(member, score);
  }

  /** Removing first could empty the key, which would take its expiry with it. */
  List<RedisCommand> commands(byte[] key) {
    List<String> added = new ArrayList<>((sorted ? 2 : 1) * scores.size());
    List<String> removed = new ArrayList<>(0);
    scores.forEach(
        (member, score) -> {
          if (score != null && sorted) {
            added.add(Scores.text(score));
          }
          (score == null ? removed : added).add(member);
        });
    List<RedisCommand> commands = RedisCommand.wide(sorted ? ZADD : SADD, List.of(key), added);
    commands.addAll(RedisCommand.wide(sorted ? ZREM : SREM, List.of(key), removed));
    return commands;
  }
}
