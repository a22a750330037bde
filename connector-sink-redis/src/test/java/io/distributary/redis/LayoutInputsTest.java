package io.distributary.redis;

import static io.distributary.sink.input.InputFixture.event;
import static io.distributary.sink.input.InputFixture.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Condition;
import io.distributary.protocol.Messages;
import io.distributary.sink.testing.SinkDriver;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Templates, expiries and members for topics that are no datasets, and the settings' checks. */
class LayoutInputsTest {
  @AutoClose private final RedisSinks sinks = new RedisSinks();
  private final String prefix = sinks.name + ":";

  private SinkDriver sink(SharedRedis redis, String... settings) {
    return sinks.task(RedisSinks.with(redis.settings(), settings));
  }

  private SinkDriver board(SharedRedis redis, String format) {
    return sink(
            redis, "redis.key", "${topic}:board", "redis.member", "${key.id}", "redis.score", "n")
        .set("redis.value.format", "zset")
        .set("input.format", format);
  }

  private void send(String key, String value) {
    sinks.topic.send(0, json(key), json(value));
  }

  @ParameterizedTest
  @EnumSource
  void changeEventsMoveMembersAndATruncateRemovesThem(SharedRedis redis) {
    String row = "{'id':%d,'team':'%s'}";
    send(null, event("c", null, row.formatted(1, "gone")));
    send(null, event("t", null, null));
    send(null, event("c", null, row.formatted(2, "red")));
    send(null, event("c", null, row.formatted(3, "red")));
    send(null, event("u", row.formatted(2, "red"), row.formatted(2, "blue")));
    sink(redis, "redis.key", prefix + "${db}:${key.team}", "redis.member", "${table}/${key.id}")
        .set("redis.value.format", "SET")
        .set("input.format", "debezium")
        .set("table.orders.key.fields", "team, id")
        .start()
        .catchUp();

    assertThat(redis.contents(prefix))
        .isEqualTo(
            Map.of(prefix + "shop:red", "set [orders/3]", prefix + "shop:blue", "set [orders/2]"));
  }

  @Test
  void scoresAreReadAsUsersWriteThem() {
    List<String> scores =
        List.of(
            "7",
            "'12.50'",
            "true",
            "'1970-01-02'",
            "'1970-01-01 00:00:01.0005'",
            "'1970-01-01T01:00:02+01:00'",
            "null",
            "'0000-00-00 00:00:00'",
            "'soon'",
            "1e999",
            "'2025-02-31'",
            "[1]");
    for (int at = 0; at < scores.size(); at++) {
      send("a:" + at, "{'N':" + scores.get(at) + "}");
    }
    send("other", "{'m':1}");
    SinkDriver sink = board(SharedRedis.ONE_NODE, "rows").start().catchUp();

    assertThat(SharedRedis.ONE_NODE.contents(prefix).get(prefix + "board"))
        .isEqualTo("zset {a:0=7.0, a:1=12.5, a:2=1.0, a:3=8.64E7, a:4=1000.5, a:5=2000.0}");
    assertThat(sink.deadLetters())
        .allMatch(
            letter ->
                letter.message().contains("redis.score") && !letter.message().contains("soon"))
        .extracting(SinkDriver.DeadLetter::offset)
        .containsExactly(8L, 9L, 10L, 11L, 12L);
  }

  @ParameterizedTest
  @EnumSource
  void aPatchScoresOnlyARowThatExists(SharedRedis redis) {
    Messages.Table players = Messages.table("shop", "players");
    sinks.topic.send(players.put(Map.of("id", 1), Collections.singletonMap("n", null)));
    sinks.topic.send(players.put(Map.of("id", 2), Map.of("n", 2)));
    sinks.topic.send(players.put(Map.of("id", 3), Map.of("n", 3)));
    SinkDriver sink = board(redis, "protocol").set("key.fields", "id").start().catchUp();
    sinks.topic.send(players.delete(Map.of("id", 3)));
    sinks.topic.send(players.update(Map.of("n", 5), Condition.in("id", List.of(1, 3, 4))));
    sinks.topic.send(players.patch(Map.of("id", 2), Map.of("other", 1)));
    sinks.topic.send(players.put(Map.of("no", 1), Map.of("n", 1)));
    sink.catchUp();

    assertThat(redis.contents(prefix)).isEqualTo(Map.of(prefix + "board", "zset {1=5.0, 2=2.0}"));
    assertThat(sink.deadLetters())
        .singleElement()
        .matches(its -> its.message().contains("redis.key"));
  }

  @ParameterizedTest
  @EnumSource
  void aKeyOfAnotherTypeIsLeftAloneAndItsRowsAreBadRecords(SharedRedis redis) {
    redis.at(prefix + "board", jedis -> jedis.set(prefix + "board", "theirs"));
    send("1", null);
    send("1", "{'n':1}");
    SinkDriver sink = board(redis, "rows").start().catchUp();

    assertThat(redis.contents(prefix)).isEqualTo(Map.of(prefix + "board", "string theirs"));
    assertThat(sink.deadLetters())
        .singleElement()
        .matches(its -> its.message().contains("WRONGTYPE"));
  }

  @ParameterizedTest
  @EnumSource
  void rowsWithoutSnapshotsMoveToANewTemplateWhenTheUserSaysSo(SharedRedis redis) {
    send("user:1", "{'a':1}");
    SinkDriver sink = sink(redis, "input.format", "rows", "redis.key", prefix + "old:${key.id}");
    Map<String, String> before = Map.of(prefix + "old:user:1", "hash {a=1}");
    sink.start().catchUp();
    assertThat(redis.contents(prefix)).isEqualTo(before);

    assertThat(sink.set("redis.key", prefix + "${key.id}:new").start().awaitFailure())
        .hasMessageContainingAll("target.existing", "replace", "keep");
    assertThat(redis.contents(prefix)).isEqualTo(before);

    send("2", "{'a':2}");
    sink.set("target.existing", "replace").start().catchUp();
    assertThat(redis.contents(prefix))
        .isEqualTo(Map.of(prefix + "user:1:new", "hash {a=1}", prefix + "2:new", "hash {a=2}"));
  }

  @ParameterizedTest
  @CsvSource({"ONE_NODE,hash", "ONE_NODE,json", "CLUSTER,hash", "CLUSTER,json"})
  void aMessagesOwnExpiryWinsOverTheSetting(SharedRedis redis, String format) {
    sinks.topic.send(Messages.redis(prefix + "usual").put(Map.of("a", 1)));
    sinks.topic.send(
        Messages.redis(prefix + "own").put(Map.of("a", 1)).expiringAfter(Duration.ofDays(9)));
    sinks.topic.send(Messages.index(sinks.name).put("a:1", Map.of("a", 1)));
    sink(redis, "redis.ttl.ms", "3600000", "redis.value.format", format)
        .set("redis.key", "${table}:{${key.id}}")
        .start()
        .catchUp();

    for (String key : List.of(prefix + "usual", prefix + "{a:1}")) {
      assertThat(redis.<Long>at(key, jedis -> jedis.pttl(key))).isBetween(1L, 3_600_000L);
    }
    assertThat(redis.<Long>at(prefix + "own", jedis -> jedis.pttl(prefix + "own")))
        .isGreaterThan(3_600_000L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis.key=user                                  | redis.key          | one address
          redis.key=user:{id}                             | redis.key          | ${key.id}
          redis.key=user:${id}                            | redis.key          | ${key.COLUMN}
          redis.key=u:${key.a}${key.b}                    | redis.key          | separator
          redis.key=_distributary:${key.id}               | redis.key          | must not start
          redis.member=${key.id}                          | redis.member       | no effect
          redis.value.format=set redis.member=${key.id}   | redis.key          | is needed
          redis.value.format=set redis.key=k redis.member=x | redis.member     | one address
          redis.value.format=zset redis.key=k redis.member=${key.id} | redis.score | is needed
          table.t.redis.value.format=set table.t.redis.key=k | table.t.redis.member | is needed
          table.t.redis.ttl.ms=soon                       | table.t.redis.ttl.ms | number
          redis.ttl.ms=5 table.t.redis.value.format=set table.t.redis.key=k table.t.redis.member=${key.id} | redis.ttl.ms | table.t.redis.ttl.ms
          table.a.redis.key=u:${key.id} table.b.redis.key=u:${key.email} | table.b.redis.key | the same keys
          redis.ttl=5                                     | redis.ttl          | redis.ttl.ms
          table.t.redis.kye=x                             | table.t.redis.kye  | table.t.redis.key
          """)
  void validationNamesTheSettingAtFault(String given, String setting, String hint) {
    Map<String, String> refusals =
        RedisSinks.refusals(
            RedisSinks.with(SharedRedis.ONE_NODE.settings(), given.split("[ =]", -1)));

    assertThat(refusals).containsOnlyKeys(setting);
    assertThat(refusals.get(setting)).contains(hint);
  }
}
