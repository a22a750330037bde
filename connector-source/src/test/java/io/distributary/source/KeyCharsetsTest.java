package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Action;
import io.distributary.sandbox.Await;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys whose bytes do not come back when the server converts them to Unicode and back. */
class KeyCharsetsTest {
  /** In each character set, keys that the server shows as the same text. */
  private static final Map<String, List<String>> LOOKALIKES =
      Map.of(
          "cp932", List.of("EEE08BB4", "FBFC8BB4", "8790", "81E0"),
          "sjis", List.of("8740", "8741", "3F", "5C", "815F"),
          "ujis", List.of("A1C0", "5C", "8FA1A1", "8FA1A2"),
          "big5", List.of("A15A", "A1C3", "A2CE"),
          "gbk", List.of("A140", "A141", "3F"),
          "cp1251", List.of("98", "3F"),
          "ascii", List.of("80", "81", "3F"),
          "armscii8", List.of("A4", "29"));

  @AutoClose private final Fixture f = new Fixture();

  @ParameterizedTest
  @ValueSource(strings = {"binlog", "table"})
  void keysThatLookAlikeStayApartAndAreFollowed(String capture) {
    // MySQL refuses some of these codes, such as those of ascii.
    String insert = f.mysql.isMariaDb() ? "INSERT" : "INSERT IGNORE";
    LOOKALIKES.forEach(
        (charset, keys) ->
            f.sql(
                "CREATE TABLE k_%1$s (id VARCHAR(2) CHARSET %1$s COLLATE %1$s_bin PRIMARY KEY, v VARCHAR(20))"
                    .formatted(charset),
                keys.stream()
                    .map(key -> "(X'%1$s','%1$s')".formatted(key))
                    .collect(
                        Collectors.joining(",", insert + " INTO k_" + charset + " VALUES ", ""))));
    f.with("tables.include", "k_*");
    if (capture.equals("table")) {
      f.installTriggers();
    }
    f.start();
    LOOKALIKES.forEach(
        (charset, keys) -> {
          String table = "k_" + charset;
          ModelReplica replica = f.replica(table);
          replica.awaitSnapshots(1);
          f.sql("UPDATE " + table + " SET v=CONCAT(v,'!')");
          awaitValues(replica, table);
          assertThat(replica.all(Action.DELETE)).as(charset).isEmpty();
          assertThat(replica.field("id").values())
              .as("the keys fit a copy's column")
              .allMatch(id -> id.codePoints().count() <= 2);
          f.sql("DELETE FROM " + table + " WHERE v='" + keys.get(0) + "!'");
          awaitValues(replica, table);
          assertThat(replica.generations()).as(charset).isOne();
        });
  }

  @Test
  void onlyTheCharactersThatDoNotComeBackAreRespelled() {
    f.sql(
        "CREATE TABLE t (id CHAR(8) CHARSET cp932 PRIMARY KEY, v INT)",
        "INSERT INTO t VALUES (X'FBFC8BB4',1), (X'EEE08BB4',2), ('a?',3)");
    assertThat(f.startAndReplicate().field("v"))
        .isEqualTo(Map.of("髙橋", "1", Character.toString(0xFEEE0) + "橋", "2", "a?", "3"));
  }

  @Test
  void aSnapshotPagesThroughEveryCodeOfACharacterSet() {
    f.sql(
        "CREATE TABLE n (n INT PRIMARY KEY)",
        "INSERT INTO n WITH RECURSIVE s(n) AS (SELECT 64 UNION ALL SELECT n+1 FROM s WHERE n<252) SELECT n FROM s WHERE n<>127",
        "CREATE TABLE t (id VARCHAR(2) CHARSET sjis COLLATE sjis_bin PRIMARY KEY, v CHAR(4))",
        "INSERT INTO t SELECT CHAR(a.n,b.n), HEX(CHAR(a.n,b.n)) FROM n a, n b WHERE a.n BETWEEN 129 AND 159 OR a.n>=224");
    ModelReplica replica = f.startAndReplicate();
    assertThat(replica.field("v").values()).hasSize(60 * 188).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(strings = {"binlog", "table"})
  void aViewIsKeyedAndJoinedByThem(String capture) {
    f.sql(
        "CREATE TABLE shops (id VARCHAR(2) CHARSET sjis PRIMARY KEY, city VARCHAR(2) CHARSET sjis, KEY (city))",
        "CREATE TABLE cities (id VARCHAR(2) CHARSET sjis PRIMARY KEY, name VARCHAR(9))",
        "INSERT INTO shops VALUES (X'8740',X'8742'), (X'8741',X'8743')",
        "INSERT INTO cities VALUES (X'8742','a'), (X'8743','b')");
    f.with("tables.include", "")
        .with("datasets", "t")
        .with("dataset.t.table", "shops")
        .with("dataset.t.watch", "cities.id=shops.city")
        .with("dataset.t.query", "SELECT s.id, c.name v FROM shops s JOIN cities c ON c.id=s.city");
    if (capture.equals("table")) {
      f.installTriggers();
    }
    ModelReplica replica = f.startAndReplicate();
    f.sql("UPDATE cities SET name='c' WHERE name='b'");
    replica.awaitAsserted(
        () -> assertThat(replica.field("v").values()).containsExactlyInAnyOrder("a", "c"));
    assertThat(replica.generations()).isOne();
  }

  @Test
  void anApplicationNamesSuchAKeyByItsBytesOrCausesASnapshot() {
    f.sql(
        "CREATE TABLE t (id VARCHAR(8) CHARSET cp932 PRIMARY KEY, v CHAR(1))",
        "INSERT INTO t VALUES (X'EEE08BB4','a')");
    f.with("capture.table.writer", "application").installTriggers();
    ModelReplica replica = f.startAndReplicate();
    String change =
        "INSERT INTO distributary.changes (connector, dataset, row_key) SELECT '"
            + f.name
            + "', 't', JSON_OBJECT(%s) FROM t";
    f.sql("UPDATE t SET v='b'", change.formatted("'HEX(id)', HEX(id)"));
    awaitValues(replica, "t");
    assertThat(replica.generations()).isOne();
    f.sql("UPDATE t SET v='c'", change.formatted("'id', CONVERT(id USING utf8mb4)"));
    awaitValues(replica, "t");
  }

  @ParameterizedTest
  @CsvSource({
    "binlog, utf8mb4, EDA080",
    "binlog, ucs2, 00E9D83C",
    "table, ucs2, D83CDF63",
    "binlog, utf32, 0000D8000001F363",
    "table, utf8mb3, EDA0BCEDBDA3"
  })
  void aKeyThatIsNoUnicodeIsWithheldAndPagedPast(String capture, String charset, String key) {
    // MySQL keeps surrogates out of all but ucs2, and only it has gb18030, with its unassigned
    // codes.
    boolean asGiven = f.mysql.isMariaDb() || charset.equals("ucs2");
    f.sql(
        "CREATE TABLE t (id VARCHAR(2) CHARSET "
            + (asGiven ? charset : "gb18030")
            + " PRIMARY KEY)");
    if (capture.equals("table")) {
      f.installTriggers();
    }
    // Each page has one row, so one follows the key that has no spelling.
    ModelReplica replica = f.with("snapshot.max.rows.per.second", 10).startAndReplicate();
    f.sql("INSERT INTO t VALUES ('!'), (X'" + (asGiven ? key : "8431A530") + "'), ('ｚ')");
    replica.awaitSnapshots(2);
    assertThat(replica.lastSnapshotKeys()).containsExactlyInAnyOrder("!", "ｚ");
    Await.untilAsserted(
        () ->
            assertThat(f.status().withheld().named())
                .hasSize(1)
                .allSatisfy(
                    (name, cause) -> {
                      assertThat(name).matches("x'[0-9A-F]+'");
                      assertThat(cause.reason()).contains("surrogate");
                    }));

    f.sql("DELETE FROM t WHERE id NOT IN ('!', 'ｚ')");
    f.awaitWithheld();
  }

  private void awaitValues(ModelReplica replica, String table) {
    List<String> values =
        f.mysql.query("SELECT v FROM " + f.name + "." + table).stream()
            .map(row -> row.get(0))
            .toList();
    replica.awaitAsserted(
        () ->
            assertThat(replica.field("v").values())
                .as(table)
                .containsExactlyInAnyOrderElementsOf(values));
  }
}
