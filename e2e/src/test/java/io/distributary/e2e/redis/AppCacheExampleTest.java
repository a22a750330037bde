package io.distributary.e2e.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.e2e.operations.Cli;
import io.distributary.harness.AppCache;
import io.distributary.harness.Config;
import io.distributary.harness.Scenario;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.RedisCluster;
import io.distributary.sandbox.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs examples/app-cache from its files. */
class AppCacheExampleTest {
  private static final List<String> DATASETS = List.of("users", "by_email", "teams", "scores");
  private static final int USERS = 60;

  @AutoClose private final Scenario s = new Scenario();
  private final Random random = new Random(1);
  private int emails;

  @Test
  void onOneNode() {
    try (RedisServer server = new RedisServer().start()) {
      followsTheTable(List.of(server), server.url());
    }
  }

  @Test
  @Tag("long")
  void inACluster() {
    try (RedisCluster cluster = new RedisCluster(3)) {
      followsTheTable(cluster.nodes(), cluster.url());
    }
  }

  private void followsTheTable(List<RedisServer> primaries, String url) {
    AppCache cache = new AppCache(s, primaries, url);
    cache.createTable();
    changeUsers(100);
    String source =
        s.start(
            "source",
            cache.source().with("topic.partitions", 2).with("heartbeat.interval.ms", 500));
    Config config = cache.sink().with("tasks.max", 2);
    String sink = s.start("sink", config);
    cache.awaitEqual();

    changeUsers(300);
    cache.awaitEqual();

    primaries.forEach(primary -> primary.call("FLUSHALL"));
    changeUsers(30);
    cache.awaitEqual();

    s.connect().stop(sink);
    changeUsers(100);
    for (String dataset : DATASETS) {
      s.history(dataset);
      s.topics().dropHistory(s.topic(dataset));
    }
    s.connect().resume(sink);
    cache.awaitEqual();

    // No capture sees these.
    changeUsers(100, "SET sql_log_bin = 0");
    String worker = s.stack().worker().url();
    Cli.print("snapshot", worker, "--connector=" + source, "--all", "--repair");
    cache.awaitEqual();

    s.create("sink", config.with("table.teams.redis.key", cache.key("squad:${key.team}:ids")));
    changeUsers(30);
    Map<String, String> renamed = new TreeMap<>();
    cache
        .expected()
        .forEach(
            (key, content) ->
                renamed.put(key.replaceFirst(":team:(.*)", ":squad:$1:ids"), content));
    cache.awaitEqual(renamed);
    Await.untilAsserted(
        () ->
            assertThat(Cli.print("status", worker, "--connector=" + source, "--connector=" + sink))
                .contains("live"));
    s.delete(sink);
  }

  private void changeUsers(int count, String... first) {
    List<String> sql = new ArrayList<>(List.of(first));
    for (int n = 0; n < count; n++) {
      int id = random.nextInt(USERS);
      int other = (id + 1 + random.nextInt(USERS - 1)) % USERS;
      String team = List.of("red", "blue", "緑", "t" + random.nextInt(20)).get(random.nextInt(4));
      String points = random.nextInt(6) == 0 ? "NULL" : "" + random.nextInt(1000);
      switch (random.nextInt(6)) {
        case 0 -> sql.add("DELETE FROM users WHERE id = " + id);
        case 1 -> sql.add("UPDATE users SET team = '%s' WHERE id = %d".formatted(team, id));
        case 2 -> sql.add("UPDATE users SET points = %s WHERE id = %d".formatted(points, id));
        case 3 -> sql.addAll(swapEmails(id, other));
        default ->
            sql.add(
                "REPLACE INTO users VALUES (%d, 'u%d@example.com', 'n%2$d', '%s', %s, 'secret')"
                    .formatted(id, ++emails, team, points));
      }
    }
    s.sql(sql.toArray(String[]::new));
  }

  /** If one of the two is missing, the other gets a new address. */
  private List<String> swapEmails(int one, int other) {
    String read = "SET @%s = IFNULL((SELECT email FROM users WHERE id = %d), 'u%d@example.com')";
    return List.of(
        "BEGIN",
        read.formatted("one", one, ++emails),
        read.formatted("other", other, ++emails),
        "UPDATE users SET email = 'parked' WHERE id = " + one,
        "UPDATE users SET email = @one WHERE id = " + other,
        "UPDATE users SET email = @other WHERE id = " + one,
        "COMMIT");
  }
}
