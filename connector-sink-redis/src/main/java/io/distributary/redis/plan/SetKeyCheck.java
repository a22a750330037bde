package io.distributary.redis.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static redis.clients.jedis.Protocol.Command.SDIFF;

import io.distributary.redis.client.Keyspace;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.client.Replies;
import io.distributary.redis.layout.KeyNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds out whether keys are sets or missing, as they must be for their members to be edited.
 *
 * <p>Another client can always change a key's type between this check and the write, which then
 * takes its state back and is planned again. So while one large batch follows another, a key is
 * checked only once: its look-up would cost Redis half as much again as its edit.
 */
final class SetKeyCheck {
  private static final int LARGE_BATCH_KEYS = 1_000;
  private static final long BYTES_A_KEY = 100;
  private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 64;

  private final Keyspace redis;
  private Set<String> checked = new HashSet<>();
  private long bytes;
  private int checkedDb;

  SetKeyCheck(Keyspace redis) {
    this.redis = redis;
  }

  boolean passes(int db, List<String> keys) {
    if (db != checkedDb || keys.size() < LARGE_BATCH_KEYS || bytes > MOST_BYTES) {
      forget();
      checkedDb = db;
    }
    List<byte[]> unchecked = new ArrayList<>();
    for (String key : keys) {
      if (checked.add(key)) {
        bytes += BYTES_A_KEY + key.length();
        unchecked.add(key.getBytes(UTF_8));
      }
    }
    // Far cheaper than a TYPE for each: the difference from a missing set is empty at once, but
    // Redis checks every key's type first.
    return redis.ask(db, RedisCommand.wide(SDIFF, List.of(KeyNames.nothing()), unchecked)).stream()
        .noneMatch(Replies::isError);
  }

  /** For when a key has failed the check, or may have got another type. */
  void forget() {
    checked = new HashSet<>();
    bytes = 0;
  }
}
