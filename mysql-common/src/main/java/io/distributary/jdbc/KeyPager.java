package io.distributary.jdbc;

import io.distributary.jdbc.TableDescription.KeyPart;
import io.distributary.protocol.ColumnType.Family;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Walks a table in the order of a unique key, a page at a time, whatever the key's types. */
public final class KeyPager {
  public static final String PRIMARY = "PRIMARY";

  private KeyPager() {}

  /**
   * The SELECT for one page by the primary key.
   *
   * @param after the {@link ColumnReader#text} of each key column of the last row of the page
   *     before, in the key's order; empty for the first page
   */
  public static String page(
      TableDescription table, String selectList, List<String> after, int rows) {
    return page(
        table.name(),
        new TableDescription.UniqueIndex(PRIMARY, table.primaryKey(), false),
        selectList,
        after,
        rows);
  }

  /** The same by any unique index of non-null columns. */
  public static String page(
      TableName table,
      TableDescription.UniqueIndex index,
      String selectList,
      List<String> after,
      int rows) {
    String order =
        index.parts().stream()
            .map(part -> part.column().quoted() + (part.descending() ? " DESC" : ""))
            .collect(Collectors.joining(","));
    return "SELECT %s FROM %s FORCE INDEX (%s)%s ORDER BY %s LIMIT %s"
        .formatted(
            selectList,
            table.quoted(),
            Sql.quote(index.name()),
            after.isEmpty() ? "" : " WHERE " + beyond(index.parts(), after),
            order,
            rows);
  }

  // Spelled out, since MariaDB scans the whole index for (a, b) > (1, 2).
  private static String beyond(List<KeyPart> parts, List<String> key) {
    List<Column> columns = parts.stream().map(KeyPart::column).toList();
    StringJoiner alternatives = new StringJoiner(" OR ");
    for (int i = 0; i < key.size(); i++) {
      String same = KeyPredicates.equal("", columns.subList(0, i), key);
      alternatives.add((i == 0 ? "" : same + " AND ") + beyond(parts.get(i), key.get(i)));
    }
    return alternatives.toString();
  }

  private static String beyond(KeyPart part, String value) {
    Column column = part.column();
    if (column.type().family() != Family.ENUM) {
      return column.quoted()
          + (part.descending() ? "<" : ">")
          + KeyPredicates.literal(column, value);
    }
    // An index on an ENUM serves equality only.
    long ordinal = KeyPredicates.ordinal(column.type(), value);
    String later =
        LongStream.rangeClosed(0, column.type().members().size())
            .filter(other -> part.descending() ? other < ordinal : other > ordinal)
            .mapToObj(Long::toString)
            .collect(Collectors.joining(","));
    return later.isEmpty() ? "FALSE" : column.quoted() + " IN (" + later + ")";
  }
}
