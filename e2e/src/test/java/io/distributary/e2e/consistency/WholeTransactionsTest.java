package io.distributary.e2e.consistency;

import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.e2e.operations.Cli;
import io.distributary.harness.Config;
import io.distributary.harness.Numbers;
import io.distributary.harness.Scenario;
import io.distributary.harness.ScriptRunner;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectWorker;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WholeTransactionsTest {
  @AutoClose private final Scenario s = new Scenario();

  @Test
  @Tag("long")
  void aMillionRowsShowAllAtOnceInASmallWorker() throws Exception {
    int rows = 1_000_000;
    try (ConnectWorker worker =
            s.stack()
                .newWorker("small")
                .heap("256m")
                .jvmOptions("-XX:+ExitOnOutOfMemoryError")
                .start();
        Scenario own = new Scenario(s.stack(), worker)) {
      own.sql(
          "CREATE TABLE big (id INT PRIMARY KEY, text VARCHAR(200))",
          "CREATE TABLE counts (id INT PRIMARY KEY, n INT)",
          "INSERT INTO counts VALUES (1, 0)");
      own.start("source", own.source("big", "counts"));
      own.start("mysql", own.sink(TargetStore.MYSQL, "big", "counts"));
      Await.untilAsserted(() -> assertThat(reasons(worker.url())).containsExactly(""));

      own.sql(
          "START TRANSACTION",
          "INSERT INTO big SELECT n, REPEAT(SHA2(n, 256), 2) FROM " + Numbers.below(rows),
          "UPDATE counts SET n = " + rows,
          "COMMIT");
      long committedMs = System.currentTimeMillis();
      Set<List<String>> seen = new LinkedHashSet<>();
      List<String> all = List.of("" + rows, "" + rows);
      Await.until(
          "the transaction",
          Duration.ofMinutes(10),
          () -> {
            own.connectors().forEach(own.connect()::requireNoFailure);
            seen.addAll(
                s.stack()
                    .mysql()
                    .query(
                        "SELECT n, (SELECT COUNT(*) FROM %1$s.big) FROM %1$s.counts"
                            .formatted(own.copyDatabase())));
            return seen.contains(all);
          });
      System.out.println(
          rows + " rows showed after " + (System.currentTimeMillis() - committedMs) + " ms");
      assertThat(seen).containsExactly(List.of("0", "0"), all);
      assertThat(
              s.stack()
                  .mysql()
                  .query(
                      "SELECT COUNT(*) FROM "
                          + own.copyDatabase()
                          + ".big WHERE text = REPEAT(SHA2(id, 256), 2)"))
          .containsExactly(List.of("" + rows));
    }
  }

  @Test
  void aLockedTableHoldsTheOthersUpOnlyUntilItIsLeftOutAndStatusSaysSo() throws SQLException {
    s.sql(
        "CREATE TABLE a (id INT PRIMARY KEY, v INT)",
        "CREATE TABLE b LIKE a",
        "INSERT INTO a VALUES (1, 0)",
        "INSERT INTO b VALUES (1, 0)");
    s.topics().create(s.topic("notes"), 1);
    Path source = start("source", s.source("a", "b"));
    Path both = start("mysql", s.sink(TargetStore.MYSQL, "a", "b", "notes"));
    Path onlyB = start("redis", s.sink(TargetStore.REDIS, "b"));
    sendNote("first");
    Cli.print("wait", source, both, onlyB);
    Await.untilAsserted(() -> assertThat(reasons(source, both, onlyB)).containsExactly("", ""));

    try (Connection locker = s.stack().mysql().connect(s.database());
        Statement statement = locker.createStatement()) {
      s.connect().pause(s.name("source"));
      statement.execute("LOCK TABLES a WRITE");
      statement.execute("UPDATE a SET v = 1");
      s.sql("UPDATE b SET v = 1");
      s.connect().resume(s.name("source"));
      long lockedMs = System.currentTimeMillis();
      s.awaitCopy(TargetStore.MYSQL, "b");
      System.out.println(
          "The others went on after " + (System.currentTimeMillis() - lockedMs) + " ms");
      assertThat(reasons(source, both, onlyB))
          .containsExactly(
              s.topic("a")
                  + ": the source has not read its table for 5 s, so the others went on without it",
              "");

      Cli gaveUp = Cli.run("wait", source, both, onlyB, "--max-wait=3");
      assertThat(gaveUp.code()).isOne();
      assertThat(gaveUp.err()).contains(s.name("mysql") + " is behind on " + s.topic("a"));
      Cli.print("wait", source, onlyB);
    }
    sendNote("second");
    Cli.print("wait", source, both);
    s.table("a").requireEqual(s.copy(TargetStore.MYSQL, "a"));
    assertThat(s.stack().mysql().query("SELECT COUNT(*) FROM " + s.copyDatabase() + ".notes"))
        .containsExactly(List.of("2"));
    Await.untilAsserted(() -> assertThat(reasons(source, both)).containsExactly(""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"binlog", "table", "none"})
  void afterWaitEveryCopyHasTheLastCommitAndSearchesFindIt(String capture) {
    s.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (0, 0)");
    Config config =
        s.source("t")
            .with("capture", capture)
            .with("heartbeat.interval.ms", 600_000)
            .with("topic.partitions", 2)
            .with("name", s.name("source"));
    if (capture.equals("table")) {
      new ScriptRunner(s.stack().mysql()).follow(Cli.print("triggers", config.saved()));
    }
    List<Object> files = new ArrayList<>(List.of(start("source", config)));
    Await.until("the topic", () -> s.topics().names().contains(s.topic("t")));
    for (TargetStore store : TargetStore.values()) {
      files.add(start(store.name(), s.sink(store, "t")));
    }
    for (int round = 1; round <= 2; round++) {
      s.sql("INSERT INTO t SELECT " + 1000 * round + " + n, 0 FROM " + Numbers.below(500));
      Cli.print("wait", files.toArray());
      assertThat(
              s.stack()
                  .elasticsearch()
                  .http()
                  .get("/" + s.name("t") + "/_count")
                  .path("count")
                  .asInt())
          .isEqualTo(1 + 500 * round);
      s.table("t").requireEqual(s.copy(TargetStore.MYSQL, "t"));
      s.table("t").requireEqual(s.copy(TargetStore.REDIS, "t"));
    }
    assertThat(Cli.run("wait", files.get(1)).err()).contains("give its source too");
  }

  private Path start(String role, Config config) {
    Config named = config.with("name", s.name(role));
    s.start(role, named);
    return named.saved();
  }

  private void sendNote(String id) {
    s.topics()
        .send(
            s.topic("notes"),
            "{\"location\":{\"store\":\"es\",\"index\":\"notes\",\"id\":\"%s\"},\"action\":\"put\",\"entity\":{\"a\":1}}"
                .formatted(id));
  }

  /** Why each copy is not consistent, or an empty text. */
  private static List<String> reasons(Object... connectors) {
    Object[] arguments = Stream.concat(Stream.of(connectors), Stream.of("--json")).toArray();
    return Cli.run("status", arguments).json().path("copies").findValuesAsText("reason");
  }
}
