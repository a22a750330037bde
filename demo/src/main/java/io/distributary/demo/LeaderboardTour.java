package io.distributary.demo;

import io.distributary.harness.AppCache;
import io.distributary.harness.Scenario;
import io.distributary.sandbox.RedisServer;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;

/** Runs the example of an application's cache, and prints its leaderboard as Redis holds it. */
final class LeaderboardTour {
  private final Scenario scenario;
  private final PrintStream out;
  private final RedisServer redis;
  private final AppCache cache;

  LeaderboardTour(Scenario scenario, PrintStream out) {
    this.scenario = scenario;
    this.out = out;
    this.redis = scenario.stack().redis();
    this.cache = new AppCache(scenario, List.of(redis), redis.url());
  }

  void run() {
    cache.createTable();
    scenario.sql(
        "INSERT INTO users (id, email, name, team, points) VALUES"
            + " (1, 'ada@example.com', 'Ada', 'red', 120), (2, 'bo@example.com', 'Bo', 'red', 300),"
            + " (3, 'chen@example.com', 'Chen', 'blue', 210)");
    scenario.start("users-source", cache.source());
    scenario.start("app-cache", cache.sink());
    out.println("\n== One more sink keeps profiles, a lookup by e-mail, teams and a leaderboard");
    show();
    String change = "UPDATE users SET points = points + 200, team = 'blue' WHERE id = 1";
    out.println("\n== A player scores and changes team\n  " + change);
    scenario.sql(change);
    show();
  }

  private void show() {
    cache.awaitEqual();
    out.println("\n  ZRANGE " + cache.key("leaderboard") + " 0 9 REV WITHSCORES");
    List<String> reply =
        redis
            .call("ZRANGE", cache.key("leaderboard"), "0", "9", "REV", "WITHSCORES")
            .lines()
            .toList();
    for (int at = 0; at < reply.size(); at += 2) {
      String profile = cache.key("user:" + reply.get(at) + ":profile");
      out.printf(
          Locale.ROOT,
          "  %d. %-5s %4s  %s%n",
          at / 2 + 1,
          redis.call("HGET", profile, "name"),
          reply.get(at + 1),
          redis.call("HGET", profile, "team"));
    }
  }
}
