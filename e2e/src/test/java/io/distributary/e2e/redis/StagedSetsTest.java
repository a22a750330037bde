package io.distributary.e2e.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.RedisRows;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.resps.Tuple;

/** A producer's sets go through a staging table and a source to Redis. */
class StagedSetsTest {
  @AutoClose private final Scenario s = new Scenario();
  @AutoClose private final Jedis redis = RedisRows.connect(s.stack().redis());

  private void send(String key, String action, String entity) {
    String message = "{'location':{'store':'redis','key':'%s'},'action':'%s','entity':{%s}}";
    s.topics()
        .send(
            s.topic("inbound"), message.formatted(s.name(key), action, entity).replace('\'', '"'));
  }

  @Test
  void aRunningSourceFollowsATableThatGetsItsFirstSet() {
    send("text", "set", "'value':'plain'");
    String centre = s.stack().mysql().url(s.database());
    s.start("centre", s.sink(TargetStore.MYSQL, "inbound").with("connection.url", centre));
    Await.until("the staging table", () -> s.table("redis_0").size() == 1);
    s.start("source", s.source("redis_0"));
    s.start("branch", s.sink(TargetStore.REDIS, "redis_0"));
    Await.until("the string", () -> redis.exists(s.name("text")));

    send("tags", "sadd", "'members':['a','b',7]");
    send("board", "zadd", "'members':{'ada':1.5,'bo':2}");
    Await.until("the sorted set", () -> redis.zcard(s.name("board")) == 2);
    send("tags", "srem", "'members':['a']");
    send("board", "zrem", "'members':['bo']");

    Await.untilAsserted(
        () -> {
          assertThat(redis.smembers(s.name("tags"))).isEqualTo(Set.of("b", "7"));
          assertThat(redis.zrangeWithScores(s.name("board"), 0, -1))
              .isEqualTo(List.of(new Tuple("ada", 1.5)));
        });
    assertThat(redis.get(s.name("text"))).isEqualTo("plain");
  }
}
