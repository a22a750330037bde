package io.distributary.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Config;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.ShardedRedisProxy;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Settings that would seem to work are refused, with their cause. */
class IgnoredSettingsTest {
  @AutoClose private final Scenario s = new Scenario();

  private void assertNearest(Config config, String given, String nearest) {
    Map<String, String> errors = s.connect().validate(config.with(given, "1"));
    assertThat(errors).containsOnlyKeys(given);
    assertThat(errors.get(given)).endsWith("The nearest is " + nearest);
  }

  @Test
  void eachConnectorNamesTheNearestSetting() {
    s.sql("CREATE TABLE users (id INT PRIMARY KEY)");
    assertNearest(s.source("users"), "snapshot.intervall.ms", "snapshot.interval.ms");
    assertNearest(s.source("users"), "kafka.securty.protocol", "kafka.security.protocol");
    assertNearest(s.sink(TargetStore.REDIS, "users"), "redis.ttl", "redis.ttl.ms");
    assertNearest(s.sink(TargetStore.MYSQL, "users"), "target.exists", "target.existing");
    assertNearest(
        s.sink(TargetStore.ES, "users"),
        "table.users.colums.exclude",
        "table.users.columns.exclude");
  }

  @Test
  void keyFieldsOnADatasetStopsTheTaskAndColumnsCanBeLeftOut() {
    s.sql(
        "CREATE TABLE users (id INT PRIMARY KEY, name TEXT, email VARCHAR(40), KEY (email))",
        "INSERT INTO users VALUES (1, 'Ada', 'ada@example.com')");
    s.start("source", s.source("users"));
    String sink = s.create("keyed", s.sink(TargetStore.REDIS, "users").with("key.fields", "email"));
    assertThat(s.connect().awaitFailure(sink)).contains("key.fields", "dataset.NAME.key");
    s.delete(sink);

    for (TargetStore store : TargetStore.values()) {
      s.create(store.name(), s.sink(store, "users").with("columns.exclude", "email"));
      s.awaitCopy(store, "users", s.query("SELECT id, name FROM users", "id"));
    }
  }

  @Test
  void aRedisWithShardsBehindAProxyIsNamedAsSuch() {
    try (ShardedRedisProxy proxy = new ShardedRedisProxy()) {
      Config sink = s.sink(TargetStore.REDIS, "users").with("connection.url", proxy.url());
      assertThat(s.connect().validate(sink).get("connection.url"))
          .contains("behind a proxy", "CROSSSLOT");
    }
  }
}
