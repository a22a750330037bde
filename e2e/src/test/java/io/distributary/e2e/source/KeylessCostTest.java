package io.distributary.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Numbers;
import io.distributary.harness.Scenario;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.MySqlServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What changes cost the server in a table with no key and no index. It prints its figures. */
class KeylessCostTest {
  @AutoClose private final Scenario s = new Scenario();
  private long rowsRead;
  private long startNs;

  @Test
  void changesShareAScanOfAHundredThousandRows() throws Exception {
    measure(100_000, 300);
  }

  @Test
  @Tag("long")
  void changesShareAScanOfAMillionRows() throws Exception {
    measure(1_000_000, 3_000);
  }

  private void measure(int rows, int steadyInserts) throws Exception {
    s.sql(
        "CREATE TABLE log (n INT, tag VARCHAR(40), at DATETIME)",
        "INSERT INTO log SELECT n, CONCAT('event ', n % 1000), '2026-03-01' + INTERVAL n SECOND FROM "
            + Numbers.below(rows));
    s.stack().worker();
    begin();
    s.start("source", s.source("log"));
    try (JMXConnector jmx = s.stack().worker().connectJmx()) {
      end(rows, "the snapshot", jmx, "SnapshotRowsPublished", rows);
      long changes = 0;
      // The first shows the source how long a scan takes.
      for (int batch : List.of(1, 1, 1_000, 20_000)) {
        Thread.sleep(rows / 400);
        begin();
        s.sql("INSERT INTO log VALUES " + newRows(changes, batch));
        changes += batch;
        assertThat(end(rows, "an insert of " + batch, jmx, "ChangesPublished", changes))
            .isLessThan(5L * rows);
      }
      begin();
      s.sql("DELETE FROM log LIMIT 1000");
      changes += 1_000;
      assertThat(end(rows, "a delete of 1000", jmx, "ChangesPublished", changes))
          .isLessThan(5L * rows);

      begin();
      try (Connection connection =
              DriverManager.getConnection(
                  s.stack().mysql().url(s.database()), MySqlServer.USER, MySqlServer.PASSWORD);
          Statement statement = connection.createStatement()) {
        for (int i = 0; i < steadyInserts; i++) {
          statement.execute("INSERT INTO log VALUES " + newRows(changes++, 1));
          Thread.sleep(5);
        }
      }
      assertThat(end(rows, steadyInserts + " steady inserts", jmx, "ChangesPublished", changes))
          .isLessThan((long) rows * steadyInserts / 3);
    }
    s.sql("DROP TABLE log");
  }

  private static String newRows(long from, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> "(-%s, 'new', '2026-03-01')".formatted(from + i + 1))
        .collect(Collectors.joining(","));
  }

  private void begin() {
    rowsRead = rowsReadByScans();
    startNs = System.nanoTime();
  }

  /** Waits for the metric, and returns how many rows the server has read. */
  private long end(int rows, String what, JMXConnector jmx, String metric, long atLeast)
      throws Exception {
    ObjectName bean =
        new ObjectName(
            "io.distributary:type=dataset,connector=" + s.name("source") + ",dataset=log");
    MBeanServerConnection beans = jmx.getMBeanServerConnection();
    // Await's pauses grow, and would blur the times.
    while (!beans.isRegistered(bean) || (long) beans.getAttribute(bean, metric) < atLeast) {
      assertThat(System.nanoTime() - startNs)
          .as("the wait for " + what)
          .isLessThan(Await.DEADLINE.toNanos());
      Thread.sleep(5);
    }
    long ms = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNs);
    long read = rowsReadByScans() - rowsRead;
    System.out.printf("In %,d rows, %s: %,d rows read, %,d ms%n", rows, what, read, ms);
    return read;
  }

  private long rowsReadByScans() {
    return Long.parseLong(
        s.stack().mysql().query("SHOW GLOBAL STATUS LIKE 'Handler_read_rnd_next'").get(0).get(1));
  }
}
