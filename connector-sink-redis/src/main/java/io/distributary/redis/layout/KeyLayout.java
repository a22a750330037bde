package io.distributary.redis.layout;

import io.distributary.protocol.Key;
import io.distributary.redis.client.Keyspace;
import io.distributary.redis.config.RowSettings.ValueFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * Where a target's rows lie. Each id has one address and each address one id, so a delete, a sweep
 * and a scan need nothing but the one to find the other.
 */
public sealed interface KeyLayout permits KeyLayout.Prefixed, TemplateLayout {
  String key(String id);

  /** The id of the row that would have this address, or null if none would. */
  @Nullable String idOf(String key, String member);

  /** The text around the parts of a key that differ from row to row. */
  List<String> keyLiterals();

  /** Whether some row could lie at this key. */
  boolean fits(String key);

  /** {@code SET} or {@code ZSET} if rows are members, else null. */
  default @Nullable ValueFormat collection() {
    return null;
  }

  /** Empty unless rows are members. */
  default String member(String id) {
    return "";
  }

  /** Why rows with this key would not each get an address of their own; null if they would. */
  default @Nullable String misfit(List<String> keyColumns) {
    return null;
  }

  /** As {@link #misfit(List)}. A write without a key has an id that a scan gave. */
  default @Nullable String misfit(@Nullable Key key) {
    return key == null ? null : misfit(key.columns().names());
  }

  /** For SCAN: it matches at least every key that {@link #fits}. */
  default String pattern() {
    return ValueTemplate.glob(keyLiterals());
  }

  default int slot(Keyspace redis, String id) {
    return redis.isCluster() ? JedisClusterCRC16.getSlot(key(id)) : Keyspace.NO_SLOT;
  }

  /** Each row is at the prefix and its id. Keys that are written as given have an empty one. */
  record Prefixed(String prefix) implements KeyLayout {
    @Override
    public String key(String id) {
      return prefix.isEmpty() ? id : prefix + id;
    }

    @Override
    public @Nullable String idOf(String key, String member) {
      return fits(key) ? key.substring(prefix.length()) : null;
    }

    @Override
    public List<String> keyLiterals() {
      return List.of(prefix, "");
    }

    @Override
    public boolean fits(String key) {
      return key.startsWith(prefix);
    }
  }
}
