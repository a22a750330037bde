package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Action;
import io.distributary.protocol.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Capture and reads must spell every kind of key alike, or rows are lost or never deleted. */
class KeysTest {
  private static final String KEYS =
      """
      tinyint                      | -128;0;127
      mediumint                    | -8388608;-1;8388607
      int(8) zerofill              | 0;42;4294967295
      bigint                       | -9223372036854775808;7;9223372036854775807
      bigint unsigned              | 0;9223372036854775808;18446744073709551615
      decimal(65,30)               | -12345678901234567890123456789012345.000000000000000000000000000001;0;7
      decimal(9,9)                 | -0.5;0.000000001;0.999999999
      decimal(18,0)                | -1000000000;0;999999999999999999
      float                        | -0.1;16777216;3.402823466e38
      double                       | -1e23;0.1;5e-324
      bit(9)                       | 0;341;511
      year                         | 0;1901;2155
      date                         | '0000-00-00';'1000-01-01';'9999-12-31'
      time                         | '-838:59:59';'00:00:00';'9:00:00'
      time(1)                      | '-00:00:00.1';'-1:00:00.9';'838:59:58.5'
      time(6)                      | '-838:59:58.000001';'00:00:00.000001';'12:00:00'
      datetime                     | '0000-00-00 00:00:00';'1000-01-01 00:00:00';'9999-12-31 23:59:59'
      datetime(3)                  | '2026-03-01 10:00:00.001';'2026-03-01 10:00:00.1';'2026-00-00 00:00:00'
      timestamp(6)                 | 0;'1970-01-02 00:00:00.000001';'2038-01-19 03:14:07'
      char(100)                    | '';'a ';'寿司🍣'
      varchar(100)                 | 'a:b';'a\\\\"''';'trailing '
      varchar(9) charset latin1    | 'é€';CONVERT(X'81' USING latin1);'plain'
      varchar(9) charset sjis      | '表';CONVERT(X'815F' USING sjis);'a'
      char(9) charset utf16        | 'a';'🍣';''
      binary(4)                    | X'00';X'FF';X'01020304'
      varbinary(300)               | X'';X'00';REPEAT(X'FE',200)
      enum('z','it''s','寿')       | 'z';'it''s';'寿'
      set('z','a','m')             | '';'a';'z,m'
      """;
  private static final String MARIADB_KEYS =
      """
      uuid  | '123e4567-e89b-12d3-a456-426655440000';'018f4d2a-7b00-7abc-8def-0123456789ab';'00000000-0000-0000-0000-000000000000'
      inet6 | '::1';'2001:db8::';'::ffff:10.0.0.1'
      inet4 | '10.0.0.0';'0.0.0.1';'255.255.255.255'
      """;

  /** Types and values that only a table without a key is told by. */
  private static final String NO_KEYS =
      """
      longblob                    | X'';X'00FF';REPEAT(X'FE',70000)
      text                        | 'a';'A';'a '
      text charset latin1         | 'é';CONVERT(X'81' USING latin1);''
      varchar(2000) charset utf16 | 'a';'🍣';''
      json                        | '{"a": 1}';'null';'[1.50, "é"]'
      geometry                    | POINT(1,2);POINT(2,1);ST_GeomFromText('LINESTRING(0 0,1 1)')
      enum('','a')                | '';'a';'wrong'
      float(7,3)                  | 0.1;-1234.567;0
      double                      | -0e0;0;1e308
      """;

  private static final String MARIADB_NO_KEYS = "text compressed | 'a';REPEAT('b',500);''\n";

  /** Columns that the binlog's reader must pass over to reach the key. */
  private static final String BEFORE_KEY =
      "j JSON, b LONGBLOB, g POINT, d DECIMAL(20,7) DEFAULT 1, t TIME(3) DEFAULT '1:00', n INT, c CHAR(80) DEFAULT 'c', f BIT(17) DEFAULT 1";

  @AutoClose private final Fixture f = new Fixture();

  @ParameterizedTest
  @ValueSource(strings = {"binlog", "table"})
  void everyKindOfKeyIsFollowedWithNoSnapshot(String capture) {
    List<String[]> cases =
        (KEYS + (f.mysql.isMariaDb() ? MARIADB_KEYS : ""))
            .lines()
            .map(line -> line.split("\\|"))
            .toList();
    List<String> create = new ArrayList<>();
    List<String> fill = new ArrayList<>(List.of("SET sql_mode=''"));
    List<String> empty = new ArrayList<>();
    for (int i = 0; i < cases.size(); i++) {
      create.add(
          "CREATE TABLE k%s (%s, id %s NOT NULL, v INT, PRIMARY KEY (id))"
              .formatted(i, BEFORE_KEY, cases.get(i)[0]));
      for (String value : cases.get(i)[1].split(";", -1)) {
        fill.add(
            "INSERT INTO k%s (j, b, g, id, v) VALUES ('[1]', 'b', POINT(1,2), %s, 1)"
                .formatted(i, value));
      }
      empty.add("DELETE FROM k" + i);
    }
    f.sql(create.toArray(String[]::new));
    f.with("tables.include", "k*").with("heartbeat.interval.ms", 1000);
    if (capture.equals("table")) {
      f.installTriggers();
    }
    RunningTask task = f.start();
    List<ModelReplica> replicas =
        IntStream.range(0, cases.size()).mapToObj(i -> f.replica("k" + i)).toList();
    replicas.forEach(replica -> replica.awaitSnapshots(1));

    // A cut that began during an insert would rightly find no row yet.
    task.pause();
    f.sql(fill.toArray(String[]::new));
    task.resume();
    for (ModelReplica replica : replicas) {
      String type = cases.get(replicas.indexOf(replica))[0];
      replica.awaitAsserted(() -> assertThat(replica.rows()).as(type).hasSize(3));
      assertThat(replica.all(Action.DELETE)).as(type).isEmpty();
    }
    f.sql(empty.toArray(String[]::new));
    for (ModelReplica replica : replicas) {
      String type = cases.get(replicas.indexOf(replica))[0];
      replica.awaitAsserted(() -> assertThat(replica.rows()).as(type).isEmpty());
      assertThat(replica.generations()).as(type).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"binlog", "table"})
  void everyKindOfValueTellsTheRowsOfATableWithoutAKey(String capture) {
    List<String[]> cases =
        (KEYS + NO_KEYS + (f.mysql.isMariaDb() ? MARIADB_KEYS + MARIADB_NO_KEYS : ""))
            .lines()
            .map(line -> line.split("\\|"))
            .toList();
    f.sql(
        IntStream.range(0, cases.size())
            .mapToObj(i -> "c" + i + " " + cases.get(i)[0] + " NULL")
            .collect(Collectors.joining(",", "CREATE TABLE t (", ")")));
    if (capture.equals("table")) {
      f.installTriggers();
    }
    ModelReplica replica = f.startAndReplicate();
    int rows = 0;
    // Few groups are found by another filter than many.
    for (int nth = 0; nth < 3; nth++) {
      int at = nth;
      String values =
          cases.stream().map(each -> each[1].split(";", -1)[at]).collect(Collectors.joining(","));
      f.sql("SET sql_mode=''", "INSERT INTO t VALUES (" + values + ")");
      int expected = ++rows;
      replica.awaitAsserted(() -> assertThat(replica.rows()).hasSize(expected));
    }
    List<String> fill = new ArrayList<>(List.of("SET sql_mode=''", "BEGIN"));
    for (int i = 0; i < cases.size(); i++) {
      for (String value : cases.get(i)[1].split(";", -1)) {
        fill.add("INSERT INTO t (c%s) VALUES (%s)".formatted(i, value));
      }
    }
    fill.add("COMMIT");
    f.sql(fill.toArray(String[]::new));
    replica.awaitAsserted(() -> assertThat(replica.rows()).hasSize(3 + 3 * cases.size()));
    f.sql("DELETE FROM t");
    replica.awaitAsserted(() -> assertThat(replica.rows()).isEmpty());
    f.requireNoDoubt(replica);
  }

  @Test
  void compositeKeysNeverCollideAndAChangedKeyLeavesOneRow() {
    f.sql(
        "CREATE TABLE t (a VARCHAR(9), b VARCHAR(9), v INT, PRIMARY KEY (b, a))",
        "INSERT INTO t VALUES ('1','23',1), ('12','3',2), ('a:b','c',3), ('a','b:c',4)");
    ModelReplica replica = f.with("topic.partitions", 3).startAndReplicate();
    assertThat(replica.field("v"))
        .isEqualTo(Map.of("1:23", "1", "12:3", "2", "a\\:b:c", "3", "a:b\\:c", "4"));

    f.sql(
        "DELETE FROM t WHERE v=3", "UPDATE t SET a='2' WHERE v=1", "UPDATE t SET a='A' WHERE v=4");
    replica.awaitAsserted(
        () ->
            assertThat(replica.field("v"))
                .isEqualTo(Map.of("2:23", "1", "12:3", "2", "A:b\\:c", "4")));
    assertThat(replica.generations()).isOne();
  }

  @Test
  void jsonNullIsToldFromSqlNullAndExcludedColumnsStayBehind() {
    f.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, a JSON, b JSON, v INT DEFAULT 5, Secret TEXT)",
        "INSERT INTO t VALUES (1, 'null', NULL, NULL, 'hush')");
    Message put = f.with("columns.exclude", "t.secret").startAndReplicate().rows().get("1");
    assertThat(put.entity().toString()).isEqualTo("{\"id\":1,\"a\":null,\"b\":null,\"v\":null}");
    assertThat(put.jsonNulls()).containsExactly("a");
  }
}
