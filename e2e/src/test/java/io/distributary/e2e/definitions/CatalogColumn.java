package io.distributary.e2e.definitions;

import java.util.List;

/** A column as the server lists it. */
record CatalogColumn(String name, String type, String collation, boolean generated, boolean inKey) {
  /** Which values suit a column. */
  enum Kind {
    NUMBER,
    APPROXIMATE,
    DATE,
    TIME,
    TEXT,
    MEMBERS,
    BYTES,
    JSON,
    GEOMETRY,
    ADDRESS
  }

  static List<CatalogColumn> of(SqlSession session, String table) {
    String created = session.query("SHOW CREATE TABLE `" + table + "`").get(0).get(1);
    return session
        .query(
            "SELECT COLUMN_NAME, DATA_TYPE, COLLATION_NAME, EXTRA, COLUMN_KEY"
                + " FROM information_schema.COLUMNS WHERE TABLE_SCHEMA=DATABASE() AND TABLE_NAME='"
                + table
                + "' AND COLUMN_NAME NOT LIKE '\\_distributary%' ORDER BY ORDINAL_POSITION")
        .stream()
        .map(
            row ->
                new CatalogColumn(
                    row.get(0),
                    created.contains("json_valid(`" + row.get(0) + "`)") ? "json" : row.get(1),
                    row.get(2),
                    row.get(3).contains(" GENERATED"),
                    row.get(4).equals("PRI")))
        .toList();
  }

  String quoted() {
    return "`" + name + "`";
  }

  Kind kind() {
    return switch (type.replaceFirst("^(tiny|small|medium|long|big|var)", "")) {
      case "int", "decimal", "bit", "year" -> Kind.NUMBER;
      case "float", "double" -> Kind.APPROXIMATE;
      case "date", "datetime", "timestamp" -> Kind.DATE;
      case "time" -> Kind.TIME;
      case "char", "text" -> Kind.TEXT;
      case "enum", "set" -> Kind.MEMBERS;
      case "binary", "blob" -> Kind.BYTES;
      case "json" -> Kind.JSON;
      case "uuid", "inet6" -> Kind.ADDRESS;
      default -> Kind.GEOMETRY;
    };
  }

  /** SQL for all that is stored; on another kind of server, for all that can be. */
  String stored(boolean sameKindOfServer) {
    String text = "HEX(CONVERT(" + quoted() + " USING utf8mb4))";
    return switch (kind()) {
      case NUMBER -> "CAST(" + quoted() + "+0 AS CHAR)";
      case APPROXIMATE -> "CAST(" + quoted() + "+0e0 AS CHAR)";
      case DATE, TIME, ADDRESS -> "CAST(" + quoted() + " AS CHAR)";
      case MEMBERS -> sameKindOfServer ? "CONCAT(" + quoted() + "+0,' '," + text + ")" : text;
      case TEXT -> sameKindOfServer ? "HEX(" + quoted() + ")" : text;
      case JSON -> "CAST(" + quoted() + " AS CHAR)";
      case BYTES, GEOMETRY -> "HEX(" + quoted() + ")";
    };
  }
}
