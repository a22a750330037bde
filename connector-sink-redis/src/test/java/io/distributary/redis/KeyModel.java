package io.distributary.redis;

import static java.util.stream.Collectors.joining;

import io.distributary.protocol.Messages;
import io.distributary.protocol.Outgoing;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import redis.clients.jedis.Jedis;

/** One key under random actions, one at a time, as the manual's tables say. */
final class KeyModel {
  /** A value as Java gives it, as JSON, and as a hash holds it. */
  private record Sample(Object value, String json, String text) {}

  /** A message, and whether it is a bad record. */
  record Step(Outgoing message, boolean bad, boolean overwrites) {}

  private static final String DIGITS = "18446744073709551615.000000000000000000000000000010";
  private static final List<Sample> SAMPLES =
      List.of(
          new Sample(null, "null", null),
          new Sample(new BigDecimal(DIGITS), DIGITS, DIGITS),
          new Sample("東京\r\n\"x\"", "\"東京\\r\\n\\\"x\\\"\"", "東京\r\n\"x\""),
          new Sample("", "\"\"", ""),
          new Sample(Map.of("n", List.of(1, true)), "{\"n\":[1,true]}", "{\"n\":[1,true]}"));
  private static final long FAR_AHEAD = 4_000_000_000_000L;

  final String key;
  private final boolean putsJson;
  private Map<String, String> hash;
  private Map<String, String> jsonFields;
  private String plain;
  private boolean list;
  private Map<String, Double> members;
  private boolean sorted;
  private long expiresAt = -1;

  KeyModel(String key, boolean putsJson) {
    this.key = key;
    this.putsJson = putsJson;
  }

  /** As an application would. */
  Object becomeList(Jedis jedis) {
    clear();
    list = true;
    return jedis.del(key) + jedis.rpush(key, "theirs");
  }

  Step act(Random random) {
    Messages.RedisKey to = Messages.redis(key);
    Map<String, Sample> fields = new LinkedHashMap<>();
    Map<String, Object> values = new LinkedHashMap<>();
    for (int n = random.nextInt(3); n >= 0; n--) {
      fields.put("f" + random.nextInt(3), SAMPLES.get(random.nextInt(SAMPLES.size())));
    }
    fields.forEach((name, sample) -> values.put(name, sample.value()));
    boolean notAHash = list || members != null || plain != null || jsonFields != null;
    switch (random.nextInt(12)) {
      case 0, 1 -> {
        clear();
        hash = putsJson ? null : new HashMap<>();
        jsonFields = putsJson ? new LinkedHashMap<>() : null;
        merge(fields);
        return expiring(to.put(values), false, true, random);
      }
      case 2 -> {
        clear();
        plain = "text " + random.nextInt(100);
        return expiring(to.set(plain), false, true, random);
      }
      case 3 -> {
        clear();
        return new Step(to.delete(), false, true);
      }
      case 4, 5, 6 -> {
        merge(fields);
        return expiring(to.patch(values), list || members != null || plain != null, false, random);
      }
      case 7, 8 -> {
        if (!notAHash) {
          hash = hash == null ? new HashMap<>() : hash;
          merge(fields);
        }
        return expiring(to.hset(values), notAHash, false, random);
      }
      case 9 -> {
        if (hash != null) {
          hash.keySet().removeAll(fields.keySet());
          merge(Map.of());
        }
        return new Step(to.hdel(fields.keySet().toArray(String[]::new)), notAHash, false);
      }
      case 10 -> {
        expiresAt = -1;
        return new Step(to.persist(), false, false);
      }
      default -> {
        return new Step(expire(to.persist(), false, random), false, false);
      }
    }
  }

  /** In the form of {@link #stored}. */
  String expected() {
    if (!exists()) {
      return "none";
    }
    if (members != null) {
      return (sorted ? "zset " + members : "set " + members.keySet()) + " until " + expiresAt;
    }
    String content =
        list ? "list" : hash != null ? "hash " + new TreeMap<>(hash) : "string " + string();
    return content + " until " + expiresAt;
  }

  String stored(Jedis jedis) {
    String content = SharedRedis.content(jedis, key);
    return content.equals("none") ? content : content + " until " + jedis.pexpireTime(key);
  }

  /** As {@link #act}, with the actions on sets and sorted sets among the others. */
  Step actWithSets(Random random) {
    if (random.nextBoolean()) {
      return act(random);
    }
    Messages.RedisKey to = Messages.redis(key);
    boolean isSorted = random.nextBoolean();
    String member = List.of("a", "", "東京\n").get(random.nextInt(3));
    Map<String, Double> score = Map.of(member, random.nextInt(9) / 4.0 - 1);
    int choice = random.nextInt(5);
    boolean replaces = choice == 0;
    if (replaces) {
      clear();
    }
    boolean bad = exists() && (members == null || sorted != isSorted);
    if (choice > 2) {
      if (!bad && members != null && members.remove(member) != null && members.isEmpty()) {
        clear();
      }
      return new Step(isSorted ? to.zrem(member) : to.srem(member), bad, false);
    }
    if (!bad) {
      members = members == null ? new TreeMap<>() : members;
      members.putAll(score);
      sorted = isSorted;
    }
    Outgoing adding = isSorted ? to.zadd(score) : to.sadd(member);
    Outgoing replacing = isSorted ? to.replaceSortedSet(score) : to.replaceSet(member);
    return expiring(replaces ? replacing : adding, bad, replaces, random);
  }

  private String string() {
    return plain != null
        ? plain
        : jsonFields.entrySet().stream()
            .map(field -> '"' + field.getKey() + "\":" + field.getValue())
            .collect(joining(",", "{", "}"));
  }

  private void merge(Map<String, Sample> fields) {
    if (jsonFields != null) {
      fields.forEach((name, sample) -> jsonFields.put(name, sample.json()));
    } else if (hash != null) {
      fields.forEach((name, sample) -> hash.compute(name, (any, old) -> sample.text()));
      if (hash.isEmpty()) {
        clear();
      }
    }
  }

  private Step expiring(Outgoing message, boolean bad, boolean overwrites, Random random) {
    return new Step(
        random.nextInt(3) == 0 ? expire(message, bad, random) : message, bad, overwrites);
  }

  private Outgoing expire(Outgoing message, boolean bad, Random random) {
    long when = random.nextInt(4) == 0 ? random.nextInt(2) : FAR_AHEAD + random.nextInt(1000);
    if (!bad && when < FAR_AHEAD) {
      clear();
    } else if (!bad && exists()) {
      expiresAt = when;
    }
    return message.expiringAt(Instant.ofEpochMilli(when));
  }

  private boolean exists() {
    return list || members != null || hash != null || plain != null || jsonFields != null;
  }

  private void clear() {
    hash = null;
    jsonFields = null;
    plain = null;
    list = false;
    members = null;
    expiresAt = -1;
  }
}
