package io.distributary.mysql.staging;

import io.distributary.jdbc.Staging;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Limits;
import io.distributary.protocol.Value;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A set or sorted set while a batch edits it. It changes in place, so that many small edits of a
 * large set read and write its JSON once.
 */
public final class StagedMembers {
  private final boolean sorted;
  private final Map<String, Double> scores = new TreeMap<>();

  StagedMembers(String type) {
    this.sorted = type.equals(Staging.ZSET);
  }

  StagedMembers(String type, Value stored) {
    this(type);
    scores.putAll(Entity.Members.of(stored, sorted, true).scores());
  }

  static String typeFor(Action action) {
    return action == Action.ZADD || action == Action.ZREM ? Staging.ZSET : Staging.SET;
  }

  /** Throws BadRecordException, having changed nothing. */
  void apply(Action action, Entity.Members members) {
    if (action == Action.SREM || action == Action.ZREM) {
      members.scores().keySet().forEach(scores::remove);
      return;
    }
    long added = members.scores().keySet().stream().filter(its -> !scores.containsKey(its)).count();
    if (scores.size() + added > Limits.MEMBERS) {
      throw new BadRecordException(
          "a set in a staging table has at most " + Limits.MEMBERS + " members");
    }
    scores.putAll(members.scores());
  }

  boolean isEmpty() {
    return scores.isEmpty();
  }

  Value json() {
    return Value.of(sorted ? scores : List.copyOf(scores.keySet()));
  }
}
