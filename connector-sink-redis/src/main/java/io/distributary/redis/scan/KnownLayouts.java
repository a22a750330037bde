package io.distributary.redis.scan;

import static redis.clients.jedis.Protocol.Command.SADD;
import static redis.clients.jedis.Protocol.Command.SREM;
import static redis.clients.jedis.Protocol.Command.SSCAN;

import io.distributary.redis.client.Keyspace;
import io.distributary.redis.client.RedisCommand;
import io.distributary.redis.client.Replies;
import io.distributary.redis.layout.KeyLayout;
import io.distributary.redis.layout.KeyNames;
import io.distributary.redis.layout.TemplateLayout;
import io.distributary.sink.store.Target;
import java.util.ArrayList;
import java.util.List;

/**
 * The templates that any sink writes to one database. A key that fits several layouts, as {@code
 * users:email:ada} also fits the prefix {@code users}, belongs to the one with the most fixed text.
 */
public final class KnownLayouts {
  private final Keyspace redis;
  private final int db;

  public KnownLayouts(Keyspace redis, int db) {
    this.redis = redis;
    this.db = db;
  }

  /** Before a target's first row, and every few seconds, so that a lost note comes back. */
  public void note(List<Target> targets) {
    List<String> names =
        targets.stream().map(Target::name).filter(TemplateLayout::isSpeltBy).toList();
    redis.call(db, RedisCommand.wide(SADD, List.of(KeyNames.layouts()), names));
  }

  public void forget(Target target) {
    redis.call(db, List.of(new RedisCommand(SREM, KeyNames.layouts(), target.name())));
  }

  /** Those that have more fixed text than this one, and start as its keys can. */
  List<KeyLayout> narrowerThan(KeyLayout layout) {
    List<KeyLayout> narrower = new ArrayList<>();
    String start = layout.keyLiterals().get(0);
    ScanCursors<Integer> walk = new ScanCursors<>(List.of(db));
    while (!walk.areDone()) {
      ScanCursors.Cursor<Integer> cursor = walk.take(1).get(0);
      RedisCommand step =
          new RedisCommand(SSCAN, KeyNames.layouts(), cursor.position(), "COUNT", ScanCursors.STEP);
      for (Object name : walk.advance(cursor, redis.call(db, List.of(step)).get(0))) {
        KeyLayout other = new TemplateLayout(Replies.text(name), TemplateLayout.Ids.GIVEN);
        String its = other.keyLiterals().get(0);
        if (fixedLength(other) > fixedLength(layout)
            && (its.startsWith(start) || start.startsWith(its))) {
          narrower.add(other);
        }
      }
    }
    return narrower;
  }

  private static int fixedLength(KeyLayout layout) {
    return layout.keyLiterals().stream().mapToInt(String::length).sum();
  }
}
