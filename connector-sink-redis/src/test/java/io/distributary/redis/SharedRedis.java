package io.distributary.redis;

import io.distributary.sandbox.RedisCluster;
import io.distributary.sandbox.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.util.JedisClusterCRC16;

/** The deployments that tests share, and an application's view of them. */
enum SharedRedis {
  ONE_NODE,
  CLUSTER;

  private static final class OneNode {
    static final RedisServer SERVER = new RedisServer().start();
  }

  private static final class Three {
    static final RedisCluster CLUSTER = new RedisCluster(3);
  }

  List<RedisServer> nodes() {
    return this == ONE_NODE ? List.of(OneNode.SERVER) : Three.CLUSTER.nodes();
  }

  Map<String, String> settings() {
    return settings(nodes().get(0).url());
  }

  static Map<String, String> settings(String url) {
    return Map.of("connection.url", url);
  }

  /** Runs commands on the node that has the key. */
  <T> T at(String key, Function<Jedis, T> commands) {
    int number = ((JedisClusterCRC16.getSlot(key) + 1) * nodes().size() - 1) / 16384;
    return on(nodes().get(number), commands);
  }

  static <T> T on(RedisServer node, Function<Jedis, T> commands) {
    try (Jedis jedis = connect(node)) {
      return commands.apply(jedis);
    }
  }

  static Jedis connect(RedisServer node) {
    return new Jedis(node.host(), node.port(), 60_000);
  }

  void flush() {
    nodes().forEach(node -> on(node, Jedis::flushAll));
  }

  /** For each key under the prefix, its type, its content and whether it expires. */
  Map<String, Object> contents(String prefix) {
    Map<String, Object> contents = new TreeMap<>();
    for (RedisServer node : nodes()) {
      try (Jedis jedis = connect(node)) {
        for (String key : jedis.keys(prefix + "*")) {
          contents.put(key, content(jedis, key) + (jedis.pttl(key) > 0 ? " expiring" : ""));
        }
      }
    }
    return contents;
  }

  /** The key's type, and what it holds unless that is a list. */
  static String content(Jedis jedis, String key) {
    String type = jedis.type(key);
    return switch (type) {
      case "hash" -> "hash " + new TreeMap<>(jedis.hgetAll(key));
      case "string" -> "string " + jedis.get(key);
      case "set" -> "set " + new TreeSet<>(jedis.smembers(key));
      case "zset" -> {
        Map<String, Double> scores = new TreeMap<>();
        jedis
            .zrangeWithScores(key, 0, -1)
            .forEach(its -> scores.put(its.getElement(), its.getScore()));
        yield "zset " + scores;
      }
      default -> type;
    };
  }

  Map<String, Map<String, String>> hashes(String prefix) {
    return hashes(nodes(), prefix);
  }

  /** The hashes {@code prefix:id}, by id. */
  static Map<String, Map<String, String>> hashes(List<RedisServer> primaries, String prefix) {
    Map<String, Response<Map<String, String>>> replies = new TreeMap<>();
    for (RedisServer primary : primaries) {
      try (Jedis jedis = connect(primary)) {
        List<String> keys = List.copyOf(jedis.keys(prefix + ":*"));
        try (Pipeline pipeline = jedis.pipelined()) {
          keys.forEach(
              key -> replies.put(key.substring(prefix.length() + 1), pipeline.hgetAll(key)));
        }
      }
    }
    Map<String, Map<String, String>> hashes = new TreeMap<>();
    replies.forEach((id, reply) -> hashes.put(id, reply.get()));
    return hashes;
  }
}
