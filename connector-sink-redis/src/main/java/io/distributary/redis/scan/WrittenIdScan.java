package io.distributary.redis.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static redis.clients.jedis.Protocol.Command.EXISTS;
import static redis.clients.jedis.Protocol.Command.SSCAN;

import io.distributary.base.SettingException;
import io.distributary.redis.client.Keyspace;
import io.distributary.redis.client.LuaScript;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.client.Replies;
import io.distributary.redis.layout.KeyLayout;
import io.distributary.redis.layout.KeyNames;
import io.distributary.redis.plan.KeyComparison;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.RowScan.RowName;
import io.distributary.sink.store.Target;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A walk over the ids that datasets have written to a target. It does not end as if it were
 * complete when Redis has lost a set of ids and kept keys that the set may have named.
 */
public final class WrittenIdScan implements RowScan {
  private static final LuaScript UNLISTED = new LuaScript(LuaScript.ONE_SLOT, "unlisted.lua");

  private final Keyspace redis;
  private final IdSetMarkers markers;
  private final Target target;
  private final KeyLayout layout;
  private final int db;
  private final ScanCursors<Integer> sets;
  private final Set<Integer> noted;
  private final Set<Integer> marked = new HashSet<>();

  public WrittenIdScan(Keyspace redis, IdSetMarkers markers, Target target, KeyLayout layout) {
    this.redis = redis;
    this.markers = markers;
    this.target = target;
    this.layout = layout;
    this.db = KeyNames.db(target);
    this.sets = new ScanCursors<>(redis.slots());
    this.noted = markers.notedSlots(target);
  }

  /** Whether the target surely has no row that a dataset wrote. */
  public boolean findsNothing() {
    return nextIds().isEmpty() && lostSlots().isEmpty();
  }

  @Override
  public List<RowName> nextPage() {
    List<RowName> rows = nextIds();
    if (rows.isEmpty()) {
      requireNoneMissed();
    }
    return rows;
  }

  private List<RowName> nextIds() {
    List<RowName> rows = new ArrayList<>();
    while (rows.isEmpty() && !sets.areDone()) {
      List<ScanCursors.Cursor<Integer>> cursors = sets.take(ScanCursors.SETS_AT_ONCE);
      List<Object> replies = redis.call(db, cursors.stream().map(this::step).toList());
      for (int at = 0; at < cursors.size(); at++) {
        for (Object member : sets.advance(cursors.get(at), replies.get(at))) {
          if (IdSetMarkers.isMarker(member)) {
            marked.add(cursors.get(at).source());
          } else {
            rows.add(new RowName(Replies.text(member), null));
          }
        }
      }
    }
    return rows;
  }

  private RedisCommand step(ScanCursors.Cursor<Integer> cursor) {
    return new RedisCommand(
        SSCAN, set(cursor.source()), cursor.position(), "COUNT", ScanCursors.STEP);
  }

  /** A set may also have been lost during the walk, after its marker was seen. */
  private Set<Integer> lostSlots() {
    List<Integer> seen = List.copyOf(marked);
    List<Object> replies =
        redis.call(
            db, seen.stream().map(slot -> unlisted(slot, List.of(IdSetMarkers.marker()))).toList());
    Set<Integer> lost = new HashSet<>(noted);
    for (int at = 0; at < seen.size(); at++) {
      if (Replies.list(replies.get(at)).isEmpty()) {
        lost.remove(seen.get(at));
      }
    }
    return lost;
  }

  /** A loss has done no harm if the rows went too, or have all been written again since. */
  private void requireNoneMissed() {
    Set<Integer> lost = lostSlots();
    if (lost.isEmpty()) {
      return;
    }
    if (target.name().isEmpty()) {
      throw refusal(
          "in database " + db,
          "Flush that database to rebuild it, or set this to keep to leave stale keys there");
    }
    RowScan keys = new LayoutScan(redis, target, layout);
    for (List<RowName> page = keys.nextPage(); !page.isEmpty(); page = keys.nextPage()) {
      if (hasUnlistedKey(page, lost)) {
        throw refusal(
            layout instanceof KeyLayout.Prefixed its
                ? "under " + its.prefix()
                : "as " + target.name(),
            "Set this to replace to remove every key there that the source lacks, or delete those"
                + " keys yourself and restart the task");
      }
    }
    markers.mark(target, lost);
  }

  private boolean hasUnlistedKey(List<RowName> page, Set<Integer> slots) {
    List<RedisCommand> questions = new ArrayList<>();
    page.stream()
        .map(RowName::id)
        .collect(Collectors.groupingBy(id -> layout.slot(redis, id)))
        .forEach(
            (slot, ids) -> {
              if (slots.contains(slot)) {
                questions.add(unlisted(slot, ids));
              }
            });
    // Another task may have removed a key and its id since the key was listed.
    List<RedisCommand> stillThere =
        redis.call(db, questions).stream()
            .flatMap(reply -> Replies.list(reply).stream())
            .map(id -> existence(Replies.text(id)))
            .toList();
    return redis.ask(db, stillThere).stream().anyMatch(its -> KeyComparison.scoreIn(its) != null);
  }

  /** Its reply reads as that of a question for a member. */
  private RedisCommand existence(String id) {
    return layout.collection() == null
        ? new RedisCommand(EXISTS, layout.key(id).getBytes(UTF_8))
        : KeyComparison.memberQuestion(layout, id);
  }

  private RedisCommand unlisted(int slot, List<?> members) {
    return UNLISTED.call(List.of(set(slot)), List.of(members));
  }

  private byte[] set(int slot) {
    return KeyNames.writtenIds(target, slot);
  }

  private SettingException refusal(String where, String remedy) {
    return new SettingException(
        SinkConfig.TARGET_EXISTING,
        "Redis has lost the sink's list of the keys that it wrote %s (%s), so a sweep cannot tell"
                .formatted(where, Replies.text(set(Keyspace.NO_SLOT)))
            + " stale rows from an application's keys. "
            + remedy);
  }
}
