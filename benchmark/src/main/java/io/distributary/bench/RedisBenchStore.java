package io.distributary.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.harness.Config;
import io.distributary.harness.RedisRows;
import io.distributary.harness.TargetStore;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.RedisServer;
import io.distributary.sandbox.Workspace;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisRedirectionException;

/** One Redis node, or the masters of a Cluster, holding hashes or JSON strings. */
final class RedisBenchStore implements BenchStore {
  private static final int KEYS_AN_MSET = 1000;

  private final List<RedisServer> servers;
  private final RedisServer first;
  private final List<Jedis> clients;
  private final String url;
  private final boolean json;

  RedisBenchStore(List<RedisServer> servers, String url, boolean json) {
    this.servers = servers;
    this.first = servers.get(0);
    this.clients = servers.stream().map(RedisRows::connect).toList();
    this.url = url;
    this.json = json;
  }

  @Override
  public TargetStore store() {
    return TargetStore.REDIS;
  }

  @Override
  public Config sink() {
    Config config = Config.of(store().sinkClass()).withByteConverters().with("connection.url", url);
    return json ? config.with("redis.value.format", "json") : config;
  }

  @Override
  public void reset(OrderWorkload workload) {
    clients.forEach(Jedis::flushAll);
  }

  @Override
  public boolean has(String table, int id) {
    return clients.stream().anyMatch(client -> has(client, table + ":" + id));
  }

  private static boolean has(Jedis client, String key) {
    try {
      return client.exists(key);
    } catch (JedisRedirectionException onAnotherNode) {
      return false;
    }
  }

  @Override
  public void forEachRow(String table, BiConsumer<String, JsonNode> action) {
    servers.forEach(server -> RedisRows.forEach(server, table, action));
  }

  @Override
  public double loadDirectly(OrderWorkload workload, int fromId, int toId) {
    int step = json ? KEYS_AN_MSET : 1;
    return pipe(
        first,
        IntStream.iterate(fromId, id -> id <= toId, id -> id + step)
            .mapToObj(id -> command(workload, id, Math.min(toId, id + step - 1))));
  }

  /** The seconds that the server takes for the commands, once they are ready in a file. */
  static double pipe(RedisServer server, Stream<List<String>> words) {
    Path commands = Workspace.newFolder("bench").resolve("commands");
    Io.run(
        () -> {
          try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(commands))) {
            words.forEachOrdered(command -> Io.run(() -> write(command, out)));
          }
        });
    double seconds =
        Stopwatch.seconds(
            () ->
                RedisServer.cli("-h", server.host(), "-p", server.port(), "--pipe")
                    .reading(commands)
                    .run());
    Io.run(() -> Files.delete(commands));
    return seconds;
  }

  @Override
  public void applyOne(OrderWorkload workload, WorkloadEncoding encoding, int id, int revision) {
    String key = workload.tableOf(id) + ":" + id;
    Map<String, String> fields = new HashMap<>();
    workload.row(id, revision).forEach((name, value) -> fields.put(name, value.toString()));
    if (encoding == WorkloadEncoding.PATCH) {
      fields.keySet().retainAll(List.of("revision"));
    }
    clients.get(0).hset(key, fields);
  }

  private List<String> command(OrderWorkload workload, int fromId, int toId) {
    List<String> words = new ArrayList<>(List.of(json ? "MSET" : "HSET"));
    for (int id = fromId; id <= toId; id++) {
      Map<String, Object> row = workload.row(id, id);
      words.add(workload.tableOf(id) + ":" + id);
      if (json) {
        words.add(new String(WorkloadEncoding.json(row), UTF_8));
      } else {
        row.forEach((name, value) -> words.addAll(List.of(name, value.toString())));
      }
    }
    return words;
  }

  private static void write(List<String> words, OutputStream out) throws IOException {
    out.write(("*" + words.size() + "\r\n").getBytes(UTF_8));
    for (String word : words) {
      out.write(("$" + word.getBytes(UTF_8).length + "\r\n" + word + "\r\n").getBytes(UTF_8));
    }
  }
}
