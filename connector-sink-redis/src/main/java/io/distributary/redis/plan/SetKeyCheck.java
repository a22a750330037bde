package io.distributary.redis.plan;

import static redis.clients.jedis.Protocol.Command.SDIFF;

import io.distributary.redis.client.Keyspace;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.client.Replies;
import io.distributary.redis.layout.KeyNames;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether keys are sets or missing, as they must be for their members to be edited.
 *
 * <p>Another client can always change a key's type between this check and the write, which then
 * takes its state back and is planned again. So while one large batch follows another, a key is
 * checked only once: its look-up would cost Redis half as much again as its edit.
 */
final class SetKeyCheck {
  private static final int LARGE_BATCH_KEYS = 1_000;
  private static final int SLOT_BITS = 18;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final Keyspace redis;

  /**
   * The hashes of checked keys, each in the slot that its high bits name. A set of the keys would
   * cost as much as the look-ups. A key that has lost its slot is checked again.
   */
  private long @Nullable [] checked;

  SetKeyCheck(Keyspace redis) {
    this.redis = redis;
  }

  boolean passes(int db, List<byte[]> keys) {
    List<byte[]> unchecked = keys;
    if (keys.size() < LARGE_BATCH_KEYS) {
      forget();
    } else {
      unchecked = remember(db, keys);
    }
    // Far cheaper than a TYPE for each: the difference from a missing set is empty at once, but
    // Redis checks every key's type first.
    return redis.ask(db, RedisCommand.wide(SDIFF, List.of(KeyNames.nothing()), unchecked)).stream()
        .noneMatch(Replies::isError);
  }

  /** For when a key has failed the check, or may have got another type. */
  void forget() {
    checked = null;
  }

  /** Returns those that were not remembered. */
  private List<byte[]> remember(int db, List<byte[]> keys) {
    long[] slots = checked == null ? new long[1 << SLOT_BITS] : checked;
    checked = slots;
    List<byte[]> fresh = new ArrayList<>();
    for (byte[] key : keys) {
      long hash = (db + 1L) * GOLDEN_RATIO;
      for (byte next : key) {
        hash = (hash ^ (hash >>> 29) ^ next) * GOLDEN_RATIO;
      }
      int slot = (int) (hash >>> (Long.SIZE - SLOT_BITS));
      if (slots[slot] != hash) {
        slots[slot] = hash;
        fresh.add(key);
      }
    }
    return fresh;
  }
}
