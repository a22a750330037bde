package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.Await;
import io.distributary.source.state.WithheldRows;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows and datasets that cannot be published, none of which stops the others. */
class UnpublishableRowsTest {
  @AutoClose private final Fixture f = new Fixture();

  @ParameterizedTest
  @CsvSource({
    "kafka.max.request.size, 500000, kafka.max.request.size",
    "kafka.buffer.memory, 500000, kafka.buffer.memory",
    "topic.config.max.message.bytes, 50000, max.message.bytes of the topic"
  })
  void aRowPastALimitOfKafkaKeepsItsOldValueUntilItShrinks(String limit, int bytes, String advice) {
    f.with(limit, bytes).with("topic.partitions", 3);
    ModelReplica replica = replicaOfTexts();
    f.sql("UPDATE t SET v=IF(id=2, REPEAT('secret',100000), 'b')");
    assertThat(f.awaitWithheld("2")).contains(advice).doesNotContain("secret");
    f.admin().requestSnapshot("t", true);
    replica.awaitSnapshots(2);
    assertThat(replica.field("v")).isEqualTo(Map.of("1", "b", "2", "a", "3", "b"));

    f.sql("UPDATE t SET v='short' WHERE id=2");
    f.awaitEqual(replica);
    f.awaitWithheld();
  }

  @Test
  void rowsTooLargeToFetchOrToEscapeAreWithheldByAPageAndByAChange() {
    f.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT CHARSET latin1, w LONGBLOB)",
        "INSERT INTO t VALUES (1,'a',''), (2,REPEAT('x',9000000),REPEAT('y',9000000)), (3,'a',''), (4,REPEAT(CHAR(1),3000000),'')");
    ModelReplica replica = f.startAndReplicate();
    assertThat(replica.rows()).containsOnlyKeys("1", "3");
    assertThat(f.awaitWithheld("2", "4"))
        .contains("most in column v", "in column v, the message grows past");

    // Each of these bytes takes three in UTF-8.
    f.sql(
        "UPDATE t SET v=IF(id=1, REPEAT(_latin1 x'80',6000000), 'b') WHERE id IN (1,3)",
        "DELETE FROM t WHERE id=4");
    f.awaitWithheld("1", "2");
    replica.awaitAsserted(
        () -> assertThat(replica.field("v")).isEqualTo(Map.of("1", "a", "3", "b")));
    f.requireNoDoubt(replica);
  }

  @Test
  void jsonThatNoMessageHoldsIsPublishedAsItsText() {
    String deep = "'" + "[".repeat(99) + "]".repeat(99) + "'";
    f.sql("CREATE TABLE t (id INT PRIMARY KEY, v JSON)");
    f.sql(
        f.mysql.isMariaDb() ? "SET check_constraint_checks=0" : "DO 0",
        "INSERT INTO t VALUES (1,'1'), (2,"
            + deep
            + "), (3,"
            + (f.mysql.isMariaDb() ? "'[1.]'" : deep)
            + "), (4,'4')");
    ModelReplica replica = f.startAndReplicate();
    assertThat(replica.rows()).containsOnlyKeys("1", "2", "3", "4");
    assertThat(replica.field("v")).containsEntry("2", deep.replace("'", ""));
  }

  @Test
  void aMalformedStagingRowIsWithheld() {
    f.sql(
        "CREATE TABLE t (id VARCHAR(9) PRIMARY KEY, document TEXT) COMMENT 'distributary staging v1 es'",
        "INSERT INTO t VALUES ('a','{}'), ('b','{secret'), ('c',NULL), ('d','[\"secret\"]'), ('e','{}')");
    assertThat(f.startAndReplicate().rows()).containsOnlyKeys("a", "e");
    assertThat(f.awaitWithheld("b", "c", "d")).doesNotContain("secret");
  }

  @Test
  void theKeysForWhichAViewFailsAreFoundAmongTheOthers() {
    f.table(300);
    f.sql(
        "RENAME TABLE t TO a",
        "CREATE TABLE b (id INT PRIMARY KEY, a_id INT, n BIGINT, KEY (a_id))",
        "INSERT INTO b VALUES (1,77,1), (2,77,2), (3,200,9223372036854775807), (4,5,1)");
    f.config.remove("tables.include");
    f.with("datasets", "t")
        .with("dataset.t.table", "a")
        .with("dataset.t.watch", "b.a_id=a.id")
        .with(
            "dataset.t.query", "SELECT a.id, a.v, (SELECT n+1 FROM b WHERE b.a_id=a.id) n FROM a");
    ModelReplica replica = f.startAndReplicate();
    assertThat(replica.rows()).hasSize(298);
    assertThat(f.awaitWithheld("77", "200"))
        .contains("subquery gives several rows", "out of range");

    f.sql("UPDATE b SET a_id=5 WHERE id=2", "UPDATE a SET v='b'", "DELETE FROM a WHERE id=200");
    f.awaitWithheld("5");
    f.awaitEqual(replica, "v", "SELECT id, IF(id=5,'a',v) FROM " + f.name + ".a");
    f.requireNoDoubt(replica);
  }

  @Test
  void aLimitThatIsLoweredUnderARunningTaskWithholdsOnlyWhatIsPastIt() {
    f.with("kafka.compression.type", "none");
    ModelReplica replica = replicaOfTexts();
    // What was sent after the record that Kafka refuses may still land.
    replica.allowsGaps = true;
    f.configureTopic("max.message.bytes", 20_000);
    f.sql("UPDATE t SET v=REPEAT('x',300000) WHERE id=2");
    f.awaitWithheld("2");
    f.sql(
        IntStream.range(4, 500)
            .mapToObj(id -> "(" + id + ",REPEAT('y',1000))")
            .collect(Collectors.joining(",", "INSERT INTO t VALUES ", "")));
    f.sql("DELETE FROM t WHERE id=2");
    f.awaitEqual(replica);
    f.awaitWithheld();
  }

  @Test
  void aLiveCopyGetsARowThatARoutineSnapshotFindsFit() {
    f.with("topic.config.max.message.bytes", 20_000);
    ModelReplica replica = replicaOfTexts();
    f.sql("UPDATE t SET v=REPEAT('x',300000) WHERE id=2");
    f.awaitWithheld("2");
    f.configureTopic("max.message.bytes", 1_000_000);
    Await.until(
        "the row to heal",
        () -> {
          f.admin().requestSnapshot("t", false);
          return f.status().withheld().count() == 0;
        });
    f.awaitEqual(replica);
    assertThat(replica.generations()).isOne();
  }

  @Test
  void manyAreCountedAndSomeNamedAndAllHeal() {
    f.table(250);
    f.sql("ALTER TABLE t MODIFY v TEXT", "UPDATE t SET v=REPEAT('x',9000) WHERE id>10");
    RunningTask task = f.with("kafka.max.request.size", 8_000).start();
    ModelReplica replica = f.replica("t");
    replica.awaitSnapshots(1);
    f.awaitLive();
    assertThat(f.status().withheld().named()).hasSize(WithheldRows.MOST_NAMED);
    assertThat(f.status().withheld().count()).isEqualTo(240);

    // Once the named ones are gone, a snapshot finds the others.
    f.sql("UPDATE t SET v='b' WHERE id<=120");
    replica.awaitSnapshots(2);
    f.awaitLive();
    assertThat(f.status().withheld().count()).isEqualTo(130);

    task.close();
    f.with("kafka.max.request.size", 80_000).start();
    f.admin().requestSnapshot("t", false);
    f.awaitEqual(replica);
    Await.until("all to heal", () -> f.status().withheld().count() == 0);
  }

  @Test
  void aChangeTableForgetsNoKeyBeforeItIsSavedAsWithheld() {
    f.sql("CREATE TABLE t (id INT PRIMARY KEY, v TEXT)");
    f.installTriggers();
    f.with("kafka.max.request.size", 8_000).startAndReplicate();
    f.sql("INSERT INTO t VALUES (1, REPEAT('x',9000))");
    Await.until(
        "the change to be erased",
        () -> f.mysql.query("SELECT 1 FROM distributary.changes" + f.ownRows()).isEmpty());
    assertThat(f.status().withheld().named()).containsOnlyKeys("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT", "SELECT, INSERT"})
  void aDatasetThatLosesItsPrivilegeWaitsAlone(String granted) {
    f.table(1);
    String user = f.name;
    f.sql(
        "CREATE TABLE u (id INT PRIMARY KEY)",
        "CREATE USER " + user + " IDENTIFIED BY 'pw'",
        "GRANT " + granted + " ON t TO " + user,
        "GRANT SELECT ON u TO " + user,
        "GRANT ALL ON distributary.* TO " + user,
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user);
    f.with("connection.user", user).with("connection.password", "pw").with("tables.include", "t,u");
    ModelReplica replica = f.startAndReplicate();
    ModelReplica other = f.replica("u");

    f.sql("REVOKE SELECT ON t FROM " + user, "UPDATE t SET v='b'");
    // Either a read of rows meets the loss first, or a read of definitions, which hides the table.
    Await.untilAsserted(
        () -> assertThat(f.status().problem()).containsAnyOf("denied", "lacks SELECT"));
    f.sql("INSERT INTO u VALUES (1)");
    other.awaitAsserted(() -> assertThat(other.rows()).containsOnlyKeys("1"));

    f.sql("GRANT SELECT ON t TO " + user);
    f.awaitEqual(replica);
  }

  @Test
  void aDatasetWhoseSchemaIsPastItsTopicsLimitWaitsAlone() {
    f.sql(
        IntStream.range(0, 100)
            .mapToObj(i -> "c" + i + " INT")
            .collect(Collectors.joining(",", "CREATE TABLE t (id INT PRIMARY KEY,", ")")),
        "CREATE TABLE u (id INT PRIMARY KEY)",
        "INSERT INTO u VALUES (1)");
    f.with("tables.include", "t,u").with("topic.config.max.message.bytes", 2_000).start();
    f.replica("u").awaitSnapshots(1);
    Await.untilAsserted(
        () -> assertThat(f.status().problem()).contains("schema", "max.message.bytes"));
  }

  private ModelReplica replicaOfTexts() {
    f.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT)",
        "INSERT INTO t VALUES (1,'a'), (2,'a'), (3,'a')");
    return f.startAndReplicate();
  }
}
