package io.distributary.source.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.HeapLimit;
import io.distributary.jdbc.Column;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Limits;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a dataset that has no key, in one statement. */
final class GroupScanner {
  /**
   * A whole table has no smaller part to ask for, so each server is told to take its time. The rows
   * keep arriving, and DDL that waits still ends the statement.
   */
  private static final String SELECT_AT_LENGTH =
      "/*M! SET STATEMENT max_statement_time=0 FOR */ SELECT /*+ MAX_EXECUTION_TIME(86400000) */ ";

  private final DatasetLayout layout;
  private final String shard;
  private final RowGroups hashes = new RowGroups();

  /** Those of the format but its last, which is the row's key. */
  private final List<Column> published;

  private final RowScanner scanner;

  /** Once a row was too large to fetch, the server measures each. */
  private boolean measures;

  GroupScanner(DatasetLayout layout, String shard, RowScanner scanner) {
    this.layout = layout;
    this.shard = shard;
    this.scanner = scanner;
    List<Column> columns = layout.format().columns();
    this.published = columns.subList(0, columns.size() - 1);
  }

  String idOf(List<String> values) {
    return hashes.idOf(shard, values);
  }

  /**
   * @param filter null for the whole dataset
   * @param wanted tells by its id whether a group is kept
   */
  ScannedGroups scan(
      DatasetQueries queries,
      boolean inBackground,
      @Nullable String filter,
      Predicate<String> wanted) {
    String sql =
        (filter == null && inBackground ? SELECT_AT_LENGTH : "SELECT ")
            + selectList()
            + " FROM "
            + queries.from()
            + (filter == null ? "" : " WHERE " + filter);
    ScannedGroups groups = new ScannedGroups();
    try {
      return queries.checked(connection -> fill(groups, connection, sql, wanted));
    } catch (RuntimeException e) {
      groups.close();
      throw e;
    }
  }

  /** The message for one row of a group. */
  EncodedRow put(ScannedGroups groups, ScannedGroups.Repeated row, String key) {
    byte[][] cells = new byte[published.size() + 1][];
    groups.readCells(row, cells, cells.length);
    byte[] excess = cells[published.size()];
    cells[published.size()] = key.getBytes(UTF_8);
    try {
      return excess == null
          ? layout.format().put(cells)
          : delete(key).withheld(tooLarge(Long.parseLong(new String(excess, UTF_8))));
    } catch (BadRecordException e) {
      return delete(key).withheld(String.valueOf(e.getMessage()));
    }
  }

  EncodedRow delete(String key) {
    return layout.format().delete(List.of(key));
  }

  /** The group's columns, the published ones, and the row's size if that is too large to fetch. */
  String selectList() {
    String size =
        published.stream()
            .map(RowSizes::sizeOf)
            .collect(
                Collectors.joining(
                    "+", "(", "+" + RowSizes.BYTES_BEFORE_A_VALUE * published.size() + ")"));
    // A group's own values, which are sent too, have at most this much.
    String isTooLarge = size + ">" + (RowScanner.LARGEST_ROW_BYTES - (1 << Short.SIZE));
    List<String> selected = new ArrayList<>();
    if (!layout.key().isEmpty()) {
      selected.add(KeyCells.selectList("", layout.key()));
    }
    for (Column column : published) {
      String value = layout.format().expression(column);
      selected.add(
          measures && RowSizes.isUnbounded(column.type())
              ? "IF(%s,NULL,%s)".formatted(isTooLarge, value)
              : value);
    }
    selected.add(measures ? "IF(%s,%s,NULL)".formatted(isTooLarge, size) : "NULL");
    return String.join(",", selected);
  }

  private ScannedGroups fill(
      ScannedGroups groups, Connection connection, String sql, Predicate<String> wanted)
      throws SQLException {
    int from = layout.key().size();
    try {
      scanner.scan(
          connection,
          sql,
          from + published.size() + 1,
          scanner.leadingKey,
          (cells, keyFault) -> {
            String id = idOf(scanner.keyOf(cells, scanner.leadingKey));
            if (wanted.test(id)) {
              groups.add(id, Arrays.asList(cells).subList(from, cells.length));
            }
            return true;
          });
      return groups;
    } catch (RowScanner.OversizedRowException e) {
      measures = true;
      throw e;
    } catch (BadRecordException cutShort) {
      throw new ConnectException(cutShort.getMessage());
    }
  }

  private static String tooLarge(long bytes) {
    return RowScanner.LARGEST_ROW_BYTES < RowScanner.LARGEST_PACKET_BYTES
            && bytes <= RowScanner.LARGEST_PACKET_BYTES
        ? HeapLimit.refusal(bytes)
        : "it has %s bytes, too many for the protocol's limit of %s"
            .formatted(bytes, Limits.MESSAGE_BYTES);
  }
}
