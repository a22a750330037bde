package io.distributary.es.index;

import static java.util.Comparator.comparingLong;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An index as the cluster describes it; for an alias, the index that takes its writes.
 *
 * @param name the index's own
 * @param identity the UUID of the oldest index behind the name, which a rollover keeps
 * @param settings by their full, dotted names
 * @param fields each mapped field and object, by its full, dotted name
 * @param hasSiblings whether the alias leads to other indices too
 */
public record Index(
    String name,
    String identity,
    JsonNode settings,
    JsonNode mappings,
    Map<String, JsonNode> fields,
    boolean hasSiblings) {

  /** From the descriptions of the index itself and of all that its name leads to. */
  static Index of(String name, JsonNode description, List<JsonNode> members) {
    JsonNode oldest =
        Collections.min(
            members, comparingLong(member -> member.at("/settings/index.creation_date").asLong()));
    Map<String, JsonNode> fields = new LinkedHashMap<>();
    addFields("", description.path("mappings"), fields);
    return new Index(
        name,
        oldest.at("/settings/index.uuid").asText(),
        description.path("settings"),
        description.path("mappings"),
        fields,
        members.size() > 1);
  }

  /**
   * Whether a dot in a name is only a character, so that a field takes objects and scalars alike.
   */
  public boolean isFlat() {
    return mappings.path("subobjects").asText().equals("false");
  }

  private static void addFields(String prefix, JsonNode object, Map<String, JsonNode> fields) {
    for (Map.Entry<String, JsonNode> field : object.path("properties").properties()) {
      fields.put(prefix + field.getKey(), field.getValue());
      addFields(prefix + field.getKey() + ".", field.getValue(), fields);
    }
  }
}
