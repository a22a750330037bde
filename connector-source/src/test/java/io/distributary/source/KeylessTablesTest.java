package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.sandbox.Await;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables without a key keep every row as often as they have it. */
class KeylessTablesTest {
  @AutoClose private final Fixture f = new Fixture();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "binlog | FULL    | ''",
        "binlog | MINIMAL | , KEY (b, a), UNIQUE (n)",
        "table  | FULL    | , KEY (a)"
      })
  void randomWritesAndRestartsCostNoSnapshot(String capture, String image, String indexes) {
    f.sql("CREATE TABLE t (a INT, b VARCHAR(9), c TEXT, j JSON, n INT" + indexes + ")");
    if (capture.equals("table")) {
      f.installTriggers();
    }
    f.with("topic.partitions", 2);
    assertThat(f.validate()).isEmpty();
    RunningTask task = f.start();
    ModelReplica replica = f.replica("t");
    f.awaitLive();
    Random random = new Random(indexes.length());
    for (int round = 0; round < 8; round++) {
      if (round % 3 == 2) {
        task.close();
      }
      f.sql(
          Stream.concat(
                  Stream.of("SET binlog_row_image=" + image),
                  Stream.generate(() -> randomWrite(random)).limit(50))
              .toArray(String[]::new));
      if (round % 3 == 2) {
        task = f.start();
      }
      f.awaitSameRows(replica, "a,b,c,j", "$.t");
    }
    f.requireNoDoubt(replica);
  }

  @Test
  void aRowWithManyDuplicatesCostsOneMessageForEachThatComesOrGoes() {
    f.sql("CREATE TABLE t (v INT)", "INSERT INTO t VALUES (1)");
    doubleRows(13);
    RunningTask task = f.start();
    ModelReplica replica = f.replica("t");
    f.awaitLive();
    f.sql("INSERT INTO t VALUES (1)");
    f.awaitSameRows(replica, "v", "$.t");
    int before = replica.changedKeys().size();
    f.sql("INSERT INTO t VALUES (1)");
    f.awaitSameRows(replica, "v", "$.t");
    f.sql("DELETE FROM t LIMIT 2");
    f.awaitSameRows(replica, "v", "$.t");
    assertThat(replica.changedKeys()).hasSize(before + 3);
    task.close();
    f.sql("DELETE FROM t LIMIT 8000");
    f.start();
    f.awaitSameRows(replica, "v", "$.t");
    f.requireNoDoubt(replica);
  }

  @Test
  void aSnapshotOutlastsChangesAndARestart() {
    f.sql(
        "CREATE TABLE t (a INT, v INT)",
        IntStream.range(0, 1500)
            .mapToObj(i -> "(" + i % 600 + ",0)")
            .collect(Collectors.joining(",", "INSERT INTO t VALUES ", "")));
    RunningTask task = f.with("snapshot.max.rows.per.second", 400).start();
    ModelReplica replica = f.replica("t");
    for (int step = 1; step <= 4; step++) {
      int rows = 200 * step;
      replica.awaitAsserted(
          () -> assertThat(replica.lastSnapshotKeys().size()).isGreaterThan(rows / 2));
      f.sql(
          "UPDATE t SET v=v+1 WHERE a%%7=%s LIMIT 150".formatted(step),
          "DELETE FROM t WHERE a%11=" + step);
      if (step == 2) {
        task.close();
        task = f.start();
      }
    }
    replica.awaitSnapshots(1);
    f.awaitSameRows(replica, "a,v", "$.t");
    f.requireNoDoubt(replica);
  }

  @Test
  void aBatchOfChangesCostsOneScan() {
    f.sql("CREATE TABLE t (a INT, pad VARCHAR(200))", "INSERT INTO t VALUES (0, REPEAT('x', 200))");
    for (int bit = 0; bit < 15; bit++) {
      f.sql("INSERT INTO t SELECT a+" + (1 << bit) + ", pad FROM t");
    }
    RunningTask task = f.start();
    ModelReplica replica = f.replica("t");
    f.awaitLive();
    task.pause();
    f.sql(
        IntStream.range(0, 2000)
            .mapToObj(i -> "INSERT INTO t VALUES (-" + i + ", '')")
            .toArray(String[]::new));
    long before = rowsScanned();
    task.resume();
    replica.awaitAsserted(() -> assertThat(replica.rows()).hasSize((1 << 15) + 2000));
    assertThat(rowsScanned() - before).isLessThan(5L << 15);
  }

  @Test
  void cascadesNameTheRowsThatTheyReach() {
    f.sql(
        "CREATE TABLE p (id INT PRIMARY KEY)",
        "CREATE TABLE t (gone INT, nulled INT, tag VARCHAR(9), body TEXT,"
            + " FOREIGN KEY (gone) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE,"
            + " FOREIGN KEY (nulled) REFERENCES p (id) ON DELETE SET NULL)",
        "INSERT INTO p VALUES (1),(2),(3),(4),(5)",
        "INSERT INTO t VALUES (1,3,'a','x'),(1,3,'A','x'),(1,3,'a','x'),(2,3,'a',NULL),(2,NULL,'a',NULL)");
    ModelReplica replica = f.startAndReplicate();
    replica.awaitCaughtUp();
    for (String write :
        List.of(
            "UPDATE p SET id=9 WHERE id=1",
            "DELETE FROM p WHERE id=3",
            "DELETE FROM p WHERE id=9",
            "BEGIN;INSERT INTO t VALUES (4,5,'n','y');DELETE FROM p WHERE id=5;COMMIT")) {
      f.sql(write.split(";", -1));
      f.awaitSameRows(replica, "gone,nulled,tag,body", "$.t");
    }
    f.requireNoDoubt(replica);
  }

  @ParameterizedTest
  @ValueSource(strings = {"binlog", "table"})
  void theKeyFollowsDdl(String capture) {
    f.sql("CREATE TABLE t (id INT NOT NULL, v INT)", "INSERT INTO t VALUES (1,0),(2,0)");
    Runnable triggers =
        () -> {
          if (capture.equals("table")) {
            f.installTriggers();
          }
        };
    triggers.run();
    ModelReplica replica = f.startAndReplicate();
    for (String alter :
        List.of("ADD UNIQUE u (id)", "DROP INDEX u", "ADD PRIMARY KEY (id)", "DROP PRIMARY KEY")) {
      f.sql("ALTER TABLE t " + alter);
      triggers.run();
      f.sql("UPDATE t SET v=v+1");
      f.awaitSameRows(replica, "id,v", "$.t");
      replica.awaitAsserted(
          () -> assertThat(replica.rows().containsKey("1")).isEqualTo(alter.startsWith("ADD")));
    }
  }

  @Test
  void anIndexCostsNoSnapshotAndAnExcludedColumnIsInNoKey() {
    f.sql("CREATE TABLE t (v INT, secret TEXT)", "INSERT INTO t VALUES (1,'a'),(1,'b')");
    ModelReplica replica = f.with("columns.exclude", "secret").startAndReplicate();
    // A copy keeps these keys for good.
    assertThat(replica.rows())
        .containsOnlyKeys(
            "031dc88d0ec0c52d518bbc28b322da93-1", "031dc88d0ec0c52d518bbc28b322da93-2");
    f.sql("ALTER TABLE t ADD INDEX (v)", "DELETE FROM t WHERE secret='a'");
    f.awaitSameRows(replica, "v", "$.t");
    f.requireNoDoubt(replica);
  }

  @Test
  void anOversizedRowIsWithheldAlone() {
    f.sql(
        "CREATE TABLE t (v INT, a LONGBLOB, b LONGBLOB)",
        "INSERT INTO t VALUES (1,'',''), (2, REPEAT('a',9e6), REPEAT('b',9e6))");
    ModelReplica replica = f.startAndReplicate();
    f.awaitSameRows(replica, "v", "$.t WHERE v=1");
    Await.untilAsserted(() -> assertThat(f.status().withheld().count()).isOne());
    f.sql("UPDATE t SET a='', b=''");
    f.awaitSameRows(replica, "v", "$.t");
    f.awaitWithheld();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "binlog | tag,name | SELECT l.tag, u.name FROM log l JOIN users u ON u.id = l.user",
        "table  | tag,name | SELECT l.user, l.tag, u.name FROM log l LEFT JOIN users u ON u.id = l.user",
        "binlog | who,name,n | SELECT l.user who, u.name, COUNT(*) n FROM log l LEFT JOIN users u ON u.id = l.user GROUP BY l.user, u.name"
      })
  void aViewTakesARootWithoutAKey(String capture, String fields, String query) {
    createLogAndUsers();
    view("log", query, "users.id=log.user");
    followView(capture, fields, query);
  }

  @Test
  void aViewTakesARootWithAUniqueKeyAndChildrenWithNone() {
    createLogAndUsers();
    String query =
        "SELECT u.id, u.name, COUNT(l.user) n FROM users u LEFT JOIN log l ON l.user = u.id GROUP BY u.id, u.name";
    view("users", query, "log.user=users.id");
    followView("binlog", "id,name,n", query);
    view("log", "SELECT tag, COUNT(*) n FROM log GROUP BY tag", "");
    assertThat(f.validate().get("dataset.t.query")).contains("group by a column other than text");
  }

  private void createLogAndUsers() {
    f.sql(
        "CREATE TABLE users (id INT NOT NULL UNIQUE, name VARCHAR(9))",
        "CREATE TABLE log (user INT, tag VARCHAR(9), KEY (user))",
        "INSERT INTO users VALUES (1,'ann'),(2,'bo')",
        "INSERT INTO log VALUES (1,'a'),(1,'a'),(1,'A'),(2,'a'),(NULL,'a'),(3,NULL)");
  }

  private void view(String root, String query, String watch) {
    f.with("tables.include", "")
        .with("datasets", "t")
        .with("dataset.t.table", root)
        .with("dataset.t.query", query)
        .with("dataset.t.watch", watch)
        .with("capture.interval.ms", 10);
  }

  private void followView(String capture, String fields, String query) {
    if (capture.equals("table")) {
      f.installTriggers();
    }
    ModelReplica replica = f.startAndReplicate();
    for (String write :
        List.of(
            "UPDATE users SET name='anna' WHERE id=1",
            "DELETE FROM log WHERE user=1 LIMIT 1",
            "INSERT INTO users VALUES (3,'cy')",
            "UPDATE log SET user=2 WHERE user IS NULL",
            "DELETE FROM users WHERE id=2")) {
      f.sql(write);
      f.awaitSameRows(replica, fields, "(" + query.replaceAll("(FROM|JOIN) ", "$1 \\$.") + ") v");
    }
    f.requireNoDoubt(replica);
  }

  private void doubleRows(int times) {
    f.sql(Collections.nCopies(times, "INSERT INTO t SELECT * FROM t").toArray(String[]::new));
  }

  private long rowsScanned() {
    return Long.parseLong(
        f.mysql.query("SHOW GLOBAL STATUS LIKE 'Handler_read_rnd_next'").get(0).get(1));
  }

  private static String randomWrite(Random random) {
    Supplier<String> a = () -> List.of("1", "2", "NULL").get(random.nextInt(3));
    Supplier<String> text = () -> List.of("'a'", "'A'", "'a '", "NULL").get(random.nextInt(4));
    Supplier<String> json = () -> List.of("'1'", "'[2]'", "NULL").get(random.nextInt(3));
    String some =
        " WHERE a<=>%s AND b<=>%s LIMIT %s".formatted(a.get(), text.get(), 1 + random.nextInt(6));
    String row = "(%s,%s,%s,%s,NULL)".formatted(a.get(), text.get(), text.get(), json.get());
    return switch (random.nextInt(6)) {
      case 0, 1 ->
          "INSERT INTO t VALUES "
              + String.join(",", Collections.nCopies(1 + random.nextInt(4), row));
      case 2 -> "DELETE FROM t" + some;
      case 3 -> "UPDATE t SET j=" + json.get() + some;
      case 4 -> "UPDATE t SET c=" + text.get() + some;
      default -> "UPDATE t SET a=" + a.get() + ", b=" + text.get() + some;
    };
  }
}
