package io.distributary.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.harness.Config;
import io.distributary.harness.RedisRows;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.RedisServer;
import io.distributary.sandbox.SandboxException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/** One Redis node that gets a load of orders under a template, with an expiry, or as members. */
final class RedisLayoutBenchStore implements BenchStore {
  private static final int MEMBERS_A_ZADD = 1000;
  private static final String TTL_MS = "3600000";
  private static final String BOARD = "by-price";
  private static final List<String> CHOSEN = List.of("id", "status", "price", "email", "city");

  /** What an order becomes. */
  enum Layout {
    /** A hash under a template. */
    KEY(Map.of("redis.key", "order:${key.id}")),
    /** A hash that expires. */
    TTL(Map.of("redis.key", "order:${key.id}", "redis.ttl.ms", TTL_MS)),
    /** A hash of half its columns. */
    COLUMNS(Map.of("redis.key", "order:${key.id}", "columns.include", String.join(",", CHOSEN))),
    /** A member of its customer's set, one of 100,000. */
    SET(
        Map.of(
            "redis.value.format", "set",
            "redis.key", "customer:${key.customer_id}",
            "redis.member", "${key.id}")),
    /** A member of one sorted set. */
    ZSET(
        Map.of(
            "redis.value.format", "zset",
            "redis.key", BOARD,
            "redis.member", "${key.id}",
            "redis.score", "price")),
    /** As SET, by a producer's {@code sadd}. */
    SADD(Map.of()),
    /** As ZSET, by a producer's {@code zadd}. */
    ZADD(Map.of());

    @SuppressWarnings("ImmutableEnumChecker") // Map.of is.
    private final Map<String, String> settings;

    Layout(Map<String, String> settings) {
      this.settings = settings;
    }
  }

  private final RedisServer server;
  private final Jedis client;
  private final Layout layout;
  private @Nullable OrderWorkload loaded;

  RedisLayoutBenchStore(RedisServer server, Layout layout) {
    this.server = server;
    this.client = RedisRows.connect(server);
    this.layout = layout;
  }

  @Override
  public TargetStore store() {
    return TargetStore.REDIS;
  }

  @Override
  public Config sink() {
    return Config.of(store().sinkClass())
        .withByteConverters()
        .with("connection.url", server.url())
        .with(layout.settings);
  }

  @Override
  public ProducerRecord<byte[], byte[]> record(
      WorkloadEncoding encoding, String topic, OrderWorkload workload, int id, int revision) {
    Map<String, Object> row = workload.row(id, revision);
    Map<String, Object> key = new LinkedHashMap<>(row);
    key.keySet().retainAll(layout == Layout.SET ? List.of("id", "customer_id") : List.of("id"));
    Map<String, Object> table =
        Map.of("store", "mysql", "db", "shop", "table", "orders", "key", key);
    Map<String, Object> given = Map.of("store", "redis", "key", keyOf(row));
    List<Object> message =
        switch (layout) {
          case SADD -> List.of(given, "sadd", Map.of("members", List.of(id)));
          case ZADD -> List.of(given, "zadd", Map.of("members", Map.of(id, priceOf(row))));
          default -> List.of(table, "put", row);
        };
    Map<String, Object> fields = new LinkedHashMap<>();
    List.of("location", "action", "entity")
        .forEach(name -> fields.put(name, message.get(fields.size())));
    return new ProducerRecord<>(
        topic, 0, Integer.toString(id).getBytes(UTF_8), WorkloadEncoding.json(fields));
  }

  private boolean isSet() {
    return layout == Layout.SET || layout == Layout.SADD;
  }

  private boolean isSorted() {
    return layout == Layout.ZSET || layout == Layout.ZADD;
  }

  private String keyOf(Map<String, Object> row) {
    return isSorted()
        ? BOARD
        : isSet() ? "customer:" + row.get("customer_id") : "order:" + row.get("id");
  }

  private static Object priceOf(Map<String, Object> row) {
    return Objects.requireNonNull(row.get("price"));
  }

  private Map<String, String> hashOf(Map<String, Object> row) {
    Map<String, String> fields = new HashMap<>();
    row.forEach((name, value) -> fields.put(name, value.toString()));
    fields.keySet().retainAll(layout == Layout.COLUMNS ? CHOSEN : row.keySet());
    return fields;
  }

  @Override
  public void reset(OrderWorkload workload) {
    loaded = workload;
    client.flushAll();
  }

  @Override
  public boolean has(String table, int id) {
    String key = keyOf(Objects.requireNonNull(loaded).row(id, id));
    if (isSorted()) {
      return client.zscore(key, Integer.toString(id)) != null;
    }
    return isSet() ? client.sismember(key, Integer.toString(id)) : client.exists(key);
  }

  @Override
  public double loadDirectly(OrderWorkload workload, int fromId, int toId) {
    int step = isSorted() ? MEMBERS_A_ZADD : 1;
    return RedisBenchStore.pipe(
        server,
        IntStream.iterate(fromId, id -> id <= toId, id -> id + step)
            .boxed()
            .flatMap(id -> commands(workload, id, Math.min(toId, id + step - 1)).stream()));
  }

  private List<List<String>> commands(OrderWorkload workload, int fromId, int toId) {
    Map<String, Object> row = workload.row(fromId, fromId);
    List<String> words =
        new ArrayList<>(List.of(isSorted() ? "ZADD" : isSet() ? "SADD" : "HSET", keyOf(row)));
    if (isSorted()) {
      for (int id = fromId; id <= toId; id++) {
        words.addAll(List.of(priceOf(workload.row(id, id)).toString(), Integer.toString(id)));
      }
    } else if (isSet()) {
      words.add(Integer.toString(fromId));
    } else {
      hashOf(row).forEach((name, value) -> words.addAll(List.of(name, value)));
    }
    return layout == Layout.TTL
        ? List.of(words, List.of("PEXPIRE", keyOf(row), TTL_MS))
        : List.of(words);
  }

  @Override
  public void check(OrderWorkload workload) {
    List<Object> wanted = new ArrayList<>();
    List<Response<?>> found = new ArrayList<>();
    try (Pipeline pipeline = client.pipelined()) {
      workload.play(
          (id, revision) -> {
            Map<String, Object> row = workload.row(id, revision);
            String member = Integer.toString(id);
            wanted.add(isSorted() ? priceOf(row) : isSet() ? true : hashOf(row));
            found.add(
                isSorted()
                    ? pipeline.zscore(BOARD, member)
                    : isSet()
                        ? pipeline.sismember(keyOf(row), member)
                        : pipeline.hgetAll(keyOf(row)));
          });
    }
    if (!wanted.equals(found.stream().map(Response::get).toList())
        || (layout == Layout.TTL) != (client.pttl("order:0") > 0)) {
      throw new SandboxException("Redis has a wrong or missing row as " + layout);
    }
  }

  @Override
  public void forEachRow(String table, BiConsumer<String, JsonNode> action) {
    RedisRows.forEach(server, "order", action);
  }

  @Override
  public void applyOne(OrderWorkload workload, WorkloadEncoding encoding, int id, int revision) {
    for (List<String> words : commands(workload, id, id)) {
      client.sendCommand(
          () -> words.get(0).getBytes(UTF_8),
          words.subList(1, words.size()).toArray(String[]::new));
    }
  }
}
