package io.distributary.es.index;

import static io.distributary.protocol.BadRecordException.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.base.Globs;
import io.distributary.es.client.RestJson;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.Entity;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes an index take a MySQL table's rows. A field that someone else mapped is left alone. */
public final class TableMappings {
  private static final Logger LOG = LoggerFactory.getLogger(TableMappings.class);

  private final IndexCreator creator;

  public TableMappings(IndexCreator creator) {
    this.creator = creator;
  }

  /**
   * Rows that come from MySQL itself must all be taken; others can be bad records. Returns whether
   * a column has a type that only a new index could give its field.
   */
  public boolean apply(String name, Entity.TableSchema schema, boolean fromMySql) {
    Map<String, FieldKind> columns = kinds(schema);
    Index index = creator.forTable(name);
    Set<String> withTemplates = JsonMappings.columnsOf(index);
    ObjectNode change = RestJson.object();
    ObjectNode fields = change.putObject("properties");
    List<String> jsonColumns = new ArrayList<>();
    boolean outgrown = false;
    for (Map.Entry<String, FieldKind> entry : columns.entrySet()) {
      String column = entry.getKey();
      FieldKind kind = entry.getValue();
      JsonNode existing = index.fields().get(column);
      boolean isNewJson = kind == FieldKind.JSON && !withTemplates.contains(column);
      if (existing != null) {
        if (hasChanged(existing, kind)) {
          fields.set(column, kind.adapt(existing));
          warnOfOldType(name, column, existing, kind);
        }
        outgrown |= isOutgrown(existing, kind, withTemplates.contains(column));
      } else if ((kind != FieldKind.JSON || isNewJson)
          && !isMappedOtherwise(index, column, kind, columns)) {
        if (isNewJson && mapsNewFields(index)) {
          jsonColumns.add(column);
          continue;
        }
        ObjectNode field = kind.mapping();
        if (fromMySql && kind.type().equals("date")) {
          // MySQL can be set to store 30 February.
          field.put("ignore_malformed", true);
        }
        fields.set(column, field);
      }
      if (isNewJson && fields.has(column) && index.isFlat() && mapsNewFields(index)) {
        jsonColumns.add(column);
      }
    }
    if (!jsonColumns.isEmpty()) {
      change.set(JsonMappings.TEMPLATES, JsonMappings.withTemplatesFor(jsonColumns, index));
    }
    if (!fields.isEmpty() || !jsonColumns.isEmpty()) {
      new FieldAdditions(creator.indices(), index).put(change);
    }
    return outgrown;
  }

  /** Whether the keys inside JSON can get fields, without running into the limit on those. */
  private boolean mapsNewFields(Index index) {
    return index.mappings().path("dynamic").asText("true").equals("true")
        && (!index.isFlat() || creator.skipsFieldsPastLimit(index));
  }

  private static boolean isOutgrown(JsonNode field, FieldKind kind, boolean wasJson) {
    FieldKind marked = FieldKind.markedOn(field);
    if (marked == null) {
      return wasJson && kind != FieldKind.JSON && Index.holdsObjects(field);
    }
    return kind == FieldKind.JSON
        ? marked != kind || field.path("fields").has("as_text")
        : !field.path("type").asText().equals(kind.type());
  }

  private static Map<String, FieldKind> kinds(Entity.TableSchema schema) {
    Map<String, FieldKind> kinds = new LinkedHashMap<>();
    for (Entity.Column column : schema.columns()) {
      try {
        kinds.put(FieldNames.of(column.name()), FieldKind.of(ColumnType.parse(column.type())));
      } catch (IllegalArgumentException e) {
        throw new BadRecordException(
            "the type of the column " + quote(column.name()) + " " + e.getMessage());
      }
    }
    return kinds;
  }

  private static boolean hasChanged(JsonNode field, FieldKind kind) {
    FieldKind marked = FieldKind.markedOn(field);
    return marked != null && marked != kind;
  }

  private static void warnOfOldType(String index, String column, JsonNode field, FieldKind kind) {
    String old = field.path("type").asText();
    if (!old.equals(kind.type())) {
      LOG.warn(
          "The column {} has changed type, but the index {} must keep it as {}. Until it is rebuilt,"
              + " search the subfield as_{}.",
          quote(column),
          quote(index),
          old,
          kind.type());
    }
  }

  /** Whether the user has mapped the column's inner fields, or has a dynamic template for it. */
  private static boolean isMappedOtherwise(
      Index index, String column, FieldKind kind, Map<String, FieldKind> columns) {
    if (kind == FieldKind.JSON) {
      return index.fields().keySet().stream()
          .anyMatch(field -> field.startsWith(column + ".") && !columns.containsKey(field));
    }
    for (JsonNode named : index.mappings().path(JsonMappings.TEMPLATES)) {
      for (Map.Entry<String, JsonNode> template : named.properties()) {
        if (!JsonMappings.isOwn(named) && covers(template.getValue(), column, kind)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean covers(JsonNode template, String column, FieldKind kind) {
    String detected = kind == FieldKind.KEYWORD || kind == FieldKind.TEXT ? "string" : kind.type();
    return !template.has("match_pattern")
        && matches(template.path("match_mapping_type"), detected, true)
        && matches(template.path("match"), column, true)
        && matches(template.path("path_match"), column, true)
        && !matches(template.path("unmatch_mapping_type"), detected, false)
        && !matches(template.path("unmatch"), column, false)
        && !matches(template.path("path_unmatch"), column, false);
  }

  private static boolean matches(JsonNode patterns, String text, boolean ifAbsent) {
    if (patterns.isMissingNode()) {
      return ifAbsent;
    }
    List<String> globs =
        patterns.isArray()
            ? patterns.valueStream().map(JsonNode::asText).toList()
            : List.of(patterns.asText());
    return Globs.exactCase(globs).matches(text);
  }
}
