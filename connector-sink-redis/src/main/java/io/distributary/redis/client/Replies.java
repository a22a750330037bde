package io.distributary.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.base.UnavailableException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * Reads replies. A reply is bytes, a number, a list, {@link #NIL} or an error. An error's text can
 * quote keys and values, so only its code is ever shown.
 */
public final class Replies {
  public static final Object NIL = new Object();

  private static final Map<String, String> TRANSIENT =
      Map.ofEntries(
          Map.entry(RedisErrors.OOM, "has reached maxmemory"),
          Map.entry(RedisErrors.READONLY, "is a read-only replica"),
          Map.entry(RedisErrors.MISCONF, "cannot save to disk, and so takes no writes"),
          Map.entry(RedisErrors.NOREPLICAS, "has too few replicas to take writes"),
          Map.entry(RedisErrors.LOADING, "is loading its data"),
          Map.entry(RedisErrors.BUSY, "is busy with a script"),
          Map.entry(RedisErrors.MAXCLIENTS, "takes no more connections"),
          Map.entry(RedisErrors.MASTERDOWN, "is a replica without a primary"),
          Map.entry(RedisErrors.NOSCRIPT, "has dropped the sink's script"),
          Map.entry(RedisErrors.UNBLOCKED, "has changed its role"),
          Map.entry(RedisErrors.CLUSTERDOWN, "has slots that no node serves"),
          Map.entry(RedisErrors.TRYAGAIN, "is moving a slot"),
          Map.entry(RedisErrors.MOVED, "has moved a slot"),
          Map.entry(RedisErrors.ASK, "is moving a slot"));

  private static final String ABORTED = "EXECABORT Transaction discarded because of: ";

  private Replies() {}

  /** An error's first word; empty for any other reply. */
  public static String code(Object reply) {
    if (!(reply instanceof JedisDataException error)) {
      return "";
    }
    String text = String.valueOf(error.getMessage()).replace(ABORTED, "");
    return text.startsWith("ERR max number of clients")
        ? RedisErrors.MAXCLIENTS
        : text.split(" ", 2)[0];
  }

  public static boolean isError(Object reply) {
    return reply instanceof JedisDataException;
  }

  public static boolean errorMentions(Object reply, String words) {
    return reply instanceof JedisDataException error
        && String.valueOf(error.getMessage()).contains(words);
  }

  /** Whether a refusal of privileges is about a key, not the command. */
  static boolean deniesKey(Object error) {
    return errorMentions(error, " access ");
  }

  /** Returns the reply, unless it is an error. */
  public static Object checked(RedisCommand command, Object reply) {
    if (isError(reply)) {
      throw failure(command, reply);
    }
    return reply;
  }

  /** Returns the replies to these commands, unless one is an error. */
  public static List<Object> checked(List<RedisCommand> commands, List<Object> replies) {
    for (int at = 0; at < replies.size(); at++) {
      checked(commands.get(at), replies.get(at));
    }
    return replies;
  }

  public static RuntimeException failure(RedisCommand command, Object error) {
    String code = code(error);
    String name = text(command.name().getRaw()).toUpperCase(Locale.ROOT);
    if (TRANSIENT.containsKey(code)) {
      return new UnavailableException("Redis " + TRANSIENT.get(code) + " (" + code + ")");
    }
    if (code.equals(RedisErrors.NOPERM)
        || errorMentions(error, "The user executing the script can't")
        || errorMentions(error, "ACL failure in script")) {
      return new SettingException(
          ConnectionSettings.USER,
          deniesKey(error)
              ? "may not use a key of a "
                  + name
                  + "; grant the keys that the topics write to, and ~"
                  + Keyspace.OWN_PREFIX
                  + "*"
              : "may not run " + name + "; " + AclCheck.ADVICE);
    }
    // Some proxies put ERR before the code.
    if (code.equals(RedisErrors.CROSSSLOT)
        || errorMentions(error, "ERR " + RedisErrors.CROSSSLOT)) {
      return new SettingException(
          ConnectionSettings.URL,
          "this Redis calls itself standalone, but has shards behind a proxy and refuses a"
              + " transaction across them (CROSSSLOT). Use a database without clustering, or turn"
              + " on its OSS Cluster API so that the sink reaches each shard");
    }
    if (code.equals(RedisErrors.WRONGTYPE)) {
      return new ConnectException(
          "Redis refused "
              + name
              + " on a key of the sink's own (WRONGTYPE). Something else writes under "
              + Keyspace.OWN_PREFIX
              + "; stop that and delete its key");
    }
    return new ConnectException(
        "Redis refused "
            + name
            + " ("
            + code
            + "). The sink needs Redis 7.0 or later, with no command renamed or turned off");
  }

  public static String text(Object reply) {
    return reply instanceof byte[] bytes ? new String(bytes, UTF_8) : reply.toString();
  }

  public static @Nullable String textOrNull(Object reply) {
    return reply == NIL ? null : text(reply);
  }

  public static List<Object> list(Object reply) {
    return ((List<?>) reply)
        .stream().<Object>map(item -> Objects.requireNonNullElse(item, NIL)).toList();
  }

  /** From a list in which names and values take turns. */
  public static Map<String, String> pairs(Object reply) {
    List<Object> items = list(reply);
    Map<String, String> pairs = new LinkedHashMap<>();
    for (int at = 0; at < items.size(); at += 2) {
      pairs.put(text(items.get(at)), text(items.get(at + 1)));
    }
    return pairs;
  }
}
