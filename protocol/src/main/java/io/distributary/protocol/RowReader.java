package io.distributary.protocol;

import static io.distributary.protocol.BadRecordException.quote;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads objects into rows. It remembers their shapes, so each is checked and stored once. */
final class RowReader {
  private static final int NAME_CHARACTERS_REMEMBERED = 200_000;

  private final Map<List<String>, List<String>> shapes = new HashMap<>();
  private int remembered;
  private List<String> last = List.of();

  /** Reads the object that the parser stands on. */
  Row read(Json in) throws IOException {
    return read(in, (name, json) -> json.skip());
  }

  /** Passes over a field's value, and returns its end as {@link Json#skip} does. */
  interface Passing {
    int over(String name, Json in) throws IOException;
  }

  Row read(Json in, Passing passing) throws IOException {
    int start = in.tokenStart();
    Slices values = new Slices(in.bytes, Math.min(last.size(), 128));
    List<String> other = null;
    for (String name; (name = in.parser.nextFieldName()) != null; ) {
      int index = values.size();
      if (other == null && (index == last.size() || !last.get(index).equals(name))) {
        other = new ArrayList<>(last.subList(0, index));
      }
      if (other != null) {
        other.add(name);
        Limits.requireFewMembers(other.size(), "an object", "fields");
      }
      in.parser.nextToken();
      values.addBounds(in.tokenStart(), passing.over(name, in));
    }
    if (other != null || values.size() < last.size()) {
      last = shape(other != null ? other : last.subList(0, values.size()));
    }
    return new Row(new Value(in.bytes, start, in.tokenStart() + 1), last, values);
  }

  private List<String> shape(List<String> names) {
    List<String> known = shapes.get(names);
    if (known != null) {
      return known;
    }
    if (remembered > NAME_CHARACTERS_REMEMBERED) {
      shapes.clear();
      remembered = 0;
    }
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(Value.wellFormed(name))) {
        throw new BadRecordException("the field " + quote(name) + " is repeated");
      }
      remembered += name.length() + 1;
    }
    List<String> shape = List.copyOf(names);
    shapes.put(shape, shape);
    return shape;
  }
}
