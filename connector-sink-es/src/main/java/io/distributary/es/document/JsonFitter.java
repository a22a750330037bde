package io.distributary.es.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.es.client.RestJson;
import io.distributary.es.index.FieldKind;
import io.distributary.es.index.Index;
import io.distributary.es.index.JsonMappings;
import io.distributary.protocol.Value;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes JSON of any shape fit an index. A part that the index would refuse becomes its own text,
 * which loses nothing: as a string, or as {@code {"_json": text}} where the field takes only
 * objects.
 */
final class JsonFitter {
  // By default, objects may be mapped 19 deep, and the text may need one more.
  private static final int DEEPEST_OBJECT = 18;
  private static final String SUBFIELD = ".keyword";
  private static final Set<String> SCALAR_TYPES =
      Set.of(
          "text",
          "match_only_text",
          "keyword",
          "wildcard",
          "long",
          "integer",
          "double",
          "float",
          "date");
  private static final Set<String> FLATTENED_TYPES = Set.of("flattened", "flat_object");

  /** What a field takes. */
  private enum Takes {
    SCALARS,
    OBJECTS,
    /** Whatever comes first. */
    UNMAPPED,
    /** Its type reads objects in a way of its own, or it is not indexed. */
    ANYTHING
  }

  private record Replacement(int start, int end, boolean asObject) {}

  private final Index index;
  private final String column;
  private final boolean isFlat;
  private final boolean takesOnlyObjects;

  JsonFitter(Index index, String column) {
    this.index = index;
    this.column = column;
    JsonNode field = index.fields().get(column);
    // The sink's own field has no templates for keys if the index could not take those.
    this.isFlat =
        index.isFlat()
            && (field == null
                || FieldKind.markedOn(field) == null
                || JsonMappings.columnsOf(index).contains(column));
    this.takesOnlyObjects = new Walk().takes(column, isFlat) == Takes.OBJECTS;
  }

  /** False if every string, number and boolean fits. */
  boolean changesScalars() {
    return takesOnlyObjects;
  }

  Value fit(Value value) {
    if (value.kind() != Value.Kind.OBJECT && value.kind() != Value.Kind.ARRAY) {
      return takesOnlyObjects && !value.isNull() ? asText(value.json(), true) : value;
    }
    byte[] json =
        Arrays.copyOfRange(value.array(), value.offset(), value.offset() + value.length());
    Walk walk = new Walk();
    RestJson.read(
        json,
        0,
        json.length,
        parser -> {
          parser.nextToken();
          walk.value(parser, new Place(column, 1, isFlat, true));
          return walk;
        });
    if (walk.replacements.isEmpty()) {
      return value;
    }
    ByteArrayOutputStream fitted = new ByteArrayOutputStream();
    int at = 0;
    for (Replacement part : walk.replacements) {
      fitted.write(json, at, part.start - at);
      Value text =
          asText(new String(json, part.start, part.end - part.start, UTF_8), part.asObject);
      fitted.write(text.array(), text.offset(), text.length());
      at = part.end;
    }
    fitted.write(json, at, json.length - at);
    return Value.parse(fitted.toByteArray());
  }

  private static Value asText(String json, boolean asObject) {
    return Value.of(asObject ? Map.of("_json", json) : json);
  }

  /**
   * @param isFlat whether a scalar's field takes objects too
   * @param getsMapped whether a value here gives the index a field, if it has none
   */
  private record Place(String path, int depth, boolean isFlat, boolean getsMapped) {}

  /** One pass over one value, which also heeds the fields that the value itself will add. */
  private final class Walk {
    private final List<Replacement> replacements = new ArrayList<>();
    private final Map<String, Takes> added = new HashMap<>();

    void value(JsonParser parser, Place place) throws IOException {
      JsonToken token = parser.currentToken();
      if (token == JsonToken.START_ARRAY) {
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          value(parser, place);
        }
      } else if (token == JsonToken.START_OBJECT) {
        object(parser, place);
      } else if (token != JsonToken.VALUE_NULL) {
        Takes takes = takes(place.path, place.isFlat);
        if (takes == Takes.OBJECTS) {
          int start = startOf(parser);
          parser.finishToken();
          replacements.add(new Replacement(start, endOf(parser), true));
        } else if (takes == Takes.UNMAPPED && place.getsMapped) {
          added.put(place.path, Takes.SCALARS);
        }
      }
    }

    private void object(JsonParser parser, Place place) throws IOException {
      int start = startOf(parser);
      int before = replacements.size();
      JsonNode field = index.fields().get(place.path);
      Takes takes = takes(place.path, place.isFlat);
      boolean isFlat = place.isFlat && (field == null || !Index.holdsObjects(field));
      boolean mapsKeys = place.getsMapped && (field == null || mapsKeys(field));
      boolean tooDeep = !isFlat && mapsKeys && place.depth > DEEPEST_OBJECT;
      if (takes == Takes.UNMAPPED && !isFlat && place.getsMapped) {
        takes = tooDeep ? Takes.SCALARS : Takes.OBJECTS;
        added.put(place.path, takes);
      }
      boolean fits = isFlat || takes != Takes.SCALARS;
      Set<String> keys = new HashSet<>();
      for (String key; (key = parser.nextFieldName()) != null; ) {
        parser.nextToken();
        Place inner = fits && keys.add(key) ? inside(place, key, isFlat, mapsKeys) : null;
        fits = inner != null;
        if (inner == null) {
          parser.skipChildren();
        } else {
          value(parser, inner);
        }
      }
      if (!fits) {
        replacements.subList(before, replacements.size()).clear();
        takes = takes(place.path, place.isFlat);
        replacements.add(new Replacement(start, endOf(parser), takes == Takes.OBJECTS));
        if (takes == Takes.UNMAPPED && place.getsMapped) {
          added.put(place.path, Takes.SCALARS);
        }
      }
    }

    /** Null if the index cannot have this key here. */
    private @Nullable Place inside(Place parent, String key, boolean isFlat, boolean getsMapped) {
      String path = parent.path + "." + key;
      if (isFlat) {
        return key.isBlank() || isSubfield(path)
            ? null
            : new Place(path, parent.depth, true, getsMapped);
      }
      int depth = parent.depth + 1;
      // Each dot stands for an object.
      int from = 0;
      for (int dot; (dot = key.indexOf('.', from)) >= 0; from = dot + 1, depth++) {
        String outer = parent.path + "." + key.substring(0, dot);
        if (key.substring(from, dot).isBlank()
            || depth > DEEPEST_OBJECT
            || takes(outer, false) == Takes.SCALARS) {
          return null;
        }
        if (getsMapped) {
          added.put(outer, Takes.OBJECTS);
        }
      }
      return key.substring(from).isBlank() ? null : new Place(path, depth, false, getsMapped);
    }

    private boolean isSubfield(String path) {
      if (!path.endsWith(SUBFIELD)) {
        return false;
      }
      String outer = path.substring(0, path.length() - SUBFIELD.length());
      JsonNode field = index.fields().get(outer);
      return field == null ? added.containsKey(outer) : field.path("fields").has("keyword");
    }

    Takes takes(String path, boolean isFlat) {
      JsonNode field = index.fields().get(path);
      if (field != null) {
        String type = field.path("type").asText();
        if (SCALAR_TYPES.contains(type)) {
          return Takes.SCALARS;
        }
        boolean isObject = Index.holdsObjects(field) || FLATTENED_TYPES.contains(type);
        return isObject && field.path("enabled").asBoolean(true) ? Takes.OBJECTS : Takes.ANYTHING;
      }
      Takes own = added.get(path);
      if (own != null) {
        return own;
      }
      // A scalar would bring a subfield whose name a key has taken.
      return isFlat
              && (index.fields().containsKey(path + SUBFIELD) || added.containsKey(path + SUBFIELD))
          ? Takes.OBJECTS
          : Takes.UNMAPPED;
    }
  }

  private static boolean mapsKeys(JsonNode field) {
    return SCALAR_TYPES.contains(field.path("type").asText())
        || (Index.holdsObjects(field)
            && field.path("enabled").asBoolean(true)
            && field.path("dynamic").asText("true").equals("true"));
  }

  private static int startOf(JsonParser parser) {
    return (int) parser.currentTokenLocation().getByteOffset();
  }

  private static int endOf(JsonParser parser) {
    return (int) parser.currentLocation().getByteOffset();
  }
}
