package io.distributary.source;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CascadesTest {
  @AutoClose private final Fixture f = new Fixture();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          binlog | id | DELETE FROM top WHERE id=1     | true
          binlog | id | UPDATE top SET id=7 WHERE id=1 | true
          binlog | v  | UPDATE top SET id=7 WHERE id=1 | false
          binlog | v  | DELETE FROM top WHERE id=1     | false
          table  | id | DELETE FROM top WHERE id=1     | true
          table  | v  | DELETE FROM top WHERE id=1     | false
          """)
  void aCascadeThroughTwoTablesArrives(
      String capture, String column, String change, boolean keysAreKnown) {
    String cascade = " ON DELETE CASCADE ON UPDATE CASCADE)";
    f.sql(
        "CREATE TABLE top (id INT PRIMARY KEY)",
        "CREATE TABLE middle (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES top (id)" + cascade,
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY ("
            + column
            + ") REFERENCES middle (id)"
            + cascade,
        "INSERT INTO top VALUES (1), (2)",
        "INSERT INTO middle VALUES (1), (2)",
        "INSERT INTO t VALUES (1,2), (2,1)");
    if (capture.equals("table")) {
      f.installTriggers();
    }
    ModelReplica replica = f.startAndReplicate();
    f.sql(change);
    f.awaitEqual(replica);
    if (keysAreKnown) {
      assertThat(replica.generations()).isOne();
    }
  }

  @Test
  void aTableThatSetsItsOwnRowsToNullIsFollowed() {
    f.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, FOREIGN KEY (v) REFERENCES t (id) ON DELETE SET NULL)",
        "INSERT INTO t VALUES (1,NULL), (2,1)");
    ModelReplica replica = f.startAndReplicate();
    f.sql("DELETE FROM t WHERE id=1");
    f.awaitEqual(replica);
  }
}
