package io.distributary.redis.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static redis.clients.jedis.Protocol.Command.GET;
import static redis.clients.jedis.Protocol.Command.HGETALL;
import static redis.clients.jedis.Protocol.Command.PEXPIRETIME;
import static redis.clients.jedis.Protocol.Command.SISMEMBER;
import static redis.clients.jedis.Protocol.Command.SMEMBERS;
import static redis.clients.jedis.Protocol.Command.ZRANGE;
import static redis.clients.jedis.Protocol.Command.ZSCORE;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Value;
import io.distributary.redis.client.Keyspace;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.client.Replies;
import io.distributary.redis.config.RowSettings.ValueFormat;
import io.distributary.redis.layout.KeyLayout;
import io.distributary.redis.layout.RowFormat;
import io.distributary.redis.layout.Scores;
import io.distributary.redis.layout.TargetLayouts;
import io.distributary.redis.plan.KeyChange.Overwrite;
import io.distributary.sink.store.Write;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Compares what overwrites would leave with what Redis holds: type, bytes and expiry. */
public final class KeyComparison {
  private static final long NO_SUCH_KEY = -2;

  /** What to ask about one write, and whether the replies show it to be in place. */
  private record Check(Write write, List<RedisCommand> questions, Predicate<List<Object>> holds) {}

  private final Keyspace redis;
  private final TargetLayouts layouts;
  private final KeyPlanner planner;
  private final TimeSource time;

  public KeyComparison(Keyspace redis, TargetLayouts layouts, TimeSource time) {
    this.redis = redis;
    this.layouts = layouts;
    this.planner = new KeyPlanner(redis, layouts, time);
    this.time = time;
  }

  public List<Write> differing(List<Write> writes) {
    Set<Write> differing = Collections.newSetFromMap(new IdentityHashMap<>());
    Map<Integer, List<Check>> databases = new HashMap<>();
    for (Write write : writes) {
      try {
        Check check = check(write, layouts.of(write.target()));
        databases.computeIfAbsent(planner.db(write), db -> new ArrayList<>()).add(check);
      } catch (BadRecordException e) {
        differing.add(write);
      }
    }
    databases.forEach(
        (db, checks) -> {
          List<Object> replies =
              redis.ask(db, checks.stream().flatMap(its -> its.questions.stream()).toList());
          int at = 0;
          for (Check check : checks) {
            if (!check.holds.test(replies.subList(at, at += check.questions.size()))) {
              differing.add(check.write);
            }
          }
        });
    return writes.stream().filter(differing::contains).toList();
  }

  private Check check(Write write, RowFormat format) {
    byte[] key = KeyPlanner.key(write, format).getBytes(UTF_8);
    if (format.layout().collection() != null) {
      Double wanted = format.score(write);
      return new Check(
          write,
          List.of(memberQuestion(format.layout(), Objects.requireNonNull(write.id()))),
          replies -> isSame(wanted, scoreIn(replies.get(0))));
    }
    if (write.entity() instanceof Entity.Members members) {
      boolean sorted = write.action() == Action.ZADD;
      return wholeKey(
          write,
          format,
          sorted
              ? new RedisCommand(ZRANGE, key, 0, -1, "WITHSCORES")
              : new RedisCommand(SMEMBERS, key),
          false,
          content -> hasExactly(Replies.list(content), members.scores(), sorted));
    }
    Overwrite wanted = planner.outcome(write, time.nowMs());
    return wholeKey(
        write,
        format,
        new RedisCommand(wanted.isString() ? GET : HGETALL, key),
        wanted.content().isEmpty(),
        content ->
            wanted.isString()
                ? bytes(content).equals(bytes(wanted.content().get(0)))
                : fields(Replies.list(content)).equals(fields(wanted.content())));
  }

  /** Under {@code redis.ttl.ms} a key may have expired, or else have any expiry. */
  private Check wholeKey(
      Write write,
      RowFormat format,
      RedisCommand read,
      boolean leavesNoKey,
      Predicate<Object> isSame) {
    boolean expires = format.addsExpiry(write);
    long wanted = KeyPlanner.expiresAt(write.expiry());
    return new Check(
        write,
        List.of(read, new RedisCommand(PEXPIRETIME, read.key())),
        replies -> {
          Object content = replies.get(0);
          long expiresAt = (Long) replies.get(1);
          if (expiresAt == NO_SUCH_KEY) {
            return leavesNoKey
                || expires
                || (wanted != KeyChange.FOR_EVER && wanted <= time.nowMs());
          }
          return (expires ? expiresAt != KeyChange.FOR_EVER : expiresAt == wanted)
              && !Replies.isError(content)
              && content != Replies.NIL
              && isSame.test(content);
        });
  }

  /** Asks for a row that is a member. {@link #scoreIn} reads the reply. */
  public static RedisCommand memberQuestion(KeyLayout layout, String id) {
    return new RedisCommand(
        layout.collection() == ValueFormat.ZSET ? ZSCORE : SISMEMBER,
        layout.key(id).getBytes(UTF_8),
        layout.member(id));
  }

  /** Null for no member. That of a plain set has the score 0. */
  public static @Nullable Double scoreIn(Object reply) {
    if (reply instanceof byte[] score) {
      return Scores.parse(Replies.text(score));
    }
    return reply.equals(1L) ? Double.valueOf(0) : null;
  }

  private static boolean isSame(@Nullable Double one, @Nullable Double other) {
    if (one == null || other == null) {
      return one == null && other == null;
    }
    return one.doubleValue() == other.doubleValue();
  }

  private static boolean hasExactly(
      List<Object> found, Map<String, Double> wanted, boolean sorted) {
    int step = sorted ? 2 : 1;
    for (int at = 0; at < found.size(); at += step) {
      Double score = sorted ? scoreIn(found.get(at + 1)) : Double.valueOf(0);
      if (!isSame(wanted.get(Replies.text(found.get(at))), score)) {
        return false;
      }
    }
    return found.size() == step * wanted.size();
  }

  private static Map<ByteBuffer, ByteBuffer> fields(List<Object> pairs) {
    Map<ByteBuffer, ByteBuffer> fields = new HashMap<>();
    for (int at = 0; at < pairs.size(); at += 2) {
      fields.put(bytes(pairs.get(at)), bytes(pairs.get(at + 1)));
    }
    return fields;
  }

  private static ByteBuffer bytes(Object text) {
    return ByteBuffer.wrap(text instanceof Value value ? value.utf8() : (byte[]) text);
  }
}
