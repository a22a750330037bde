package io.distributary.es.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.es.client.RestJson;
import java.util.HashMap;
import java.util.Map;

/** Adds to an index's mappings. Neither a wide table nor JSON may run into the limit on fields. */
public record FieldAdditions(Indices indices, Index index) {
  private static final String FIELD_LIMIT = "index.mapping.total_fields.limit";
  private static final int DEFAULT_FIELD_LIMIT = 1000;

  public void put(ObjectNode change) {
    Map<String, JsonNode> fields = new HashMap<>(index.fields());
    change.path("properties").forEachEntry(fields::put);
    int needed = fields.values().stream().mapToInt(field -> 1 + field.path("fields").size()).sum();
    if (needed > index.settings().path(FIELD_LIMIT).asInt(DEFAULT_FIELD_LIMIT)) {
      indices.putSettings(index, RestJson.object().put(FIELD_LIMIT, needed + DEFAULT_FIELD_LIMIT));
    }
    // The server resets what an update leaves out.
    indices.putMappings(index, index.isFlat() ? change.put("subobjects", false) : change);
  }
}
