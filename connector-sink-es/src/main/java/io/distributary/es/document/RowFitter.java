package io.distributary.es.document;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.distributary.es.index.FieldKind;
import io.distributary.es.index.FieldNames;
import io.distributary.es.index.Index;
import io.distributary.es.index.JsonMappings;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Respells the MySQL values that an index would refuse. It goes by the index's mappings, so it
 * needs no schema message after a restart. A row that needs nothing stays the slice that it was.
 */
final class RowFitter {
  private static final Value ONE = Value.of(1);
  private static final Value ZERO = Value.of(0);
  private static final Set<String> YES = Set.of("1", "t", "true", "y", "yes", "on");
  private static final Set<String> NO = Set.of("0", "f", "false", "n", "no", "off");

  /** Most values of most columns need no look, which their first byte tells. */
  private record Rule(int column, UnaryOperator<Value> respell, boolean takesScalars) {}

  private final Index index;
  private final boolean fromMySql;
  private final Set<String> jsonColumns;
  private List<String> shape = List.of();
  private final List<Rule> rules = new ArrayList<>();
  private boolean renames;

  /** Rows that come from MySQL itself must all be taken; others can be bad records. */
  RowFitter(Index index, boolean fromMySql) {
    this.index = index;
    this.fromMySql = fromMySql;
    this.jsonColumns = JsonMappings.columnsOf(index);
  }

  @SuppressWarnings("ReferenceEquality") // Each description of an index is a new object.
  boolean isFor(Index described, boolean rowsFromMySql) {
    return described == index && rowsFromMySql == fromMySql;
  }

  Row fit(Row row) {
    if (!row.names().equals(shape)) {
      plan(row.names());
    }
    Map<String, Value> changed = renames ? renamed(row) : null;
    for (Rule rule : rules) {
      byte first = row.byteAt(rule.column(), 0);
      if (!rule.takesScalars() && first != '{' && first != '[') {
        continue;
      }
      Value value = row.value(rule.column());
      Value respelled = rule.respell().apply(value);
      if (!respelled.equals(value)) {
        changed = changed == null ? row.toMap() : changed;
        changed.put(FieldNames.of(shape.get(rule.column())), respelled);
      }
    }
    return changed == null
        ? row
        : Row.of(List.copyOf(changed.keySet()), List.copyOf(changed.values()));
  }

  private void plan(List<String> names) {
    shape = names;
    rules.clear();
    renames = false;
    for (int column = 0; column < names.size(); column++) {
      String name = FieldNames.of(names.get(column));
      renames |= !name.equals(names.get(column));
      JsonNode field = index.fields().getOrDefault(name, MissingNode.getInstance());
      FieldKind kind = FieldKind.markedOn(field);
      UnaryOperator<Value> respell = kind == FieldKind.JSON ? null : ruleFor(field, kind);
      if (respell != null) {
        rules.add(new Rule(column, respell, true));
      } else if (fromMySql || kind == FieldKind.JSON || jsonColumns.contains(name)) {
        JsonFitter json = new JsonFitter(index, name);
        rules.add(new Rule(column, json::fit, json.changesScalars()));
      }
    }
  }

  private @Nullable UnaryOperator<Value> ruleFor(JsonNode field, @Nullable FieldKind kind) {
    return switch (kind == null ? field.path("type").asText() : kind.type()) {
      // A field of ours that has another type passes over what it cannot take.
      case "date", "date_nanos" -> new DateFitter(field, fromMySql && kind == null)::fit;
      case "long", "integer", "short", "byte", "unsigned_long" -> RowFitter::number;
      case "boolean" -> RowFitter::truth;
      case "geo_point" -> GeometryFitter::point;
      case "geo_shape", "point", "shape", "xy_point", "xy_shape" -> GeometryFitter::shape;
      default -> null;
    };
  }

  private static Map<String, Value> renamed(Row row) {
    Map<String, Value> fields = new LinkedHashMap<>();
    row.toMap().forEach((column, value) -> fields.put(FieldNames.of(column), value));
    return fields;
  }

  private static Value number(Value value) {
    if (value.kind() != Value.Kind.BOOLEAN) {
      return value;
    }
    return value.isTrue() ? ONE : ZERO;
  }

  /** As MySQL takes a number, and as flags in an ENUM or CHAR are commonly spelled. */
  private static Value truth(Value value) {
    if (value.kind() == Value.Kind.NUMBER) {
      return Value.of(value.number().signum() != 0);
    }
    String word =
        value.kind() == Value.Kind.STRING ? value.text().strip().toLowerCase(Locale.ROOT) : "";
    return YES.contains(word) || NO.contains(word) ? Value.of(YES.contains(word)) : value;
  }
}
