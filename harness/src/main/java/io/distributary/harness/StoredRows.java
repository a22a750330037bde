package io.distributary.harness;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.distributary.sandbox.Http;
import io.distributary.sandbox.Io;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The rows of a table, key prefix or index by their key's text, as the protocol's JSON.
 *
 * <p>Comparing allows only for how a value is spelled: a null is an absent field, numbers are equal
 * by value, a time's trailing zeros do not count, and a Redis hash holds every value as text.
 *
 * @param byId the rows
 * @param allText whether the values came from a store that has no types
 */
public record StoredRows(NavigableMap<String, JsonNode> byId, boolean allText) {
  /**
   * Starts the id of a row that has no key, and so matches any row with the same values. No key's
   * text does.
   */
  static final String NO_KEY = "\\#";

  private static final int DIFFERENCES_SHOWN = 10;
  private static final int CHARACTERS_SHOWN = 200;
  private static final Pattern TRAILING_ZEROS =
      Pattern.compile("^((?:[\\d-]{10}T)?-?\\d+:\\d\\d:\\d\\d(?:\\.\\d*[1-9])?)\\.?0*(Z?)$");
  private static final Pattern ZERO_DATE =
      Pattern.compile("\\d{4}-(00-\\d\\d|\\d\\d-00)([T ][\\d:.]+Z?)?");
  private static final ObjectReader PARSER =
      Http.JSON.reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** From a JSON object of rows by id: {@code {"7": {"id": 7, "status": "paid"}}}. */
  public static StoredRows parse(String json) {
    NavigableMap<String, JsonNode> byId = new TreeMap<>();
    json(json).forEachEntry(byId::put);
    return new StoredRows(byId, false);
  }

  public int size() {
    return byId.size();
  }

  /** The same rows, with these columns' text read as JSON. */
  public StoredRows withJsonColumns(String... columns) {
    Set<String> names = Set.of(columns);
    return map(
        (name, value) -> names.contains(name) && value.isTextual() ? json(value.asText()) : value);
  }

  /** The same rows with this JSON array sorted, since an aggregate promises no order. */
  public StoredRows withSortedArray(String column) {
    return withJsonColumns(column)
        .map(
            (name, value) ->
                name.equals(column) && value.isArray()
                    ? Http.JSON
                        .createArrayNode()
                        .addAll(
                            value
                                .valueStream()
                                .sorted(Comparator.comparing(JsonNode::toString))
                                .toList())
                    : value);
  }

  /** The same rows as an index holds them. */
  public StoredRows withoutZeroDates() {
    return map(
        (name, value) ->
            value.isTextual() && ZERO_DATE.matcher(value.asText()).matches()
                ? NullNode.getInstance()
                : value);
  }

  /** One line for each row or field in which {@code copy} differs from these rows. */
  public List<String> differences(StoredRows copy) {
    if (!byId.isEmpty() && byId.firstKey().startsWith(NO_KEY)) {
      return differencesWithoutKeys(copy);
    }
    List<String> lines = new ArrayList<>();
    byId.forEach(
        (id, row) -> {
          JsonNode copied = copy.byId.get(id);
          if (copied == null) {
            lines.add("missing " + id + ": " + brief(row));
            return;
          }
          for (String field : copy.fieldsThatDiffer(row, copied)) {
            lines.add(
                "wrong %s.%s: %s, expected %s"
                    .formatted(id, field, brief(copied.path(field)), brief(row.path(field))));
          }
        });
    copy.byId.forEach(
        (id, row) -> {
          if (!byId.containsKey(id)) {
            lines.add("extra " + id + ": " + brief(row));
          }
        });
    return lines;
  }

  /** Throws an {@link AssertionError} that shows the first differences, if there are any. */
  public void requireEqual(StoredRows copy) {
    List<String> lines = differences(copy);
    if (!lines.isEmpty()) {
      throw new AssertionError(
          "%d differences between %d expected and %d copied rows:%n  %s"
              .formatted(
                  lines.size(),
                  size(),
                  copy.size(),
                  String.join(
                      "\n  ", lines.subList(0, Math.min(lines.size(), DIFFERENCES_SHOWN)))));
    }
  }

  static JsonNode json(String text) {
    return Io.get(() -> PARSER.readTree(text));
  }

  /** Pairs each row with one like it in the copy. */
  private List<String> differencesWithoutKeys(StoredRows copy) {
    // Only rows that agree in the fields that have one spelling are compared.
    List<String> plain =
        byId.firstEntry()
            .getValue()
            .propertyStream()
            .map(Map.Entry::getKey)
            .filter(
                field -> byId.values().stream().allMatch(row -> hasOneSpelling(row.path(field))))
            .toList();
    Function<JsonNode, List<String>> outline =
        row ->
            plain.stream()
                .map(field -> isAbsent(row.path(field)) ? "" : row.path(field).asText())
                .toList();
    Map<List<String>, Deque<JsonNode>> unpaired =
        copy.byId.values().stream()
            .collect(Collectors.groupingBy(outline, Collectors.toCollection(ArrayDeque::new)));
    List<String> lines = new ArrayList<>();
    for (JsonNode row : byId.values()) {
      Deque<JsonNode> alike = unpaired.getOrDefault(outline.apply(row), new ArrayDeque<>());
      alike.stream()
          .filter(copied -> copy.fieldsThatDiffer(row, copied).isEmpty())
          .findFirst()
          .ifPresentOrElse(alike::remove, () -> lines.add("missing " + brief(row)));
    }
    unpaired.values().forEach(rows -> rows.forEach(row -> lines.add("extra " + brief(row))));
    return lines;
  }

  private static boolean hasOneSpelling(JsonNode value) {
    return isAbsent(value)
        || (value.isBigDecimal() && value.asText().matches("-?\\d+"))
        || (value.isTextual() && !TRAILING_ZEROS.matcher(value.asText()).matches());
  }

  /** {@code copied} is one of these rows. */
  private List<String> fieldsThatDiffer(JsonNode row, JsonNode copied) {
    Set<String> fields = new TreeSet<>();
    row.fieldNames().forEachRemaining(fields::add);
    copied.fieldNames().forEachRemaining(fields::add);
    return fields.stream()
        .filter(
            field ->
                !same(row.path(field), copied.path(field))
                    && !(allText && sameAsText(row.path(field), copied.path(field))))
        .toList();
  }

  private StoredRows map(BiFunction<String, JsonNode, JsonNode> change) {
    NavigableMap<String, JsonNode> changed = new TreeMap<>();
    for (Map.Entry<String, JsonNode> row : byId.entrySet()) {
      ObjectNode copy = Http.JSON.createObjectNode();
      row.getValue().forEachEntry((name, value) -> copy.set(name, change.apply(name, value)));
      changed.put(row.getKey(), copy);
    }
    return new StoredRows(changed, allText);
  }

  private static boolean same(JsonNode expected, JsonNode actual) {
    if (isAbsent(expected) || isAbsent(actual)) {
      return isAbsent(expected) && isAbsent(actual);
    }
    return expected.equals((a, b) -> sameScalar(a, b) ? 0 : 1, actual);
  }

  private static boolean sameAsText(JsonNode expected, JsonNode actual) {
    try {
      return !expected.isTextual()
          && !isAbsent(expected)
          && actual instanceof TextNode text
          && same(expected, PARSER.readTree(text.asText()));
    } catch (JsonProcessingException notJson) {
      return false;
    }
  }

  private static boolean sameScalar(JsonNode expected, JsonNode actual) {
    if (expected.isNumber() && actual.isNumber()) {
      // A FLOAT or DOUBLE has many spellings, all of which read back as the same bits.
      return switch (expected.numberType()) {
        case FLOAT -> expected.floatValue() == actual.floatValue();
        case DOUBLE -> expected.doubleValue() == actual.doubleValue();
        default -> expected.decimalValue().compareTo(actual.decimalValue()) == 0;
      };
    }
    return expected.equals(actual)
        || (expected.isTextual()
            && actual.isTextual()
            && trimmed(expected).equals(trimmed(actual)));
  }

  private static String trimmed(JsonNode text) {
    return TRAILING_ZEROS.matcher(text.asText()).replaceFirst("$1$2");
  }

  private static boolean isAbsent(JsonNode value) {
    return value.isNull() || value.isMissingNode();
  }

  private static String brief(JsonNode value) {
    String text = value.isMissingNode() ? "nothing" : value.toString();
    return text.length() > CHARACTERS_SHOWN ? text.substring(0, CHARACTERS_SHOWN) + "..." : text;
  }
}
