package io.distributary.es.index;

import static java.util.Comparator.comparingLong;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.protocol.BadRecordException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * An index as the cluster describes it; for an alias, the index that takes its writes.
 *
 * @param name the index's own
 * @param identity the UUID of the oldest index behind the name, which a rollover keeps
 * @param settings by their full, dotted names
 * @param fields each mapped field and object, by its full, dotted name
 * @param askedFor the name that led here
 * @param aliases the definition of each of its aliases
 * @param hasSiblings whether the alias leads to other indices too
 */
public record Index(
    String name,
    String identity,
    JsonNode settings,
    JsonNode mappings,
    Map<String, JsonNode> fields,
    String askedFor,
    JsonNode aliases,
    boolean hasSiblings) {
  /** The index version, of Elasticsearch 9.2, from which a read leaves vectors out by default. */
  private static final int VECTORS_LEFT_OUT_SINCE = 9_035_000;

  private static final int FIRST_OPENSEARCH_VERSION = 1 << 27;

  /** From the descriptions of the index itself and of all that its name leads to. */
  static Index of(String askedFor, String name, JsonNode description, List<JsonNode> members) {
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
        askedFor,
        description.path("aliases"),
        members.size() > 1);
  }

  /**
   * Whether a dot in a name is only a character, so that a field takes objects and scalars alike.
   */
  public boolean isFlat() {
    return mappings.path("subobjects").asText().equals("false");
  }

  /** The definition of the alias that led here; missing if the name was the index's own. */
  public JsonNode alias() {
    return aliases.path(askedFor);
  }

  /** Whether a field's mapping is that of an object, nested or not. */
  public static boolean holdsObjects(JsonNode field) {
    String type = field.path("type").asText("object");
    return type.equals("object") || type.equals("nested");
  }

  /** Whether the alias is set up to gain indices, with the newest taking its writes. */
  boolean canRollOver() {
    return hasSiblings || alias().path("is_write_index").asBoolean();
  }

  /** Whether {@code _source} comes without its vectors, unless a read asks for them. */
  public boolean leavesOutVectors() {
    int created = settings.path("index.version.created").asInt();
    return created >= VECTORS_LEFT_OUT_SINCE && created < FIRST_OPENSEARCH_VERSION;
  }

  /** Whether the mappings keep every field in {@code _source}. */
  public boolean keepsWholeSource() {
    JsonNode source = mappings.path("_source");
    return source.path("enabled").asBoolean(true)
        && source.path("includes").isEmpty()
        && source.path("excludes").isEmpty();
  }

  /** Throws unless a dataset, which has one document for each row, can be kept under this name. */
  public void requireFitForDataset(String askedFor) {
    if (hasSiblings) {
      throw new ConnectException(
          BadRecordException.quote(askedFor)
              + " leads to several indices, so old versions of the dataset's rows would stay"
              + " visible; give the alias one index, or name an index in target.format");
    }
  }

  private static void addFields(String prefix, JsonNode object, Map<String, JsonNode> fields) {
    for (Map.Entry<String, JsonNode> field : object.path("properties").properties()) {
      fields.put(prefix + field.getKey(), field.getValue());
      addFields(prefix + field.getKey() + ".", field.getValue(), fields);
    }
  }
}
