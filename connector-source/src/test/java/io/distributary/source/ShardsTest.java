package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.protocol.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Like tables, read as one dataset. */
class ShardsTest {
  private static final String COLUMNS = " (id INT PRIMARY KEY, v INT)";

  @AutoClose private final Fixture f = new Fixture();

  ShardsTest() {
    f.with("tables.include", "").with("datasets", "t").with("dataset.t.table", "o_*");
  }

  @ParameterizedTest
  @ValueSource(strings = {"binlog", "table"})
  void aRowThatMovesIsNeverDeleted(String capture) {
    createShards(3, COLUMNS);
    f.sql(
        IntStream.range(0, 300)
            .mapToObj(id -> "(" + id + ",0)")
            .collect(Collectors.joining(",", "INSERT INTO o_0 VALUES ", "")));
    if (capture.equals("table")) {
      f.installTriggers();
    }
    assertThat(f.validate()).isEmpty();
    f.with("snapshot.max.rows.per.second", 300).with("capture.interval.ms", 1).start();
    ModelReplica replica = f.replica("t");
    replica.awaitAsserted(() -> assertThat(replica.rows()).isNotEmpty());
    Random random = new Random(13);
    List<String> moves = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      int from = random.nextInt(3);
      String some = " FROM o_%s WHERE id%%30=%s".formatted(from, random.nextInt(30));
      moves.addAll(
          List.of(
              "BEGIN",
              "INSERT INTO o_%s SELECT id, v+1".formatted((from + 1 + random.nextInt(2)) % 3)
                  + some,
              "DELETE" + some,
              "COMMIT"));
    }
    f.sql(moves.toArray(String[]::new));
    replica.awaitSnapshots(1);
    f.awaitSameRows(replica, "id,v", union("id,v", 0, 1, 2));
    f.requireNoDoubt(replica);
    assertThat(replica.all(Action.DELETE)).isEmpty();
    assertThat(replica.messages).allMatch(message -> message.withheld() == null);
  }

  @Test
  void aKeyThatTwoShardsHoldIsWithheldUntilOneGivesItUp() {
    createShards(2, COLUMNS);
    f.sql("INSERT INTO o_0 VALUES (1,0), (2,0), (3,0)", "INSERT INTO o_1 VALUES (1,1)");
    ModelReplica replica = f.startAndReplicate();
    assertThat(f.awaitWithheld("1"))
        .contains(".o_0 and", ".o_1 both hold", "dataset.t.shard.column");
    f.sql("INSERT INTO o_1 VALUES (2,1)");
    f.awaitWithheld("1", "2");
    replica.awaitCaughtUp();
    assertThat(replica.field("v")).isEqualTo(Map.of("2", "0", "3", "0"));
    f.sql("DELETE FROM o_0 WHERE id<3");
    f.awaitWithheld();
    f.awaitSameRows(replica, "id,v", union("id,v", 0, 1));
    f.requireNoDoubt(replica);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "binlog | origin | PRIMARY KEY",
        "table | origin | PRIMARY KEY",
        "binlog | '' | ''",
        "table | origin | ''"
      })
  void overlappingRowsStayApartAsShardsComeAndGo(String capture, String column, String key) {
    String columns = " (id INT " + key + ", v INT)";
    createShards(3, columns);
    f.sql(
        "INSERT INTO o_0 VALUES (1,0), (2,0)",
        "INSERT INTO o_1 SELECT * FROM o_0",
        "INSERT INTO o_2 SELECT * FROM o_0");
    f.with("dataset.t.shard.column", column);
    Runnable triggers =
        () -> {
          if (capture.equals("table")) {
            f.installTriggers();
          }
        };
    triggers.run();
    String fields = column.isEmpty() ? "id,v" : "id,v,origin";
    ModelReplica replica = f.startAndReplicate();
    f.sql("UPDATE o_1 SET v=1", "DELETE FROM o_2 WHERE id=1");
    f.awaitSameRows(replica, fields, union("id,v", 0, 1, 2));
    f.requireNoDoubt(replica);
    f.sql(
        "CREATE TABLE o_00" + columns,
        "INSERT INTO o_00 VALUES (1,7)",
        "TRUNCATE o_1",
        "DROP TABLE o_0",
        "RENAME TABLE o_00 TO o_3");
    triggers.run();
    f.awaitSameRows(replica, fields, union("id,v", 2, 3));
    f.sql("UPDATE o_3 SET v=8");
    f.awaitSameRows(replica, fields, union("id,v", 2, 3));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "origin"})
  void cascadesAndMinimalImagesReachTheirShard(String column) {
    f.sql("CREATE TABLE p (id INT PRIMARY KEY)", "INSERT INTO p VALUES (1), (2)");
    createShards(
        2,
        " (id INT PRIMARY KEY, email CHAR(9) NOT NULL UNIQUE, v INT, FOREIGN KEY (v) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE)");
    f.sql(
        "INSERT INTO o_0 VALUES (1,'a',1), (2,'b',2)",
        "INSERT INTO o_1 VALUES (1,'c',1), (2,'d',2)");
    ModelReplica replica =
        f.with("dataset.t.key", "email").with("dataset.t.shard.column", column).startAndReplicate();
    replica.awaitCaughtUp();
    for (String write :
        List.of(
            "UPDATE p SET id=3 WHERE id=2",
            "UPDATE o_1 SET email='e' WHERE id=2",
            "DELETE FROM p WHERE id=1")) {
      f.sql("SET binlog_row_image=MINIMAL", write);
      f.awaitSameRows(replica, "email,v", union("email,v", 0, 1));
    }
    f.requireNoDoubt(replica);
  }

  @Test
  void anApplicationNamesTheShardInTheChangeTable() {
    createShards(2, COLUMNS);
    f.with("capture.table.writer", "application")
        .with("dataset.t.shard.column", "origin")
        .installTriggers();
    ModelReplica replica = f.startAndReplicate();
    f.sql(
        "INSERT INTO o_1 VALUES (7,1)",
        "INSERT INTO distributary.changes (connector, dataset, row_key) VALUES ('%1$s', 't', JSON_OBJECT('id', 7, 'origin', '%1$s.o_1'))"
            .formatted(f.name));
    replica.awaitAsserted(
        () -> assertThat(replica.rows()).containsOnlyKeys("7:" + f.name + ".o_1"));
    f.requireNoDoubt(replica);
  }

  @Test
  void aWildcardLeavesShardsToTheirDatasetAndMistakesAreNamed() {
    assertThat(f.validate().get("dataset.t.table")).contains("o_* matches no table");
    createShards(2, " (id INT PRIMARY KEY, secret TEXT)");
    f.sql("CREATE TABLE o_log (at DATETIME)", "CREATE TABLE other (id INT)");
    assertThat(f.validate().get("dataset.t.table"))
        .contains("the key (id int", "o_log has no key", "tables.exclude");
    f.with("tables.exclude", "o_log")
        .with("tables.include", "*")
        .with("columns.exclude", "o_*.secret");
    assertThat(f.validate()).isEmpty();
    assertThat(f.admin().datasetNames()).containsExactly("other", "t");
    assertThat(f.with("dataset.t.shard.column", "ID").validate().get("dataset.t.shard.column"))
        .contains("already");
    f.with("dataset.t.shard.column", "").sql("ALTER TABLE o_1 RENAME COLUMN secret TO hush");
    assertThat(f.validate().get("columns.exclude")).contains("the same under another name");
    assertThat(f.with("dataset.t.query", "SELECT id FROM o_0").validate().get("dataset.t.query"))
        .contains("no shards");
  }

  private void createShards(int count, String columns) {
    f.sql(
        IntStream.range(0, count)
            .mapToObj(i -> "CREATE TABLE o_" + i + columns)
            .toArray(String[]::new));
  }

  private static String union(String fields, int... shards) {
    return IntStream.of(shards)
        .mapToObj(i -> "SELECT %s, '$.o_%2$s' origin FROM $.o_%2$s".formatted(fields, i))
        .collect(Collectors.joining(" UNION ALL ", "(", ") u"));
  }
}
