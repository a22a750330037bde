package io.distributary.es.index;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.base.SettingException;
import io.distributary.es.client.RestJson;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What an index is created with. Neither part is ever changed.
 *
 * @param settings by their full, dotted names
 */
public record IndexBody(ObjectNode settings, ObjectNode mappings) {
  public static final String SETTING = "es.index.body";
  public static final IndexBody EMPTY = new IndexBody(RestJson.object(), RestJson.object());

  /** What describes one index alone, and cannot be given to another. */
  private static final Pattern OWN_SETTING =
      Pattern.compile(
          "index\\.(uuid|creation_date|provided_name|verified_.*|history\\.uuid"
              + "|(version|blocks|resize|shrink|remote_store|routing\\.allocation\\.initial_recovery)\\..*)");

  /** From a request's parts, either of which may be missing. */
  static IndexBody of(JsonNode settings, JsonNode mappings) {
    ObjectNode flat = RestJson.object();
    flatten("", settings, flat);
    return new IndexBody(
        flat, mappings instanceof ObjectNode given ? given.deepCopy() : RestJson.object());
  }

  static IndexBody parse(String text) {
    JsonNode json;
    try {
      json = RestJson.parse(text);
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      throw new SettingException(
          SETTING,
          "is not JSON%s: %s. In a properties file, end each line but the last with a backslash"
              .formatted(
                  at == null ? "" : " at character " + at.getCharOffset(), e.getOriginalMessage()));
    }
    if (!json.isObject()
        || !json.propertyStream()
            .allMatch(
                part ->
                    Set.of("mappings", "settings").contains(part.getKey())
                        && part.getValue().isObject())) {
      throw new SettingException(
          SETTING,
          "takes only the objects mappings and settings, as in"
              + " {\"mappings\": {\"properties\": {...}}, \"settings\": {...}}");
    }
    // It may be an edited copy of what the cluster shows for an index of ours.
    IndexBody body = of(json.path("settings"), json.path("mappings"));
    body.dropOwnSettings();
    body.mappings.findParents(FieldKind.MARK).forEach(IndexBody::unmark);
    return body;
  }

  /** An index's settings, and those of its mappings that the sink did not make. */
  public static IndexBody usersPartOf(Index index) {
    IndexBody body = of(index.settings(), index.mappings());
    body.dropOwnSettings();
    Set<String> jsonColumns = JsonMappings.columnsOf(index);
    if (body.mappings.get("properties") instanceof ObjectNode fields) {
      fields
          .properties()
          .removeIf(
              field ->
                  FieldKind.markedOn(field.getValue()) != null
                      || JsonMappings.covers(jsonColumns, field.getKey()));
    }
    if (body.mappings.get(JsonMappings.TEMPLATES) instanceof ArrayNode templates) {
      templates.removeIf(JsonMappings::isOwn);
    }
    return body;
  }

  public JsonNode json() {
    return RestJson.object().setAll(Map.of("settings", settings, "mappings", mappings));
  }

  /** Whether the user leaves open how dots and objects are read, and maps no object. */
  boolean canBeFlat() {
    return !mappings.path("subobjects").asBoolean(false)
        && mappings.path("properties").valueStream().noneMatch(Index::holdsObjects);
  }

  private void dropOwnSettings() {
    settings.properties().removeIf(setting -> OWN_SETTING.matcher(setting.getKey()).matches());
  }

  private static void unmark(JsonNode meta) {
    if (meta.path(FieldKind.MARK).isTextual()) {
      ((ObjectNode) meta).remove(FieldKind.MARK);
    }
  }

  /** Settings may be nested or dotted, and with or without "index". */
  private static void flatten(String prefix, JsonNode settings, ObjectNode flat) {
    for (Map.Entry<String, JsonNode> setting : settings.properties()) {
      String name = prefix + setting.getKey();
      if (setting.getValue().isObject()) {
        flatten(name + ".", setting.getValue(), flat);
      } else if (!setting.getValue().isNull()) {
        flat.set(name.startsWith("index.") ? name : "index." + name, setting.getValue());
      }
    }
  }
}
