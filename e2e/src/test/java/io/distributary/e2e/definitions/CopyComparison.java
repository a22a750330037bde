package io.distributary.e2e.definitions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.distributary.e2e.definitions.CatalogColumn.Kind;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;

/** Compares tables with their MySQL copies: rows, definitions and the answers to queries. */
final class CopyComparison implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Set<Kind> QUERIED =
      Set.of(Kind.NUMBER, Kind.DATE, Kind.TIME, Kind.TEXT, Kind.MEMBERS, Kind.BYTES);

  /** U+F0080 to U+F00FF, as the hex digits of UTF-8. */
  private static final Pattern SUBSTITUTE = Pattern.compile("F3B08[23][89AB][0-9A-F]");

  /** MySQL's catalog does not show an expression that SET DEFAULT gave a NOT NULL column. */
  private static final String MAY_HIDE_DEFAULT =
      "(EXTRA LIKE '%DEFAULT_GENERATED%' AND IS_NULLABLE='NO' AND COLUMN_DEFAULT NOT LIKE 'CURRENT%')";

  private final SqlSession source;
  private final SqlSession copy;
  private final boolean sameKind;

  /** Closes the sessions. */
  CopyComparison(SqlSession source, SqlSession copy) {
    this.source = source;
    this.copy = copy;
    this.sameKind = source.isMariaDb() == copy.isMariaDb();
    source.run("SET time_zone='+00:00'");
    copy.run("SET time_zone='+00:00'");
  }

  void requireSame(String table) {
    requireSameDefinition(table);
    requireSameRows(table);
  }

  void requireSameRows(String table) {
    List<CatalogColumn> columns = CatalogColumn.of(source, table);
    assertThat(rows(copy, table, columns))
        .as(
            "the rows of %s %s",
            table, columns.stream().limit(20).map(CatalogColumn::name).toList())
        .containsExactlyInAnyOrderElementsOf(rows(source, table, columns));
  }

  /** On another kind of server, only what both spell alike. */
  void requireSameDefinition(String table) {
    String of = " WHERE TABLE_SCHEMA=DATABASE() AND TABLE_NAME='" + table + "'";
    // A key's TIMESTAMP always has a default in a copy.
    String columns =
        "SELECT COLUMN_NAME, IS_NULLABLE"
            + (sameKind
                ? ", COLUMN_TYPE, COLLATION_NAME, EXTRA LIKE '%INVISIBLE%',"
                    + " IF(COLUMN_DEFAULT LIKE '''0000-00-00%' OR "
                    + MAY_HIDE_DEFAULT
                    + ", NULL, NULLIF(COLUMN_DEFAULT,'NULL')),"
                    + " IF(EXTRA LIKE '%VIRTUAL%' AND COLUMN_KEY<>'PRI', GENERATION_EXPRESSION, '')"
                : "")
            + " FROM information_schema.COLUMNS"
            + of
            + " AND COLUMN_NAME NOT LIKE '\\_distributary%' ORDER BY ORDINAL_POSITION";
    assertThat(copy.lines(columns)).as("the columns of " + table).isEqualTo(source.lines(columns));
    // A copy is in InnoDB, which makes a B-tree of a MEMORY table's hash index.
    String indexes =
        "SELECT INDEX_NAME, SEQ_IN_INDEX, COLUMN_NAME, REPLACE(INDEX_TYPE,'HASH','BTREE')"
            + (sameKind ? ", SUB_PART, COLLATION<=>'D'" : "")
            + " FROM information_schema.STATISTICS"
            + of
            + " AND INDEX_NAME NOT IN ('PRIMARY','source_primary','_distributary_spelling')"
            + (sameKind ? "" : " AND COLUMN_NAME IS NOT NULL");
    List<String> expected = new ArrayList<>(source.lines(indexes));
    List<String> found = copy.lines(indexes);
    if (sameKind) {
      assertThat(found).as("the indexes of " + table).containsExactlyInAnyOrderElementsOf(expected);
    } else {
      assertThat(expected).as("the indexes of " + table).containsAll(found);
    }
  }

  /** Returns how many of the queries had rows. */
  int requireSameAnswers(String table, String other, Random random, int queries) {
    DrawnValues values = new DrawnValues(random);
    List<CatalogColumn> columns = queried(table);
    List<CatalogColumn> others = queried(other);
    int withRows = 0;
    for (int i = 0; i < queries && !columns.isEmpty(); i++) {
      CatalogColumn column = values.pick(columns);
      String shown = column.stored(isWidened(column));
      String from = "SELECT " + shown + " AS v FROM " + table;
      String value = values.plain(column.kind());
      List<CatalogColumn> alike = others.stream().filter(its -> joins(column, its)).toList();
      // In an index of MySQL's, a value that is no member finds an ENUM's error value.
      boolean avoidsIndex = !sameKind && column.type().equals("enum");
      String compared = avoidsIndex ? "CONCAT(" + column.quoted() + ")" : column.quoted();
      String query =
          switch (random.nextInt(equatesHighBytes(table, column) ? 2 : 4)) {
            case 0 -> from + " WHERE " + compared + "=" + value + " ORDER BY v";
            case 1 ->
                "%s WHERE CONCAT(%s) LIKE %s ORDER BY v"
                    .formatted(
                        from,
                        column.quoted(),
                        values.pick(List.of("'a%'", "'%S'", "'%_E%'", "'2%'")));
            case 2 -> from + " ORDER BY " + column.quoted() + ", v";
            default ->
                alike.isEmpty()
                    ? "SELECT COUNT(DISTINCT " + column.quoted() + ") FROM " + table
                    : "SELECT COUNT(*) FROM %s a JOIN %s b ON a.%s=b.%s HAVING COUNT(*)>0"
                        .formatted(table, other, column.quoted(), values.pick(alike).quoted());
          };
      String expected = source.answer(query);
      String found = isWidened(column) ? asBytes(copy.answer(query)) : copy.answer(query);
      // The two kinds of server have their own rules on which collations may meet.
      if (sameKind || !(expected + found).contains("error")) {
        assertThat(found).as(query).isEqualTo(expected);
        withRows += expected.startsWith("[[") ? 1 : 0;
      }
    }
    return withRows;
  }

  @Override
  public void close() {
    source.close();
    copy.close();
  }

  private boolean joins(CatalogColumn one, CatalogColumn other) {
    return one.kind() == Kind.TEXT
        ? other.kind() == Kind.TEXT && (sameKind || one.collation().equals(other.collation()))
        : one.type().equals(other.type());
  }

  private List<CatalogColumn> queried(String table) {
    return CatalogColumn.of(source, table).stream()
        .filter(column -> QUERIED.contains(column.kind()))
        .toList();
  }

  /** MySQL's ascii has no byte above 127, so a copy there is in Unicode, with substitutes. */
  private boolean isWidened(CatalogColumn column) {
    return source.isMariaDb()
        && !sameKind
        && column.kind() == Kind.TEXT
        && column.collation().startsWith("ascii");
  }

  /** MySQL's general collation gives all substitutes one weight. Only = and LIKE are then alike. */
  private boolean equatesHighBytes(String table, CatalogColumn column) {
    return isWidened(column)
        && column.collation().endsWith("_ci")
        && source.lines("SELECT HEX(" + column.quoted() + ") FROM " + table).stream()
            .anyMatch(hex -> !hex.matches("null|(?:[0-7].)*+"));
  }

  private static String asBytes(String hex) {
    return SUBSTITUTE
        .matcher(hex)
        .replaceAll(
            found -> {
              String substitute = new String(HexFormat.of().parseHex(found.group()), UTF_8);
              return "%02X".formatted(substitute.codePointAt(0) & 0xFF);
            });
  }

  private List<List<String>> rows(SqlSession session, String table, List<CatalogColumn> columns) {
    String list =
        columns.stream()
            .map(column -> column.stored(sameKind || isWidened(column)))
            .collect(joining(","));
    List<List<String>> rows = session.query("SELECT " + list + " FROM " + table);
    for (List<String> row : rows) {
      for (int i = 0; i < row.size() && !sameKind; i++) {
        if (columns.get(i).kind() == Kind.JSON) {
          row.set(i, meaningOf(row.get(i)));
        } else if (isWidened(columns.get(i))) {
          row.set(i, asBytes(row.get(i)));
        }
      }
    }
    return rows;
  }

  /** MySQL keeps JSON in a form of its own, and what is no JSON as a string. */
  private static String meaningOf(String json) {
    try {
      return json.isEmpty() ? "\"\"" : JSON.readTree(json).toString();
    } catch (JsonProcessingException notStrict) {
      return JSON.getNodeFactory().textNode(json).toString();
    }
  }
}
