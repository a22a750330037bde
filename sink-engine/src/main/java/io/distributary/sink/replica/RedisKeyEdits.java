package io.distributary.sink.replica;

import io.distributary.protocol.Action;
import io.distributary.sink.store.Write;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A batch's edits of Redis keys that are written as given, which some later ones must wait for. */
final class RedisKeyEdits {
  private enum KeyType {
    HASH,
    SET,
    ZSET
  }

  private final Set<String> needingTheirKey = new HashSet<>();
  private final Map<String, KeyType> types = new HashMap<>();

  void note(Write write, boolean mayApplyTwice) {
    if (mayApplyTwice && (write.action() == Action.PATCH || write.action() == Action.EXPIRE)) {
      needingTheirKey.add(write.id());
    }
    KeyType type = typeOf(write);
    if (type != null) {
      types.put(write.id(), type);
    }
  }

  /**
   * Whether the write must wait for the next batch. If a batch applies twice, an edit that found no
   * key would find the one that this write creates. And only Redis knows whether an edit has
   * emptied a key, which then takes any type.
   */
  boolean mustEndBefore(Write write) {
    KeyType type = typeOf(write);
    if (type == null) {
      return false;
    }
    Action action = write.action();
    boolean creates = action == Action.HSET || action == Action.SADD || action == Action.ZADD;
    return (creates && needingTheirKey.contains(write.id()))
        || types.getOrDefault(write.id(), type) != type;
  }

  void clear() {
    needingTheirKey.clear();
    types.clear();
  }

  private static @Nullable KeyType typeOf(Write write) {
    return switch (write.action()) {
      case HSET, HDEL, PATCH -> KeyType.HASH;
      case SADD, SREM -> KeyType.SET;
      case ZADD, ZREM -> KeyType.ZSET;
      default -> null;
    };
  }
}
