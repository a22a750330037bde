package io.distributary.e2e.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Config;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Io;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Ordinary tables and values that a MySQL copy once refused, or held unfaithfully. */
class CopyDefinitionTest {
  @AutoClose private final Scenario s = new Scenario();
  @AutoClose private final SqlSession source = session(s.database());
  @AutoClose private final SqlSession copy = session(s.copyDatabase());

  @AutoClose
  private final CopyComparison comparison =
      new CopyComparison(session(s.database()), session(s.copyDatabase()));

  @Test
  void indexesDefaultsAndNotNullAreTheSourcesAndFollowItWithoutASnapshot() {
    source.run(
        """
        CREATE TABLE films (
          id SMALLINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
          title VARCHAR(128) NOT NULL,
          plot TEXT,
          rate DECIMAL(4,2) NOT NULL DEFAULT 4.99,
          cents INT AS (rate * 100) STORED,
          rating ENUM('G','PG') DEFAULT 'G',
          shot POINT NOT NULL,
          changed TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
          UNIQUE KEY by_title (title), KEY by_plot (plot(20), rate DESC), KEY by_cents (cents),
          FULLTEXT KEY words (title, plot), SPATIAL KEY by_place (shot))""",
        "INSERT INTO films (title, plot, shot) VALUES ('a', 'green tea', POINT(1,1)), ('b', 'coffee', POINT(2,2))");
    start(s.source("films").with("topic.partitions", 3), "films");
    awaitExact("films");
    assertThat(
            copy.lines(
                "SELECT title, cents FROM films WHERE MATCH (title, plot) AGAINST ('green')"))
        .containsExactly("a|499");
    assertThat(copy.query("SHOW CREATE TABLE films").toString()).contains("STORED", "ON UPDATE");

    // The unique titles change places, on two partitions.
    source.run(
        "ALTER TABLE films DROP KEY by_plot, ADD KEY by_rating (rating), ALTER rate SET DEFAULT 1",
        "UPDATE films SET title = CONCAT(title, '!')",
        "UPDATE films SET title = IF(id = 1, 'b', 'a')");
    awaitExact("films");
    assertThat(s.history("films").generations()).isOne();
  }

  @Test
  void queriesCompareByTheSourcesCollations() {
    source.run(
        "CREATE TABLE countries (code CHAR(2) COLLATE utf8mb4_general_ci PRIMARY KEY, name TEXT)",
        "CREATE TABLE users (login VARCHAR(20) COLLATE utf8mb4_general_ci PRIMARY KEY,"
            + " token VARCHAR(9) COLLATE utf8mb4_bin)",
        "CREATE TABLE visits (id INT PRIMARY KEY, login VARCHAR(20) COLLATE utf8mb4_general_ci)",
        "INSERT INTO countries VALUES ('US', 'United States')",
        "INSERT INTO users VALUES ('Ann', 'abc'), ('Bob', 'ABC')",
        "INSERT INTO visits VALUES (1, 'Ann'), (2, 'ann'), (3, 'ANN')");
    s.start("parted", s.source("users").with("topic.partitions", 4));
    start(s.source("countries", "visits"), "countries", "users", "visits");
    awaitExact("countries", "users", "visits");
    assertThat(copy.lines("SELECT code FROM countries WHERE code = 'us'")).containsExactly("US");
    assertThat(copy.lines("SELECT * FROM users WHERE token = 'abc'")).containsExactly("Ann|abc");
    assertThat(copy.lines("SELECT id FROM visits JOIN users USING (login)")).hasSize(3);

    for (String spelling : List.of("ANN", "ann", "aNn", "Ánn", "ann ")) {
      source.run(
          "UPDATE users SET login = '" + spelling + "' WHERE login = 'ann'",
          "UPDATE countries SET code = IF(BINARY code = 'US', 'us', 'US')");
      awaitExact("countries", "users");
    }
  }

  @Test
  void valuesThatOnlyALaxSessionStoresAreCopied() {
    source.run(
        "CREATE TABLE t (id INT PRIMARY KEY, state ENUM('new','paid'), due DATE)",
        "CREATE TABLE days (day DATE PRIMARY KEY, n INT)",
        "INSERT IGNORE INTO t VALUES (1, 'lost', '2025-02-31'), (2, 'new', '2025-02-28')",
        "INSERT INTO days VALUES ('2025-02-31', 1), ('2025-04-31', 1)");
    start(s.source("t", "days"), "t", "days");
    awaitExact("t", "days");
    assertThat(copy.lines("SELECT state, CAST(due AS CHAR) FROM t WHERE id = 1"))
        .containsExactly("|2025-02-31");

    source.run(
        "ALTER TABLE t ADD j JSON NOT NULL",
        "UPDATE days SET n = 2",
        "DELETE FROM days WHERE day = '2025-04-31'");
    if (source.isMariaDb()) {
      source.run("UPDATE t SET j = '{\"n\":1.}' WHERE id = 2");
    }
    awaitExact("t", "days");
    assertThat(copy.lines("SELECT j FROM t ORDER BY id"))
        .isEqualTo(source.isMariaDb() ? List.of("", "{\"n\":1.}") : List.of("null", "null"));
  }

  @Test
  void codesWithoutACharacterReachTheirOwnCharacterSetAndAUnicodeColumn() {
    // Only MySQL has gb18030. In cp932, EEE0 is a second code for 髙, and 8540 has no character.
    boolean mariaDb = source.isMariaDb();
    String stored = mariaDb ? "3FEEE08540" : "3FF37B8431A53081308130";
    String columns = " (id INT PRIMARY KEY, s VARCHAR(5) CHARSET %s)";
    for (String table : List.of("t", "wide")) {
      source.run(
          "CREATE TABLE " + table + columns.formatted(mariaDb ? "cp932" : "gb18030"),
          "INSERT INTO " + table + " VALUES (1, x'" + stored + "'), (2, 'a'), (3, ''), (4, NULL)");
    }
    copy.run("CREATE TABLE wide" + columns.formatted("utf8mb4"));
    start(s.source("t", "wide"), "t", "wide");
    awaitExact("t");
    assertThat(copy.lines("SELECT HEX(s) FROM t WHERE id = 1")).containsExactly(stored);
    Await.untilAsserted(
        () ->
            assertThat(copy.lines("SELECT HEX(CONVERT(s USING utf32)) FROM wide WHERE id = 1"))
                .containsExactly(
                    mariaDb
                        ? "0000003F" + "00009AD9" + "000F8540"
                        : "0000003F" + "00009AD9" + "000F8431" + "000FA530" + "00000080"));
  }

  @Test
  void aRowWhoseVirtualColumnFailsInAStrictSessionIsChangedAndDeleted() {
    source.run(
        "CREATE TABLE t (id INT PRIMARY KEY, word VARCHAR(9), share INT AS (100 DIV word) VIRTUAL)",
        "INSERT INTO t (id, word) VALUES (1, 'abc'), (2, '0'), (3, 'x'), (4, '5')");
    start(s.source("t"), "t");
    awaitExact("t");

    source.run("DELETE FROM t WHERE id < 3", "UPDATE t SET word = '2' WHERE id = 3");
    awaitExact("t");
    assertThat(copy.lines("SELECT id, share FROM t ORDER BY id")).containsExactly("3|50", "4|20");
  }

  @Test
  void aNewTimestampKeyThatStaleRowsRepeatIsFollowed() {
    source.run("CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP(3) NOT NULL)");
    for (int id = 0; id < 20; id++) {
      source.run(
          "INSERT INTO t VALUES (%d, '%s')"
              .formatted(id, id < 10 ? "0000-00-00" : "2025-03-0" + (1 + id % 3)));
    }
    start(s.source("t"), "t");
    awaitExact("t");

    s.connect().stop(s.name("source"));
    source.run(
        "DELETE FROM t WHERE id NOT IN (0, 10, 11)",
        "ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (at)");
    s.connect().resume(s.name("source"));
    awaitExact("t");
    assertThat(copy.lines("SELECT id FROM t ORDER BY id")).containsExactly("0", "10", "11");
  }

  @Test
  void membersThatChangeTheirCaseAreFollowedAlsoInATableMadeByHand() {
    String columns = " (id INT PRIMARY KEY, state ENUM('new','paid'))";
    source.run("CREATE TABLE t" + columns, "CREATE TABLE mine" + columns);
    copy.run("CREATE TABLE mine" + columns, "ALTER TABLE mine ADD note TEXT, ADD KEY own (state)");
    source.run("INSERT INTO t VALUES (1, 'new'), (2, 'paid')", "INSERT INTO mine SELECT * FROM t");
    start(s.source("t", "mine").with("topic.partitions", 2), "t", "mine");
    awaitExact("t");
    await(() -> comparison.requireSameRows("mine"));

    source.run(
        "ALTER TABLE t MODIFY state ENUM('NEW','PAID')",
        "ALTER TABLE mine MODIFY state ENUM('NEW','PAID') NOT NULL, ADD KEY theirs (state)");
    awaitExact("t");
    await(() -> comparison.requireSameRows("mine"));
    assertThat(copy.lines("SELECT state FROM t WHERE id = 1")).containsExactly("NEW");
    assertThat(copy.query("SHOW CREATE TABLE mine").toString())
        .contains("`note`", "`own`")
        .doesNotContain("theirs");
  }

  @Test
  void aKeyAsLongAsAnIndexEntryIsCopiedAndSwept() {
    String part = " VARCHAR(255) CHARACTER SET utf8mb3, ";
    source.run(
        "CREATE TABLE t (a%1$s b%1$s c%1$s d%1$s PRIMARY KEY (a, b, c, d))".formatted(part),
        "INSERT INTO t VALUES (REPEAT('x', 200), '', '', ''), (REPEAT('x', 255), 'b', 'c', 'd')",
        "CREATE TABLE parted LIKE t",
        "INSERT INTO parted SELECT * FROM t");
    s.start("parted", s.source("parted").with("topic.partitions", 2));
    start(s.source("t"), "t", "parted");
    awaitExact("t", "parted");
    source.run("TRUNCATE parted", "INSERT INTO parted VALUES (REPEAT('X', 200), '', '', '')");
    awaitExact("parted");
  }

  @Test
  void anExcludedColumnLeavesNoTraceAndAViewKeepsItsCollations() {
    source.run(
        "CREATE TABLE t (id INT PRIMARY KEY, login VARCHAR(9) COLLATE utf8mb4_bin,"
            + " pin INT DEFAULT 471147, hint INT AS (pin % 10) VIRTUAL, twin INT DEFAULT (pin),"
            + " KEY by_pin (pin), UNIQUE KEY login_pin (login, pin))",
        "INSERT INTO t (id, login, twin) VALUES (1, 'ann', 0), (2, 'ANN', 0)");
    start(
        s.source("t")
            .with("columns.exclude", "t.pin")
            .with("datasets", "v")
            .with("dataset.v.table", "t")
            .with("dataset.v.query", "SELECT id, login AS name FROM t"),
        "t",
        "v");
    await(
        () -> {
          assertThat(copy.lines("SELECT * FROM t FORCE INDEX (login_1) WHERE login = 'ann'"))
              .containsExactly("1|ann|7|0");
          assertThat(copy.lines("SELECT id FROM v ORDER BY name")).containsExactly("2", "1");
        });
    assertThat(s.topics().values(s.topic("t")) + copy.query("SHOW CREATE TABLE t").toString())
        .doesNotContain("pin", "471147");
  }

  private void start(Config sourceConfig, String... datasets) {
    s.start("source", sourceConfig);
    Await.until(
        "the topics",
        () -> s.topics().names().containsAll(List.of(datasets).stream().map(s::topic).toList()));
    s.start("mysql", s.sink(TargetStore.MYSQL, datasets));
  }

  private void awaitExact(String... tables) {
    for (String table : tables) {
      await(() -> comparison.requireSame(table));
    }
  }

  private void await(Io.IoAction assertions) {
    Await.untilAsserted(
        () -> {
          s.connectors().forEach(s.connect()::requireNoFailure);
          assertions.run();
        });
  }

  private SqlSession session(String database) {
    return new SqlSession(s.stack().mysql(), database);
  }
}
