package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.jdbc.Sql;
import io.distributary.source.admin.DatasetStatus;
import io.distributary.source.admin.SourceAdmin;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Draws DDL among writes, while the task runs, lags or is down. The copies must always end equal,
 * and have no snapshot in a lap that drew only harmless DDL.
 */
class RandomDdlTest {
  private static final String VIEW =
      "SELECT t.id, CONCAT_WS('/', t.v, p.name) v FROM %1$st t LEFT JOIN %1$sp p ON p.id=t.p";

  /** {@code #} is a random number, and {@code $} one of a few. */
  private static final List<String> WRITES =
      List.of(
          "REPLACE INTO t (id, p, v, w) VALUES (#, $, 'v##', 'w##')",
          "REPLACE INTO t (id, p, v) VALUES (#, $, 'v##')",
          "UPDATE t SET v='u##' WHERE id=#",
          "UPDATE IGNORE t SET id=# WHERE id=#",
          "DELETE FROM t WHERE id=#",
          "REPLACE INTO p (id, name) VALUES ($, 'n##')",
          "UPDATE p SET name='m##' WHERE id=$");

  private static final List<String> HARMLESS =
      List.of(
          "ALTER TABLE t ADD INDEX i$ (v)",
          "DROP INDEX i$ ON t",
          "ALTER TABLE t COMMENT 'c#', ALTER id SET DEFAULT #",
          "ALTER TABLE p ALTER id DROP DEFAULT",
          "ALTER TABLE p ALTER id SET DEFAULT #",
          "ALTER TABLE t MODIFY v VARCHAR(20) DEFAULT 'd#' COMMENT 'c#'",
          "ALTER TABLE t ADD x_$ INT DEFAULT #",
          "ALTER TABLE t ADD x_$ TEXT AFTER v",
          "ALTER TABLE t DROP x_$",
          "ALTER TABLE t CHANGE x_$ x_$ VARCHAR(9)",
          "ALTER TABLE p ADD x_$ DATETIME(3)",
          "ALTER TABLE p ADD x_$ INT AFTER name, FORCE",
          "ALTER TABLE p DROP x_$",
          "OPTIMIZE TABLE t, p",
          "CREATE OR REPLACE VIEW seen AS SELECT * FROM t",
          "CREATE TABLE o$ LIKE t",
          "DROP TABLE o$");

  /** Writes come between the statements of one entry too. Each leaves the columns as they were. */
  private static final List<String> HARMFUL =
      List.of(
          "TRUNCATE t",
          "TRUNCATE p",
          "ALTER TABLE t MODIFY v VARCHAR(2); ALTER TABLE t MODIFY v VARCHAR(20)",
          "ALTER TABLE p MODIFY name VARCHAR(2); ALTER TABLE p MODIFY name VARCHAR(20)",
          "ALTER TABLE t DROP w, ADD w VARCHAR(20) DEFAULT 'again#' AFTER v",
          "ALTER TABLE t CHANGE v w VARCHAR(20) AFTER p, CHANGE w v VARCHAR(20) AFTER p",
          "ALTER TABLE t ADD x_first INT DEFAULT 1 FIRST; ALTER TABLE t DROP x_first",
          "ALTER TABLE p ADD x_middle INT AFTER id; ALTER TABLE p DROP x_middle",
          "ALTER TABLE t MODIFY id INT AFTER w; ALTER TABLE t MODIFY id INT FIRST",
          "CREATE TABLE fresh LIKE t; RENAME TABLE t TO old, fresh TO t; DROP TABLE old");

  @AutoClose private final Fixture f = new Fixture();

  @ParameterizedTest
  @ValueSource(ints = 1)
  void copiesStayEqualAndOnlyHarmfulDdlCostsASnapshot(int seed) throws SQLException {
    f.sql(
        "CREATE TABLE p (id INT PRIMARY KEY, name VARCHAR(20))",
        "CREATE TABLE t (id INT PRIMARY KEY, p INT, v VARCHAR(20), w VARCHAR(20), KEY by_p (p))");
    RunningTask task =
        f.with("columns.exclude", "x_*")
            .with("datasets", "named")
            .with("dataset.named.table", "t")
            .with("dataset.named.query", VIEW.formatted(""))
            .with("dataset.named.watch", "p.id=t.p")
            .start();
    ModelReplica table = f.replica("t");
    ModelReplica view = f.replica("named");
    Random random = new Random(seed);
    long generations = settle(table, view);
    for (int lap = 0; lap < 6; lap++) {
      boolean harmful = lap % 2 == 1;
      int absence = (lap / 2 + seed) % 3;
      if (absence == 1) {
        task.pause();
      } else if (absence == 2) {
        task.close();
      }
      draw(random, harmful);
      if (absence == 1) {
        task.resume();
      } else if (absence == 2) {
        task = f.start();
      }
      long before = generations;
      generations = settle(table, view);
      if (!harmful) {
        assertThat(generations).as("generations after lap " + lap).isEqualTo(before);
      }
      f.awaitEqual(table);
      f.awaitEqual(table, "w", "SELECT id, w FROM " + f.name + ".t");
      f.awaitEqual(view, "v", VIEW.formatted(f.name + "."));
    }
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 5, 6, 7, 8})
  void moreSeeds(int seed) throws SQLException {
    copiesStayEqualAndOnlyHarmfulDdlCostsASnapshot(seed);
  }

  /** One harmful entry at most, since a snapshot for another would hide that it was missed. */
  private void draw(Random random, boolean harmful) throws SQLException {
    try (Connection connection = f.mysql.connect(f.name)) {
      Sql.execute(connection, "SET sql_mode=''");
      int harmfulAt = harmful ? random.nextInt(12) : -1;
      for (int i = 0; i < 12; i++) {
        List<String> kind = i == harmfulAt ? HARMFUL : HARMLESS;
        for (String ddl : pick(kind, random).split(";", -1)) {
          try {
            Sql.execute(connection, ddl);
          } catch (SQLException existsOrIsMissing) {
            assertThat(kind).as(ddl + ": " + existsOrIsMissing).isSameAs(HARMLESS);
            assertThat(existsOrIsMissing.getSQLState()).startsWith("42");
          }
          for (int writes = random.nextInt(8); writes > 0; writes--) {
            Sql.execute(connection, pick(WRITES, random));
          }
        }
      }
    }
  }

  private static String pick(List<String> templates, Random random) {
    return Pattern.compile("[#$]")
        .matcher(templates.get(random.nextInt(templates.size())))
        .replaceAll(mark -> String.valueOf(random.nextInt(mark.group().equals("#") ? 40 : 3)));
  }

  /** Waits until no snapshot is owed or under way, and returns how many generations there are. */
  private long settle(ModelReplica table, ModelReplica view) {
    long now = System.currentTimeMillis();
    try (SourceAdmin admin = new SourceAdmin(f.config)) {
      table.awaitAsserted(
          () ->
              assertThat(admin.status())
                  .hasSize(2)
                  .allMatch(
                      status ->
                          status.phase() == DatasetStatus.Phase.LIVE
                              && status.doubt() == null
                              && status.caughtUpMs() > now));
    }
    table.awaitCaughtUp();
    view.awaitCaughtUp();
    return table.generations() + view.generations();
  }
}
