package io.distributary.es.index;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.sink.store.TargetColumns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What an index's mappings tell about the columns whose values it holds. */
public final class MappedColumns {
  private MappedColumns() {}

  public static TargetColumns of(Index index) {
    Map<String, String> types = new HashMap<>();
    index.fields().forEach((name, field) -> types.put(name, nearestType(field)));
    JsonMappings.columnsOf(index).forEach(column -> types.putIfAbsent(column, "json"));
    types.values().removeIf(String::isEmpty);
    return new TargetColumns(false, types, List.of());
  }

  /** Text tells nothing: dynamic mapping makes that of an encoded number too. */
  private static String nearestType(JsonNode field) {
    FieldKind marked = FieldKind.markedOn(field);
    if (marked == FieldKind.UNSIGNED || marked == FieldKind.JSON) {
      return marked == FieldKind.JSON ? "json" : "bigint unsigned";
    }
    return switch (field.path("type").asText("object")) {
      case "unsigned_long" -> "bigint unsigned";
      case "long", "integer", "short", "byte" -> "bigint";
      case "double", "float", "half_float", "scaled_float" -> "double";
      case "date", "date_nanos" -> "timestamp";
      case "binary" -> "blob";
      case "object", "nested", "flattened" -> "json";
      default -> "";
    };
  }
}
