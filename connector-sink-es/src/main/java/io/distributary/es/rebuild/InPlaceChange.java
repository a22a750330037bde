package io.distributary.es.rebuild;

import static io.distributary.protocol.BadRecordException.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.base.SettingException;
import io.distributary.es.index.FieldAdditions;
import io.distributary.es.index.Index;
import io.distributary.es.index.IndexBody;
import io.distributary.es.index.IndexLayout;
import io.distributary.es.index.Indices;
import io.distributary.es.index.JsonMappings;
import io.distributary.protocol.BadRecordException;
import io.distributary.sink.config.NameTemplate;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Brings an index that cannot be rebuilt into line with changed settings, or refuses them. */
record InPlaceChange(Indices indices, Index index, IndexLayout wanted) {
  private static final String REMEDY =
      ". That needs a new index, which the sink builds only from datasets that alone own the old"
          + " one. Undo the change, or name another index in target.format";

  void apply(String fromShape, BooleanSupplier isEmpty) {
    NameTemplate before = IndexLayout.ofShape(fromShape).routing();
    // Documents that another program has routed are taken to be routed as the setting says.
    boolean takesOver = before == null && index.mappings().at("/_routing/required").asBoolean();
    if (!Objects.equals(before, wanted.routing()) && !takesOver && !isEmpty.getAsBoolean()) {
      throw new SettingException(
          IndexLayout.ROUTING,
          "has changed, so the documents of "
              + quote(index.askedFor())
              + " would exist twice"
              + REMEDY);
    }
    IndexBody body = wanted.body();
    try {
      if (body != null) {
        putSettings(body.settings().deepCopy());
        putMappings(body.mappings().deepCopy());
      }
    } catch (BadRecordException e) {
      throw new SettingException(IndexBody.SETTING, e.getMessage() + REMEDY);
    }
  }

  private void putSettings(ObjectNode settings) {
    // The cluster shows each value as a string.
    settings
        .properties()
        .removeIf(its -> texts(its.getValue()).equals(texts(index.settings().path(its.getKey()))));
    if (!settings.isEmpty()) {
      indices.putSettings(index, settings);
    }
  }

  private static List<String> texts(JsonNode value) {
    return (value.isArray() ? value.valueStream() : Stream.of(value))
        .map(JsonNode::asText)
        .toList();
  }

  private void putMappings(ObjectNode mappings) {
    if (mappings.get("dynamic_templates") instanceof ArrayNode templates) {
      index
          .mappings()
          .path("dynamic_templates")
          .valueStream()
          .filter(JsonMappings::isOwn)
          .forEach(templates::add);
    }
    if (!mappings.isEmpty()) {
      new FieldAdditions(indices, index).put(mappings);
    }
  }
}
