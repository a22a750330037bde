package io.distributary.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static redis.clients.jedis.Protocol.Command.EXEC;
import static redis.clients.jedis.Protocol.Command.INFO;
import static redis.clients.jedis.Protocol.Command.MULTI;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks what the sink's user may do, by queueing commands in a transaction that never runs. */
public final class AclCheck {
  static final String ADVICE = "grant the commands that the Redis sink's manual lists";

  private static final Logger log = LoggerFactory.getLogger(AclCheck.class);
  private static final String KEY = Keyspace.OWN_PREFIX + "state";

  // Each has as many arguments as Redis wants before it looks at privileges; @ is a key of ours.
  private static final List<String> EVERYWHERE =
      List.of(
          "get @",
          "set @ x",
          "unlink @",
          "exists @",
          "type @",
          "hget @ x",
          "hgetall @",
          "hset @ x x",
          "hdel @ x",
          "pexpireat @ 1",
          "pexpiretime @",
          "persist @",
          "sadd @ x",
          "srem @ x",
          "sscan @ 0",
          "scan 0",
          "script|load x",
          "evalsha x 0");
  private static final List<String> ON_ONE_NODE =
      List.of("mset @ x", "touch @", "select 0", "watch @", "unwatch");
  private static final List<String> IN_A_CLUSTER = List.of("hmget @ x", "asking", "cluster|slots");

  private static final List<String> FOR_MEMBERS =
      List.of("sismember @ x", "sdiff @", "zadd @ 1 x", "zrem @ x", "zscore @ x", "zscan @ 0");

  private AclCheck() {}

  /** Leaves the connection inside the transaction: it is to be closed. */
  public static void check(RedisConnections.Node node, boolean writesMembers) {
    RedisConnection connection = node.connection();
    warnOfEviction(connection);
    for (RedisCommand command :
        List.of(new RedisCommand(MULTI), new RedisCommand(EXEC), new RedisCommand(MULTI))) {
      connection.call(command);
    }
    List<String> probes = new ArrayList<>(EVERYWHERE);
    probes.addAll(node.isCluster() ? IN_A_CLUSTER : ON_ONE_NODE);
    probes.addAll(writesMembers ? FOR_MEMBERS : List.of());
    connection.send(probes.stream().map(AclCheck::command).toList());
    List<Object> replies = connection.receive(probes.size());
    List<String> missing = new ArrayList<>();
    for (int at = 0; at < probes.size(); at++) {
      Object reply = replies.get(at);
      if (Replies.code(reply).equals(RedisErrors.NOPERM)) {
        missing.add(
            Replies.deniesKey(reply)
                ? "~" + Keyspace.OWN_PREFIX + "*"
                : "+" + probes.get(at).split(" ", 2)[0]);
      }
    }
    if (!missing.isEmpty()) {
      throw new SettingException(
          ConnectionSettings.USER,
          "lacks privileges; add them with ACL SETUSER: "
              + String.join(" ", missing.stream().distinct().toList()));
    }
  }

  private static RedisCommand command(String probe) {
    String[] words = probe.replace("@", KEY).split("[ |]", -1);
    return new RedisCommand(
        () -> words[0].getBytes(UTF_8), Arrays.copyOfRange(words, 1, words.length, Object[].class));
  }

  // INFO is no privilege that the sink needs, so an error is passed over.
  private static void warnOfEviction(RedisConnection connection) {
    if (connection.attempt(new RedisCommand(INFO, "memory")) instanceof byte[] reply) {
      List<String> lines = Replies.text(reply).lines().toList();
      if (!lines.contains("maxmemory:0")
          && lines.stream().anyMatch(line -> line.startsWith("maxmemory_policy:allkeys"))) {
        log.warn(
            "Redis at {} may evict any key, rows and the sink's state included. For a whole copy,"
                + " set maxmemory-policy to noeviction or a volatile policy",
            connection.address());
      }
    }
  }
}
