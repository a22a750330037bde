package io.distributary.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.CascadeWorkload;
import io.distributary.harness.DatasetHistory;
import io.distributary.harness.Numbers;
import io.distributary.harness.Scenario;
import io.distributary.harness.StoredRows;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A cascade costs the rows that it changed, and no snapshot. */
class CascadeCostTest {
  @AutoClose private final Scenario s = new Scenario();

  @Test
  void twentyCascadingDeletesInALargeChildPublishOnlyTheirRows() {
    s.sql(
        "CREATE TABLE parent (id INT PRIMARY KEY)",
        "CREATE TABLE child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE)",
        "INSERT INTO parent SELECT n FROM " + Numbers.below(25_000),
        "INSERT INTO child SELECT n, n DIV 4 FROM " + Numbers.below(100_000));
    startSource("child");
    s.history("child");
    for (int i = 0; i < 20; i++) {
      s.sql("DELETE FROM parent WHERE id=" + 1_000 * i);
    }
    DatasetHistory history = s.history("child");
    assertThat(history.generations()).isOne();
    // A delete that commits just as a cut begins is read with the next one too.
    assertThat(history.changes()).isBetween(80L, 160L);
  }

  @Test
  void deletingAParentWithoutChildrenIsOneMessage() {
    s.sql("CREATE TABLE parent (id INT PRIMARY KEY)", "INSERT INTO parent VALUES (1), (2)");
    for (int i = 0; i < 50; i++) {
      s.sql(
          "CREATE TABLE child%d (id INT PRIMARY KEY, parent INT, FOREIGN KEY (%s) REFERENCES parent (id) ON DELETE CASCADE)"
              .formatted(i, i % 2 == 0 ? "parent" : "id"),
          "INSERT INTO child%d VALUES (1, 1)".formatted(i));
    }
    startSource("*");
    s.history("parent");
    s.sql("DELETE FROM parent WHERE id=2");
    assertThat(s.history("parent")).isEqualTo(new DatasetHistory(1, 1, 1));
    s.history("child49");
    for (int i = 0; i < 50; i++) {
      assertThat(DatasetHistory.of(s.topics(), s.topic("child" + i)))
          .isEqualTo(new DatasetHistory(0, 1, 1));
    }
  }

  @Test
  void steadyCascadesAmongMovingRowsCostNoSnapshot() throws Exception {
    deleteAShopASecond(30, 4);
  }

  @Test
  @Tag("long")
  void steadyCascadesInThreeHundredThousandRowsCostNoSnapshot() throws Exception {
    deleteAShopASecond(3_000, 60);
  }

  private void deleteAShopASecond(int shops, int seconds) throws Exception {
    CascadeWorkload workload = new CascadeWorkload(s.stack().mysql(), s.database(), shops).create();
    List<String> tables = List.of(CascadeWorkload.ORDERS, CascadeWorkload.LINES);
    startSource(String.join(",", tables));
    s.startSinks(CascadeWorkload.ORDERS, CascadeWorkload.LINES);
    tables.forEach(s::awaitCopies);
    int orders = shops * CascadeWorkload.CHILDREN;
    int lines = orders * CascadeWorkload.CHILDREN;
    Random random = new Random(shops);
    long changed = (long) orders + lines;
    try (Connection connection = workload.connect();
        Statement statement = connection.createStatement()) {
      for (int doomed = 0; doomed < seconds; doomed++) {
        for (int move = 0; move < 20; move++) {
          Thread.sleep(50);
          // The last order moves to the shop just before that is deleted.
          int shop = move == 19 ? doomed : random.nextInt(doomed, shops);
          changed +=
              statement.executeUpdate(
                  "UPDATE IGNORE order_lines SET order_id=%d WHERE id=%d"
                      .formatted(random.nextInt(orders), random.nextInt(lines)));
          changed +=
              statement.executeUpdate(
                  "UPDATE orders SET shop=%d WHERE id=%d".formatted(shop, random.nextInt(orders)));
        }
        statement.execute("DELETE FROM shops WHERE id=" + doomed);
      }
    }
    long messages = 0;
    for (String table : tables) {
      StoredRows rows = s.table(table);
      s.awaitCopies(table, rows);
      changed -= rows.size();
      DatasetHistory history = s.history(table);
      assertThat(history.generations()).isOne();
      messages += history.changes();
    }
    System.out.printf("%d rows changed, and %d messages were published%n", changed, messages);
    assertThat(messages).isLessThanOrEqualTo(2 * changed);
  }

  private void startSource(String tables) {
    s.start("source", s.source(tables).with("heartbeat.interval.ms", 500));
  }
}
