package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.source.admin.SourceAdmin;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Which DDL costs a snapshot. A line of statements that starts with "MariaDB:" or "MySQL:" is only
 * for that server.
 */
class DdlTest {
  private static final String COLUMNS =
      "(id INT PRIMARY KEY, v VARCHAR(50), w VARCHAR(50), x_base INT, g INT AS (x_base + 1) STORED)";
  private static final String RANGES =
      " PARTITION BY RANGE (id) (PARTITION a VALUES LESS THAN (2), PARTITION b VALUES LESS THAN (900))";

  private static final String HARMLESS =
      """
      ALTER TABLE t ADD INDEX by_v (v), ADD UNIQUE KEY once (id, w), ALGORITHM=INPLACE, LOCK=NONE
      CREATE INDEX by_w ON t (w); ALTER TABLE t RENAME INDEX by_w TO w2; DROP INDEX w2 ON t
      ALTER TABLE t DROP INDEX by_v, DROP KEY once
      ALTER TABLE t COMMENT 'it\\'s, DROP COLUMN v' AUTO_INCREMENT=500
      ALTER TABLE t ALTER v SET DEFAULT 'x', ALTER COLUMN id SET DEFAULT 0
      ALTER TABLE t MODIFY v VARCHAR(50) NULL DEFAULT 'é' COMMENT 'a, b', CHANGE id id INTEGER NOT NULL
      ALTER TABLE t ADD CONSTRAINT small CHECK (id < 900); ALTER TABLE t DROP CONSTRAINT small
      OPTIMIZE TABLE t; ANALYZE TABLE t
      ALTER TABLE t FORCE; ALTER TABLE t ENGINE = 'innodb' ROW_FORMAT=COMPACT
      /* TRUNCATE t */ ALTER TABLE `t` /*!40000 DISABLE KEYS */
      ALTER TABLE t ADD x_last DATETIME(3), ADD COLUMN x_middle INT AFTER v
      ALTER TABLE t MODIFY x_last TEXT, RENAME COLUMN x_middle TO x_other
      ALTER TABLE t DROP x_last, DROP COLUMN x_other
      ALTER TABLE t PARTITION BY RANGE (id) (PARTITION a VALUES LESS THAN (900))
      ALTER TABLE t ADD PARTITION (PARTITION z VALUES LESS THAN MAXVALUE)
      ALTER TABLE t REORGANIZE PARTITION a, z INTO (PARTITION a VALUES LESS THAN (2), PARTITION z VALUES LESS THAN MAXVALUE)
      ALTER TABLE t REBUILD PARTITION a, z; ALTER TABLE t REMOVE PARTITIONING
      CREATE DEFINER=CURRENT_USER() TRIGGER audit BEFORE INSERT ON t FOR EACH ROW SET @n=1; DROP TRIGGER audit
      CREATE VIEW seen AS SELECT id FROM t; ALTER VIEW seen AS SELECT v FROM t; DROP VIEW seen
      CREATE PROCEDURE wipe() TRUNCATE t; DROP PROCEDURE wipe
      CREATE TABLE IF NOT EXISTS t (id INT); CREATE TABLE u LIKE t; CREATE TABLE copied AS SELECT id FROM t
      ALTER TABLE u ADD t INT, ADD FOREIGN KEY (t) REFERENCES t (id) ON DELETE CASCADE
      ALTER TABLE t ADD CONSTRAINT up FOREIGN KEY (x_base) REFERENCES t (id); ALTER TABLE t DROP FOREIGN KEY up
      ALTER TABLE u DROP w; TRUNCATE u; RENAME TABLE u TO `t.t`, copied TO T; DROP TABLE `t.t`, T
      SET NAMES latin1; ALTER TABLE t COMMENT 'é'
      MariaDB: CREATE TABLE u (t INT); SET STATEMENT max_statement_time=60 FOR ALTER TABLE u DROP t, ADD t INT
      MariaDB: SET STATEMENT lock_wait_timeout=9 FOR ALTER ONLINE TABLE IF EXISTS t WAIT 5 ADD INDEX IF NOT EXISTS (w)
      MySQL: ALTER TABLE t ADD INDEX lower_v ((LOWER(v))); ALTER TABLE t ALTER INDEX lower_v INVISIBLE
      """;

  /** {@code #} is the line's own table. Most leave its definition as it was. */
  private static final String CHANGING_ROWS =
      """
      /* ALTER TABLE x COMMENT */ TRUNCATE TABLE `#`
      DROP TABLE IF EXISTS missing, #; CREATE TABLE IF NOT EXISTS # $COLUMNS
      CREATE TABLE o# LIKE #; RENAME TABLE # TO old#, o# TO #
      CREATE TABLE o# LIKE #; ALTER TABLE # RENAME old#; ALTER TABLE o# RENAME TO #
      ALTER TABLE # $RANGES; ALTER TABLE # DROP PARTITION a
      ALTER TABLE # $RANGES; ALTER TABLE # TRUNCATE PARTITION a
      CREATE TABLE o# LIKE #; ALTER TABLE # $RANGES; ALTER TABLE # EXCHANGE PARTITION a WITH TABLE o#
      CREATE TABLE o# LIKE #; ALTER TABLE o# PARTITION BY HASH (id); ALTER TABLE o# EXCHANGE PARTITION p0 WITH TABLE #
      ALTER TABLE # PARTITION BY LIST (id) (PARTITION a VALUES IN (1,2,3,9)); ALTER TABLE # REORGANIZE PARTITION a INTO (PARTITION a VALUES IN (1,9))
      MariaDB: ALTER TABLE # ENGINE=BLACKHOLE; ALTER TABLE # ENGINE=InnoDB
      ALTER TABLE # ADD INDEX (w), DROP COLUMN v, ADD v VARCHAR(50) DEFAULT 'new' AFTER id
      ALTER TABLE # ADD x_n INT DEFAULT 1., DROP w; ALTER TABLE # ADD w VARCHAR(50) AFTER v
      ALTER TABLE # MODIFY v VARCHAR(1); ALTER TABLE # MODIFY v VARCHAR(50)
      ALTER TABLE # MODIFY w VARCHAR(50) NOT NULL; ALTER TABLE # MODIFY w VARCHAR(50)
      ALTER TABLE # MODIFY v VARCHAR(50) CHARSET ascii; ALTER TABLE # MODIFY v VARCHAR(50)
      ALTER TABLE # CONVERT TO CHARACTER SET ascii; ALTER TABLE # CONVERT TO CHARACTER SET DEFAULT
      ALTER TABLE # CHANGE v w VARCHAR(50) AFTER id, CHANGE w v VARCHAR(50) AFTER id
      ALTER TABLE # MODIFY x_base TINYINT; ALTER TABLE # MODIFY x_base INT
      ALTER TABLE # MODIFY g INT AS (x_base + 2) STORED
      ALTER TABLE # ADD x_first INT DEFAULT 3 FIRST; DELETE FROM # WHERE id=1; ALTER TABLE # DROP x_first
      SET sql_mode=NO_BACKSLASH_ESCAPES; ALTER TABLE # COMMENT 'a\\', DROP w, ADD w VARCHAR(50) COMMENT 'b\\' AFTER v
      MariaDB: ALTER TABLE # ENGINE=MyISAM; REPAIR TABLE #
      MariaDB: ALTER IGNORE TABLE # ADD UNIQUE (v)
      MariaDB: CREATE OR REPLACE TABLE # $COLUMNS
      MariaDB: SET STATEMENT max_statement_time=60 FOR TRUNCATE #
      MariaDB: ALTER TABLE # $RANGES; ALTER TABLE # CONVERT PARTITION a TO TABLE o#
      MariaDB: ALTER TABLE # ADD SYSTEM VERSIONING; ALTER TABLE # DROP SYSTEM VERSIONING
      """;

  @AutoClose private final Fixture f = new Fixture().with("columns.exclude", "x_*");

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatKeepsTheRowsCostsNoSnapshot(boolean whileDown) {
    create("t");
    RunningTask task = f.start();
    ModelReplica replica = f.replica("t");
    replica.awaitSnapshots(1);
    if (whileDown) {
      f.awaitLive();
      task.close();
    }
    int id = 10;
    for (String line : linesOf(HARMLESS)) {
      f.sql("INSERT INTO t (id, v) VALUES (" + id++ + ",'before')");
      f.sql(line.split(";", -1));
      f.sql("UPDATE t SET v='after' WHERE id=" + (id - 2));
      if (!whileDown) {
        f.awaitEqual(replica);
        assertThat(replica.generations()).as(line).isOne();
      }
    }
    if (whileDown) {
      f.start();
    }
    f.awaitEqual(replica);
    f.requireNoDoubt(replica);
    assertThat(replica.all(Action.SCHEMA))
        .as("the columns of each schema, whatever its indexes and defaults")
        .map(schema -> ((Entity.TableSchema) schema.entity()).columns())
        .containsOnly(((Entity.TableSchema) replica.all(Action.SCHEMA).get(0).entity()).columns());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatMayChangeRowsCostsOneOfItsTableOnly(boolean whileDown) {
    List<String> lines = linesOf(CHANGING_ROWS);
    List<String> tables = IntStream.range(0, lines.size()).mapToObj(i -> "c" + i).toList();
    Stream.concat(tables.stream(), Stream.of("t")).forEach(this::create);
    RunningTask task = f.with("tables.include", "t," + String.join(",", tables)).start();
    List<ModelReplica> replicas = tables.stream().map(f::replica).toList();
    ModelReplica spared = f.replica("t");
    replicas.forEach(replica -> replica.awaitSnapshots(1));
    f.awaitLive();
    if (whileDown) {
      task.close();
    }
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).replace("$COLUMNS", COLUMNS).replace("$RANGES", RANGES);
      f.sql(("SET sql_mode='';" + line.replace("#", tables.get(i))).split(";", -1));
    }
    if (whileDown) {
      f.start();
    }
    for (int i = 0; i < lines.size(); i++) {
      ModelReplica replica = replicas.get(i);
      String line = lines.get(i);
      replica.awaitAsserted(() -> assertThat(replica.generations()).as(line).isGreaterThan(1));
      for (String column : List.of("v", "w", "g")) {
        f.awaitEqual(replica, column, "SELECT id, %s FROM %s.c%d".formatted(column, f.name, i));
      }
    }
    f.requireNoDoubt(spared);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void columnsThatOnlyAParentOrAViewsTableGainsAreFree(boolean whileDown) {
    f.sql(
        "CREATE TABLE p (id INT PRIMARY KEY, name VARCHAR(9))",
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES p (id) ON DELETE CASCADE)",
        "INSERT INTO p VALUES (1,'a'), (2,'b'), (3,'c')",
        "INSERT INTO t VALUES (1,1), (2,2), (3,3)");
    String query = "SELECT t.id, p.name FROM %1$st t JOIN %1$sp p ON p.id=t.v";
    RunningTask task = withView(query.formatted(""), "p.id=t.v").start();
    List<ModelReplica> replicas = List.of(f.replica("t"), f.replica("named"));
    replicas.forEach(replica -> replica.awaitSnapshots(1));
    f.awaitLive();
    if (whileDown) {
      task.close();
    }
    f.sql(
        "UPDATE p SET name='before' WHERE id=1",
        "ALTER TABLE p ADD born DATE, ADD note TEXT AFTER name",
        "UPDATE p SET name='after', note='n' WHERE id=2",
        "ALTER TABLE p DROP born, FORCE",
        "OPTIMIZE TABLE t");
    if (whileDown) {
      f.start();
    }
    replicas.forEach(f::requireNoDoubt);
    f.sql("DELETE FROM p WHERE id=3");
    f.awaitEqual(replicas.get(0));
    f.awaitEqual(replicas.get(1), "name", query.formatted(f.name + "."));
    replicas.forEach(f::requireNoDoubt);
  }

  @Test
  void aCascadeUnderAKeyThatCameAndWentIsNotMissed() {
    f.table(3);
    f.sql("CREATE TABLE p (id INT PRIMARY KEY) SELECT id FROM t");
    RunningTask task = f.start();
    ModelReplica replica = f.replica("t");
    f.awaitLive();
    task.close();
    f.sql(
        "ALTER TABLE t ADD CONSTRAINT k FOREIGN KEY (id) REFERENCES p (id) ON DELETE CASCADE",
        "DELETE FROM p WHERE id=1",
        "ALTER TABLE t DROP FOREIGN KEY k");
    f.start();
    f.awaitEqual(replica);
  }

  @Test
  void aViewWaitsWhileItLacksTheIndexOfAJoin() {
    f.table(2);
    f.sql("CREATE TABLE notes (id INT PRIMARY KEY, t INT, KEY (t))");
    withView(
            "SELECT t.id, (SELECT COUNT(*) FROM notes WHERE notes.t=t.id) n FROM t", "notes.t=t.id")
        .start();
    ModelReplica view = f.replica("named");
    view.awaitSnapshots(1);
    f.sql("DROP INDEX t ON notes");
    SourceAdmin admin = f.admin();
    view.awaitAsserted(
        () ->
            assertThat(admin.status())
                .anyMatch(status -> String.valueOf(status.problem()).contains("ADD INDEX")));
    f.sql("INSERT INTO notes VALUES (1,2)", "CREATE INDEX t ON notes (t)");
    f.awaitEqual(view, "n", "SELECT id, id-1 FROM " + f.name + ".t");
  }

  @Test
  void withTheChangeTableIndexesAndCommentsAreFreeToo() {
    create("t");
    f.installTriggers();
    RunningTask task = f.start();
    ModelReplica replica = f.replica("t");
    f.awaitLive();
    f.sql(
        "ALTER TABLE t ADD INDEX by_v (v)",
        "UPDATE t SET v='b'",
        "ALTER TABLE t COMMENT 'c'",
        "DROP INDEX by_v ON t",
        "DELETE FROM t WHERE id=1");
    f.awaitEqual(replica);
    // A start inspects the tables at once.
    task.close();
    f.start();
    f.requireNoDoubt(replica);
  }

  @Test
  void withTheChangeTableAColumnThatIsAddedAnewShowsByItsDefault() {
    f.table(2);
    f.installTriggers();
    ModelReplica replica = f.startAndReplicate();
    f.sql("ALTER TABLE t DROP v, ADD v VARCHAR(50) DEFAULT 'anew'");
    f.awaitEqual(replica);
  }

  private Fixture withView(String query, String watch) {
    return f.with("datasets", "named")
        .with("dataset.named.table", "t")
        .with("dataset.named.query", query)
        .with("dataset.named.watch", watch);
  }

  private void create(String table) {
    f.sql(
        "CREATE TABLE " + table + " " + COLUMNS,
        "INSERT INTO %s (id, v, w, x_base) VALUES (1,'né','one',1), (2,'né',NULL,%d), (3,'abc','three',3)"
            .formatted(table, table.equals("t") ? 2 : 200));
  }

  private List<String> linesOf(String text) {
    String other = f.mysql.isMariaDb() ? "MySQL: " : "MariaDB: ";
    return text.lines()
        .filter(line -> !line.startsWith(other))
        .map(line -> line.replaceFirst("^(MySQL|MariaDB): ", ""))
        .toList();
  }
}
