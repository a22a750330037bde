package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlServer;
import io.distributary.sandbox.TcpProxy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The metadata on a server of its own, which sources of unrelated servers may share. */
class MetadataServerTest {
  private static final String URL = "metadata.connection.url";

  @AutoClose private static final MySqlServer METADATA = new MySqlServer().start();
  @AutoClose private static final MySqlServer UNRELATED = new MySqlServer().start();

  @AutoClose private final Fixture f = new Fixture();

  MetadataServerTest() {
    f.table(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          metadata.connection.url      | db:3306 | metadata.connection.url      | jdbc:mysql://
          metadata.connection.url      | jdbc:mysql://u:hunter2/x@db/ | metadata.connection.url | metadata.connection.password
          metadata.connection.password | hunter2 | metadata.connection.password | check metadata.connection.user
          metadata.connection.user     | ''      | metadata.connection.user     | set it
          capture                      | table   | metadata.connection.url      | capture=table
          """)
  void aWrongSettingIsNamed(String setting, String value, String blamed, String advice) {
    Map<String, String> errors = keepMetadataOn(METADATA, f).with(setting, value).validate();
    assertThat(errors).containsOnlyKeys(blamed);
    assertThat(errors.get(blamed)).contains(advice).doesNotContain("hunter2");
  }

  @Test
  void aServerThatRefusesTheMetadataIsNamed() {
    METADATA.execute("CREATE USER " + f.name + " IDENTIFIED BY 'pw'");
    keepMetadataOn(METADATA, f)
        .with("metadata.connection.user", f.name)
        .with("metadata.connection.password", "pw");
    assertThat(f.validate().get("metadata.connection.user")).contains("GRANT CREATE");
    METADATA.setReadOnly(true);
    try {
      assertThat(f.validate().get(URL)).contains("metadata server is read-only");
    } finally {
      METADATA.setReadOnly(false);
    }
    METADATA.execute("GRANT CREATE, SELECT, INSERT, UPDATE, DELETE ON distributary.* TO " + f.name);
    assertThat(f.validate()).isEmpty();
    f.awaitEqual(f.startAndReplicate());
  }

  @Test
  void aServerThatNeedsTheBarrierMustTakeItsWrite() {
    boolean mariaDb = f.mysql.isMariaDb();
    String cause = mariaDb ? "binlog_optimize_thread_scheduling" : "gtid_mode";
    try (MySqlServer server = new MySqlServer("--" + cause + "=OFF").start();
        Fixture own = keepMetadataOn(METADATA, new Fixture(server))) {
      own.table(1);
      own.sql(
          "CREATE USER reader IDENTIFIED BY 'pw'",
          "GRANT SELECT ON " + own.name + ".* TO reader",
          "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO reader");
      own.with("connection.user", "reader").with("connection.password", "pw");
      server.setReadOnly(true);
      assertThat(own.validate().get("capture")).contains("read-only", cause + "=ON");
      server.setReadOnly(false);
      assertThat(own.validate().get("connection.user")).contains(cause + "=ON", "GRANT CREATE");
      own.sql("GRANT CREATE, SELECT, INSERT, UPDATE, DELETE ON distributary.* TO reader");
      assertThat(own.validate()).isEmpty();
      ModelReplica replica = own.startAndReplicate();
      own.sql("UPDATE t SET v='b'");
      own.awaitEqual(replica);
    }
  }

  @Test
  void theSourcesLoginGoesToNoOtherAddress() {
    try (TcpProxy elsewhere = new TcpProxy(METADATA.port())) {
      f.with(URL, "jdbc:mysql://" + elsewhere.address());
      assertThat(f.validate()).containsOnlyKeys("metadata.connection.user");
      f.with("metadata.connection.user", MySqlServer.USER);
      assertThat(f.validate().get("metadata.connection.password")).contains("login failed");
    }
    assertThat(f.with("metadata.connection.user", "").with(URL, f.mysql.url("")).validate())
        .isEmpty();
  }

  @Test
  void anOutageOfTheMetadataServerHoldsChangesBackAndCostsNoSnapshot() {
    try (TcpProxy proxy = new TcpProxy(METADATA.port())) {
      keepMetadataOn(METADATA, f)
          .with(URL, "jdbc:mysql://" + proxy.address())
          .with("connection.timeout.ms", 1_000);
      ModelReplica replica = f.startAndReplicate();
      f.awaitLive();
      proxy.refuse();
      assertThat(f.validate()).containsOnlyKeys(URL);
      assertThatThrownBy(f.admin()::status).hasMessageContaining("host and port in " + URL);
      f.sql("UPDATE t SET v='b'");
      proxy.restore();
      f.awaitLive();
      f.awaitEqual(replica);
      assertThat(replica.generations()).isOne();

      new DatasetSourceConnector().alterOffsets(f.config, Map.of());
      replica.awaitSnapshots(2);
    }
  }

  @Test
  void metadataThatMovesWithItsRowsCostsNothingAndWithoutThemOneSnapshot() {
    RunningTask task = f.start();
    ModelReplica replica = f.replica("t");
    f.awaitLive();
    task.close();
    try (Fixture target = new Fixture(METADATA)) {
      target.createMetadata();
    }
    List<String> row =
        f.mysql.query("SELECT epoch, HEX(state) FROM distributary.datasets" + f.ownRows()).get(0);
    METADATA.execute(
        "INSERT INTO distributary.datasets VALUES ('%s','t',1,%s,0,0,0,UNHEX('%s'))"
            .formatted(f.name, row.get(0), row.get(1)));
    f.sql("DELETE FROM t WHERE id=1");
    task = keepMetadataOn(METADATA, f).start();
    f.awaitLive();
    f.awaitEqual(replica);
    assertThat(replica.generations()).isOne();

    task.close();
    f.sql("DELETE FROM t WHERE id=2");
    assertThat(keepMetadataOn(UNRELATED, f).validate()).isEmpty();
    f.start();
    replica.awaitSnapshots(2);
    f.awaitEqual(replica);
  }

  @Test
  void anotherServersTableOfTheSameNameIsRefusedUnderAnyConnectorNameUntilItAdopts() {
    RunningTask task = keepMetadataOn(METADATA, f).start();
    ModelReplica replica = f.replica("t");
    f.awaitLive();
    task.close();
    try (Fixture other = twin()) {
      assertThat(other.validate().get("topic.prefix")).contains("another server");
      assertThat(other.start().awaitFailure()).contains("another server", "distributary adopt");

      other.with("name", f.name);
      assertThat(other.validate().get("name")).contains(f.mysql.address(), "distributary adopt");
      assertThat(other.start().awaitFailure()).contains("Choose another name");
      assertThatThrownBy(other.admin()::status).hasMessageContaining("another server");

      task = f.start();
      f.awaitLive();
      task.close();
      f.awaitEqual(replica);
      assertThat(replica.generations()).isOne();

      other.admin().adoptTopics(List.of("t"));
      other.start();
      replica.awaitAsserted(() -> assertThat(replica.field("v")).isEqualTo(Map.of("9", "twin")));
    }
  }

  @Test
  void aRenamedConnectorKeepsItsTopic() {
    RunningTask task = keepMetadataOn(METADATA, f).start();
    ModelReplica replica = f.replica("t");
    f.awaitLive();
    task.close();
    f.sql("DELETE FROM t WHERE id=1");
    f.with("name", f.name + "-renamed").start();
    f.awaitEqual(replica);
  }

  /** As in two networks that each have a host {@code db}. */
  @Test
  @Tag("long")
  void aRunningSourceIsNotTakenForAFailoverByAnotherServerAtItsAddress() {
    keepMetadataOn(METADATA, f);
    ModelReplica replica = f.startAndReplicate();
    try (Fixture other = twin()) {
      other.with("name", f.name);
      // The running task would write its true address again, so the rows cannot simply be edited.
      METADATA.execute(
          "CREATE TRIGGER distributary.same_address BEFORE UPDATE ON distributary.datasets FOR EACH ROW"
              + " SET NEW.state=REPLACE(NEW.state,'%s','%s')"
                  .formatted(f.mysql.address(), UNRELATED.address()));
      Await.until("the addresses to agree", () -> other.validate().isEmpty());
      assertThat(other.start().awaitFailure()).contains("runs a source of this name");
    } finally {
      METADATA.execute("DROP TRIGGER distributary.same_address");
    }
    f.awaitEqual(replica);
    assertThat(replica.generations()).isOne();
  }

  @Test
  void uninstallRemovesWhatIsOnEachServer() {
    RunningTask task = f.start();
    f.awaitLive();
    task.close();
    task = keepMetadataOn(METADATA, f).start();
    f.awaitLive();
    task.close();

    Map<String, List<String>> sql = f.admin().uninstallSql();

    assertThat(sql).containsOnlyKeys(f.mysql.address(), METADATA.address());
    for (MySqlServer server : List.of(f.mysql, METADATA)) {
      server.execute("CREATE TABLE distributary.keeps_the_database (id INT PRIMARY KEY)");
      server.execute(sql.get(server.address()).toArray(String[]::new));
      assertThat(server.query("SELECT 1 FROM distributary.datasets" + f.ownRows())).isEmpty();
      server.execute("DROP TABLE distributary.keeps_the_database");
    }
  }

  /** A source of a table with the same database and name, on an unrelated server. */
  private Fixture twin() {
    UNRELATED.execute(
        "CREATE DATABASE " + f.name,
        "USE " + f.name,
        "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(50))",
        "INSERT INTO t VALUES (9,'twin')");
    return keepMetadataOn(METADATA, new Fixture(UNRELATED))
        .with("connection.url", UNRELATED.url(f.name))
        .with("topic.prefix", f.name);
  }

  /** The URL names the database, as users will, although that does not exist at first. */
  static Fixture keepMetadataOn(MySqlServer server, Fixture source) {
    return source
        .with(URL, server.url("distributary"))
        .with("metadata.connection.user", MySqlServer.USER)
        .with("metadata.connection.password", MySqlServer.PASSWORD);
  }
}
