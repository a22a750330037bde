package io.distributary.mysql.value;

import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Value;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Compares JSON by meaning, since MySQL rewrites the spacing, order and escapes of what it gets.
 */
public final class SameJson {
  private SameJson() {}

  /** A JSON column of MariaDB's can hold any text. */
  public static boolean isJson(byte[] text) {
    try {
      Value.parse(text);
      return true;
    } catch (BadRecordException malformed) {
      return false;
    }
  }

  public static boolean test(Value one, Value other) {
    if (one.equals(other)) {
      return true;
    }
    return one.kind() == other.kind()
        && switch (one.kind()) {
          case NULL, BOOLEAN -> false;
          case NUMBER -> one.number().compareTo(other.number()) == 0;
          case STRING -> one.text().equals(other.text());
          case ARRAY -> sameItems(one.items(), other.items());
          case OBJECT -> sameFields(one.fields(), other.fields());
        };
  }

  private static boolean sameItems(List<Value> one, List<Value> other) {
    return one.size() == other.size()
        && IntStream.range(0, one.size()).allMatch(i -> test(one.get(i), other.get(i)));
  }

  private static boolean sameFields(Map<String, Value> one, Map<String, Value> other) {
    return one.keySet().equals(other.keySet())
        && one.entrySet().stream()
            .allMatch(
                field -> test(field.getValue(), other.getOrDefault(field.getKey(), Value.NULL)));
  }
}
