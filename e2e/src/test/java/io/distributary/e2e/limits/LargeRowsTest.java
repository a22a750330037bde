package io.distributary.e2e.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.distributary.harness.RedisRows;
import io.distributary.harness.Scenario;
import io.distributary.harness.Stack;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.Io;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Rows of megabytes that compress to next to nothing, in workers with little heap. */
class LargeRowsTest {
  private static final String TABLE = "files";
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final Stack stack = Stack.shared();
  private ConnectWorker worker;
  private Scenario scenario;
  private int rows;

  @AfterEach
  void stopWorker() {
    try (ConnectWorker closing = worker) {
      scenario.close();
      assertThat(closing.log().contains("OutOfMemoryError")).as("ran out of memory").isFalse();
    }
  }

  @Test
  void aBacklogLargerThanTheHeapReachesANewSink() {
    startWorker("128m");
    publish(60, 3_000_000, 8);
    copyTo(TargetStore.REDIS);
  }

  @Test
  @Tag("long")
  void moreThanAGigabyteOnEightPartitionsReachesThreeNewSinks() {
    startWorker("1g");
    publish(250, 4_800_000, 8);
    copyTo(TargetStore.values());
  }

  @Test
  @Tag("long")
  void rowsOf15MegabytesPassTheSourceAndThreeSinksIn256() {
    startWorker("256m");
    publish(12, 15_000_000, 1);
    copyTo(TargetStore.values());
  }

  @Test
  @Tag("long")
  void aSinkWithTooLittleHeapStopsAndNamesWhatItNeeds() {
    startWorker("256m");
    publish(3, 12_000_000, 1);
    scenario.delete(scenario.name("source"));
    worker.heap("96m").restart();
    for (TargetStore store : TargetStore.values()) {
      String sink =
          scenario.create(
              store.name(), scenario.sink(store, TABLE).with("errors.tolerance", "all"));
      assertThat(scenario.connect().awaitFailure(sink))
          .contains("needs a heap of at least 106 MiB", "-Xmx");
      scenario.delete(sink);
    }
    worker.heap("128m").restart();
    copyTo(TargetStore.MYSQL);
  }

  @Test
  @Tag("long")
  void aSourceWithTooLittleHeapWithholdsTheRowAndNamesWhatItNeeds() {
    startWorker("80m");
    scenario.sql(
        "CREATE TABLE files (id INT PRIMARY KEY, body LONGTEXT)",
        "INSERT INTO files VALUES (1, REPEAT(' ', 15000000)), (2, 'small')");
    scenario.start("source", scenario.source(TABLE));
    await("the refusal", () -> worker.log().contains("needs a heap of at least 120 MiB"));
    await(
        "the other row",
        () -> scenario.topics().values(scenario.topic(TABLE)).toString().contains("small"));
  }

  private void startWorker(String heap) {
    worker = stack.newWorker("large-rows-" + System.nanoTime()).heap(heap).start();
    scenario = new Scenario(stack, worker);
  }

  /** Returns once the topic has the whole snapshot, so that a new sink finds a backlog. */
  private void publish(int count, int bytes, int partitions) {
    rows = count;
    scenario.sql("CREATE TABLE files (id INT PRIMARY KEY, body LONGTEXT) CHARSET utf8mb4");
    for (int id = 1; id <= rows; id++) {
      scenario.sql(
          "SET sql_log_bin = 0",
          "INSERT INTO files VALUES (%1$d, CONCAT(%1$d, '€\\n', REPEAT(' ', %2$d)))"
              .formatted(id, bytes));
    }
    String source =
        scenario.start("source", scenario.source(TABLE).with("topic.partitions", partitions));
    await("the snapshot", () -> scenario.wholeSnapshots(source) == 1);
  }

  private void copyTo(TargetStore... stores) {
    Stream.of(stores).forEach(stack::server);
    for (TargetStore store : stores) {
      scenario.create(store.name(), scenario.sink(store, TABLE));
    }
    List<String> expected = digestsIn(scenario.database());
    for (TargetStore store : stores) {
      await("the rows in " + store, () -> count(store) == rows);
      assertThat(digests(store)).as("%s", store).isEqualTo(expected);
    }
  }

  private void await(String what, BooleanSupplier condition) {
    Await.until(
        what,
        PATIENCE,
        () -> {
          Thread.sleep(500);
          if (!worker.isRunning() || worker.log().contains("OutOfMemoryError")) {
            throw new Await.Hopeless("The worker ran out of memory; see " + worker.logFile());
          }
          scenario.connectors().forEach(scenario.connect()::requireNoFailure);
          return condition.getAsBoolean();
        });
  }

  private long count(TargetStore store) {
    return switch (store) {
      case MYSQL ->
          stack
                  .mysql()
                  .query("SHOW TABLES FROM " + scenario.copyDatabase() + " LIKE 'files'")
                  .isEmpty()
              ? 0
              : stack.mysql().query("SELECT id FROM " + scenario.copyDatabase() + ".files").size();
      case REDIS -> {
        try (Jedis jedis = RedisRows.connect(stack.redis())) {
          yield jedis.keys(scenario.name(TABLE) + ":*").size();
        }
      }
      case ES -> {
        String indices = "/" + scenario.name(TABLE) + "*";
        stack.elasticsearch().http().send("POST", indices + "/_refresh");
        yield stack.elasticsearch().http().get(indices + "/_count").path("count").asLong();
      }
    };
  }

  private List<String> digests(TargetStore store) {
    return switch (store) {
      case MYSQL -> digestsIn(scenario.copyDatabase());
      case REDIS -> {
        try (Jedis jedis = RedisRows.connect(stack.redis())) {
          yield IntStream.rangeClosed(1, rows)
              .mapToObj(id -> digest(jedis.hget(scenario.name(TABLE) + ":" + id, "body")))
              .toList();
        }
      }
      case ES ->
          IntStream.rangeClosed(1, rows)
              .mapToObj(
                  id ->
                      stack
                          .elasticsearch()
                          .http()
                          .get("/" + scenario.name(TABLE) + "/_source/" + id))
              .map(source -> digest(source.path("body").asText()))
              .toList();
    };
  }

  private List<String> digestsIn(String database) {
    return stack
        .mysql()
        .query("SELECT SHA2(body, 256) FROM " + database + ".files ORDER BY id")
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  private static String digest(String text) {
    return HexFormat.of()
        .formatHex(Io.get(() -> MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8))));
  }
}
