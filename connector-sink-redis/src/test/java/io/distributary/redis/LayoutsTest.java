package io.distributary.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.redis.KeyedFeed.User;
import io.distributary.sandbox.Await;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.Phase;
import io.distributary.sink.testing.SinkDriver;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Datasets under {@code redis.key}, with an expiry, and as sets and sorted sets. */
class LayoutsTest {
  private static final List<String> TEAMS = List.of("red", "a:b", "a\\", "", "{x}", "東京*");
  private static final String HOUR = "3600000";

  @AutoClose private final RedisSinks sinks = new RedisSinks();
  private final String prefix = sinks.name + ":";
  private final Random random = new Random(1);
  private final Map<Integer, User> table = new TreeMap<>();
  private final Collection<User> users = table.values();
  private int emails;

  private SinkDriver sink(SharedRedis redis, KeyedFeed feed, String... settings) {
    return sinks
        .task(RedisSinks.with(redis.settings(), settings), feed.topic)
        .set("errors.tolerance", "none");
  }

  private void changeRows(int count) {
    for (int n = 0; n < count; n++) {
      int id = random.nextInt(40);
      User user = table.get(id);
      User other = table.get(random.nextInt(40));
      String team = TEAMS.get(random.nextInt(TEAMS.size()));
      Double score = random.nextInt(5) == 0 ? null : random.nextInt(2000) / 8.0 - 100;
      if (user == null) {
        table.put(id, new User(id, ++emails + team + "@x", team, score));
      } else if (random.nextInt(4) == 0) {
        table.remove(id);
      } else if (other != null && random.nextBoolean()) {
        table.put(other.id(), new User(other.id(), user.email(), other.team(), other.score()));
        table.put(id, new User(id, other.email(), user.team(), user.score()));
      } else {
        table.put(id, new User(id, user.email(), team, score));
      }
    }
  }

  private static String escaped(String value) {
    return value.replace("\\", "\\\\").replace(":", "\\:");
  }

  private Map<String, Object> hashes(Function<User, String> key, String column, String suffix) {
    Map<String, Object> hashes = new TreeMap<>();
    for (User user : users) {
      hashes.put(
          prefix + key.apply(user),
          "hash " + Map.of(column, user.columns().get(column).toString()) + suffix);
    }
    return hashes;
  }

  private Map<String, Object> teams(String under) {
    Map<String, TreeSet<String>> teams = new TreeMap<>();
    for (User user : users) {
      teams
          .computeIfAbsent(prefix + under + escaped(user.team()), any -> new TreeSet<>())
          .add("" + user.id());
    }
    Map<String, Object> sets = new TreeMap<>();
    teams.forEach((key, members) -> sets.put(key, "set " + members));
    return sets;
  }

  private Map<String, Object> board(String key) {
    Map<String, Double> scores = new TreeMap<>();
    users.stream()
        .filter(its -> its.score() != null)
        .forEach(its -> scores.put("" + its.id(), its.score()));
    return Map.of(prefix + key, "zset " + scores);
  }

  private void awaitStored(SharedRedis redis, Map<String, Object> expected, SinkDriver... all) {
    Await.untilAsserted(
        () -> {
          for (SinkDriver sink : all) {
            assertThat(sink.catchUp().states())
                .isNotEmpty()
                .allMatch(its -> its.phase() == Phase.LIVE);
          }
          assertThat(redis.contents(prefix)).isEqualTo(expected);
        });
  }

  @ParameterizedTest
  @EnumSource
  void fourLayoutsOfOneTableStayRightThroughChangesRepairsAndAFlush(SharedRedis redis) {
    KeyedFeed byId = new KeyedFeed(sinks.name, 2, "id");
    KeyedFeed byEmail = new KeyedFeed(sinks.name + "_email", 2, "email");
    KeyedFeed byTeam = new KeyedFeed(sinks.name + "_team", 3, "team", "id");
    List<KeyedFeed> feeds = List.of(byId, byEmail, byTeam);
    SinkDriver[] all = {
      sink(redis, byId, "redis.key", prefix + "${key.id}", "redis.ttl.ms", HOUR)
          .set("columns.include", "email"),
      sink(redis, byEmail, "redis.key", prefix + "email:${key.EMAIL}", "columns.include", "id"),
      sink(redis, byTeam, "redis.key", prefix + "team:${key.team}", "redis.member", "${key.id}")
          .set("redis.value.format", "set"),
      sink(redis, byId, "redis.key", prefix + "board", "redis.member", "${key.id}")
          .set("redis.value.format", "zset")
          .set("redis.score", "Score")
          .set("name", sinks.name + "-board")
    };
    Runnable check =
        () -> {
          Map<String, Object> expected = hashes(user -> "" + user.id(), "email", " expiring");
          expected.putAll(hashes(user -> "email:" + escaped(user.email()), "id", ""));
          expected.putAll(teams("team:"));
          expected.putAll(board("board"));
          awaitStored(redis, expected, all);
        };
    changeRows(60);
    feeds.forEach(feed -> feed.snapshot(users));
    // The leaderboard's key also fits the profiles' template.
    List.of(all[3], all[2], all[1], all[0])
        .forEach(sink -> sink.set("snapshot.mode", "verify").start().catchUp());
    check.run();

    for (int round = 0; round < 30; round++) {
      changeRows(5);
      feeds.forEach(feed -> feed.change(users));
    }
    feeds.forEach(feed -> feed.snapshot(users));
    check.run();
    List.of(all).forEach(sink -> assertThat(sink.states()).allMatch(its -> its.drift() == 0));

    for (String existing : List.of("fail", "replace")) {
      List.of(all).forEach(SinkDriver::stop);
      changeRows(40);
      feeds.forEach(feed -> feed.change(users));
      feeds.forEach(feed -> feed.topic.dropHistory());
      feeds.forEach(feed -> feed.snapshot(users));
      List.of(all).forEach(sink -> sink.set("target.existing", existing).start());
      check.run();
    }

    List.of(all).forEach(SinkDriver::stop);
    redis.flush();
    List.of(all).forEach(sink -> sink.set("target.existing", "fail").start());
    check.run();
  }

  @ParameterizedTest
  @EnumSource
  void aChangeOfTemplateOrFormatLeavesOnlyTheNewKeys(SharedRedis redis) {
    KeyedFeed feed = new KeyedFeed(sinks.name, 2, "team", "id");
    SinkDriver first = sink(redis, feed, "columns.include", "id").assign(0);
    SinkDriver second = sink(redis, feed, "columns.include", "id").assign(1);
    changeRows(60);
    feed.snapshot(users);
    first.start();
    second.start();
    awaitStored(
        redis, hashes(its -> its.id() + ":" + escaped(its.team()), "id", ""), first, second);
    String theirs = prefix + "1:red:lock";
    redis.at(theirs, jedis -> jedis.set(theirs, "mine"));

    record Step(Supplier<Map<String, Object>> expected, List<String> settings) {}
    Function<User, String> swapped = its -> escaped(its.team()) + ":" + its.id();
    List<Step> steps = new ArrayList<>();
    steps.add(
        new Step(
            () -> hashes(swapped, "id", ""), List.of("hash", "${key.team}:${key.id}", "", "")));
    steps.add(new Step(() -> strings(swapped), List.of("json", "${key.team}:${key.id}", "", "")));
    steps.add(new Step(() -> teams(""), List.of("set", "${key.team}", "${key.id}", "")));
    steps.add(new Step(() -> teamsById(), List.of("zset", "${key.team}", "${key.id}", "id")));
    steps.add(
        new Step(
            () -> hashes(its -> its.id() + ":" + escaped(its.team()), "id", ""),
            List.of("hash", "", "", "")));
    for (Step step : steps) {
      List.of(first, second).forEach(SinkDriver::stop);
      // A prefix that has an application's key is refused, as it is to a new sink.
      boolean isPrefix = step.settings.get(1).isEmpty();
      redis.at(theirs, jedis -> isPrefix ? jedis.del(theirs) : 0);
      changeRows(10);
      feed.change(users);
      for (SinkDriver sink : List.of(first, second)) {
        String key = step.settings.get(1);
        sink.set("redis.value.format", step.settings.get(0))
            .set("redis.key", key.isEmpty() ? "" : prefix + key)
            .set("redis.member", step.settings.get(2))
            .set("redis.score", step.settings.get(3))
            .start();
      }
      Map<String, Object> expected = step.expected.get();
      expected.putAll(isPrefix ? Map.of() : Map.of(theirs, "string mine"));
      awaitStored(redis, expected, first, second);
    }
  }

  private Map<String, Object> strings(Function<User, String> key) {
    Map<String, Object> strings = new TreeMap<>();
    users.forEach(its -> strings.put(prefix + key.apply(its), "string {\"id\":" + its.id() + "}"));
    return strings;
  }

  private Map<String, Object> teamsById() {
    Map<String, Map<String, Double>> teams = new TreeMap<>();
    for (User user : users) {
      teams
          .computeIfAbsent(prefix + escaped(user.team()), any -> new TreeMap<>())
          .put("" + user.id(), (double) user.id());
    }
    Map<String, Object> sorted = new TreeMap<>();
    teams.forEach((key, scores) -> sorted.put(key, "zset " + scores));
    return sorted;
  }

  @Test
  void aTemplateThatDoesNotFitTheKeyCostsNoRowAndAnotherKeyAtTheSourceMendsIt() {
    SharedRedis redis = SharedRedis.ONE_NODE;
    KeyedFeed feed = new KeyedFeed(sinks.name, 1, "id");
    changeRows(20);
    feed.snapshot(users);
    SinkDriver sink = sink(redis, feed, "columns.include", "id").start();
    Map<String, Object> before = hashes(user -> "" + user.id(), "id", "");
    awaitStored(redis, before, sink);

    assertThat(sink.set("redis.key", prefix + "by:${key.email}").start().awaitFailure())
        .hasMessageContainingAll(
            "redis.key", "\"email\" is not in the rows' key", "dataset.NAME.key");
    assertThat(redis.contents(prefix)).isEqualTo(before);

    assertThat(sink.set("target.existing", "replace").start().awaitFailure())
        .hasMessageContaining("dataset.NAME.key");
    feed.keyedBy("email", "id").snapshot(users);
    assertThat(sink.start().awaitFailure()).hasMessageContainingAll("one address", "${key.id}");
    feed.keyedBy("email").snapshot(users);
    awaitStored(redis, hashes(user -> "by:" + escaped(user.email()), "id", ""), sink.start());
  }

  @ParameterizedTest
  @EnumSource
  void anExpiredRowIsNoDriftButAWrongOrLastingOneIs(SharedRedis redis) {
    KeyedFeed feed = new KeyedFeed(sinks.name, 1, "id");
    for (int id = 1; id <= 4; id++) {
      table.put(id, new User(id, "e", "red", null));
    }
    feed.snapshot(users);
    SinkDriver sink = sink(redis, feed, "redis.ttl.ms", HOUR, "snapshot.mode", "repair");
    sink.set("columns.include", "id").start().catchUp();
    assertThat(redis.<Long>at(prefix + 1, jedis -> jedis.pttl(prefix + 1)))
        .isBetween(1L, 3_600_000L);
    redis.at(prefix + 1, jedis -> jedis.pexpireAt(prefix + 1, 1));
    redis.at(prefix + 2, jedis -> jedis.persist(prefix + 2));
    redis.at(prefix + 3, jedis -> jedis.hset(prefix + 3, "id", "wrong"));

    feed.snapshot(users);
    Map<String, Object> expected = hashes(user -> "" + user.id(), "id", " expiring");
    expected.remove(prefix + 1);
    awaitStored(redis, expected, sink);
    assertThat(sink.state(0).drift()).isEqualTo(2);

    awaitStored(
        redis, hashes(user -> "" + user.id(), "id", ""), sink.set("redis.ttl.ms", "0").start());
  }

  @ParameterizedTest
  @EnumSource
  void verificationMendsMembersAndSparesAnApplications(SharedRedis redis) {
    KeyedFeed feed = new KeyedFeed(sinks.name, 1, "id");
    for (int id = 1; id <= 4; id++) {
      table.put(id, new User(id, "e", "red", id == 4 ? null : id * 0.1));
    }
    feed.snapshot(users);
    String key = prefix + "board";
    SinkDriver sink =
        sink(redis, feed, "redis.key", key, "redis.member", "${key.id}", "redis.score", "score")
            .set("redis.value.format", "zset")
            .set("snapshot.mode", "repair");
    sink.start().catchUp();
    redis.at(
        key,
        jedis -> jedis.zrem(key, "1") + jedis.zadd(key, Map.of("2", 9.0, "4", 1.0, "guest", 5.0)));

    feed.snapshot(users);
    Await.untilAsserted(
        () ->
            assertThat(sink.catchUp().states())
                .extracting(PartitionState::drift)
                .containsExactly(3L));
    assertThat(redis.<Long>at(key, jedis -> jedis.zrem(key, "guest"))).isEqualTo(1);
    assertThat(redis.contents(prefix)).isEqualTo(board("board"));
  }
}
