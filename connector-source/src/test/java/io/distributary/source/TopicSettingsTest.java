package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.Await;
import io.distributary.sandbox.Io;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The settings of a topic that another client has created before the source could. */
class TopicSettingsTest {
  private static final String RETENTION = "123456789";

  @AutoClose final Fixture f = new Fixture().with("topic.config.retention.ms", RETENTION);
  private final String topic = f.name + ".t";

  @Test
  void oneWithoutSettingsGetsTheSourcesBeforeItsFirstRow() {
    createTopic(Map.of());
    f.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT)",
        "INSERT INTO t VALUES (1, REPEAT('x', 2000000))");
    f.awaitEqual(f.startAndReplicate());
    assertThat(retention()).isEqualTo(RETENTION);
  }

  @Test
  void soDoesOneThatTakesADeletedTopicsPlace() {
    f.table(1);
    RunningTask task = f.start();
    f.awaitLive();
    task.close();
    Io.run(() -> Fixture.KAFKA.deleteTopics(List.of(topic)).all().get());
    createTopic(Map.of());
    f.awaitEqual(f.startAndReplicate());
    assertThat(retention()).isEqualTo(RETENTION);
  }

  @Test
  void oneWithASettingKeepsAllAsTheyAre() {
    createTopic(Map.of("segment.ms", "86400000"));
    requireCopiedWithTheSameRetention();
  }

  @Test
  void oneThatTheSourceMayNotConfigureIsUsedAsItIs() {
    createTopic(Map.of());
    f.forbid("t", AclOperation.ALTER_CONFIGS);
    requireCopiedWithTheSameRetention();
  }

  private void requireCopiedWithTheSameRetention() {
    String before = retention();
    f.table(1);
    f.awaitEqual(f.startAndReplicate());
    assertThat(retention()).isEqualTo(before);
  }

  private void createTopic(Map<String, String> settings) {
    NewTopic wanted = new NewTopic(topic, 1, (short) 1).configs(settings);
    Io.run(() -> Fixture.KAFKA.createTopics(List.of(wanted)).all().get());
    Await.until(
        "the topic", () -> Io.get(() -> Fixture.KAFKA.listTopics().names().get()).contains(topic));
  }

  private String retention() {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return Io.get(() -> Fixture.KAFKA.describeConfigs(List.of(resource)).all().get())
        .get(resource)
        .get("retention.ms")
        .value();
  }
}
