package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.Await;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.KafkaBroker;
import io.distributary.source.admin.DatasetStatus;
import io.distributary.source.admin.SourceAdmin;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Datasets join and leave a running task, whose other datasets keep their epochs. */
class MembershipTest {
  @AutoClose private final Fixture f = new Fixture().with("tables.include", "t*");

  @ParameterizedTest
  @ValueSource(strings = {"binlog", "table"})
  void aWildcardThatMatchesNothingGetsATableLosesItAndGetsItBack(String capture) {
    f.with("capture", capture);
    if (capture.equals("table")) {
      f.with("capture.table.writer", "application");
    }
    f.start();
    Await.until(
        "the task to start",
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().equals("distributary-topics-" + f.name)));
    f.table(3);
    ModelReplica replica = f.replica("t");
    replica.awaitSnapshots(1);
    f.requireNoDoubt(replica);
    assertThat(hasMetrics("t")).isTrue();

    f.sql("RENAME TABLE t TO aside");
    Await.until("the metrics to go", () -> !hasMetrics("t"));
    f.sql("DELETE FROM aside WHERE id=1", "RENAME TABLE aside TO t");
    f.awaitEqual(replica);
    f.sql("UPDATE t SET v='b' WHERE id=2");
    if (capture.equals("table")) {
      f.sql(
          "INSERT INTO distributary.changes (connector, dataset, row_key) VALUES ('"
              + f.name
              + "','t','{\"id\":2}')");
    }
    f.awaitEqual(replica);
  }

  @Test
  void aDatasetWhoseTopicIsRefusedWaitsAloneAndStartsOnceTheCauseIsGone() throws Exception {
    f.table(1);
    List<String> others = List.of("t_compacted", "t_deleted", "t_hidden", "t_locked", "t_taken");
    others.forEach(
        table ->
            f.sql(
                "CREATE TABLE " + table + " SELECT * FROM t",
                "ALTER TABLE " + table + " ADD PRIMARY KEY (id)"));
    f.produce("t_taken", "no message");
    ModelReplica replica = f.startAndReplicate();
    SourceAdmin admin = f.admin();
    awaitProblem(admin, "t_taken", "records that name no dataset");
    Await.until(
        "the others",
        () -> admin.status().stream().filter(each -> each.whole() != null).count() == 5);
    long epoch = status(admin, "t").epoch();
    long deletedGeneration = status(admin, "t_deleted").generation();

    setCleanupPolicy("t_compacted", "compact");
    List<AclBinding> rules = new ArrayList<>(f.forbid("t_locked", AclOperation.WRITE));
    rules.addAll(f.forbid("t_hidden", AclOperation.ALL));
    Fixture.KAFKA.deleteTopics(List.of(f.name + ".t_deleted")).all().get();
    awaitProblem(admin, "t_compacted", "is compacted");
    awaitProblem(admin, "t_locked", "Cannot publish: TopicAuthorizationException");
    awaitProblem(admin, "t_hidden", "Cannot describe topic");
    Await.until(
        "a new generation", () -> status(admin, "t_deleted").generation() > deletedGeneration);
    f.sql("UPDATE t SET v='b'");
    f.awaitEqual(replica);

    others.forEach(table -> f.sql("UPDATE " + table + " SET v='meanwhile'"));
    setCleanupPolicy("t_compacted", "delete");
    Fixture.KAFKA.deleteAcls(rules.stream().map(AclBinding::toFilter).toList()).all().get();
    Fixture.KAFKA.deleteTopics(List.of(f.name + ".t_taken")).all().get();
    Await.until(
        "all to be live",
        () -> admin.status().stream().allMatch(each -> each.phase() == DatasetStatus.Phase.LIVE));
    for (String dataset : List.of("t_compacted", "t_hidden", "t_locked", "t_taken")) {
      f.awaitEqual(f.replica(dataset), "v", "SELECT id, v FROM " + f.name + "." + dataset);
      assertThat(unreadable(dataset)).isZero();
    }
    assertThat(status(admin, "t").epoch()).isEqualTo(epoch);
    f.requireNoDoubt(replica);
  }

  @Test
  void aDatasetThatAnotherTaskClaimsLeavesAloneAndComesBackWithoutASnapshot() {
    f.table(1);
    f.sql("CREATE TABLE t2 (id INT PRIMARY KEY, v VARCHAR(50)) SELECT * FROM t");
    ModelReplica replica = f.startAndReplicate();
    ModelReplica moved = f.replica("t2");
    SourceAdmin admin = f.admin();
    Await.until(
        "both",
        () -> admin.status().stream().allMatch(each -> each.phase() == DatasetStatus.Phase.LIVE));
    long epoch = status(admin, "t").epoch();
    long movedEpoch = status(admin, "t2").epoch();

    RunningTask other = f.with("tables.include", "t2").start();
    Await.until("the takeover", () -> status(admin, "t2").epoch() > movedEpoch);
    // Saves and polls of the first task have met the new epoch by the time that it saves this.
    long laterMs = System.currentTimeMillis() + 2_000;
    Await.until("progress", () -> status(admin, "t").caughtUpMs() > laterMs);
    assertThat(status(admin, "t").epoch()).isEqualTo(epoch);

    other.close();
    f.sql("UPDATE t SET v='b'", "UPDATE t2 SET v='b'");
    f.awaitEqual(replica);
    f.awaitEqual(moved, "v", "SELECT id, v FROM " + f.name + ".t2");
    f.requireNoDoubt(moved);
    assertThat(replica.generations()).isOne();
  }

  @Test
  @Tag("long")
  void aTopicThatAnotherProducerKeepsWritingToWaitsAloneUntilItIsQuiet() {
    f.table(1);
    f.sql("CREATE TABLE t2 (id INT PRIMARY KEY)");
    f.startAndReplicate();
    f.awaitLive();
    SourceAdmin admin = f.admin();
    long epoch = status(admin, "t").epoch();
    Duration patience = Duration.ofMinutes(3);
    Await.untilAsserted(
        "the problem",
        patience,
        () -> {
          f.produce("t2", "no message");
          Thread.sleep(1_000);
          assertThat(status(admin, "t2").problem()).contains("another producer keeps writing");
        });
    Await.untilAsserted(
        "its return",
        patience,
        () -> assertThat(status(admin, "t2").phase()).isEqualTo(DatasetStatus.Phase.LIVE));
    assertThat(status(admin, "t").epoch()).isEqualTo(epoch);
  }

  @Test
  @Tag("long")
  void aBusyTopicThatIsDeletedWhereBrokersCreateNoneComesBackAlone() throws Exception {
    try (KafkaBroker broker =
            new KafkaBroker().property("auto.create.topics.enable", false).start();
        Admin kafka = Admin.create(Map.of("bootstrap.servers", broker.address()))) {
      f.with("kafka.bootstrap.servers", broker.address()).table(1);
      f.sql("CREATE TABLE t2 (id INT PRIMARY KEY, v INT) SELECT 1 id, 0 v");
      RunningTask task = f.start();
      SourceAdmin admin = f.admin();
      Await.untilAsserted(
          () -> assertThat(status(admin, "t2").phase()).isEqualTo(DatasetStatus.Phase.LIVE));
      long epoch = status(admin, "t").epoch();
      long generation = status(admin, "t2").generation();

      kafka.deleteTopics(List.of(f.name + ".t2")).all().get();
      Await.until(
          "a whole snapshot in the new topic",
          () -> {
            task.requireNoFailure();
            f.sql("UPDATE t2 SET v=v+1");
            return status(admin, "t2").hasServed(generation + 1);
          });
      assertThat(status(admin, "t").epoch()).isEqualTo(epoch);
      task.close();
    }
  }

  private void awaitProblem(SourceAdmin admin, String dataset, String text) {
    Await.untilAsserted(
        () -> {
          assertThat(status(admin, dataset).problem()).contains(text);
          assertThat(unreadable(dataset)).isOne();
        });
  }

  private static DatasetStatus status(SourceAdmin admin, String dataset) {
    List<DatasetStatus> found =
        admin.status().stream().filter(each -> each.name().equals(dataset)).toList();
    assertThat(found).hasSize(1);
    return found.get(0);
  }

  private void setCleanupPolicy(String dataset, String policy) throws Exception {
    Fixture.KAFKA
        .incrementalAlterConfigs(
            Map.of(
                new ConfigResource(ConfigResource.Type.TOPIC, f.name + "." + dataset),
                List.of(
                    new AlterConfigOp(
                        new ConfigEntry("cleanup.policy", policy), AlterConfigOp.OpType.SET))))
        .all()
        .get();
  }

  private boolean hasMetrics(String dataset) {
    return ManagementFactory.getPlatformMBeanServer().isRegistered(bean(dataset));
  }

  private int unreadable(String dataset) {
    return (Integer)
        Io.get(
            () ->
                ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(bean(dataset), "Unreadable"));
  }

  private ObjectName bean(String dataset) {
    return Io.get(
        () ->
            new ObjectName(
                "io.distributary:type=dataset,connector=" + f.name + ",dataset=" + dataset));
  }
}
