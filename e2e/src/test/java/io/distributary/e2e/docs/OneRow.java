package io.distributary.e2e.docs;

import java.util.List;
import java.util.Map;

/** One row in each input format, with the schema from which a sink can make its table. */
final class OneRow {
  static final String ROW = "{\"id\": 7, \"status\": \"paid\"}";

  private static final String COLUMNS =
      """
      "type": "struct", "fields": [{"field": "id", "type": "int64"}, {"field": "status", "type": "string"}]""";
  private static final String KEY =
      """
      {"schema": {"type": "struct", "fields": [{"field": "id", "type": "int64"}]}, "payload": {"id": 7}}""";
  private static final String EVENT =
      """
      {"schema": {"type": "struct", "fields": [{"field": "after", %s}, {"field": "op", "type": "string"},
         {"field": "source", "type": "struct", "fields": [{"field": "db", "type": "string"}, {"field": "table", "type": "string"}]}]},
       "payload": {"after": %s, "op": "c", "source": {"db": "shop", "table": "%s"}}}""";
  private static final String SCHEMA =
      """
      {"location": {"store": "mysql", "db": "shop", "table": "%s"}, "action": "schema",
       "entity": {"columns": [{"name": "id", "type": "bigint"}, {"name": "status", "type": "text"}], "key": ["id"]}}""";
  private static final String PUT =
      """
      {"location": {"store": "mysql", "db": "shop", "table": "%s", "key": {"id": 7}}, "action": "put", "entity": %s}""";

  private OneRow() {}

  /** Keys and values. */
  static List<Map.Entry<String, String>> records(String format, String table) {
    return switch (format) {
      case "debezium" -> List.of(Map.entry(KEY, EVENT.formatted(COLUMNS, ROW, table)));
      case "rows" ->
          List.of(Map.entry(KEY, "{\"schema\": {" + COLUMNS + "}, \"payload\": " + ROW + "}"));
      default ->
          List.of(
              Map.entry("7", SCHEMA.formatted(table)), Map.entry("7", PUT.formatted(table, ROW)));
    };
  }
}
