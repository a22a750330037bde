package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.protocol.Action;
import io.distributary.sandbox.Await;
import io.distributary.source.admin.DatasetStatus;
import io.distributary.source.admin.SourceAdmin;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** When snapshots are taken, and who may take them. */
class SnapshotsTest {
  @AutoClose private final Fixture f = new Fixture();

  @Test
  void routineSnapshotsFollowTheRetentionAndKeepTheGeneration() throws Exception {
    f.table(5);
    ModelReplica replica = f.with("topic.config.retention.ms", 1_500).startAndReplicate();
    replica.awaitSnapshots(2);
    assertThat(replica.lastSnapshotKeys()).hasSize(5);
    assertThat(replica.generations()).isOne();
    assertThat(metric("SnapshotIntervalMs")).isEqualTo(500L);
    assertThat((Long) metric("SnapshotRowsPublished")).isGreaterThanOrEqualTo(10);
  }

  @Test
  void changesThatFillAThirdOfTheRetainedBytesBringASnapshot() {
    f.table(300);
    ModelReplica replica = f.with("topic.config.retention.bytes", 100_000).startAndReplicate();
    f.sql("UPDATE t SET v='b'");
    replica.awaitSnapshots(2);
    assertThat(replica.generations()).isOne();
  }

  @Test
  void aTopicThatLostItsSnapshotOrWasRecreatedGetsANewOne() throws Exception {
    f.table(5);
    ModelReplica replica = f.startAndReplicate();
    String topic = f.name + ".t";
    Fixture.KAFKA
        .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(3)))
        .all()
        .get();
    replica.awaitSnapshots(2);
    assertThat(replica.generations()).isOne();

    long generation = f.admin().status().get(0).generation();
    Fixture.KAFKA.deleteTopics(List.of(topic)).all().get();
    SourceAdmin admin = f.admin();
    Await.until("a new generation", () -> admin.status().get(0).generation() > generation);
    ModelReplica fresh = f.replica("t");
    fresh.awaitSnapshots(1);
    f.awaitEqual(fresh);
  }

  @Test
  void aRequestIsServedAndARepairOrResetRaisesTheGeneration() {
    f.table(5);
    ModelReplica replica = f.with("snapshot.interval.ms", -1).startAndReplicate();
    SourceAdmin admin = f.admin();
    long request = admin.requestSnapshot("t", false);
    Await.until("the snapshot", () -> admin.status().get(0).hasServed(request));
    replica.awaitSnapshots(2);
    assertThat(replica.generations()).isOne();
    assertThat(admin.status().get(0).phase()).isEqualTo(DatasetStatus.Phase.LIVE);

    assertThat(new DatasetSourceConnector().alterOffsets(f.config, Map.of())).isTrue();
    replica.awaitSnapshots(3);
    assertThat(replica.generations()).isEqualTo(2);
    assertThatThrownBy(() -> admin.requestSnapshot("typo", false)).hasMessageContaining("[t]");
  }

  @Test
  void aSnapshotThatGivesWayToChangesEndsAndMissesNoRow() {
    f.table(9000);
    ModelReplica replica = f.with("snapshot.interval.ms", -1).startAndReplicate();
    SourceAdmin admin = f.admin();
    String change = "UPDATE t SET v=UUID() WHERE id % 2000 < 2";
    f.sql(change);
    long request = admin.requestSnapshot("t", false);
    Await.until(
        "the snapshot",
        () -> {
          f.sql(change);
          return admin.status().get(0).hasServed(request);
        });
    replica.awaitSnapshots(2);
    assertThat(replica.lastSnapshotKeys()).hasSize(9000);
    f.awaitEqual(replica);
  }

  @Test
  void withoutCaptureEachSnapshotIsANewGeneration() {
    f.table(3);
    ModelReplica replica =
        f.with("capture", "NONE").with("snapshot.interval.ms", 100).startAndReplicate();
    f.sql("DELETE FROM t WHERE id=2");
    f.awaitEqual(replica);
    assertThat(replica.generations()).isEqualTo(replica.all(Action.SNAPSHOT_BEGIN).size());
  }

  @Test
  void aStalledTaskThatWakesDoesNoHarmAndTakesOverAgain() {
    f.table(3);
    RunningTask stalled = f.start();
    ModelReplica replica = f.replica("t");
    replica.awaitSnapshots(1);
    stalled.pause();
    f.sql("UPDATE t SET v='b'");
    RunningTask successor = f.start();
    f.awaitEqual(replica);
    successor.close();

    stalled.resume();
    f.sql("UPDATE t SET v='c' WHERE id=1");
    f.awaitEqual(replica);
    assertThat(replica.messages.stream().map(message -> message.origin().epoch()).distinct())
        .hasSize(3);
  }

  @Test
  void lostStateStartsANewGenerationAndALaterFormatIsRefused() {
    f.table(3);
    RunningTask task = f.start();
    ModelReplica replica = f.replica("t");
    replica.awaitSnapshots(1);
    f.sql("DELETE FROM distributary.datasets WHERE connector='" + f.name + "'");
    replica.awaitSnapshots(2);
    assertThat(replica.generations()).isEqualTo(2);

    task.close();
    f.sql("UPDATE distributary.datasets SET format=2 WHERE connector='" + f.name + "'");
    assertThat(f.start().awaitFailure()).contains("upgrade");
  }

  @Test
  void rowsOfVeryDifferentSizesAllArrive() {
    f.table(400);
    f.sql(
        "ALTER TABLE t MODIFY v LONGTEXT",
        "UPDATE t SET v=REPEAT('x',1500000) WHERE id BETWEEN 200 AND 208");
    ModelReplica replica = f.startAndReplicate();
    f.awaitEqual(replica, "id", "SELECT id, id FROM " + f.name + ".t");
    f.sql("BEGIN", "DELETE FROM t WHERE id % 7 = 0", "UPDATE t SET id=id+1000", "COMMIT");
    f.awaitEqual(replica, "id", "SELECT id, id FROM " + f.name + ".t");
    assertThat(replica.field("v").get("1208")).hasSize(1_500_000);
    assertThat(replica.generations()).isOne();
  }

  private Object metric(String attribute) throws Exception {
    ObjectName name =
        new ObjectName("io.distributary:type=dataset,connector=" + f.name + ",dataset=t");
    return ManagementFactory.getPlatformMBeanServer().getAttribute(name, attribute);
  }
}
