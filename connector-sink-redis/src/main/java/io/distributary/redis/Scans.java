package io.distributary.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static redis.clients.jedis.Protocol.Command.SCAN;
import static redis.clients.jedis.Protocol.Command.SSCAN;

import io.distributary.base.UnavailableException;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.Target;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.HostAndPort;

/** Walks over a target's rows, in steps that keep Redis busy for about a millisecond. */
final class Scans {
  private static final String START = "0";
  private static final int STEP = 1_000;
  private static final int SETS_AT_ONCE = 64;

  private Scans() {}

  static RowScan of(Deployment redis, Target target, RowScan.Scope scope) {
    if (!redis.hasDatabase(Names.db(target))) {
      return List::of;
    }
    // Keys that are written as given have no prefix: everything would be the whole database.
    return scope == RowScan.Scope.EVERYTHING && !target.name().isEmpty()
        ? new UnderPrefix(redis, target)
        : new Written(redis, target);
  }

  private record Cursor<T>(T source, String position) {}

  /** Queues the cursor that follows this page, if one does, and returns the page's names. */
  private static <T> List<Object> turn(Object reply, T source, Deque<Cursor<T>> cursors) {
    List<Object> page = Replies.list(reply);
    String next = Replies.text(page.get(0));
    if (!next.equals(START)) {
      cursors.addFirst(new Cursor<>(source, next));
    }
    return Replies.list(page.get(1));
  }

  private static final class Written implements RowScan {
    private final Deployment redis;
    private final Target target;
    private final Deque<Cursor<Integer>> slots = new ArrayDeque<>();

    Written(Deployment redis, Target target) {
      this.redis = redis;
      this.target = target;
      redis.slots().forEach(slot -> slots.add(new Cursor<>(slot, START)));
    }

    @Override
    public List<RowName> nextPage() {
      List<RowName> rows = new ArrayList<>();
      while (rows.isEmpty() && !slots.isEmpty()) {
        List<Cursor<Integer>> cursors = slots.stream().limit(SETS_AT_ONCE).toList();
        List<Command> commands = cursors.stream().map(this::step).toList();
        List<Object> replies = redis.ask(Names.db(target), commands);
        cursors.forEach(cursor -> slots.removeFirst());
        for (int at = 0; at < cursors.size(); at++) {
          Object reply = Replies.checked(commands.get(at), replies.get(at));
          for (Object id : turn(reply, cursors.get(at).source(), slots)) {
            rows.add(new RowName(Replies.text(id), null));
          }
        }
      }
      return rows;
    }

    private Command step(Cursor<Integer> cursor) {
      byte[] set = Names.writtenIds(target, cursor.source());
      return new Command(SSCAN, set, cursor.position(), "COUNT", STEP);
    }
  }

  private static final class UnderPrefix implements RowScan {
    private final Deployment redis;
    private final Target target;
    private final Map<HostAndPort, Integer> layout;
    private final Deque<Cursor<HostAndPort>> primaries = new ArrayDeque<>();

    UnderPrefix(Deployment redis, Target target) {
      this.redis = redis;
      this.target = target;
      this.layout = redis.primaries();
      layout.keySet().forEach(primary -> primaries.add(new Cursor<>(primary, START)));
    }

    @Override
    public List<RowName> nextPage() {
      List<RowName> rows = new ArrayList<>();
      while (rows.isEmpty() && !primaries.isEmpty()) {
        Cursor<HostAndPort> cursor = primaries.removeFirst();
        Command step =
            new Command(SCAN, cursor.position(), "MATCH", Names.everyRow(target), "COUNT", STEP);
        Object reply = redis.askPrimary(cursor.source(), Names.db(target), step);
        for (Object found : turn(reply, cursor.source(), primaries)) {
          String key = Replies.text(found);
          // No message can name a key that is not UTF-8, so it is no row.
          if (Arrays.equals(key.getBytes(UTF_8), (byte[]) found)) {
            rows.add(new RowName(key.substring(Names.prefix(target).length()), null));
          }
        }
      }
      if (rows.isEmpty() && !redis.primaries().equals(layout)) {
        throw new UnavailableException("Slots moved while the keys of " + target + " were listed");
      }
      return rows;
    }
  }
}
