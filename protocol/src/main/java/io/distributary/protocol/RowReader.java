package io.distributary.protocol;

import static io.distributary.protocol.BadRecordException.quote;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads objects into rows. It remembers their shapes, so each is checked and stored once. */
final class RowReader {
  private static final int NAME_CHARACTERS_REMEMBERED = 200_000;
  private static final int MOST_SPELLINGS = 1000;

  private final Map<List<String>, Shape> shapes = new HashMap<>();
  private int remembered;
  private Shape last = new Shape(List.of(), List.of());

  private record Shape(List<String> names, List<SerializedString> spellings) {}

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
    Slices values = new Slices(in.bytes, Math.min(last.names.size(), 128));
    List<String> other = null;
    List<String> expected = last.names;
    for (String name; (name = nextName(in, other == null ? values.size() : -1)) != null; ) {
      int index = values.size();
      if (other == null && (index == expected.size() || !expected.get(index).equals(name))) {
        other = new ArrayList<>(expected.subList(0, index));
      }
      if (other != null) {
        other.add(name);
        Limits.requireFewMembers(other.size(), "an object", "fields");
      }
      in.parser.nextToken();
      values.addBounds(in.tokenStart(), passing.over(name, in));
    }
    if (other != null || values.size() < expected.size()) {
      last = shape(other != null ? other : expected.subList(0, values.size()));
    }
    return new Row(new Value(in.bytes, start, in.tokenStart() + 1), last.names, values);
  }

  /** The parser compares an expected name faster than it looks up any name. */
  private @Nullable String nextName(Json in, int index) throws IOException {
    if (index < 0 || index >= last.spellings.size()) {
      return in.parser.nextFieldName();
    }
    in.parser.nextFieldName(last.spellings.get(index));
    return in.parser.hasToken(JsonToken.FIELD_NAME) ? in.parser.currentName() : null;
  }

  private Shape shape(List<String> names) {
    Shape known = shapes.get(names);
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
    Shape shape =
        new Shape(
            List.copyOf(names),
            names.stream().limit(MOST_SPELLINGS).map(SerializedString::new).toList());
    shapes.put(shape.names, shape);
    return shape;
  }
}
