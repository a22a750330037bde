package io.distributary.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Config;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.RedisServer;
import io.distributary.sandbox.TcpProxy;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A new user's likely mistakes, made through the REST API. Each answer says what to change. */
class MistakesTest {
  private static final String PUT =
      """
      {"location": {"store": "mysql", "db": "shop", "table": "orders", "key": {"id": 7}},
       "action": "put", "entity": {"id": 7}}""";

  @AutoClose private final Scenario scenario = new Scenario();

  @BeforeEach
  void createTheTable() {
    scenario.sql("CREATE TABLE orders (id INT PRIMARY KEY)", "INSERT INTO orders VALUES (1)");
  }

  @Test
  void theSourceGetsAJsonConverter() {
    Config config = source().with("value.converter", "org.apache.kafka.connect.json.JsonConverter");
    assertThat(answerTo(config)).contains("value.converter", "ByteArrayConverter");
  }

  @Test
  void aSinkIsLeftWithTheWorkersJsonConverter() {
    send(PUT);
    assertThat(answerTo(sink(TargetStore.REDIS).without("key.converter", "value.converter")))
        .contains("schemas.enable=false");
    Config advised =
        sink(TargetStore.REDIS)
            .with("value.converter", "org.apache.kafka.connect.json.JsonConverter")
            .with("value.converter.schemas.enable", false);
    assertThat(answerTo(advised)).contains("value.converter", "ByteArrayConverter");
  }

  @Test
  void theBinlogIsOffOrHoldsStatements() {
    try (MySqlServer mysql = new MySqlServer("--skip-log-bin").start()) {
      assertThat(answerTo(sourceOn(mysql))).contains("--log-bin", "capture=table");
    }
    try (MySqlServer mysql = new MySqlServer("--binlog-format=STATEMENT").start()) {
      assertThat(answerTo(sourceOn(mysql))).contains("binlog_format", "ROW");
    }
  }

  @Test
  void theSourcesUserMayOnlyRead() {
    Config config = source().with(userWith("SELECT", scenario.database()));
    assertThat(answerTo(config))
        .contains("GRANT", "REPLICATION SLAVE, REPLICATION CLIENT", "distributary.*");
  }

  @Test
  void theSinksUserMayOnlyRead() {
    Config config = sink(TargetStore.MYSQL).with(userWith("SELECT", scenario.copyDatabase()));
    assertThat(answerTo(config)).containsIgnoringCase("grant").contains("CREATE");
  }

  @ParameterizedTest
  @EnumSource
  void nothingAnswersOnThePort(TargetStore store) {
    int port = scenario.stack().server(store).port();
    try (TcpProxy closed = new TcpProxy(port)) {
      closed.refuse();
      String url = sink(store).get("connection.url").replace(":" + port, ":" + closed.port());
      assertThat(answerTo(sink(store).with("connection.url", url)))
          .contains("connection.url", "port");
    }
  }

  @Test
  void thePortIsThatOfAnotherServer() {
    String url = "redis://" + scenario.stack().elasticsearch().address();
    assertThat(answerTo(sink(TargetStore.REDIS).with("connection.url", url)))
        .contains("connection.url", "port");
  }

  @ParameterizedTest
  @EnumSource
  void theUrlIsOnlyHostAndPort(TargetStore store) {
    Config config = sink(store).with("connection.url", scenario.stack().server(store).address());
    assertThat(answerTo(config)).contains("connection.url", "://host:");
  }

  @Test
  void thePasswordIsWrongOrMissing() {
    assertThat(answerTo(source().with("connection.password", "wr0ng")))
        .contains("connection.password")
        .doesNotContain("wr0ng");
    try (RedisServer redis = new RedisServer("--requirepass", "s3cret").start()) {
      assertThat(answerTo(sink(TargetStore.REDIS).with("connection.url", redis.url())))
          .contains("connection.password");
    }
  }

  @Test
  void theDatabaseIsMisspelled() {
    Config config = source().with("connection.url", scenario.stack().mysql().url("shpo"));
    assertThat(answerTo(config)).contains("connection.url", "database");
  }

  @Test
  void theBrokersAreLeftOut() {
    assertThat(answerTo(source().without("kafka.bootstrap.servers")))
        .contains("kafka.bootstrap.servers");
  }

  @Test
  void theTopicIsCompacted() {
    scenario.topics().create(scenario.topic("orders"), 1, Map.of("cleanup.policy", "compact"));
    assertThat(answerTo(source())).contains(scenario.topic("orders"), "cleanup.policy to delete");
  }

  @Test
  void theTableIsMisspelled() {
    assertThat(answerTo(scenario.source("ordres"))).contains("tables.include", "ordres");
  }

  @Test
  void theTablesAreNamedAsForDebezium() {
    assertThat(answerTo(scenario.source().with("table.include.list", "orders")))
        .contains("tables.include");
  }

  @Test
  void theTriggersWereNeverCreated() {
    assertThat(answerTo(source().with("capture", "table"))).contains("distributary triggers");
  }

  @Test
  void theTargetAlreadyHasRows() {
    scenario.stack().redis().call("HSET", scenario.name("orders") + ":1", "id", "1");
    scenario.start("source", source());
    assertThat(answerTo(sink(TargetStore.REDIS))).contains("target.existing");
  }

  @Test
  void theTopicHoldsDebeziumsEvents() {
    send(
        "{\"before\": null, \"after\": {\"id\": 7}, \"source\": {\"db\": \"shop\", \"table\": \"orders\"}, \"op\": \"c\"}");
    assertThat(answerTo(sink(TargetStore.REDIS))).contains("set input.format to debezium");
  }

  @Test
  void theTopicHoldsPlainRows() {
    send("{\"id\": 7, \"status\": \"paid\"}");
    assertThat(answerTo(sink(TargetStore.REDIS))).contains("input.format");
  }

  /** The reply to the request that creates the connector or, if that succeeds, its task's trace. */
  private String answerTo(Config config) {
    String answer;
    try {
      answer = scenario.connect().awaitFailure(scenario.create("mistake", config));
    } catch (Http.Refusal refusal) {
      assertThat(refusal.status()).as(refusal.getMessage()).isEqualTo(400);
      answer = refusal.getMessage();
    }
    String messages = answer.replaceAll("(?m)^\t.*\n", "");
    assertThat(messages).doesNotContain(MySqlServer.PASSWORD);
    return messages;
  }

  private Config source() {
    return scenario.source("orders");
  }

  private Config sink(TargetStore store) {
    return scenario.sink(store, "orders");
  }

  private Config sourceOn(MySqlServer mysql) {
    mysql.execute("CREATE DATABASE shop", "CREATE TABLE shop.orders (id INT PRIMARY KEY)");
    return source().with("connection.url", mysql.url("shop"));
  }

  private Map<String, String> userWith(String privileges, String database) {
    String user = scenario.name("user");
    scenario.sql(
        "CREATE USER " + user + " IDENTIFIED BY 'pa55'",
        "GRANT " + privileges + " ON " + database + ".* TO " + user);
    return Map.of("connection.user", user, "connection.password", "pa55");
  }

  private void send(String value) {
    scenario.topics().create(scenario.topic("orders"), 1);
    scenario.topics().send(scenario.topic("orders"), value);
  }
}
