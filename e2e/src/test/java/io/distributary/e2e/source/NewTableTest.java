package io.distributary.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.Config;
import io.distributary.harness.RedisRows;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Tables come and go under a wildcard, and nothing else notices. */
class NewTableTest {

  private static final Duration PATIENCE = Duration.ofMinutes(8);

  @AutoClose final Scenario s = new Scenario();
  @AutoClose final Jedis redis = RedisRows.connect(s.stack().redis());

  @Test
  void createdRenamedAndDroppedTablesRestartNoTaskAndReachARegexSink() {
    createTables(4);
    String source = s.start("source", s.source("t*").with("tasks.max", 2));
    s.start("redis", regexSink());
    IntStream.range(0, 4).forEach(i -> s.awaitCopy(TargetStore.REDIS, "t" + i));
    List<List<String>> before = holders(source, "t0", "t1");
    assertThat(before).extracting(row -> row.get(1)).hasSize(2).doesNotHaveDuplicates();

    s.sql(
        "CREATE TABLE tnew (id INT PRIMARY KEY) SELECT 5 id",
        "RENAME TABLE t2 TO trenamed",
        "DROP TABLE t3");
    s.awaitCopy(TargetStore.REDIS, "tnew");
    s.awaitCopy(TargetStore.REDIS, "trenamed");
    assertThat(holders(source, "t0", "t1")).isEqualTo(before);

    // Datasets that move to other tasks keep their progress.
    String generations =
        "SELECT JSON_EXTRACT(state,'$.generation'), JSON_EXTRACT(state,'$.doubt')"
            + rowsOf(source, "t0", "t1", "tnew");
    awaitSaved(source, "t0", "t1", "tnew");
    List<List<String>> generationsBefore = s.stack().mysql().query(generations);
    s.start("source", s.source("t*").with("tasks.max", 3));
    Await.until(
        "three tasks",
        () ->
            holders(source, "t0", "t1", "tnew").stream().map(row -> row.get(1)).distinct().count()
                == 3);
    s.sql("UPDATE t0 SET v=1", "UPDATE t1 SET v=1", "INSERT INTO tnew VALUES (6)");
    List.of("t0", "t1", "tnew").forEach(table -> s.awaitCopy(TargetStore.REDIS, table));
    assertThat(s.stack().mysql().query(generations)).isEqualTo(generationsBefore);
  }

  /** Prints what it measures. */
  @Test
  @Tag("long")
  void aNewTableJoinsAThousand() throws Exception {
    int tables = 1_000;
    createTables(tables);
    String source = s.start("source", s.source("t*"));
    Await.until("all snapshots", PATIENCE, () -> s.wholeSnapshots(source) == tables);
    List<List<String>> before = holders(source, "t0", "t1");

    s.start("redis", regexSink());
    Await.until(
        "the copies", PATIENCE, () -> IntStream.range(0, tables).allMatch(i -> isCopied("t" + i)));
    measure("Settling", 15_000, null);
    measure("No new table", 10_000, null);
    measure("A new table", 10_000, "tnew");
    assertThat(holders(source, "t0", "t1")).isEqualTo(before);
  }

  /** Changes {@code t0} all the time, until so long after the new table, if any, is in the copy. */
  private void measure(String label, long forMs, String newTable) throws Exception {
    try (Connection connection = s.stack().mysql().connect(s.database());
        Statement sql = connection.createStatement()) {
      long startMs = System.currentTimeMillis();
      if (newTable != null) {
        sql.execute("CREATE TABLE " + newTable + " (id INT PRIMARY KEY) SELECT 5 id");
      }
      long copiedMs = newTable == null ? startMs : 0;
      long changedMs = startMs;
      long copyGapMs = 0;
      String seen = "";
      for (long nowMs = startMs;
          copiedMs == 0 || nowMs < copiedMs + forMs;
          nowMs = System.currentTimeMillis()) {
        assertThat(nowMs - startMs).isLessThan(PATIENCE.toMillis());
        sql.execute("UPDATE t0 SET v=v+1");
        Thread.sleep(20);
        String copy = redis.hget(s.name("t0") + ":1", "v");
        changedMs = copy.equals(seen) ? changedMs : nowMs;
        copyGapMs = Math.max(copyGapMs, nowMs - changedMs);
        seen = copy;
        copiedMs = copiedMs == 0 && isCopied(newTable) ? nowMs : copiedMs;
      }
      long[] sentMs =
          s.topics().records(s.topic("t0")).stream()
              .filter(record -> record.key() != null && record.timestamp() >= startMs)
              .mapToLong(record -> record.timestamp())
              .toArray();
      long topicGapMs =
          IntStream.range(0, sentMs.length)
              .mapToLong(i -> sentMs[i] - (i == 0 ? startMs : sentMs[i - 1]))
              .max()
              .orElseThrow();
      System.out.printf(
          "%s: in the copy after %d ms; longest gap %d ms on the topic, %d ms in the copy%n",
          label, copiedMs - startMs, topicGapMs, copyGapMs);
    }
  }

  private boolean isCopied(String table) {
    return redis.exists(s.name(table) + (table.matches("t\\d+") ? ":1" : ":5"));
  }

  private Config regexSink() {
    return s.sink(TargetStore.REDIS)
        .without("topics")
        .with("topics.regex", s.topic("t.*"))
        .with("consumer.override.metadata.max.age.ms", 3_000)
        .with(
            "consumer.override.partition.assignment.strategy",
            "org.apache.kafka.clients.consumer.CooperativeStickyAssignor");
  }

  /** Each is in the graph of cascades, which a new dataset has rebuilt. */
  private void createTables(int count) {
    s.sql("CREATE TABLE parent (id INT PRIMARY KEY) SELECT 1 id");
    String create =
        "CREATE TABLE t%d (id INT PRIMARY KEY, p INT, v INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE)";
    s.sql(
        IntStream.range(0, count)
            .boxed()
            .flatMap(i -> Stream.of(create.formatted(i), "INSERT INTO t" + i + " VALUES (1,1,0)"))
            .toArray(String[]::new));
  }

  private void awaitSaved(String source, String... datasets) {
    String whole = "SELECT state" + rowsOf(source, datasets);
    Await.until(
        "whole snapshots",
        () ->
            s.stack().mysql().query(whole).stream()
                .allMatch(row -> row.get(0).contains("\"whole\":{")));
  }

  /** Each dataset's epoch, and the run of a task that holds it. */
  private List<List<String>> holders(String source, String... datasets) {
    return s.stack()
        .mysql()
        .query("SELECT epoch, JSON_EXTRACT(state,'$.holder.task')" + rowsOf(source, datasets));
  }

  private static String rowsOf(String source, String... datasets) {
    return " FROM distributary.datasets WHERE connector='%s' AND dataset IN ('%s') ORDER BY dataset"
        .formatted(source, String.join("','", datasets));
  }
}
