package io.distributary.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Messages;
import io.distributary.sandbox.CertificateAuthority;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.Ports;
import io.distributary.sandbox.RedisServer;
import io.distributary.sink.store.Store;
import io.distributary.sink.testing.DatasetFeed;
import io.distributary.sink.testing.SinkDriver;
import io.distributary.sink.testing.Topic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Users, privileges and TLS. */
class RedisSecurityTest {
  private static final String PASSWORD = "p@ss/w:rd#s3cret";

  @AutoClose private final RedisSinks sinks = new RedisSinks();

  /** A user with the manual's least privileges, and the settings that log in as that user. */
  private Map<String, String> user(SharedRedis redis, String... changes) {
    String manual = Io.get(() -> Files.readString(Path.of("../docs/sink-redis.md")));
    String line = manual.lines().filter(l -> l.startsWith("ACL SETUSER")).findFirst().orElseThrow();
    List<String> words = new ArrayList<>(List.of(line.split(" ", -1)));
    words.set(2, sinks.name);
    words.addAll(List.of("resetpass", ">" + PASSWORD, "~" + sinks.name + ":*"));
    if (redis == SharedRedis.CLUSTER) {
      assertThat(manual).contains("`+asking +cluster|slots`");
      words.addAll(List.of("+asking", "+cluster|slots"));
      words.addAll(List.of("-mset", "-touch", "-select", "-watch", "-unwatch"));
    }
    words.addAll(List.of(changes));
    redis
        .nodes()
        .forEach(node -> assertThat(node.call(words.toArray(String[]::new))).isEqualTo("OK"));
    return RedisSinks.with(
        redis.settings(), "connection.user", sinks.name, "connection.password", PASSWORD);
  }

  private static void assertRefused(Map<String, String> settings, String setting, String cause) {
    Map<String, String> refusals = RedisSinks.refusals(settings);
    assertThat(refusals).containsOnlyKeys(setting);
    assertThat(refusals.get(setting)).contains(cause).doesNotContain("s3cret");
  }

  @Test
  void oneNodeReadsSeveralStatesWithoutHmget() {
    Map<String, String> settings = user(SharedRedis.ONE_NODE, "-hmget");
    assertThat(RedisSinks.refusals(settings)).isEmpty();
    Store store = sinks.store(settings);
    store.write(List.of(), sinks.step(0, 1));

    assertThat(store.read(List.of("missing", sinks.name)))
        .isEqualTo(Map.of(sinks.name, RedisSinks.state(1)));
  }

  @ParameterizedTest
  @EnumSource
  void theManualsPrivilegesSufficeForEveryActionAndForRepair(SharedRedis redis) {
    Map<String, String> settings = user(redis);
    assertThat(RedisSinks.refusals(settings)).isEmpty();

    KeyModel key = new KeyModel(sinks.name + ":key", true);
    Random random = new Random(1);
    SinkDriver sink = sinks.task(RedisSinks.with(settings, "redis.value.format", "json")).start();
    for (int n = 0; n < 80; n++) {
      sinks.topic.send(key.act(random).message());
      sink.catchUp();
    }
    assertThat(redis.at(key.key, key::stored)).isEqualTo(key.expected());

    String table = sinks.name + ":rows";
    Topic topic = new Topic(sinks.name + "-dataset", 1);
    DatasetFeed feed = new DatasetFeed(topic, table).snapshot().change(1, "a").change(2, "b");
    feed.table().remove(1);
    feed.snapshot();
    sinks.task(settings, topic).set("snapshot.mode", "repair").start().catchUp();
    assertThat(redis.hashes(table)).isEqualTo(feed.expected());
  }

  @ParameterizedTest
  @EnumSource
  void validationListsMissingPrivilegesAndWritesNothing(SharedRedis redis) {
    redis.flush();
    assertRefused(user(redis, "-hdel", "-script"), "connection.user", ": +hdel +script|load");
    assertRefused(user(redis, "resetkeys", "~orders:*"), "connection.user", ": ~_distributary:*");
    assertRefused(user(redis, "-exec"), "connection.user", "EXEC");
    assertRefused(user(redis, "-multi"), "connection.user", "MULTI");
    assertThat(redis.nodes()).allMatch(node -> node.call("DBSIZE").equals("0"));
  }

  @ParameterizedTest
  @EnumSource
  void aForbiddenKeyStopsTheTaskBeforeItsOffset(SharedRedis redis) {
    sinks.topic.send(Messages.redis(sinks.name + ":1").set("allowed"));
    SinkDriver sink = sinks.task(user(redis)).start().catchUp();
    sinks.topic.send(Messages.redis("private-key").set("private-value"));
    assertThat(sink.awaitFailure())
        .hasMessageContainingAll("connection.user", "grant the keys")
        .hasMessageNotContaining("private");
    assertThat(sink.deadLetters()).isEmpty();
    assertThat(sink.state(0).position().offset()).isEqualTo(1);
  }

  @Test
  void aPasswordWorksInTheUrlAndIsNeverShown() {
    try (RedisServer redis = new RedisServer("--requirepass", PASSWORD).start()) {
      String host = "@" + redis.address();
      assertThat(RedisSinks.refusals(SharedRedis.settings("redis://:" + PASSWORD + host)))
          .isEmpty();
      Map<String, String> plain = SharedRedis.settings(redis.url());
      assertRefused(plain, "connection.password", "asks for a password");
      assertRefused(
          RedisSinks.with(plain, "connection.password", "s3cret"),
          "connection.password",
          "refuses");
      assertRefused(SharedRedis.settings("redis://me:s3cret" + host), "connection.url", "refuses");
      assertRefused(
          SharedRedis.settings("redis://:" + PASSWORD + host + "/16"),
          "connection.url",
          "database 16");

      Throwable failure =
          sinks.task(SharedRedis.settings("redis://:s3cret" + host)).start().awaitFailure();
      assertThat(failure).hasNoCause().hasMessageNotContaining("s3cret");
      redis.stop();
      assertRefused(
          SharedRedis.settings("redis://:s3cret" + host), "connection.url", "Cannot reach");
    }
  }

  @Test
  void tlsChecksBothSides() {
    CertificateAuthority authority = new CertificateAuthority();
    CertificateAuthority.Identity own = authority.issue("redis", "IP:" + Ports.HOST);
    int port = Ports.free();
    try (RedisServer redis =
        new RedisServer("--tls-port", Integer.toString(port))
            .options("--tls-cert-file", own.certificate().toString())
            .options("--tls-key-file", own.key().toString())
            .options("--tls-ca-cert-file", authority.certificate().toString())
            .start()) {
      Map<String, String> untrusting =
          SharedRedis.settings("rediss://" + redis.host() + ":" + port);
      Map<String, String> anonymous =
          RedisSinks.with(untrusting, "connection.ssl.ca", authority.certificate().toString());
      Map<String, String> settings =
          RedisSinks.with(
              anonymous,
              "connection.ssl.certificate",
              own.certificate().toString(),
              "connection.ssl.key",
              own.key().toString());
      Traffic traffic = new Traffic(sinks);
      traffic.send(1000);
      SinkDriver sink = sinks.task(settings).start();
      traffic.awaitCopy(sink, List.of(redis));
      sink.stop();

      assertRefused(untrusting, "connection.ssl.ca", "cannot trust");
      assertRefused(anonymous, "connection.url", "connection.ssl.certificate");
      assertRefused(
          RedisSinks.with(settings, "connection.url", "rediss://localhost:" + port),
          "connection.ssl.ca",
          "localhost");
      assertRefused(
          RedisSinks.with(settings, "connection.ssl.key", own.certificate().toString()),
          "connection.ssl.key",
          "PRIVATE KEY");
      assertRefused(
          SharedRedis.settings("redis://" + redis.host() + ":" + port), "connection.url", "rediss");
      assertRefused(
          RedisSinks.with(settings, "connection.url", redis.url()), "connection.url", "rediss");
    }
  }
}
