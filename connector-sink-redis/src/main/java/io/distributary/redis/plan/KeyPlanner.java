package io.distributary.redis.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static redis.clients.jedis.Protocol.Command.GET;
import static redis.clients.jedis.Protocol.Command.TYPE;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Expiry;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.redis.client.Keyspace;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.client.Replies;
import io.distributary.redis.layout.KeyNames;
import io.distributary.redis.layout.RowFormat;
import io.distributary.redis.layout.TargetLayouts;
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
import org.jspecify.annotations.Nullable;

/** Turns a batch into one change for each key, and finds its bad records. It only reads. */
public final class KeyPlanner {
  private final Keyspace redis;
  private final TargetLayouts layouts;
  private final TimeSource time;
  private final SetKeyCheck setKeys;

  public KeyPlanner(Keyspace redis, TargetLayouts layouts, TimeSource time) {
    this.time = time;
    this.redis = redis;
    this.setKeys = new SetKeyCheck(redis);
    this.layouts = layouts;
  }

  /** One key's writes, in order, and what the key held before them where that matters. */
  private static final class KeyWrites {
    final byte[] key;
    final List<Write> writes = new ArrayList<>(1);
    boolean onlyOverwrites = true;
    boolean startsAfresh;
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
    long nowMs = time.nowMs();
    try {
      List<KeyChange> changes = planSetEdits(writes);
      if (changes != null) {
        return changes;
      }
      if (overwriteDifferentRows(writes)) {
        forgetKeyTypes();
        return writes.stream().<KeyChange>map(write -> outcome(write, nowMs)).toList();
      }
    } catch (BadRecordException e) {
      // Planning key by key, below, finds every write that is at fault.
    }
    forgetKeyTypes();
    return planByKey(ScorePatches.ofExistingRows(writes, layouts, redis), nowMs);
  }

  /** For when a plan has failed because a key had changed. */
  public void forgetKeyTypes() {
    setKeys.forget();
  }

  /** In a Cluster, the check of the keys would cross slots. */
  private @Nullable List<KeyChange> planSetEdits(List<Write> writes) {
    return writes.isEmpty() || redis.isCluster()
        ? null
        : SetEditPlan.of(writes, db(writes.get(0)), layouts.of(writes.get(0).target()), setKeys);
  }

  /** True of the usual batch, which then needs no grouping. */
  private boolean overwriteDifferentRows(List<Write> writes) {
    if (writes.isEmpty() || layouts.of(writes.get(0).target()).layout().collection() != null) {
      return writes.isEmpty();
    }
    Set<String> ids = new HashSet<>(2 * writes.size());
    for (Write write : writes) {
      if (!leavesStringOrHash(write)
          || !write.target().equals(writes.get(0).target())
          || !ids.add(write.id())) {
        return false;
      }
    }
    return true;
  }

  private static boolean leavesStringOrHash(Write write) {
    return write.overwrites() && !(write.entity() instanceof Entity.Members);
  }

  private List<KeyChange> planByKey(List<Write> writes, long nowMs) {
    IdentityHashMap<Write, String> refused = new IdentityHashMap<>();
    List<KeyChange> changes = new ArrayList<>(writes.size());
    byKey(writes, refused)
        .forEach(
            (db, keys) -> {
              lookUp(db, keys.values());
              for (KeyWrites key : keys.values()) {
                changes.add(change(db, key, nowMs, refused));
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
  Overwrite outcome(Write overwrite, long nowMs) {
    byte[] key = key(overwrite, layouts.of(overwrite.target())).getBytes(UTF_8);
    return overwrite(db(overwrite), key, overwrite, nowMs);
  }

  private Map<Integer, Map<String, KeyWrites>> byKey(
      List<Write> writes, IdentityHashMap<Write, String> refused) {
    Map<Integer, Map<String, KeyWrites>> databases = new LinkedHashMap<>();
    for (Write write : writes) {
      try {
        RowFormat format = layouts.of(write.target());
        String name = key(write, format);
        boolean replacesKey = format.replacesKey(write);
        KeyWrites key =
            databases
                .computeIfAbsent(db(write), db -> new LinkedHashMap<>(2 * writes.size()))
                .computeIfAbsent(name, KeyWrites::new);
        if (replacesKey && redis.isCluster() && !key.startsAfresh) {
          // A Cluster may get the batch twice. The earlier edits would then meet what this
          // overwrite left, and could be refused for its type, so they are left out.
          key.writes.clear();
          key.onlyOverwrites = true;
        }
        key.startsAfresh |= key.writes.isEmpty() && replacesKey;
        key.writes.add(write);
        key.onlyOverwrites &= replacesKey && leavesStringOrHash(write);
      } catch (BadRecordException e) {
        refused.put(write, String.valueOf(e.getMessage()));
      }
    }
    return databases;
  }

  int db(Write write) {
    int db = KeyNames.db(write.target());
    if (!redis.hasDatabase(db)) {
      throw redis.missingDatabase(db);
    }
    return db;
  }

  static String key(Write write, RowFormat format) {
    String misfit = format.layout().misfit(write.key());
    if (misfit != null) {
      throw new BadRecordException("redis.key does not fit: " + misfit);
    }
    String key = format.layout().key(Objects.requireNonNull(write.id()));
    if (key.startsWith(Keyspace.OWN_PREFIX)) {
      throw new BadRecordException(
          "keys that start with " + Keyspace.OWN_PREFIX + " are the sink's");
    }
    return key;
  }

  private void lookUp(int db, Collection<KeyWrites> keys) {
    List<KeyWrites> edited = keys.stream().filter(key -> !key.startsAfresh).toList();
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

  private KeyChange change(
      int db, KeyWrites key, long nowMs, IdentityHashMap<Write, String> refused) {
    if (key.onlyOverwrites) {
      try {
        Overwrite last = overwrite(db, key.key, key.writes.get(0), nowMs);
        for (int at = 1; at < key.writes.size(); at++) {
          last = overwrite(db, key.key, key.writes.get(at), nowMs);
        }
        return last;
      } catch (BadRecordException e) {
        // The editor below names each write that is at fault.
      }
    }
    String type = Objects.requireNonNullElse(Replies.textOrNull(key.storedType), KeyEditor.NONE);
    KeyEditor editor =
        new KeyEditor(key.key, nowMs, type, key.storedString instanceof byte[] text ? text : null);
    for (Write write : key.writes) {
      try {
        editor.apply(write, layouts.of(write.target()));
      } catch (BadRecordException e) {
        refused.put(write, String.valueOf(e.getMessage()));
      }
    }
    Guarded change = new Guarded(db, key.key, editor.guard(), editor.commands(), key.writes);
    return editor.onlyEditsMembers() ? new KeyChange.MemberEdits(change) : change;
  }

  /** SET refuses an expiry of 0, which is as much in the past as 1. */
  static long expiresAt(@Nullable Expiry expiry) {
    return expiry instanceof Expiry.At at ? Math.max(1, at.epochMs()) : KeyChange.FOR_EVER;
  }

  private Overwrite overwrite(int db, byte[] key, Write write, long nowMs) {
    RowFormat format = layouts.of(write.target());
    long expiresAt = expiresAt(format.expiry(write, nowMs));
    Value string = format.string(write);
    if (string != null) {
      return new Overwrite(db, key, true, List.of(RedisCommand.textOf(string)), expiresAt);
    }
    List<Object> fields = write.entity() instanceof Row row ? format.fields(row) : List.of();
    return new Overwrite(db, key, false, fields, expiresAt);
  }
}
