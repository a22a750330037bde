package io.distributary.redis.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static redis.clients.jedis.Protocol.Command.GET;
import static redis.clients.jedis.Protocol.Command.TYPE;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Expiry;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.redis.client.Keyspace;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.client.Replies;
import io.distributary.redis.layout.KeyNames;
import io.distributary.redis.layout.RowFormat;
import io.distributary.redis.plan.KeyChange.Guarded;
import io.distributary.redis.plan.KeyChange.Overwrite;
import io.distributary.sink.store.RejectedWritesException;
import io.distributary.sink.store.RejectedWritesException.Rejection;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Turns a batch into one change for each key, and finds its bad records. It only reads. */
public final class KeyPlanner {
  private final Keyspace redis;
  private final RowFormat format;
  private final TimeSource time;

  public KeyPlanner(Keyspace redis, RowFormat format, TimeSource time) {
    this.time = time;
    this.redis = redis;
    this.format = format;
  }

  /** One key's writes, in order, and what the key held before them where that matters. */
  private static final class KeyWrites {
    final byte[] key;
    final List<Write> writes = new ArrayList<>(1);
    boolean onlyOverwrites = true;
    Object storedType = Replies.NIL;
    Object storedString = Replies.NIL;

    KeyWrites(String key) {
      this.key = key.getBytes(UTF_8);
    }

    boolean patchesStoredString() {
      return Replies.text(storedType).equals(KeyEditor.STRING)
          && writes.stream().anyMatch(write -> write.action() == Action.PATCH);
    }
  }

  /**
   * Plans a batch.
   *
   * @throws RejectedWritesException with the bad records in the batch's order
   */
  public List<KeyChange> plan(List<Write> writes) {
    if (overwriteDifferentRows(writes)) {
      try {
        List<KeyChange> changes = new ArrayList<>(writes.size());
        writes.forEach(write -> changes.add(outcome(write)));
        return changes;
      } catch (BadRecordException e) {
        // Planning key by key, below, finds every write that is at fault.
      }
    }
    return planByKey(writes);
  }

  /** True of the usual batch, which then needs no grouping. */
  private static boolean overwriteDifferentRows(List<Write> writes) {
    Set<String> ids = new HashSet<>(2 * writes.size());
    for (Write write : writes) {
      if (!write.overwrites()
          || !write.target().equals(writes.get(0).target())
          || !ids.add(write.id())) {
        return false;
      }
    }
    return true;
  }

  private List<KeyChange> planByKey(List<Write> writes) {
    IdentityHashMap<Write, String> refused = new IdentityHashMap<>();
    List<KeyChange> changes = new ArrayList<>(writes.size());
    byKey(writes, refused)
        .forEach(
            (db, keys) -> {
              lookUp(db, keys.values());
              for (KeyWrites key : keys.values()) {
                changes.add(change(db, key, refused));
              }
            });
    if (!refused.isEmpty()) {
      throw new RejectedWritesException(
          writes.stream()
              .filter(refused::containsKey)
              .map(write -> new Rejection(write, Objects.requireNonNull(refused.get(write))))
              .toList());
    }
    return changes;
  }

  /**
   * What an overwrite leaves.
   *
   * @throws BadRecordException if it cannot be written
   */
  Overwrite outcome(Write overwrite) {
    return overwrite(db(overwrite), key(overwrite).getBytes(UTF_8), overwrite);
  }

  private Map<Integer, Map<String, KeyWrites>> byKey(
      List<Write> writes, IdentityHashMap<Write, String> refused) {
    Map<Integer, Map<String, KeyWrites>> databases = new LinkedHashMap<>();
    for (Write write : writes) {
      try {
        String name = key(write);
        KeyWrites key =
            databases
                .computeIfAbsent(db(write), db -> new LinkedHashMap<>())
                .computeIfAbsent(name, KeyWrites::new);
        if (write.overwrites() && redis.isCluster() && !startsAfresh(key)) {
          // A Cluster may get the batch twice. The earlier edits would then meet what this
          // overwrite left, and could be refused for its type, so they are left out.
          key.writes.clear();
          key.onlyOverwrites = true;
        }
        key.writes.add(write);
        key.onlyOverwrites &= write.overwrites();
      } catch (BadRecordException e) {
        refused.put(write, String.valueOf(e.getMessage()));
      }
    }
    return databases;
  }

  private static boolean startsAfresh(KeyWrites key) {
    return key.writes.isEmpty() || key.writes.get(0).overwrites();
  }

  private int db(Write write) {
    int db = KeyNames.db(write.target());
    if (!redis.hasDatabase(db)) {
      throw redis.missingDatabase(db);
    }
    return db;
  }

  private static String key(Write write) {
    String key = KeyNames.row(write.target(), Objects.requireNonNull(write.id()));
    if (key.startsWith(Keyspace.OWN_PREFIX)) {
      throw new BadRecordException(
          "keys that start with " + Keyspace.OWN_PREFIX + " are the sink's");
    }
    return key;
  }

  private void lookUp(int db, Collection<KeyWrites> keys) {
    List<KeyWrites> edited =
        keys.stream().filter(key -> !key.onlyOverwrites && !startsAfresh(key)).toList();
    List<Object> types =
        redis.ask(db, edited.stream().map(k -> new RedisCommand(TYPE, k.key)).toList());
    for (int at = 0; at < edited.size(); at++) {
      edited.get(at).storedType = types.get(at);
    }
    List<KeyWrites> patched = edited.stream().filter(KeyWrites::patchesStoredString).toList();
    List<Object> texts =
        redis.ask(db, patched.stream().map(k -> new RedisCommand(GET, k.key)).toList());
    for (int at = 0; at < patched.size(); at++) {
      if (texts.get(at) instanceof byte[] text) {
        patched.get(at).storedString = text;
      } else {
        // It has ceased to be a string since TYPE. Plan as for a missing key; the guard checks.
        patched.get(at).storedType = Replies.NIL;
      }
    }
  }

  private KeyChange change(int db, KeyWrites key, IdentityHashMap<Write, String> refused) {
    if (key.onlyOverwrites) {
      try {
        Overwrite last = overwrite(db, key.key, key.writes.get(0));
        for (int at = 1; at < key.writes.size(); at++) {
          last = overwrite(db, key.key, key.writes.get(at));
        }
        return last;
      } catch (BadRecordException e) {
        // The editor below names each write that is at fault.
      }
    }
    String type = Objects.requireNonNullElse(Replies.textOrNull(key.storedType), KeyEditor.NONE);
    KeyEditor editor =
        new KeyEditor(
            key.key,
            format,
            time,
            type.equals(KeyEditor.NONE) ? KeyEditor.HASH : type,
            key.storedString instanceof byte[] text ? text : null);
    for (Write write : key.writes) {
      try {
        editor.apply(write);
      } catch (BadRecordException e) {
        refused.put(write, String.valueOf(e.getMessage()));
      }
    }
    return new Guarded(db, key.key, editor.guard(), editor.commands(), key.writes);
  }

  private Overwrite overwrite(int db, byte[] key, Write write) {
    // SET refuses an expiry of 0, which is as much in the past as 1.
    long expiresAt =
        write.expiry() instanceof Expiry.At at ? Math.max(1, at.epochMs()) : KeyChange.FOR_EVER;
    Value string = format.string(write);
    if (string != null) {
      return new Overwrite(db, key, true, List.of(RedisCommand.textOf(string)), expiresAt);
    }
    List<Object> fields = write.entity() instanceof Row row ? format.fields(row) : List.of();
    return new Overwrite(db, key, false, fields, expiresAt);
  }
}
