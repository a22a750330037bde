package io.distributary.es.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.es.client.RestJson;
import io.distributary.protocol.ColumnType;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a column is mapped. Each kind takes the widest type of its family, so that widening a column
 * changes nothing, and only types that every build of Elasticsearch has.
 */
public enum FieldKind {
  INTEGER("long", false),
  /** Values past a long are found through the exact subfield alone. */
  UNSIGNED("long", true),
  NUMBER("double", false),
  PRECISE_NUMBER("double", true),
  DATE("date", false),
  /** A date field keeps milliseconds; date_nanos would keep only the years 1970 to 2262. */
  PRECISE_DATE("date", true),
  KEYWORD("keyword", false),
  TEXT("text", false),
  /** See {@link JsonMappings}. */
  JSON("text", false);

  /** The entry in a field's {@code meta} that says that we mapped it, and as what. */
  static final String MARK = "distributary";

  private static final int DIGITS_OF_A_DOUBLE = 15;
  private static final int LONGEST_KEYWORD = 1024;

  private final String type;
  private final boolean needsExact;

  FieldKind(String type, boolean needsExact) {
    this.type = type;
    this.needsExact = needsExact;
  }

  static FieldKind of(ColumnType column) {
    return switch (column.family()) {
      case INTEGER -> column.unsigned() && column.name().equals("bigint") ? UNSIGNED : INTEGER;
      case BIT -> column.length() >= Long.SIZE ? UNSIGNED : INTEGER;
      case YEAR -> INTEGER;
      case DECIMAL -> column.length() > DIGITS_OF_A_DOUBLE ? PRECISE_NUMBER : NUMBER;
      case FLOAT, DOUBLE -> NUMBER;
      case DATE, DATETIME, TIMESTAMP -> column.length() > 3 ? PRECISE_DATE : DATE;
      case TIME, BINARY, SPATIAL, ENUM, ADDRESS -> KEYWORD;
      case TEXT, SET -> TEXT;
      case JSON -> JSON;
    };
  }

  /** The kind of the column that a field now holds; null if someone else mapped the field. */
  public static @Nullable FieldKind markedOn(JsonNode field) {
    String mark = field.path("meta").path(MARK).asText();
    for (FieldKind kind : values()) {
      if (kind.mark().equals(mark)) {
        return kind;
      }
    }
    return null;
  }

  public String type() {
    return type;
  }

  String mark() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The mapping of a new field. */
  ObjectNode mapping() {
    ObjectNode field = bare();
    field.putObject("meta").put(MARK, mark());
    if (this == UNSIGNED) {
      field.put("ignore_malformed", true);
    }
    addSubfields(field);
    return field;
  }

  /**
   * The mapping of a field whose column has changed to this kind. A field's type cannot change, so
   * it passes over what it cannot take, and a subfield of the new type makes that searchable.
   */
  ObjectNode adapt(JsonNode existing) {
    ObjectNode field = existing.deepCopy();
    field.withObjectProperty("meta").put(MARK, mark());
    if (!field.path("type").asText().equals(type)) {
      tolerate(field);
      field.withObjectProperty("fields").putIfAbsent("as_" + type, tolerate(bare()));
    } else if (this == UNSIGNED) {
      tolerate(field);
    }
    // A key inside the column may already have the name of a subfield.
    if (this != JSON) {
      addSubfields(field);
    }
    return field;
  }

  private ObjectNode bare() {
    ObjectNode field = RestJson.object().put("type", type);
    return this == KEYWORD ? field.put("ignore_above", LONGEST_KEYWORD) : field;
  }

  private void addSubfields(ObjectNode field) {
    if (needsExact) {
      field.withObjectProperty("fields").putIfAbsent("exact", KEYWORD.bare());
    } else if (this == TEXT || this == JSON) {
      // As dynamic mapping has it, so that queries are the same with and without a schema.
      field
          .withObjectProperty("fields")
          .putIfAbsent("keyword", KEYWORD.bare().put("ignore_above", 256));
    }
  }

  private static ObjectNode tolerate(ObjectNode field) {
    return switch (field.path("type").asText()) {
      // Coerced, 12.5 would be found as 12.
      case "long" -> field.put("ignore_malformed", true).put("coerce", false);
      case "double", "date" -> field.put("ignore_malformed", true);
      default -> field;
    };
  }
}
