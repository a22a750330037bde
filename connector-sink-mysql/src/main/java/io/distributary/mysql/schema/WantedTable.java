package io.distributary.mysql.schema;

import static io.distributary.protocol.BadRecordException.quote;
import static java.util.stream.Collectors.joining;

import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.TableName;
import io.distributary.jdbc.type.Capacity;
import io.distributary.jdbc.type.Widening;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.protocol.Entity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** The table that a schema message asks for, in types that this server takes. */
final class WantedTable {
  private static final int BYTES_OF_OTHER_KEY_PARTS = 32;
  private static final int MOST_COLUMNS = 1_017;
  private static final int BITS_OF_A_FLOAT = 24;

  /** One column. {@code declared} is the schema's type, and {@code type} the one to create. */
  record Wanted(String name, ColumnType declared, ColumnType type, boolean nullable, boolean key) {}

  private final ServerInfo server;
  private final List<String> key;
  private final List<Wanted> columns = new ArrayList<>();

  WantedTable(Entity.TableSchema schema, ServerInfo server) {
    this.server = server;
    this.key = schema.key();
    if (schema.columns().size() > MOST_COLUMNS) {
      throw new BadRecordException("a table has at most " + MOST_COLUMNS + " columns");
    }
    Map<String, ColumnType> declared = new LinkedHashMap<>();
    schema.columns().forEach(column -> declared.put(column.name(), parse(column)));
    Map<String, ColumnType> keyTypes = keyTypes(declared);
    for (Entity.Column column : schema.columns()) {
      ColumnType type = Objects.requireNonNull(declared.get(column.name()));
      ColumnType keyType = keyTypes.get(column.name());
      columns.add(
          new Wanted(
              column.name(),
              type,
              keyType == null ? portable(type) : keyType,
              column.nullable(),
              keyType != null));
    }
  }

  /** Tells all different texts apart: letter case, accents and final spaces. */
  static String exactCollation(ServerInfo server) {
    return "CHARACTER SET utf8mb4 COLLATE " + exactCollationName(server);
  }

  static String exactCollationName(ServerInfo server) {
    return server.mariaDb() ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin";
  }

  static String create(TableName name, String body, String comment) {
    return "CREATE TABLE IF NOT EXISTS %s (%s) ENGINE=InnoDB ROW_FORMAT=DYNAMIC"
            .formatted(name.quoted(), body)
        + " DEFAULT CHARSET=utf8mb4 "
        + comment(comment);
  }

  /** DDL takes no hexadecimal literal here. The session reads backslashes as escapes. */
  static String comment(String text) {
    return "COMMENT='" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }

  List<Wanted> columns() {
    return columns;
  }

  List<String> key() {
    return key;
  }

  /** With {@code offRow}, text goes into types that do not count against the row's size. */
  String body(boolean offRow) {
    return columns.stream()
            .map(column -> definition(column, column.type(), offRow))
            .collect(joining(", "))
        + ", "
        + primaryKey();
  }

  String primaryKey() {
    return "PRIMARY KEY (" + Sql.quoteAll(key) + ")";
  }

  String definition(Wanted column, ColumnType type, boolean offRow) {
    String start = Sql.quote(column.name()) + " ";
    if (!column.key()) {
      return start + (offRow ? Widening.offRow(type) : type).sql() + characters(type) + " NULL";
    }
    return start
        + type.sql()
        + (type.family() == Family.TEXT ? " " + exactCollation(server) : characters(type))
        + " NOT NULL"
        // Without a default, an older MariaDB sets the first TIMESTAMP at every update.
        + (type.family() == Family.TIMESTAMP && server.mariaDb() ? " DEFAULT 0" : "");
  }

  private static String characters(ColumnType type) {
    boolean plainMembers =
        type.members().stream().allMatch(member -> member.chars().allMatch(c -> c < 128))
            && type.members().stream().map(m -> m.toLowerCase(Locale.ROOT)).distinct().count()
                == type.members().size();
    if (!plainMembers) {
      return " CHARACTER SET utf8mb4 COLLATE utf8mb4_bin";
    }
    return type.family() == Family.TEXT || !type.members().isEmpty()
        ? " CHARACTER SET utf8mb4"
        : "";
  }

  static ColumnType parse(Entity.Column column) {
    try {
      ColumnType type = ColumnType.parse(column.type());
      if (type.name().startsWith("var") && type.length() == ColumnType.UNSPECIFIED) {
        throw new IllegalArgumentException("needs a length, as in varchar(255)");
      }
      // FLOAT(p) names a precision in bits.
      return type.family() == Family.FLOAT && type.scale() < 0 && type.length() > BITS_OF_A_FLOAT
          ? ColumnType.parse("double")
          : type;
    } catch (IllegalArgumentException e) {
      throw new BadRecordException(
          "the type "
              + quote(column.type())
              + " of "
              + quote(column.name())
              + " "
              + e.getMessage());
    }
  }

  ColumnType portable(ColumnType type) {
    if (type.name().equals("vector")) {
      return ColumnType.parse("blob");
    }
    return type.family() == Family.ADDRESS && !server.mariaDb()
        ? ColumnType.parse("varchar(45)")
        : type;
  }

  /** Short strings keep their length; the others share what the index has left. */
  private Map<String, ColumnType> keyTypes(Map<String, ColumnType> declared) {
    Map<String, ColumnType> types = new LinkedHashMap<>();
    key.forEach(name -> types.put(name, portable(Objects.requireNonNull(declared.get(name)))));
    List<Map.Entry<String, ColumnType>> strings = new ArrayList<>();
    long left = IndexParts.ENTRY_BYTES;
    for (Map.Entry<String, ColumnType> part : types.entrySet()) {
      switch (part.getValue().family()) {
        case TEXT, BINARY -> strings.add(part);
        case JSON, SPATIAL ->
            throw new BadRecordException("the type of " + quote(part.getKey()) + " is no key type");
        default -> left -= BYTES_OF_OTHER_KEY_PARTS;
      }
    }
    strings.sort(Comparator.comparingLong(part -> Capacity.inBytes(part.getValue())));
    for (int i = 0; i < strings.size(); i++) {
      ColumnType type = strings.get(i).getValue();
      int width = type.family() == Family.TEXT ? 4 : 1;
      long length = Math.min(Capacity.of(type), left / (strings.size() - i) / width);
      left -= length * width;
      String name = width == 4 ? "varchar" : type.name().equals("binary") ? "binary" : "varbinary";
      strings.get(i).setValue(ColumnType.parse(name + "(" + length + ")"));
    }
    return types;
  }
}
