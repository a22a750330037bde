package io.distributary.e2e.consistency;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.harness.ConsistencyClaims;
import io.distributary.harness.RedisRows;
import io.distributary.harness.Scenario;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.Io;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Response;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Polls one copy of the {@link Bank}, each time with the sink's state, in one statement or MULTI.
 */
final class BankReader implements AutoCloseable {
  private static final long PAUSE_NS = 300_000;

  final AtomicLong reads = new AtomicLong();
  final AtomicLong consistentReads = new AtomicLong();

  /** Reads with a wrong total or an orphan, by whether the copy called itself consistent. */
  final Map<Boolean, List<String>> torn =
      Map.of(true, new CopyOnWriteArrayList<>(), false, new CopyOnWriteArrayList<>());

  volatile boolean isConsistent;

  private final Scenario scenario;
  private final String connector;
  private final Thread thread;
  private volatile boolean closed;
  private Object last;

  BankReader(Scenario scenario, TargetStore store, String connector) {
    this.scenario = scenario;
    this.connector = connector;
    this.thread =
        new Thread(
            () -> {
              while (!closed) {
                try {
                  if (store == TargetStore.MYSQL) {
                    pollMySql();
                  } else {
                    pollRedis();
                  }
                } catch (SQLException | JedisException downOrNotBuilt) {
                  LockSupport.parkNanos(100 * PAUSE_NS);
                }
              }
            });
    thread.start();
  }

  @Override
  public void close() {
    closed = true;
    Io.run(thread::join);
  }

  private void pollMySql() throws SQLException {
    String sql =
        "SELECT (SELECT SUM(money) FROM owners) + (SELECT COALESCE(SUM(money), 0) FROM accounts) + (SELECT COALESCE(SUM(money), 0) FROM deposits),"
            + " (SELECT SUM(money) FROM wealth),"
            + " (SELECT COUNT(*) FROM accounts WHERE parent NOT IN (SELECT id FROM owners))"
            + " + (SELECT COUNT(*) FROM deposits WHERE parent NOT IN (SELECT id FROM accounts)),"
            + " (SELECT GROUP_CONCAT(document SEPARATOR '\\n') "
            + ConsistencyClaims.sqlFor(connector)
            + ")";
    try (Connection connection = scenario.stack().mysql().connect(scenario.copyDatabase());
        Statement statement = connection.createStatement()) {
      statement.execute("SET group_concat_max_len = 1000000");
      while (!closed) {
        ResultSet row = statement.executeQuery(sql);
        row.next();
        List<Long> figures = List.of(row.getLong(1), row.getLong(2), row.getLong(3));
        String states = Objects.requireNonNullElse(row.getString(4), "");
        note(List.of(figures, states), () -> judge(figures, states.lines().toList()));
      }
    }
  }

  private void pollRedis() {
    String[] fields =
        Bank.DATASETS.stream()
            .flatMap(
                dataset ->
                    IntStream.range(0, BankTest.PARTITIONS)
                        .mapToObj(
                            partition ->
                                ConsistencyClaims.fieldPrefixOf(connector)
                                    + scenario.topic(dataset)
                                    + "/"
                                    + partition))
            .toArray(String[]::new);
    List<String[]> keys =
        Bank.DATASETS.stream()
            .map(
                dataset ->
                    IntStream.range(0, Bank.idsOf(dataset))
                        .mapToObj(id -> scenario.name(dataset) + ":" + id)
                        .toArray(String[]::new))
            .toList();
    try (Jedis redis = RedisRows.connect(scenario.stack().redis())) {
      while (!closed) {
        Transaction multi = redis.multi();
        List<Response<List<String>>> tables = keys.stream().map(multi::mget).toList();
        Response<List<String>> states = multi.hmget(ConsistencyClaims.REDIS_HASH, fields);
        note(
            multi.exec(),
            () ->
                judge(
                    figuresOf(tables.stream().map(Response::get).toList()),
                    states.get().stream().filter(Objects::nonNull).toList()));
      }
    }
  }

  /** Takes the rows of each dataset by id, with nulls for those that are missing. */
  private static List<Long> figuresOf(List<List<String>> tables) {
    long[] money = new long[tables.size()];
    long orphans = 0;
    for (int table = 0; table < tables.size(); table++) {
      for (String text : tables.get(table)) {
        if (text != null) {
          JsonNode row = Io.get(() -> Http.JSON.readTree(text));
          money[table] += row.path("money").asLong();
          orphans +=
              row.has("parent") && tables.get(table - 1).get(row.path("parent").asInt()) == null
                  ? 1
                  : 0;
        }
      }
    }
    return List.of(money[0] + money[1] + money[2], money[3], orphans);
  }

  /** A read that is the same as the last has the same verdict. */
  private void note(Object read, Runnable judge) {
    if (!read.equals(last)) {
      last = read;
      judge.run();
    }
    reads.incrementAndGet();
    consistentReads.addAndGet(isConsistent ? 1 : 0);
    LockSupport.parkNanos(PAUSE_NS);
  }

  private void judge(List<Long> figures, List<String> states) {
    ConsistencyClaims claims = ConsistencyClaims.in(states);
    isConsistent = claims.cover(Bank.DATASETS);
    if (!figures.equals(List.of(Bank.TOTAL, Bank.TOTAL, 0L))) {
      torn.get(isConsistent)
          .add(
              Instant.now()
                  + " "
                  + figures
                  + claims.partitions().stream()
                      .map(state -> state.at("/dataset/name") + ":" + state.path("consistency"))
                      .toList());
    }
  }
}
