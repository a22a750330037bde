package io.distributary.protocol;

import io.distributary.protocol.Value.Kind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the entity of an action on a Redis set or sorted set. */
final class MembersReader {
  private static final String MEMBERS = "members";
  private static final String REPLACE = "replace";
  private static final String PATH = "entity." + MEMBERS;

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
    List<Value> items = StrictObject.expect(PATH, members, Kind.ARRAY).items();
    Limits.requireFewMembers(items.size(), PATH, MEMBERS);
    Map<String, Double> scores = new LinkedHashMap<>();
    for (Value item : items) {
      if (item.kind() != Kind.STRING && item.kind() != Kind.NUMBER) {
        throw new BadRecordException("each of " + PATH + " must be a JSON string or number");
      }
      scores.put(item.text(), 0.0);
    }
    return scores;
  }

  static Map<String, Double> scores(Value members) {
    Row row = StrictObject.expect(PATH, members, Kind.OBJECT).row();
    Map<String, Double> scores = new LinkedHashMap<>();
    for (int at = 0; at < row.size(); at++) {
      Value given = StrictObject.expect("each score in " + PATH, row.value(at), Kind.NUMBER);
      double score = Double.parseDouble(given.json());
      if (Double.isInfinite(score)) {
        throw new BadRecordException("a score in " + PATH + " is too large for a double");
      }
      scores.put(row.names().get(at), score);
    }
    return scores;
  }
}
