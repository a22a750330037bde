package io.distributary.redis.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static redis.clients.jedis.Protocol.Command.SCAN;
import static redis.clients.jedis.Protocol.Command.SSCAN;
import static redis.clients.jedis.Protocol.Command.ZSCAN;

import io.distributary.base.UnavailableException;
import io.distributary.redis.client.Keyspace;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.client.Replies;
import io.distributary.redis.config.RowSettings.ValueFormat;
import io.distributary.redis.layout.KeyLayout;
import io.distributary.redis.layout.KeyNames;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/** A walk over all keys or members that fit a target's layout, whoever wrote them. */
public final class LayoutScan implements RowScan {
  private final Keyspace redis;
  private final Target target;
  private final KeyLayout layout;
  private final int db;
  private final Map<HostAndPort, Integer> shards;
  private final ScanCursors<HostAndPort> primaries;
  private ScanCursors<String> sets;

  public LayoutScan(Keyspace redis, Target target, KeyLayout layout) {
    this.redis = redis;
    this.target = target;
    this.layout = layout;
    this.db = KeyNames.db(target);
    this.shards = redis.primaries();
    boolean hasOneKey = layout.keyLiterals().size() == 1;
    this.primaries = new ScanCursors<>(hasOneKey ? List.of() : shards.keySet());
    this.sets = new ScanCursors<>(hasOneKey ? layout.keyLiterals() : List.of());
  }

  @Override
  public List<RowName> nextPage() {
    List<RowName> rows = new ArrayList<>();
    while (rows.isEmpty() && !(sets.areDone() && primaries.areDone())) {
      if (!sets.areDone()) {
        addMembers(rows);
      } else if (layout.collection() != null) {
        sets = new ScanCursors<>(nextKeys());
      } else {
        nextKeys().forEach(key -> add(key, "", rows));
      }
    }
    if (rows.isEmpty() && !redis.primaries().equals(shards)) {
      throw new UnavailableException("Slots moved while the keys of " + target + " were listed");
    }
    return rows;
  }

  private List<String> nextKeys() {
    ScanCursors.Cursor<HostAndPort> cursor = primaries.take(1).get(0);
    RedisCommand step =
        new RedisCommand(
            SCAN, cursor.position(), "MATCH", layout.pattern(), "COUNT", ScanCursors.STEP);
    List<String> keys = new ArrayList<>();
    for (Object found : primaries.advance(cursor, redis.askPrimary(cursor.source(), db, step))) {
      String key = textOf(found);
      if (key != null && !key.startsWith(Keyspace.OWN_PREFIX) && layout.fits(key)) {
        keys.add(key);
      }
    }
    if (!keys.isEmpty()) {
      // Read after the keys, since a layout is noted before its first row.
      List<KeyLayout> narrower = new KnownLayouts(redis, db).narrowerThan(layout);
      keys.removeIf(key -> narrower.stream().anyMatch(other -> other.fits(key)));
    }
    return keys;
  }

  private void addMembers(List<RowName> rows) {
    boolean sorted = layout.collection() == ValueFormat.ZSET;
    List<ScanCursors.Cursor<String>> cursors = sets.take(ScanCursors.SETS_AT_ONCE);
    List<RedisCommand> steps = new ArrayList<>();
    for (ScanCursors.Cursor<String> cursor : cursors) {
      byte[] key = cursor.source().getBytes(UTF_8);
      steps.add(
          new RedisCommand(
              sorted ? ZSCAN : SSCAN, key, cursor.position(), "COUNT", ScanCursors.STEP));
    }
    List<Object> replies = redis.ask(db, steps);
    for (int at = 0; at < cursors.size(); at++) {
      // A key of another type has no members.
      List<Object> found =
          Replies.isError(replies.get(at))
              ? List.of()
              : sets.advance(cursors.get(at), replies.get(at));
      for (int n = 0; n < found.size(); n += sorted ? 2 : 1) {
        add(cursors.get(at).source(), textOf(found.get(n)), rows);
      }
    }
  }

  private void add(String key, @Nullable String member, List<RowName> rows) {
    String id = member == null ? null : layout.idOf(key, member);
    if (id != null) {
      rows.add(new RowName(id, null));
    }
  }

  /** No message can name what is not UTF-8, so that is no row. */
  private static @Nullable String textOf(Object name) {
    String text = Replies.text(name);
    return Arrays.equals(text.getBytes(UTF_8), (byte[]) name) ? text : null;
  }
}
