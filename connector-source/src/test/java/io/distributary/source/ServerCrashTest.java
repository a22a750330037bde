package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.ExternalCommand;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A durable server is killed, moved, or put back to an earlier state. */
class ServerCrashTest {
  @AutoClose private final MySqlServer server = new MySqlServer().durable().start();
  @AutoClose private final Fixture f = new Fixture(server);

  ServerCrashTest() {
    f.table(9);
  }

  @Test
  void aCrashThatTearsTheBinlogIsADoubtOnlyForATableThatIsNotInnoDb() throws IOException {
    f.sql("CREATE TABLE u (id INT PRIMARY KEY, v TEXT) ENGINE=MyISAM");
    f.with("tables.include", "t,u");
    ModelReplica t = f.startAndReplicate();
    ModelReplica u = f.replica("u");
    u.awaitSnapshots(1);
    f.sql("DELETE FROM t WHERE id=1");
    f.awaitLive();

    List<List<String>> files = server.query("SHOW BINARY LOGS");
    Path file = data().resolve(files.get(files.size() - 1).get(0));
    server.kill();
    // The first 40 bytes of an event that is longer.
    Files.write(
        file, Arrays.copyOfRange(Files.readAllBytes(file), 4, 44), StandardOpenOption.APPEND);
    server.start();
    f.sql("DELETE FROM t WHERE id=2");

    f.awaitEqual(t);
    u.awaitSnapshots(2);
    f.requireNoDoubt(t);
  }

  @Test
  void transactionsThatStayPreparedThroughARestartAndACrashCostNoSnapshot() {
    f.sql("CREATE TABLE unwatched (id INT PRIMARY KEY)");
    ModelReplica t = f.startAndReplicate();
    f.sql("XA START 'a'", "INSERT INTO unwatched VALUES (1)", "XA END 'a'", "XA PREPARE 'a'");
    f.sql("XA START 'b'", "UPDATE t SET v='xa' WHERE id=1", "XA END 'b'", "XA PREPARE 'b'");
    f.awaitLive();
    server.restart();
    f.sql("XA COMMIT 'a'");
    f.awaitLive();
    server.kill();
    server.start();
    f.sql("XA COMMIT 'b'");

    f.awaitEqual(t);
    f.requireNoDoubt(t);
  }

  @Test
  void aCrashIsADoubtIfTheServerWasNotDurableBeforeIt() {
    ModelReplica t = f.startAndReplicate();
    f.sql("SET GLOBAL sync_binlog=0", "DELETE FROM t WHERE id=1");
    f.awaitLive();
    server.kill();
    server.start();
    t.awaitSnapshots(2);
    assertThat(t.generations()).isEqualTo(2);
  }

  @Test
  void aServerThatComesBackFromACrashUnderAnotherNameCostsNoSnapshot() {
    ModelReplica t = f.startAndReplicate();
    f.awaitLive();
    String identity = f.serverIdentity();
    server.kill();
    // As the host name does, the path enters MariaDB's identity.
    Path link = server.folder().resolve("moved");
    Io.run(
        () ->
            Files.createSymbolicLink(link, Files.move(data(), server.folder().resolve("volume"))));
    server.options("--datadir=" + link).start();
    assertThat(f.serverIdentity().equals(identity)).isEqualTo(!server.isMariaDb());
    f.sql("DELETE FROM t WHERE id=2");

    f.awaitEqual(t);
    f.requireNoDoubt(t);
  }

  @Test
  @Tag("long")
  void aServerThatIsPutBackToACopyOfItsDiskIsADoubt() {
    RunningTask task = f.start();
    ModelReplica t = f.replica("t");
    f.awaitLive();
    task.close();
    Path copy = server.folder().resolve("copy");
    server.stop();
    new ExternalCommand("cp", "-r", data(), copy).run();
    server.start();
    f.sql("UPDATE t SET v='lost' WHERE id=1");
    task = f.start();
    f.awaitEqual(t);
    task.close();
    f.sql("DO SLEEP(1)");

    server.kill();
    server.options("--datadir=" + copy).start();
    // The new file has the lost one's name, and outgrows it.
    f.sql("CREATE TABLE filler (x LONGTEXT)", "INSERT INTO filler VALUES (REPEAT('x',500000))");
    f.start();
    f.awaitEqual(t);
  }

  @Test
  void theChangeTableNeedsNoSnapshotAfterARestartOrACrash() {
    f.installTriggers();
    ModelReplica t = f.startAndReplicate();
    f.awaitLive();
    server.restart();
    f.sql("DELETE FROM t WHERE id=1");
    f.awaitEqual(t);
    server.kill();
    server.start();
    f.sql("DELETE FROM t WHERE id=2");

    f.awaitEqual(t);
    f.requireNoDoubt(t);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {" replication=.*", " passed=.*"})
  void aPositionOfAnEarlierReleaseResumes(String laterPart) {
    RunningTask task = f.start();
    ModelReplica t = f.replica("t");
    f.awaitLive();
    task.close();
    f.sql(
        ("UPDATE distributary.datasets SET state=JSON_REMOVE(JSON_SET(state, '$.progress.position', REGEXP_REPLACE("
                + "JSON_UNQUOTE(JSON_EXTRACT(state, '$.progress.position')), '%s', '')), '$.readBound')")
            .formatted(laterPart),
        "DELETE FROM t WHERE id=1");
    server.restart();

    f.start();
    f.awaitEqual(t);
    f.requireNoDoubt(t);
  }

  private Path data() {
    return server.folder().resolve("data");
  }
}
