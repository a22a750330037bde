package io.distributary.harness;

import io.distributary.sandbox.Await;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.RedisServer;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import redis.clients.jedis.Jedis;

/** The files of examples/app-cache under a scenario's names, and what Redis must then hold. */
public final class AppCache {
  private final Scenario scenario;
  private final List<RedisServer> primaries;
  private final String url;

  public AppCache(Scenario scenario, List<RedisServer> primaries, String url) {
    this.scenario = scenario;
    this.primaries = primaries;
    this.url = url;
  }

  public void createTable() {
    scenario.sql(file("schema.sql"));
  }

  public Config source() {
    return config("source").with(scenario.source());
  }

  public Config sink() {
    Config sink = config("sink-redis");
    for (Map.Entry<String, String> setting : config("sink-redis").entrySet()) {
      if (setting.getKey().endsWith("redis.key")) {
        sink = sink.with(setting.getKey(), key(setting.getValue()));
      }
    }
    String topics = Objects.requireNonNull(sink.get("topics"));
    return sink.with("connection.url", url)
        .with("topics", topics.replace("distributary.", scenario.topic("")));
  }

  /** The scenario's own name for one of the example's keys. */
  public String key(String inExample) {
    return scenario.name("cache:" + inExample);
  }

  /** Waits until Redis has what SQL gives, and no other key or member. */
  public void awaitEqual() {
    awaitEqual(expected());
  }

  public void awaitEqual(Map<String, String> expected) {
    Await.untilAsserted(
        () -> {
          scenario.connectors().forEach(scenario.connect()::requireNoFailure);
          Map<String, String> stored = stored();
          if (!stored.equals(expected)) {
            Map<String, String> missing = new TreeMap<>(expected);
            missing.entrySet().removeAll(stored.entrySet());
            stored.entrySet().removeAll(expected.entrySet());
            throw new AssertionError("Redis lacks " + missing + " and has too much: " + stored);
          }
        });
  }

  /** By key, what it must hold. */
  public Map<String, String> expected() {
    Map<String, String> keys = new TreeMap<>();
    Map<String, TreeSet<String>> teams = new TreeMap<>();
    Map<String, Double> scores = new TreeMap<>();
    String users = "SELECT id, email, name, team, points FROM " + scenario.database() + ".users";
    for (List<String> user : scenario.stack().mysql().query(users)) {
      String id = user.get(0);
      Map<String, String> profile =
          Map.of("email", user.get(1), "name", user.get(2), "team", user.get(3));
      keys.put(key("user:" + id + ":profile"), new TreeMap<>(profile) + " expiring");
      keys.put(key("email:" + user.get(1)), Map.of("id", id).toString());
      teams.computeIfAbsent(user.get(3), any -> new TreeSet<>()).add(id);
      if (user.get(4) != null) {
        scores.put(id, Double.valueOf(user.get(4)));
      }
    }
    teams.forEach((team, ids) -> keys.put(key("team:" + team), ids.toString()));
    if (!scores.isEmpty()) {
      keys.put(key("leaderboard"), scores.toString());
    }
    return keys;
  }

  private Map<String, String> stored() {
    Map<String, String> keys = new TreeMap<>();
    for (RedisServer primary : primaries) {
      try (Jedis jedis = RedisRows.connect(primary)) {
        for (String key : jedis.keys(key("*"))) {
          keys.put(key, content(jedis, key) + (jedis.pttl(key) > 0 ? " expiring" : ""));
        }
      }
    }
    return keys;
  }

  private static Object content(Jedis jedis, String key) {
    return switch (jedis.type(key)) {
      case "hash" -> new TreeMap<>(jedis.hgetAll(key));
      case "set" -> new TreeSet<>(jedis.smembers(key));
      case "zset" -> {
        Map<String, Double> scores = new TreeMap<>();
        jedis
            .zrangeWithScores(key, 0, -1)
            .forEach(its -> scores.put(its.getElement(), its.getScore()));
        yield scores;
      }
      default -> "a key of another type";
    };
  }

  private static Config config(String name) {
    return Config.parse(file(name + ".properties")).without("name");
  }

  private static String file(String name) {
    return Io.get(() -> Files.readString(Project.ROOT.resolve("examples/app-cache").resolve(name)));
  }
}
