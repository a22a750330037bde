package io.distributary.mysql.schema;

import static java.util.stream.Collectors.joining;

import io.distributary.jdbc.Sql;
import io.distributary.jdbc.definition.Index.Part;
import io.distributary.jdbc.type.Capacity;
import io.distributary.jdbc.type.NumberRange;
import io.distributary.jdbc.type.Widening;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Fits an index's parts into an InnoDB index entry, by indexing prefixes of the long strings. */
final class IndexParts {
  /** InnoDB's limit on an index entry. */
  static final int ENTRY_BYTES = 3_072;

  private static final int BYTES_OF_AN_ADDRESS = 16;

  private record StringPart(int position, ColumnType type, long characters, int width) {}

  private IndexParts() {}

  /** Short strings keep their length; the others share what is left of {@code room}. */
  static List<Part> fitted(
      List<Part> parts, List<ColumnShape> columns, ServerCharsets charsets, int room) {
    List<Part> fitted = new ArrayList<>(parts);
    List<StringPart> strings = new ArrayList<>();
    long left = room;
    for (int i = 0; i < parts.size(); i++) {
      Part part = parts.get(i);
      ColumnShape column = columnOf(part, columns).orElse(null);
      if (column != null && isString(column.family())) {
        long capacity = Capacity.of(column.type());
        int width = charsets.bytesPerCharacter(column.charset());
        long most = Widening.isSized(column.type()) ? capacity : capacity / width;
        long characters = part.length() > 0 ? Math.min(part.length(), most) : most;
        strings.add(new StringPart(i, column.type(), characters, width));
      } else if (column != null) {
        left -= bytesOf(column.type());
        fitted.set(i, column.family() == Family.SPATIAL ? part : part.withLength(0));
      }
    }
    strings.sort(Comparator.comparingLong(string -> string.characters() * string.width()));
    for (int i = 0; i < strings.size(); i++) {
      StringPart string = strings.get(i);
      long length = Math.min(string.characters(), left / (strings.size() - i) / string.width());
      left -= length * string.width();
      boolean whole = Widening.isSized(string.type()) && length == Capacity.of(string.type());
      fitted.set(
          string.position(), parts.get(string.position()).withLength(whole ? 0 : (int) length));
    }
    return fitted;
  }

  static Optional<ColumnShape> columnOf(Part part, List<ColumnShape> columns) {
    return columns.stream()
        .filter(column -> column.name().equalsIgnoreCase(part.column()))
        .findFirst();
  }

  static String sql(List<Part> parts) {
    return parts.stream()
        .map(
            part ->
                (part.column() == null ? "(" + part.expression() + ")" : Sql.quote(part.column()))
                    + (part.length() > 0 ? "(" + part.length() + ")" : "")
                    + (part.descending() ? " DESC" : ""))
        .collect(joining(","));
  }

  private static boolean isString(Family family) {
    return family == Family.TEXT || family == Family.BINARY || family == Family.JSON;
  }

  /** At least what a value takes. */
  private static int bytesOf(ColumnType type) {
    int fraction = (Math.max(type.length(), 0) + 1) / 2;
    return switch (type.family()) {
      case INTEGER, BIT, YEAR -> (NumberRange.of(type).most().toBigInteger().bitLength() + 7) / 8;
      case DECIMAL -> NumberRange.of(type).most().precision() / 2 + 2;
      case ENUM -> type.members().size() < 1 << Byte.SIZE ? 1 : 2;
      case FLOAT -> Float.BYTES;
      case DATE -> 3;
      case TIME -> 3 + fraction;
      case TIMESTAMP -> 4 + fraction;
      case DATETIME -> 5 + fraction;
      case DOUBLE, SET -> Long.BYTES;
      default -> BYTES_OF_AN_ADDRESS;
    };
  }
}
