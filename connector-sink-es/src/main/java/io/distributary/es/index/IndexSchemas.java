package io.distributary.es.index;

import static io.distributary.protocol.BadRecordException.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.es.client.RestJson;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Value;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Creates an index as a schema message gives it, or adds what an existing one lacks. */
public final class IndexSchemas {
  private static final List<List<String>> NARROW_TO_WIDE =
      List.of(
          List.of("byte", "short", "integer", "long"), List.of("half_float", "float", "double"));

  private final Indices indices;
  private final IndexCreator creator;

  public IndexSchemas(IndexCreator creator) {
    this.indices = creator.indices();
    this.creator = creator;
  }

  public void apply(String name, Entity.IndexSchema schema) {
    IndexBody body = IndexBody.of(tree(schema.settings()), tree(schema.mappings()));
    ObjectNode settings = body.settings().deepCopy();
    Index index = indices.describe(name);
    if (index == null) {
      index = creator.forDocuments(name, body);
    }
    // Another task may have won the race to create it, with another schema.
    ObjectNode merged =
        index.mappings().isObject() ? index.mappings().deepCopy() : RestJson.object();
    addMissing("mappings", body.mappings(), merged);
    index.settings().fieldNames().forEachRemaining(settings::remove);
    if (!settings.isEmpty()) {
      indices.putSettings(index, settings);
    }
    if (!merged.equals(index.mappings())) {
      indices.putMappings(index, merged);
    }
  }

  private static JsonNode tree(@Nullable Value value) {
    return value == null ? RestJson.object() : RestJson.tree(value);
  }

  /** The server resets what an update leaves out, so the update is the old mapping and more. */
  private static void addMissing(String owner, JsonNode given, ObjectNode existing) {
    for (Map.Entry<String, JsonNode> entry : given.properties()) {
      String name = entry.getKey();
      JsonNode wanted = entry.getValue();
      JsonNode present = existing.putIfAbsent(name, wanted);
      if (present instanceof ObjectNode inner && !name.equals("_meta")) {
        addMissing(name, wanted, inner);
      } else if (present instanceof ArrayNode templates && name.equals("dynamic_templates")) {
        addMissingTemplates(wanted, templates);
      } else if (present != null && name.equals("type") && !holds(present, wanted)) {
        throw new BadRecordException(
            "the field %s is mapped as %s, and Elasticsearch cannot change it to %s; use a new index"
                .formatted(quote(owner), present.asText(), quote(wanted.asText())));
      }
    }
  }

  private static void addMissingTemplates(JsonNode given, ArrayNode existing) {
    for (JsonNode template : given) {
      if (template.propertyStream().noneMatch(named -> hasTemplate(existing, named.getKey()))) {
        existing.add(template);
      }
    }
  }

  private static boolean hasTemplate(JsonNode templates, String name) {
    return templates.valueStream().anyMatch(template -> template.has(name));
  }

  private static boolean holds(JsonNode present, JsonNode wanted) {
    return present.equals(wanted)
        || NARROW_TO_WIDE.stream()
            .anyMatch(
                types ->
                    types.contains(wanted.asText())
                        && types.indexOf(wanted.asText()) < types.indexOf(present.asText()));
  }
}
