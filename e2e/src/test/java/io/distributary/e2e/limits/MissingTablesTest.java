package io.distributary.e2e.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.RedisRows;
import io.distributary.harness.Scenario;
import io.distributary.harness.Stack;
import io.distributary.harness.TargetStore;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Messages;
import io.distributary.protocol.Outgoing;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Io;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

@Tag("long")
class MissingTablesTest {
  private static final int TABLES = 20_000;

  @AutoClose private final Scenario scenario = new Scenario();
  private final Stack stack = scenario.stack();

  @ParameterizedTest
  @EnumSource
  void messagesForTablesThatDoNotExistLeaveNothingInTheStoreOrTheHeap(TargetStore store) {
    List<Outgoing> messages = new ArrayList<>();
    Map<String, Object> key = Map.of("id", 1);
    for (int n = 0; n < TABLES; n++) {
      Messages.Table missing = Messages.table("shop", "missing" + n);
      // In the other stores, a put creates its table.
      messages.add(
          n % 2 == 0
              ? missing.delete(key)
              : store == TargetStore.MYSQL
                  ? missing.put(key, key)
                  : missing.patch(key, Map.of("a", 1)));
    }
    Messages.Table last = Messages.table("shop", "last");
    messages.add(last.schema(List.of(new Entity.Column("id", "int", false)), List.of("id")));
    messages.add(last.put(key, key));
    scenario.topics().create(scenario.topic("in"), 1);
    scenario
        .topics()
        .send(
            scenario.topic("in"),
            messages.stream().map(its -> new String(its.value(), UTF_8)).toList());
    stack.server(store);
    String sink =
        scenario.start("sink", scenario.sink(store, "in").with("errors.tolerance", "all"));

    Await.until(
        "the last message",
        Duration.ofMinutes(10),
        () -> {
          Thread.sleep(500);
          scenario.connect().requireNoFailure(sink);
          return scenario.connect().offsets(sink).at("/0/offset/kafka_offset").asLong()
              == messages.size();
        });
    scenario.awaitCopy(store, "last", scenario.query("SELECT 1 AS id", "id"));
    assertThat(stateDocuments(store)).isBetween(2L, 1000L);
    Await.untilAsserted(() -> assertThat(Io.get(this::targetsInHeap)).isBetween(1L, 1000L));
  }

  private long stateDocuments(TargetStore store) {
    return switch (store) {
      case MYSQL ->
          stack
              .mysql()
              .query("SELECT 1 FROM " + scenario.copyDatabase() + "._distributary_state")
              .size();
      case REDIS -> {
        try (Jedis jedis = RedisRows.connect(stack.redis())) {
          yield jedis.hlen("_distributary:state");
        }
      }
      case ES -> {
        stack.elasticsearch().http().send("POST", "/distributary-state/_refresh");
        yield stack.elasticsearch().http().get("/distributary-state/_count").path("count").asLong();
      }
    };
  }

  /** The live objects that name a table: caches have these as keys or in their values. */
  private long targetsInHeap() throws Exception {
    try (JMXConnector jmx = stack.worker().connectJmx()) {
      String histogram =
          (String)
              jmx.getMBeanServerConnection()
                  .invoke(
                      new ObjectName("com.sun.management:type=DiagnosticCommand"),
                      "gcClassHistogram",
                      new Object[] {null},
                      new String[] {String[].class.getName()});
      return histogram
          .lines()
          .filter(line -> line.matches(".* io\\.distributary\\..*(Target|TableName|Location).*"))
          .mapToLong(line -> Long.parseLong(line.strip().split(" +", -1)[1]))
          .sum();
    }
  }
}
