package io.distributary.faults;

import io.distributary.harness.CascadeWorkload;
import io.distributary.harness.ConsistencyClaims;
import io.distributary.harness.RandomWorkload;
import io.distributary.harness.RedisRows;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Await;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Checks each commit of the MySQL and Redis copies that call themselves consistent. The proxy holds
 * a sink's next commit back while the copy is read, so no state goes unseen.
 */
final class CommitCheck implements AutoCloseable {
  private static final String STATE = "state";
  private static final List<String> SUMMED =
      List.of(RandomWorkload.ACCOUNTS, RandomWorkload.LEDGER, SeedPipeline.VIEW);

  /** Two columns of each dataset. */
  private static final Map<String, List<String>> COLUMNS =
      Map.of(
          RandomWorkload.ACCOUNTS, List.of("id", "id"),
          RandomWorkload.LEDGER, List.of("account", "amount"),
          SeedPipeline.VIEW, List.of("id", "total"),
          CascadeWorkload.ORDERS, List.of("id", "id"),
          CascadeWorkload.LINES, List.of("order_id", "id"));

  private static final String READ_REDIS =
      """
      local rows, state = {}, redis.call('HGETALL', KEYS[1])
      for at = 1, #state, 2 do
        if state[at]:find(ARGV[1], 1, true) == 1 then rows[#rows + 1] = {'state', '', state[at + 1]} end
      end
      for at = 2, #ARGV, 4 do
        for _, key in ipairs(redis.call('KEYS', ARGV[at + 1] .. ':*')) do
          local a, b
          if redis.call('TYPE', key).ok == 'hash' then
            a, b = unpack(redis.call('HMGET', key, ARGV[at + 2], ARGV[at + 3]))
          else
            local row = cjson.decode(redis.call('GET', key))
            a, b = row[ARGV[at + 2]], row[ARGV[at + 3]]
          end
          rows[#rows + 1] = {ARGV[at], tostring(a), tostring(b)}
        end
      end
      return rows""";

  private final SeedPipeline pipeline;
  private final AtomicLong checked = new AtomicLong();
  private volatile @Nullable String failure;

  /** Starts to watch, unless the seed's copies cannot be consistent. */
  CommitCheck(SeedPipeline pipeline) {
    this.pipeline = pipeline;
    if (pipeline.promisesWholeTransactions()) {
      watch(
          () -> check(TargetStore.MYSQL, readMySql()), () -> check(TargetStore.REDIS, readRedis()));
    }
  }

  /** How many states that called themselves consistent it has seen. */
  long checked() {
    return checked.get();
  }

  /**
   * Waits until both copies call themselves consistent, if they can be, and throws if either was
   * torn.
   */
  void awaitConsistent() {
    if (pipeline.promisesWholeTransactions()) {
      Await.until("the MySQL copy to be consistent", () -> check(TargetStore.MYSQL, readMySql()));
      Await.until("the Redis copy to be consistent", () -> check(TargetStore.REDIS, readRedis()));
    }
    String torn = failure;
    if (torn != null) {
      throw new Await.Hopeless(torn);
    }
  }

  @Override
  public void close() {
    watch(() -> {}, () -> {});
  }

  private void watch(Runnable mysql, Runnable redis) {
    pipeline.servers.proxy(Component.MYSQL).beforeEach("commit and no chain", mysql);
    pipeline.servers.proxy(Component.REDIS).beforeEach("\r\nexec\r\n", redis);
  }

  /**
   * Each row is a dataset's name and its two columns. Returns whether all claims to be consistent.
   */
  private boolean check(TargetStore store, List<List<String>> rows) {
    Map<String, List<List<String>>> read =
        rows.stream().collect(Collectors.groupingBy(row -> row.get(0)));
    Function<String, Stream<List<String>>> rowsOf =
        name -> read.getOrDefault(name, List.of()).stream();
    ConsistencyClaims claims =
        ConsistencyClaims.in(rowsOf.apply(STATE).map(row -> row.get(2)).toList());
    if (claims.cover(SeedPipeline.CASCADING)) {
      Set<String> orders =
          rowsOf.apply(CascadeWorkload.ORDERS).map(row -> row.get(1)).collect(Collectors.toSet());
      rowsOf
          .apply(CascadeWorkload.LINES)
          .filter(line -> !orders.contains(line.get(1)))
          .findAny()
          .ifPresent(line -> noteTorn(store, "line " + line.get(2) + " lacks its order", claims));
    }
    if (claims.cover(SUMMED)) {
      Map<String, Long> expected = centsByAccount(rowsOf.apply(RandomWorkload.LEDGER));
      expected
          .keySet()
          .retainAll(
              rowsOf
                  .apply(RandomWorkload.ACCOUNTS)
                  .map(row -> row.get(1))
                  .collect(Collectors.toSet()));
      if (!expected.equals(centsByAccount(rowsOf.apply(SeedPipeline.VIEW)))) {
        noteTorn(store, "the totals are not the ledger's", claims);
      }
    }
    checked.addAndGet(claims.cover(SeedPipeline.CASCADING) || claims.cover(SUMMED) ? 1 : 0);
    return claims.cover(SeedPipeline.DATASETS);
  }

  private static Map<String, Long> centsByAccount(Stream<List<String>> rows) {
    return rows.collect(
        Collectors.groupingBy(
            row -> row.get(1),
            HashMap::new,
            Collectors.summingLong(row -> Math.round(100 * Double.parseDouble(row.get(2))))));
  }

  private synchronized void noteTorn(TargetStore store, String how, ConsistencyClaims claims) {
    if (failure == null) {
      failure =
          "At %s the copy in %s called itself consistent, but %s. Its state: %s"
              .formatted(Instant.now(), store, how, claims.partitions());
    }
  }

  /** Empty while the server is down, or a table is missing or being altered. */
  private List<List<String>> readMySql() {
    StringBuilder sql =
        new StringBuilder(
            "SELECT 'state', '', CAST(document AS BINARY) "
                + ConsistencyClaims.sqlFor(pipeline.sink(TargetStore.MYSQL)));
    COLUMNS.forEach(
        (dataset, columns) ->
            sql.append(
                " UNION ALL SELECT '%s', %s, %s FROM %s"
                    .formatted(dataset, columns.get(0), columns.get(1), pipeline.target(dataset))));
    List<List<String>> rows = new ArrayList<>();
    try (Connection connection = pipeline.servers.mysql.connect(pipeline.name);
        Statement statement = connection.createStatement()) {
      statement.execute("SET lock_wait_timeout=1");
      for (ResultSet row = statement.executeQuery(sql.toString()); row.next(); ) {
        rows.add(List.of(row.getString(1), row.getString(2), row.getString(3)));
      }
      return rows;
    } catch (SQLException e) {
      return List.of();
    }
  }

  /** Empty while the server is down. */
  private List<List<String>> readRedis() {
    List<String> arguments =
        new ArrayList<>(List.of(ConsistencyClaims.fieldPrefixOf(pipeline.sink(TargetStore.REDIS))));
    COLUMNS.forEach(
        (dataset, columns) ->
            arguments.addAll(
                List.of(dataset, pipeline.target(dataset), columns.get(0), columns.get(1))));
    try (Jedis redis = RedisRows.connect(pipeline.servers.redis)) {
      List<?> rows =
          (List<?>) redis.eval(READ_REDIS, List.of(ConsistencyClaims.REDIS_HASH), arguments);
      return rows.stream()
          .map(row -> ((List<?>) row).stream().map(String::valueOf).toList())
          .toList();
    } catch (JedisException e) {
      return List.of();
    }
  }
}
