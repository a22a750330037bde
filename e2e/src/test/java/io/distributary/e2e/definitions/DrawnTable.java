package io.distributary.e2e.definitions;

import static io.distributary.e2e.definitions.DrawnValues.list;
import static java.util.stream.Collectors.joining;

import io.distributary.e2e.definitions.CatalogColumn.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A source table with a random definition, rows and ALTERs. What the server refuses is redrawn. */
final class DrawnTable {
  private static final List<String> SCALARS =
      list(
          "TINYINT ¦ TINYINT(1) ¦ INT ¦ INT UNSIGNED ¦ INT(6) ZEROFILL ¦ BIGINT ¦ BIGINT UNSIGNED"
              + " ¦ DECIMAL(6,2) ¦ DECIMAL(65,30) ¦ BIT(9) ¦ YEAR ¦ DATE ¦ DATE ¦ DATETIME"
              + " ¦ DATETIME(6) ¦ TIMESTAMP ¦ TIMESTAMP(3) ¦ TIME ¦ TIME(6) ¦ BINARY(3)"
              + " ¦ VARBINARY(40) ¦ ENUM('new','paid') ¦ ENUM('NEW','PAID') ¦ ENUM('paid','1','é','new')"
              + " ¦ SET('new','paid','1') ¦ SET('paid','new') ¦ UUID ¦ INET6");
  private static final List<String> OTHERS =
      list(
          "FLOAT ¦ FLOAT(7,4) ¦ DOUBLE ¦ DOUBLE(12,3) ¦ BLOB ¦ TINYBLOB ¦ JSON ¦ JSON ¦ POINT ¦ GEOMETRY"
              + " ¦ ENUM('','new')");
  private static final List<String> TEXTS =
      list(
          "CHAR(2) ¦ CHAR(40) ¦ VARCHAR(3) ¦ VARCHAR(20) ¦ VARCHAR(20) ¦ VARCHAR(255) ¦ VARCHAR(768)"
              + " ¦ VARCHAR(3000) ¦ TINYTEXT ¦ TEXT ¦ MEDIUMTEXT");
  private static final List<String> COLLATIONS =
      list(
          "utf8mb4_general_ci ¦ utf8mb4_unicode_ci ¦ utf8mb4_bin ¦ utf8mb4_swedish_ci"
              + " ¦ utf8mb3_general_ci ¦ utf8mb3_bin ¦ latin1_swedish_ci ¦ latin1_general_cs"
              + " ¦ latin1_german2_ci ¦ utf16_general_ci ¦ ucs2_bin");
  private static final List<String> LOSSY =
      list("ascii_general_ci ¦ cp1251_general_ci ¦ sjis_japanese_ci ¦ cp932_japanese_ci");
  private static final List<String> OF_MARIADB =
      list("utf8mb4_uca1400_nopad_ai_ci ¦ utf8mb4_uca1400_nopad_as_cs ¦ utf8mb4_nopad_bin");
  private static final List<String> OF_MYSQL =
      list("utf8mb4_0900_ai_ci ¦ utf8mb4_0900_as_cs ¦ utf8mb4_0900_bin ¦ utf8mb4_es_0900_ai_ci");
  private static final List<String> DEFAULTS =
      list(
          "0 ¦ 7 ¦ -1.5 ¦ 1.2345678 ¦ '' ¦ 'a' ¦ 'new' ¦ 'it''s' ¦ '😀' ¦ x'ff' ¦ '2025-02-31'"
              + " ¦ '0000-00-00' ¦ CURRENT_TIMESTAMP ¦ CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP"
              + " ¦ (1+2) ¦ (CONCAT('a','b'))");
  private static final List<String> GENERATED =
      list(
          "INT AS (%s+1) ¦ INT AS (100 DIV %s) ¦ TINYINT AS (LENGTH(%s)*50) ¦ DATE AS (DATE(%s))"
              + " ¦ VARCHAR(4) AS (CONCAT(LEFT(HEX(%s),5),'é'))");
  private static final int MOST_DRAWS = 200;

  final String name;

  /** The DDL that the server took, to show beside a failure. */
  final List<String> history = new ArrayList<>();

  private final SqlSession source;
  private final Random random;
  private final DrawnValues values;
  private final boolean keepsKinds;
  private final List<String> indexes = new ArrayList<>();
  private int names;

  /**
   * With {@code keepsKinds}, ALTERs are those that a copy of several partitions follows: none
   * changes the key's columns or a column's kind of values, or converts to codes that Unicode
   * lacks.
   */
  DrawnTable(SqlSession source, String name, long seed, boolean keepsKinds) {
    this.keepsKinds = keepsKinds;
    this.source = source;
    this.name = name;
    this.random = new Random(seed);
    this.values = new DrawnValues(random);
    runDdl(random.nextInt(10) == 0 ? this::wideTable : this::table);
    for (int i = random.nextInt(4); i > 0; i--) {
      runDdl(() -> "ALTER TABLE " + name + " " + (random.nextInt(3) == 0 ? generated() : index()));
    }
  }

  void write(int statements) {
    List<CatalogColumn> columns =
        CatalogColumn.of(source, name).stream().filter(column -> !column.generated()).toList();
    for (int i = 0; i < statements; i++) {
      CatalogColumn one = values.pick(columns);
      String some = " ORDER BY CRC32(CONCAT_WS('',%s,%s)) LIMIT 2".formatted(one.stored(true), i);
      source.attempt(
          switch (random.nextInt(8)) {
            case 0 -> "DELETE FROM " + name + some;
            case 1, 2 ->
                "UPDATE IGNORE %s SET %s=%s%s"
                    .formatted(name, one.quoted(), values.any(one.kind()), some);
            default -> insert(columns);
          });
    }
  }

  void alter() {
    runDdl(() -> "ALTER TABLE " + name + " " + alteration());
  }

  private String insert(List<CatalogColumn> all) {
    List<CatalogColumn> columns =
        all.stream().filter(column -> column.inKey() || random.nextInt(6) > 0).toList();
    return "INSERT IGNORE INTO %s (%s) VALUES (%s)"
        .formatted(
            name,
            columns.stream().map(CatalogColumn::quoted).collect(joining(",")),
            columns.stream().map(column -> values.any(column.kind())).collect(joining(",")));
  }

  private void runDdl(Supplier<String> draw) {
    history.add(
        Stream.generate(draw).limit(MOST_DRAWS).filter(source::attempt).findFirst().orElseThrow());
  }

  private String table() {
    List<String> items = new ArrayList<>();
    List<String> key = new ArrayList<>();
    for (int i = values.pick(List.of(1, 1, 1, 2, 2, 4)); i > 0; i--) {
      String column = newName();
      String type = random.nextBoolean() ? text() : values.pick(SCALARS);
      items.add(column + " " + type + " NOT NULL");
      key.add(column + (type.contains("TEXT") ? "(12)" : ""));
    }
    IntStream.range(0, 2 + random.nextInt(7)).forEach(i -> items.add(newName() + " " + column()));
    if (random.nextInt(3) == 0) {
      items.add(items.remove(0));
    }
    String parts = " (" + String.join(",", key) + ")";
    switch (random.nextInt(6)) {
      case 0 -> items.add((keepsKinds ? "PRIMARY KEY" : "UNIQUE KEY own") + parts);
      case 1 -> items.add((keepsKinds ? "PRIMARY KEY" : "KEY own") + parts);
      default -> items.add("PRIMARY KEY" + parts);
    }
    return "CREATE TABLE " + name + " (" + String.join(", ", items) + ")";
  }

  /** At the server's limit on a key, a row or the number of columns. */
  private String wideTable() {
    String body =
        switch (random.nextInt(3)) {
          case 0 ->
              repeated(4, "k%s VARCHAR(255) CHARACTER SET utf8mb3")
                  + ", v INT, PRIMARY KEY (k0,k1,k2,k3)";
          case 1 -> "id INT PRIMARY KEY, " + repeated(4, "w%s VARCHAR(16380) CHARACTER SET latin1");
          default -> "id INT PRIMARY KEY, " + repeated(1_016, "w%s TINYINT DEFAULT 1");
        };
    return "CREATE TABLE " + name + " (" + body + ")";
  }

  private String alteration() {
    CatalogColumn one = values.pick(CatalogColumn.of(source, name));
    String notNull = one.inKey() ? " NOT NULL" : "";
    int choice = random.nextInt(14);
    if (keepsKinds
        && (choice == 11 || (choice >= 3 && choice <= 5) || (choice == 6 && one.inKey()))) {
      return sameKind(one);
    }
    return switch (choice) {
      case 0, 1 ->
          "ADD "
              + newName()
              + " "
              + column()
              + values.pick(list(" ¦  FIRST ¦  AFTER " + one.quoted()));
      case 2 -> one.inKey() ? "FORCE" : "DROP " + one.quoted();
      case 3, 4 ->
          "MODIFY "
              + one.quoted()
              + " "
              + (one.inKey() ? values.pick(SCALARS) + notNull : column());
      case 5 -> "MODIFY " + one.quoted() + " " + text() + notNull;
      case 6 -> "RENAME COLUMN " + one.quoted() + " TO " + newName();
      case 7 ->
          one.generated()
              ? index()
              : "ALTER " + one.quoted() + " SET DEFAULT " + values.pick(DEFAULTS);
      case 8 ->
          "CONVERT TO CHARACTER SET " + collation().replaceFirst("([^_]+)_.*", "$1 COLLATE $0");
      case 9 -> generated();
      case 10 -> indexes.isEmpty() ? index() : "DROP KEY " + values.pick(indexes);
      case 11 ->
          one.type().matches("float|double|enum")
              ? index()
              : "DROP PRIMARY KEY, ADD PRIMARY KEY (" + one.quoted() + ")" + algorithmFor(one);
      default -> index();
    };
  }

  private String sameKind(CatalogColumn column) {
    String types =
        switch (column.type()) {
          case "tinyint", "int", "bigint" -> "TINYINT ¦ INT UNSIGNED ¦ BIGINT ¦ DECIMAL(6,2)";
          case "char", "varchar", "tinytext", "text", "mediumtext" -> text();
          case "enum" ->
              "ENUM('NEW','PAID') ¦ ENUM('paid','new','none') ¦ ENUM('new') ¦ VARCHAR(9)";
          case "set" -> "SET('paid','new','1') ¦ SET('new')";
          case "float", "double" -> "FLOAT ¦ DOUBLE(12,3)";
          case "date", "datetime" -> column.inKey() ? "" : "DATE ¦ DATETIME(6)";
          case "binary", "varbinary", "blob" -> "VARBINARY(2) ¦ BINARY(5)";
          default -> "";
        };
    boolean required = column.inKey() || random.nextBoolean();
    return "MODIFY "
        + column.quoted()
        + " "
        + values.pick(list(types))
        + (required ? " NOT NULL" : "");
  }

  private String generated() {
    String input = values.pick(CatalogColumn.of(source, name)).quoted();
    return "ADD %s %s %s"
        .formatted(
            newName(),
            values.pick(GENERATED).formatted(input),
            random.nextBoolean() ? "STORED" : "VIRTUAL");
  }

  private String index() {
    List<CatalogColumn> columns = CatalogColumn.of(source, name);
    CatalogColumn first = values.pick(columns);
    indexes.add("i" + names);
    String named = " KEY i" + names++ + " (";
    if (first.kind() == Kind.GEOMETRY) {
      return "ADD SPATIAL" + named + first.quoted() + ")";
    }
    return switch (random.nextInt(7)) {
      case 0 -> "ADD FULLTEXT" + named + first.quoted() + ")";
      case 1 -> "ADD" + named + "(LENGTH(" + first.quoted() + ")))";
      // On a long column, MariaDB would index a hash.
      case 2 -> "ADD UNIQUE" + named + part(first) + ")" + algorithmFor(first);
      case 3 -> "ADD" + named + part(first) + " DESC," + part(values.pick(columns)) + ")";
      default -> "ADD" + named + part(first) + ")";
    };
  }

  /** In place, MySQL 9.6 crashes on reporting a duplicate TIMESTAMP. */
  private String algorithmFor(CatalogColumn unique) {
    return !source.isMariaDb() && unique.type().equals("timestamp") ? ", ALGORITHM=COPY" : "";
  }

  private String part(CatalogColumn column) {
    boolean isString =
        column.kind() == Kind.TEXT || column.kind() == Kind.BYTES || column.kind() == Kind.JSON;
    boolean isShort = column.type().matches("char|binary") && random.nextBoolean();
    return column.quoted() + (isString && !isShort ? "(2)" : "");
  }

  private String column() {
    String type =
        switch (random.nextInt(5)) {
          case 0, 1 -> text();
          case 2 -> values.pick(OTHERS);
          default -> values.pick(SCALARS);
        };
    if (source.isMariaDb() && random.nextInt(40) == 0) {
      type = "ENUM('😀','?','new')";
    }
    return type
        + (random.nextInt(3) == 0 ? " NOT NULL" : " NULL")
        + (random.nextInt(4) == 0 ? " DEFAULT " + values.pick(DEFAULTS) : "")
        + (random.nextInt(25) == 0 ? " INVISIBLE" : "");
  }

  private String text() {
    return values.pick(TEXTS) + " COLLATE " + collation();
  }

  private String collation() {
    if (random.nextInt(4) == 0) {
      return values.pick(source.isMariaDb() ? OF_MARIADB : OF_MYSQL);
    }
    boolean mayBeLossy = !keepsKinds || history.isEmpty();
    return values.pick(mayBeLossy && random.nextInt(3) == 0 ? LOSSY : COLLATIONS);
  }

  private String newName() {
    return "`" + values.pick(list("c ¦ c ¦ C ¦ é ?")) + names++ + "`";
  }

  private static String repeated(int count, String column) {
    return IntStream.range(0, count).mapToObj(column::formatted).collect(joining(", "));
  }
}
