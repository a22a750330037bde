package io.distributary.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.DatasetHistory;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** DDL costs a snapshot only of the datasets whose rows it may change. */
class DdlCostTest {
  @AutoClose private final Scenario s = new Scenario();

  @Test
  void indexesCommentsAndWhatOnlyMentionsTheTableCostNone() {
    s.sql(
        "CREATE TABLE orders (id INT PRIMARY KEY, total INT)",
        "CREATE TABLE notes (id INT PRIMARY KEY, about INT)",
        "INSERT INTO orders VALUES (1, 0), (2, 0)");
    startSource("orders");
    s.start("mysql", s.sink(TargetStore.MYSQL, "orders"));
    s.history("orders");
    for (String ddl :
        List.of(
            "ALTER TABLE orders ADD INDEX (total)",
            "ALTER TABLE orders COMMENT 'what was sold'",
            "CREATE VIEW large AS SELECT id FROM orders WHERE total > 9",
            "ALTER TABLE notes ADD FOREIGN KEY (about) REFERENCES orders (id)",
            "ALTER TABLE notes ADD orders INT")) {
      s.sql(ddl, "UPDATE orders SET total = total + 1 WHERE id = 1");
    }
    assertThat(s.history("orders").generations()).isOne();
    s.awaitCopy(TargetStore.MYSQL, "orders");

    s.sql("ALTER TABLE orders DROP total, ADD total INT, ADD INDEX (total)");
    s.awaitCopy(TargetStore.MYSQL, "orders");
  }

  @Test
  void prefixedDdlOnAnotherTableAndDdlOnACommonParentDoubtNoDataset() {
    int datasets = 10;
    List<String> tables = IntStream.range(0, datasets).mapToObj(i -> "t" + i).toList();
    s.sql("CREATE TABLE parent (id INT PRIMARY KEY)", "CREATE TABLE other (id INT PRIMARY KEY)");
    s.sql(
        tables.stream()
            .map(
                "CREATE TABLE %s (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE)"
                    ::formatted)
            .toArray(String[]::new));
    startSource("t*");
    s.history(tables.get(datasets - 1));
    String prefix =
        s.stack().mysql().isMariaDb() ? "SET STATEMENT max_statement_time=60 FOR " : "/* job */ ";
    s.sql(prefix + "ALTER TABLE other ADD t0 INT", prefix + "ALTER TABLE parent ADD name TEXT");
    s.sql("INSERT INTO t0 VALUES (1, NULL)");

    assertThat(s.history("t0").changes()).isPositive();
    s.history(tables.get(datasets - 1));
    assertThat(tables)
        .allMatch(table -> DatasetHistory.of(s.topics(), s.topic(table)).generations() == 1);
  }

  private void startSource(String tables) {
    s.start("source", s.source(tables).with("heartbeat.interval.ms", 300));
  }
}
