package io.distributary.e2e.services;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Config;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import io.distributary.harness.Topics;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.KafkaBroker;
import java.util.List;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The source on brokers whose policy limits new topics, as MSK Serverless's does. */
class CappedBrokerTest {
  @AutoClose
  private static final KafkaBroker BROKER =
      new KafkaBroker().topicPolicy(ManagedTopicPolicy.class).start();

  @AutoClose private final Scenario scenario = new Scenario();
  private final Config source =
      scenario.source("t").with("kafka.bootstrap.servers", BROKER.address());

  @BeforeEach
  void createTable() {
    scenario.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT)", "INSERT INTO t VALUES (1, 'small')");
  }

  @Test
  void aTopicGetsTheLargestSizeThatIsAllowedAndLargerRowsAreWithheld() {
    scenario.sql("INSERT INTO t VALUES (2, REPEAT('x', 7000000)), (3, REPEAT('x', 9000000))");
    String connector = scenario.start("source", source);
    assertThat(largestMessage(scenario.topic("t"))).isEqualTo(ManagedTopicPolicy.LARGEST_MESSAGE);
    scenario.start(
        "redis",
        scenario
            .sink(TargetStore.REDIS, "t")
            .with("consumer.override.bootstrap.servers", BROKER.address()));
    scenario.awaitCopy(TargetStore.REDIS, "t", scenario.query("SELECT * FROM t WHERE id<3", "id"));
    String state = "SELECT state FROM distributary.datasets WHERE connector='" + connector + "'";
    Await.untilAsserted(
        () ->
            assertThat(scenario.stack().mysql().query(state).toString())
                .contains("max.message.bytes"));
  }

  @Test
  void whereNoSizeCanBeSetATopicGetsTheBrokersOwn() {
    String prefix = scenario.name(ManagedTopicPolicy.FIXED_SIZE);
    scenario.start("source", source.with("topic.prefix", prefix));
    assertThat(largestMessage(prefix + ".t")).isEqualTo(1_048_588);
  }

  @ParameterizedTest
  @CsvSource({
    "topic.config.max.message.bytes, 9000000",
    "topic.config.segment.ms, 60000",
    "topic.config.retention.ms, soon",
    "topic.partitions, 9",
    "topic.replication.factor, 3"
  })
  void aRefusalIsPutOnTheSettingThatCausesIt(String setting, String value) {
    assertThat(scenario.connect().validate(source.with(setting, value))).containsOnlyKeys(setting);
  }

  private static int largestMessage(String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    try (Topics topics = new Topics(BROKER.address())) {
      Await.until("the topic " + topic, () -> topics.names().contains(topic));
      return Integer.parseInt(
          Io.get(() -> topics.admin().describeConfigs(List.of(resource)).all().get())
              .get(resource)
              .get("max.message.bytes")
              .value());
    }
  }
}
