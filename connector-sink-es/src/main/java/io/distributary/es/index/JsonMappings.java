package io.distributary.es.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.es.client.RestJson;
import io.distributary.es.client.ServerError;
import io.distributary.protocol.BadRecordException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Maps a JSON column, and each key inside it, by its first value: a number as a number, and
 * anything else as text. Either takes every scalar, and keeps it exactly in the subfield {@code
 * keyword}.
 */
public record JsonMappings(Indices indices) {
  static final String TEMPLATES = "dynamic_templates";
  private static final String OWN = "distributary";

  /** The template of this name and the column's says that the sink maps the column's keys. */
  private static final String OF_COLUMN = OWN + ":";

  /** The columns whose keys the sink maps. */
  public static Set<String> columnsOf(Index index) {
    return index
        .mappings()
        .path(TEMPLATES)
        .valueStream()
        .flatMap(JsonNode::propertyStream)
        .map(Map.Entry::getKey)
        .filter(name -> name.startsWith(OF_COLUMN))
        .map(name -> name.substring(OF_COLUMN.length()))
        .collect(Collectors.toSet());
  }

  /** Whether the field is one of the columns, or inside one. */
  static boolean covers(Set<String> columns, String field) {
    return columns.stream()
        .anyMatch(column -> field.equals(column) || field.startsWith(column + "."));
  }

  /** For an entry of {@code dynamic_templates}. */
  public static boolean isOwn(JsonNode named) {
    return named
        .propertyStream()
        .anyMatch(its -> its.getKey().matches("(?s)" + OWN + "(-\\w+)?:.*"));
  }

  /** The index's templates, and after them those for the columns. */
  static ArrayNode withTemplatesFor(List<String> columns, Index index) {
    ArrayNode templates = RestJson.object().putArray(TEMPLATES);
    index.mappings().path(TEMPLATES).forEach(templates::add);
    for (String column : columns) {
      Map<String, ObjectNode> byType = new LinkedHashMap<>();
      byType.put("long", number());
      byType.put("double", number());
      byType.put("object", RestJson.object().put("type", "object"));
      byType.forEach(
          (type, mapping) ->
              add(templates, OWN + "-" + type + ":" + column, column, mapping)
                  .put("match_mapping_type", type));
      add(templates, OF_COLUMN + column, column, FieldKind.JSON.mapping());
    }
    return templates;
  }

  private static ObjectNode add(ArrayNode templates, String name, String column, JsonNode mapping) {
    return templates
        .addObject()
        .putObject(name)
        .put("match_pattern", "regex")
        .put("path_match", "(?s)" + Pattern.quote(column) + "(\\..*)?")
        .set("mapping", mapping);
  }

  private static ObjectNode number() {
    return FieldKind.JSON.mapping().put("type", "double").put("ignore_malformed", true);
  }

  /** Removes the two causes for which the server refuses JSON that a field could take. */
  void makeFit(Index index, List<ServerError> refusals) {
    Set<String> columns = columnsOf(index);
    ObjectNode fields = RestJson.object();
    refusals.stream()
        .flatMap(refusal -> refusal.fieldOfMixedTypes().stream())
        .filter(field -> covers(columns, field) && !index.fields().containsKey(field))
        .forEach(field -> fields.set(field, number()));
    if (!index.isFlat() && refusals.stream().anyMatch(ServerError::isPastFieldLimit)) {
      fields.removeAll();
      // Further keys are stored and not indexed, as a flat index has it by a setting.
      for (String column : columns) {
        JsonNode field = index.fields().getOrDefault(column, RestJson.object());
        if (field.path("type").asText("object").equals("object") && !field.has("dynamic")) {
          fields.putObject(column).put("type", "object").put("dynamic", false);
        }
      }
    }
    try {
      if (!fields.isEmpty()) {
        new FieldAdditions(indices, index).put(RestJson.object().set("properties", fields));
      }
    } catch (BadRecordException mappedMeanwhile) {
      // The caller reads the mappings again, and tries once more if they have changed.
    }
  }
}
