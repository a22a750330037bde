package io.distributary.mysql.schema;

import static io.distributary.mysql.table.PrimaryKey.SPELLING;
import static java.util.stream.Collectors.joining;

import io.distributary.jdbc.ColumnReader;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.definition.ColumnTraits;
import io.distributary.jdbc.definition.Index;
import io.distributary.jdbc.definition.Index.Part;
import io.distributary.jdbc.type.Widening;
import io.distributary.mysql.table.PrimaryKey;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import java.util.ArrayList;
import java.util.List;

/**
 * The primary key of a copy.
 *
 * <p>Its text has the source's collation, so that queries answer alike, and that may equate
 * different keys. One partition of one table brings such keys in an order in which the later
 * replaces the earlier. In any other case both rows must be able to stand, so the index ends in
 * {@link PrimaryKey#SPELLING}.
 */
record KeyShape(List<Part> parts, boolean hasSpelling) {
  private static final int SPELLING_BYTES = 16;

  /**
   * @param names the key's columns, in the index's order
   * @param inOrder whether the table gets its rows from one partition of the source alone
   */
  static KeyShape of(
      List<String> names, List<ColumnShape> columns, SourceTable source, boolean inOrder) {
    List<Part> asked =
        source.indexes().stream()
            .filter(index -> isOn(names, index))
            .findFirst()
            .map(Index::parts)
            .orElseGet(() -> names.stream().map(Part::of).toList());
    List<ColumnShape> own = columnsOf(asked, columns);
    List<Part> parts = new ArrayList<>();
    for (int i = 0; i < asked.size(); i++) {
      // An index on whole values can also be read in order.
      parts.add(Widening.isLarge(own.get(i).type()) ? asked.get(i) : asked.get(i).withLength(0));
    }
    KeyShape whole =
        new KeyShape(
            IndexParts.fitted(parts, own, source.charsets(), IndexParts.ENTRY_BYTES), false);
    boolean isExact =
        own.stream()
            .filter(column -> column.family() == Family.TEXT)
            .allMatch(column -> PrimaryKey.isExact(String.valueOf(column.traits().collation())));
    if (!whole.hasPrefixes() && (isExact || (inOrder && source.keepsKeysApart(own)))) {
      return whole;
    }
    int room = IndexParts.ENTRY_BYTES - SPELLING_BYTES;
    return new KeyShape(IndexParts.fitted(parts, own, source.charsets(), room), true);
  }

  /** Whether the index is a primary key on just these columns. */
  static boolean isOn(List<String> names, Index index) {
    return index.name().equals(Index.PRIMARY)
        && index.parts().stream().map(Part::column).toList().equals(names);
  }

  List<String> names() {
    return parts.stream().flatMap(Part::inputs).toList();
  }

  boolean hasPrefixes() {
    return parts.stream().anyMatch(part -> part.length() > 0);
  }

  /** Older servers ignore DESC. */
  boolean isLike(KeyShape other) {
    return hasSpelling == other.hasSpelling
        && IndexParts.sql(parts)
            .replace(" DESC", "")
            .equalsIgnoreCase(IndexParts.sql(other.parts).replace(" DESC", ""));
  }

  /** The items of a table's definition that make this key, to follow its columns. */
  List<String> items(List<ColumnShape> columns, ServerInfo server) {
    if (!hasSpelling) {
      return List.of("PRIMARY KEY (" + IndexParts.sql(parts) + ")");
    }
    String digest =
        columnsOf(parts, columns).stream()
            .map(column -> ColumnReader.expression(column.type(), Sql.quote(column.name())))
            .map("HEX(CAST(%s AS BINARY))"::formatted)
            .collect(
                joining(
                    ",", "UNHEX(LEFT(SHA2(CONCAT_WS(',',", "),256)," + 2 * SPELLING_BYTES + "))"));
    ColumnShape spelling =
        new ColumnShape(
            SPELLING,
            ColumnType.parse("binary(" + SPELLING_BYTES + ")"),
            false,
            ColumnTraits.NONE.withDefault(digest).withInvisible(true));
    List<String> items = new ArrayList<>();
    items.add(spelling.sql(server));
    items.add("PRIMARY KEY (" + IndexParts.sql(parts) + "," + SPELLING + ")");
    if (hasPrefixes()) {
      items.add("KEY %1$s (%1$s)".formatted(SPELLING));
    }
    return items;
  }

  private static List<ColumnShape> columnsOf(List<Part> parts, List<ColumnShape> columns) {
    return parts.stream().map(part -> IndexParts.columnOf(part, columns).orElseThrow()).toList();
  }
}
