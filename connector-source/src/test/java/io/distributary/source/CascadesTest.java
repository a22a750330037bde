package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.jdbc.Sql;
import io.distributary.sandbox.MySqlFlavor;
import io.distributary.sandbox.MySqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CascadesTest {
  private static final String CASCADE = " ON DELETE CASCADE ON UPDATE CASCADE";

  @AutoClose private final Fixture f = new Fixture();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          binlog | id | DELETE FROM top WHERE id=1     | true
          binlog | id | UPDATE top SET id=7 WHERE id=1 | true
          binlog | v  | UPDATE top SET id=7 WHERE id=1 | true
          binlog | v  | DELETE FROM top WHERE id=1     | true
          table  | id | DELETE FROM top WHERE id=1     | true
          table  | v  | DELETE FROM top WHERE id=1     | false
          """)
  void aCascadeThroughTwoTablesArrives(
      String capture, String column, String change, boolean keysAreKnown) {
    threeLevels(column);
    if (capture.equals("table")) {
      f.installTriggers();
    }
    ModelReplica replica = f.startAndReplicate();
    f.sql(change);
    f.awaitEqual(replica);
    if (keysAreKnown) {
      f.requireNoDoubt(replica);
    }
  }

  @Test
  void aGrandparentThatIsRenumberedAndDeletedInOneCutTakesItsRowsAlong() {
    topMiddleAndT("");
    ModelReplica replica = f.startAndReplicate();
    f.sql("BEGIN", "UPDATE top SET id=7 WHERE id=1", "DELETE FROM top WHERE id=7", "COMMIT");
    f.awaitEqual(replica);
    f.requireNoDoubt(replica);
  }

  @Test
  void aGrandparentThatAnUnwatchedTableRenumbersJustBeforeItsDeleteTakesItsRowsAlong() {
    f.sql("CREATE TABLE codes (id INT PRIMARY KEY)", "INSERT INTO codes VALUES (1), (2)");
    topMiddleAndT(", FOREIGN KEY (id) REFERENCES codes (id) ON UPDATE CASCADE");
    ModelReplica replica = f.startAndReplicate();
    f.sql("BEGIN", "UPDATE codes SET id=7 WHERE id=1", "DELETE FROM top WHERE id=7", "COMMIT");
    f.awaitEqual(replica);
  }

  /** MySQL 9.6 keeps the cascade of a change that it then ignores. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          binlog | UPDATE IGNORE top SET id=2 WHERE id=1
          table  | UPDATE IGNORE top SET id=2 WHERE id=1
          binlog | DELETE IGNORE FROM top WHERE id=3
          table  | DELETE IGNORE FROM top WHERE id=3
          """)
  void whatAnIgnoredChangeOfAParentLeavesArrives(String capture, String change) {
    f.sql(
        "CREATE TABLE top (id INT PRIMARY KEY)",
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES top (id)"
            + CASCADE
            + ")",
        "CREATE TABLE veto (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES top (id))",
        "INSERT INTO top VALUES (1), (2), (3)",
        "INSERT INTO t VALUES (1,1), (2,2), (3,3)",
        "INSERT INTO veto VALUES (3)");
    if (capture.equals("table")) {
      f.installTriggers();
    }
    ModelReplica replica = f.startAndReplicate();
    f.sql(change, "INSERT INTO t VALUES (4,2)");
    f.awaitEqual(replica);
  }

  @Test
  void aCascadeWhileNoTaskRunsCostsASnapshotOnlyOfWhatItCanReach() {
    threeLevels("v");
    f.sql("CREATE TABLE other (id INT PRIMARY KEY)");
    RunningTask task = f.with("tables.include", "t, other, top").start();
    ModelReplica replica = f.replica("t");
    List<ModelReplica> spared = List.of(f.replica("other"), f.replica("top"));
    Stream.concat(Stream.of(replica), spared.stream()).forEach(each -> each.awaitSnapshots(1));
    task.close();
    f.sql("DELETE FROM top WHERE id=1");
    f.start();
    f.awaitEqual(replica);
    spared.forEach(f::requireNoDoubt);
  }

  @ParameterizedTest
  @ValueSource(strings = {"FULL", "MINIMAL"})
  void aRowThatMovedToAParentJustBeforeItsDeleteTakesItsChildrenAlong(String rowImage) {
    f.sql(
        "CREATE TABLE top (id VARCHAR(9) PRIMARY KEY) COLLATE utf8mb4_general_ci",
        "CREATE TABLE middle (id INT PRIMARY KEY, top VARCHAR(9), FOREIGN KEY (top) REFERENCES top (id)"
            + CASCADE
            + ") COLLATE utf8mb4_general_ci",
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES middle (id)"
            + CASCADE
            + ")",
        "INSERT INTO top VALUES ('a'), ('b'), ('c')",
        "INSERT INTO middle VALUES (1,'b'), (2,'b'), (3,'A')",
        "INSERT INTO t VALUES (1,1), (2,2), (3,3)");
    ModelReplica replica = f.startAndReplicate();
    f.sql(
        "SET binlog_row_image=" + rowImage,
        "BEGIN",
        "UPDATE middle SET top='Á ' WHERE id=1",
        "UPDATE middle SET top='c' WHERE id=2",
        "DELETE FROM top WHERE id='a'",
        "COMMIT");
    f.awaitEqual(replica);
    f.requireNoDoubt(replica);
    assertThat(replica.changedKeys()).containsOnly("1", "3");
  }

  /**
   * MariaDB logs a delete from a table with system versioning as an update. MySQL has no such
   * tables.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ", s TIMESTAMP(6) AS ROW START, e TIMESTAMP(6) AS ROW END, later TIMESTAMP NULL, PERIOD FOR SYSTEM_TIME (s, e)"
      })
  void aCascadeFromAVersionedParentArrives(String period) {
    try (MySqlServer server = new MySqlServer(MySqlFlavor.MARIADB).start();
        Fixture own = new Fixture(server)) {
      own.sql(
          "CREATE TABLE top (id INT PRIMARY KEY, name TEXT, UNIQUE (name)"
              + period
              + ") WITH SYSTEM VERSIONING",
          "CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES top (id)"
              + CASCADE
              + ")",
          "INSERT INTO top (id) VALUES (1), (2)",
          "INSERT INTO t VALUES (1,1), (2,2)");
      ModelReplica replica = own.startAndReplicate();
      own.sql("UPDATE top SET name=id", "DELETE FROM top WHERE id=1");
      own.awaitEqual(replica);
      own.requireNoDoubt(replica);
      assertThat(replica.changedKeys()).containsOnly("1");
    }
  }

  /** Keys of few values, so that rows move, come back and are reached twice within one cut. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void randomCascadesOfEveryKindAreNamed(int seed) throws SQLException {
    f.sql(
        "CREATE TABLE a (id INT PRIMARY KEY)",
        "CREATE TABLE b (id VARCHAR(9) PRIMARY KEY, a INT, up VARCHAR(9), FOREIGN KEY (a) REFERENCES a (id)"
            + CASCADE
            + ", FOREIGN KEY (up) REFERENCES b (id) ON DELETE SET NULL) CHARSET latin1",
        "CREATE TABLE c (id INT PRIMARY KEY, b VARCHAR(9), up INT, FOREIGN KEY (b) REFERENCES b (id)"
            + CASCADE
            + ", FOREIGN KEY (up) REFERENCES c (id) ON DELETE CASCADE) CHARSET latin1",
        "CREATE TABLE link (a INT, c INT, v INT, PRIMARY KEY (a, c), FOREIGN KEY (a) REFERENCES a (id)"
            + CASCADE
            + ", FOREIGN KEY (c) REFERENCES c (id)"
            + CASCADE
            + ")",
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, c INT, g INT, KEY (g), FOREIGN KEY (v) REFERENCES a (id)"
            + " ON DELETE SET NULL ON UPDATE SET NULL, FOREIGN KEY (c) REFERENCES c (id)"
            + CASCADE
            + ")",
        "CREATE TABLE g (id INT PRIMARY KEY)",
        "INSERT INTO g VALUES (0), (1), (2)");
    f.with("tables.include", "t, link, c")
        .with("capture.interval.ms", 10 * seed)
        .with("datasets", "counts")
        .with("dataset.counts.table", "g")
        .with(
            "dataset.counts.query", "SELECT g.id, (SELECT COUNT(*) FROM t WHERE t.g=g.id) v FROM g")
        .with("dataset.counts.watch", "t.g=g.id")
        .start();
    Map<String, ModelReplica> replicas = new HashMap<>();
    Stream.of("t", "link", "c", "counts").forEach(name -> replicas.put(name, f.replica(name)));
    replicas.values().forEach(replica -> replica.awaitSnapshots(1));
    Random random = new Random(seed);
    for (int lap = 0; lap < 4; lap++) {
      try (Connection connection = f.mysql.connect(f.name)) {
        for (int i = 0; i < 400; i++) {
          try {
            Sql.execute(connection, randomWrite(random));
          } catch (SQLException refusedByAKey) {
            assertThat(refusedByAKey.getSQLState()).isEqualTo("23000");
          }
        }
      }
      String db = f.name + ".";
      f.awaitEqual(replicas.get("t"));
      f.awaitEqual(replicas.get("c"), "up", "SELECT id, up FROM " + db + "c");
      f.awaitEqual(replicas.get("link"), "v", "SELECT CONCAT(a, ':', c), v FROM " + db + "link");
      f.awaitEqual(
          replicas.get("counts"),
          "v",
          "SELECT id, (SELECT COUNT(*) FROM " + db + "t WHERE t.g=g.id) FROM " + db + "g");
    }
    replicas.values().forEach(f::requireNoDoubt);
  }

  private static String randomWrite(Random random) {
    List<String> writes =
        List.of(
            "INSERT INTO a VALUES (#)",
            "INSERT INTO b VALUES ($, #, NULL)",
            "INSERT INTO c VALUES (#, $, NULL)",
            "INSERT INTO link VALUES (#, #, #)",
            "INSERT INTO t VALUES (##, #, #, # % 3)",
            "UPDATE a SET id=# WHERE id=#",
            "UPDATE b SET id=$ WHERE id=$",
            "UPDATE c SET id=# WHERE id=#",
            "UPDATE b SET a=#, up=$ WHERE id=$",
            "UPDATE c SET b=$ WHERE id=#",
            "UPDATE c SET up=# WHERE id=#",
            "UPDATE t SET c=# WHERE id % 8=#",
            "DELETE FROM a WHERE id=#",
            "DELETE FROM b WHERE id=$",
            "DELETE FROM c WHERE id=#");
    // Inserts are the likeliest, or the tables would stay empty.
    String write = writes.get(random.nextInt(random.nextBoolean() ? 5 : writes.size()));
    return Pattern.compile("[#$]")
        .matcher(write)
        .replaceAll(
            blank ->
                blank.group().equals("#")
                    ? "" + random.nextInt(8)
                    : "'" + "aAbBcCéEdf".charAt(random.nextInt(10)) + "'");
  }

  /** A new key in top changes nothing that t shows. */
  private void topMiddleAndT(String moreOfTop) {
    f.sql(
        "CREATE TABLE top (id INT PRIMARY KEY" + moreOfTop + ")",
        "CREATE TABLE middle (id INT PRIMARY KEY, top INT, FOREIGN KEY (top) REFERENCES top (id)"
            + CASCADE
            + ")",
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES middle (id)"
            + CASCADE
            + ")",
        "INSERT INTO top VALUES (1), (2)",
        "INSERT INTO middle VALUES (1,1), (2,2)",
        "INSERT INTO t VALUES (1,1), (2,2)");
  }

  private void threeLevels(String column) {
    f.sql(
        "CREATE TABLE top (id INT PRIMARY KEY)",
        "CREATE TABLE middle (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES top (id)"
            + CASCADE
            + ")",
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY ("
            + column
            + ") REFERENCES middle (id)"
            + CASCADE
            + ")",
        "INSERT INTO top VALUES (1), (2)",
        "INSERT INTO middle VALUES (1), (2)",
        "INSERT INTO t VALUES (1,2), (2,1)");
  }
}
