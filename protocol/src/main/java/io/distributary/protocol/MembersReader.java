package io.distributary.protocol;

import io.distributary.protocol.Value.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the entity of an action on a Redis set or sorted set. */
final class MembersReader {
  private static final String MEMBERS = "members";
  private static final String REPLACE = "replace";
  private static final String PATH = "entity." + MEMBERS;
  private static final Double UNSCORED = 0.0;

  private MembersReader() {}

  static Entity.Members read(Action action, Row given) {
    StrictObject fields =
        action == Action.SADD || action == Action.ZADD
            ? new StrictObject("entity", given, MEMBERS, REPLACE)
            : new StrictObject("entity", given, MEMBERS);
    Value replace = fields.optional(REPLACE, Kind.BOOLEAN);
    Entity.Members members =
        Entity.Members.of(
            fields.required(MEMBERS), action == Action.ZADD, replace != null && replace.isTrue());
    if (members.scores().isEmpty()) {
      throw new BadRecordException(PATH + " is empty");
    }
    return members;
  }

  static Map<String, Double> names(Value members) {
    List<Value> items = scalarsIn(StrictObject.expect(PATH, members, Kind.ARRAY));
    Limits.requireFewMembers(items.size(), PATH, MEMBERS);
    Map<String, Double> scores = new LinkedHashMap<>(2 * items.size());
    for (Value item : items) {
      if (item.kind() != Kind.STRING && item.kind() != Kind.NUMBER) {
        throw new BadRecordException("each of " + PATH + " must be a JSON string or number");
      }
      scores.put(item.text(), UNSCORED);
    }
    return scores;
  }

  static Map<String, Double> scores(Value members) {
    List<Value> pairs = scalarsIn(StrictObject.expect(PATH, members, Kind.OBJECT));
    Limits.requireFewMembers(pairs.size() / 2, PATH, MEMBERS);
    Map<String, Double> scores = new LinkedHashMap<>(pairs.size());
    for (int at = 0; at < pairs.size(); at += 2) {
      Value given = StrictObject.expect("each score in " + PATH, pairs.get(at + 1), Kind.NUMBER);
      double score = given.isLong() ? (double) given.longValue() : Double.parseDouble(given.json());
      if (Double.isInfinite(score)) {
        throw new BadRecordException("a score in " + PATH + " is too large for a double");
      }
      if (scores.put(pairs.get(at).text(), score) != null) {
        throw new BadRecordException("one of " + PATH + " is repeated");
      }
    }
    return scores;
  }

  /**
   * The items of an array, or an object's names and values in turns. The text is known to be
   * well-formed, and a new parser would cost more than all the rest of a small message.
   */
  private static List<Value> scalarsIn(Value container) {
    List<Value> scalars = new ArrayList<>(2);
    byte[] json = container.array();
    int end = container.offset() + container.length() - 1;
    for (int at = container.offset() + 1; at < end; ) {
      if (json[at] == '[' || json[at] == '{') {
        throw new BadRecordException(PATH + " must hold no array or object");
      }
      if (json[at] <= ' ' || json[at] == ',' || json[at] == ':') {
        at++;
      } else {
        scalars.add(new Value(json, at, Value.END_UNKNOWN));
        at += scalars.get(scalars.size() - 1).length();
        Limits.requireFewMembers(scalars.size() / 2, PATH, MEMBERS);
      }
    }
    return scalars;
  }
}
