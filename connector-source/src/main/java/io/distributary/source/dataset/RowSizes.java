package io.distributary.source.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.HeapLimit;
import io.distributary.jdbc.Column;
import io.distributary.jdbc.ColumnReader;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.Limits;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Has the server measure rows, so that those that are too large need not be fetched. */
public final class RowSizes {
  /** The most that the server sends before a value. A message spends more on each. */
  static final int BYTES_BEFORE_A_VALUE = 4;

  private final DatasetLayout layout;
  private final RowScanner scanner;

  RowSizes(DatasetLayout layout, RowScanner scanner) {
    this.layout = layout;
    this.scanner = scanner;
  }

  /** Whether its values have no declared length. */
  public static boolean isUnbounded(ColumnType type) {
    return switch (type.family()) {
      case JSON, SPATIAL -> true;
      case TEXT, BINARY -> !type.name().matches("(var)?(char|binary)");
      default -> false;
    };
  }

  /** Withholds the rows that are too large, and returns the keys of the others. */
  Set<List<String>> withholdOversized(Connection connection, String fromWhere, BoundedRead read)
      throws SQLException {
    List<Column> columns = layout.format().columns();
    int keyParts = layout.key().size();
    String sql =
        columns.stream()
            .map(RowSizes::sizeOf)
            .collect(
                Collectors.joining(
                    ",", "SELECT " + KeyCells.selectList("", layout.key()) + ",", fromWhere));
    Set<List<String>> fitting = new HashSet<>();
    scanner.scan(
        connection,
        sql,
        keyParts + columns.size(),
        scanner.leadingKey,
        (cells, keyFault) -> {
          long[] sizes = new long[columns.size()];
          Arrays.setAll(sizes, i -> Long.parseLong(new String(cells[keyParts + i], UTF_8)));
          long total = Arrays.stream(sizes).sum();
          List<String> key = scanner.keyOf(cells, scanner.leadingKey);
          long sent = total + (long) BYTES_BEFORE_A_VALUE * sizes.length;
          if (sent <= RowScanner.LARGEST_ROW_BYTES) {
            fitting.add(key);
          } else if (sent <= RowScanner.LARGEST_PACKET_BYTES) {
            read.withhold(key, HeapLimit.refusal(sent));
          } else {
            int largest =
                IntStream.range(0, sizes.length).reduce(0, (a, b) -> sizes[b] > sizes[a] ? b : a);
            read.withhold(
                key,
                "it has %s bytes, most in column %s, past the protocol's limit of %s"
                    .formatted(total, columns.get(largest).name(), Limits.MESSAGE_BYTES));
          }
          return true;
        });
    fitting.removeIf(read::has);
    return fitting;
  }

  /** As the server would send it. A conversion gives NULL past max_allowed_packet. */
  static String sizeOf(Column column) {
    String value = ColumnReader.expression(column.type(), column.quoted());
    return column.type().family() == ColumnType.Family.BINARY
            || column.type().family() == ColumnType.Family.SPATIAL
        ? "COALESCE(LENGTH(%s),0)".formatted(value)
        : "COALESCE(LENGTH(CONVERT(%1$s USING utf8mb4)),3*LENGTH(%1$s),0)".formatted(value);
  }
}
