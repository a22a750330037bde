package io.distributary.e2e.healing;

import static io.distributary.e2e.healing.Sinks.STORES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.harness.RedisRows;
import io.distributary.harness.Scenario;
import io.distributary.harness.Stack;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.ConnectWorker;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** The source and all three sinks share one small worker. */
@Tag("long")
class LargeTableTest {
  private static final String TABLE = "big";
  private static final long ROWS = 5_000_000;
  private static final int STALE_EVERY = 1000;
  private static final Duration PATIENCE = Duration.ofMinutes(40);
  private static final Pattern HEAP_AFTER_COLLECTION = Pattern.compile("->(\\d+)M\\(");
  private static final String SUM_PAGE =
      """
      local page = redis.call('SCAN', ARGV[1], 'MATCH', ARGV[2], 'COUNT', 20000)
      local ids, amounts = 0, 0
      for _, key in ipairs(page[2]) do
        local row = cjson.decode(redis.call('GET', key))
        ids, amounts = ids + row.id, amounts + row.amount
      end
      return {page[1], #page[2], ids, amounts}""";

  /** Stands in for the rows, which would not fit this JVM. */
  private record Sums(long rows, long ids, long amounts) {}

  @AutoClose private final Stack stack = new Stack();
  @AutoClose private final ConnectWorker worker = stack.newWorker("large").heap("512m").withJmx();
  private final Scenario scenario = new Scenario(stack, worker);
  private final Sinks sinks = new Sinks(scenario, worker);

  @BeforeAll
  static void runServersAtFullSpeed() {
    System.setProperty(Jvm.FULL_SPEED, "true");
  }

  @AfterAll
  static void restoreSpeed() {
    System.clearProperty(Jvm.FULL_SPEED);
  }

  @Test
  void fiveMillionRowsAreCopiedAndRepairedIn512Megabytes() throws IOException {
    Path collections = worker.folder().resolve("gc.log");
    worker.jvmOptions("-XX:+ExitOnOutOfMemoryError", "-Xlog:gc:file=" + collections).start();
    scenario.sql(
        "SET sql_log_bin = 0",
        "CREATE TABLE big (id BIGINT PRIMARY KEY, amount INT, code CHAR(32))",
        "INSERT INTO big VALUES (0, 0, LEFT(SHA2(0, 256), 32))");
    for (long have = 1; have < ROWS; have *= 2) {
      scenario.sql(
          "SET sql_log_bin = 0",
          ("INSERT INTO big SELECT id + %1$d, CRC32(id + %1$d) %% 1000,"
                  + " LEFT(SHA2(id + %1$d, 256), 32) FROM big"
                  + " WHERE id < %2$d")
              .formatted(have, Math.min(have, ROWS - have)));
    }
    STORES.forEach(stack::server);

    Instant start = Instant.now();
    scenario.start("source", scenario.source(TABLE));
    sinks.create(
        store ->
            store == TargetStore.REDIS
                ? scenario.sink(store, TABLE).with("redis.value.format", "json")
                : scenario.sink(store, TABLE));
    awaitCopies("snapshot", start, ROWS, 0);

    // The copies learn of these changes only from the snapshot that the new column causes.
    scenario.sql(
        "SET sql_log_bin = 0",
        "DELETE FROM big WHERE id % " + STALE_EVERY + " = 0",
        "UPDATE big SET amount = amount + 1 WHERE id % " + STALE_EVERY + " = 1");
    start = Instant.now();
    scenario.sql("ALTER TABLE big ADD COLUMN note INT");
    awaitCopies("repair", start, ROWS, ROWS / STALE_EVERY);

    System.out.printf(
        "Most heap after a collection: %d MB%n",
        HEAP_AFTER_COLLECTION
            .matcher(Files.readString(collections))
            .results()
            .mapToInt(found -> Integer.parseInt(found.group(1)))
            .max()
            .orElseThrow());
  }

  private void awaitCopies(String step, Instant start, long applied, long swept) {
    for (TargetStore store : List.of(TargetStore.REDIS, TargetStore.MYSQL, TargetStore.ES)) {
      Await.until(
          "the " + step + " in " + store,
          PATIENCE,
          () -> {
            Thread.sleep(2000);
            if (!worker.isRunning()) {
              throw new Await.Hopeless("The worker has ended; see " + worker.logFile());
            }
            Stream.of(scenario.name("source"), sinks.name(store))
                .forEach(scenario.connect()::requireNoFailure);
            return sinks.total(store, "RecordsApplied") >= applied
                && sinks.total(store, "RowsSwept") == swept
                && sinks.metric(store, "Phase").equals(List.of("live"));
          });
      System.out.printf(
          "The %s was whole in %s after %d s%n",
          step, store, Duration.between(start, Instant.now()).toSeconds());
    }
    Sums expected = inMySql(scenario.database());
    assertThat(expected.rows()).isEqualTo(ROWS - swept);
    assertThat(List.of(inMySql(scenario.copyDatabase()), inRedis(), inElasticsearch()))
        .containsOnly(expected);
  }

  private Sums inMySql(String database) {
    List<Long> sums =
        stack
            .mysql()
            .query("SELECT COUNT(*), SUM(id), SUM(amount) FROM " + database + ".big")
            .get(0)
            .stream()
            .map(Long::valueOf)
            .toList();
    return new Sums(sums.get(0), sums.get(1), sums.get(2));
  }

  private Sums inRedis() {
    Sums sums = new Sums(0, 0, 0);
    try (Jedis jedis = RedisRows.connect(stack.redis())) {
      String cursor = "0";
      do {
        List<?> page = (List<?>) jedis.eval(SUM_PAGE, 0, cursor, scenario.name(TABLE) + ":*");
        cursor = (String) page.get(0);
        sums =
            new Sums(
                sums.rows() + (Long) page.get(1),
                sums.ids() + (Long) page.get(2),
                sums.amounts() + (Long) page.get(3));
      } while (!cursor.equals("0"));
    }
    return sums;
  }

  private Sums inElasticsearch() {
    Http http = stack.elasticsearch().http();
    http.send("POST", "/" + scenario.name(TABLE) + "/_refresh");
    JsonNode reply =
        http.send(
            "POST",
            "/" + scenario.name(TABLE) + "/_search?size=0&track_total_hits=true",
            """
            {"aggs": {"ids": {"sum": {"field": "id"}}, "amounts": {"sum": {"field": "amount"}}}}""");
    return new Sums(
        reply.at("/hits/total/value").asLong(),
        reply.at("/aggregations/ids/value").asLong(),
        reply.at("/aggregations/amounts/value").asLong());
  }
}
