package io.distributary.source.dataset;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.distributary.jdbc.Column;
import io.distributary.jdbc.ColumnReader;
import io.distributary.jdbc.KeyPager;
import io.distributary.jdbc.KeyPredicates;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableName;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.ColumnType;
import io.distributary.source.connection.ReadRunner;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Reads a dataset's present rows. Each read is one statement, and is bounded in bytes. */
public final class DatasetReader implements DatasetRows {
  /** Past this many keys for one lookup, a snapshot is the cheaper way. */
  private static final int MOST_LOOKED_UP = 50_000;

  private static final int MOST_PAGE_ROWS = 4_000;
  private static final int USUAL_READ_BYTES = 1024 * 1024;
  private static final int MOST_READ_BYTES = 4 * USUAL_READ_BYTES;
  private static final Set<Integer> TRUNCATION_WARNINGS =
      Set.of(
          MysqlErrorNumbers.ER_CUT_VALUE_GROUP_CONCAT,
          MysqlErrorNumbers.ER_WARN_ALLOWED_PACKET_OVERFLOWED);

  private final String dataset;
  private final DatasetLayout layout;
  private final ReadRunner runner;
  private final String selectList;
  private final int[] keyCells;
  private final int[] textKeyParts;

  /** How many rows make a read of the usual size, judging by the last one. */
  private int fittingRows = 100;

  /**
   * A range of a snapshot.
   *
   * @param after the key that the next page follows
   * @param covered how many keys it spans, of which a view may leave some out
   */
  public record Page(List<EncodedRow> rows, List<String> after, int covered, boolean last) {}

  /** Takes a row's cells, and says whether to go on. */
  private interface RowVisitor {
    boolean visit(byte[][] cells);
  }

  public DatasetReader(String dataset, DatasetLayout layout, ReadRunner runner) {
    this.dataset = dataset;
    this.layout = layout;
    this.runner = runner;
    this.selectList = selectList(layout.format().columns(), layout.key());
    this.keyCells = layout.key().stream().mapToInt(layout.format().columns()::indexOf).toArray();
    this.textKeyParts =
        IntStream.range(0, keyCells.length)
            .filter(part -> layout.key().get(part).type().family() == ColumnType.Family.TEXT)
            .toArray();
  }

  @Override
  public DatasetLayout layout() {
    return layout;
  }

  /** The SELECT for the rows with these keys. */
  public String select(Collection<List<String>> keys) {
    // A line break ends any comment that the query closes with.
    String from =
        layout.query() == null ? layout.root().name().quoted() : "(" + layout.query() + "\n) v";
    return "SELECT "
        + selectList
        + " FROM "
        + from
        + " WHERE "
        + KeyPredicates.anyOf("", layout.key(), keys);
  }

  /**
   * Reads as many of the first dirty keys as fit one read, and removes those from the set. Returns
   * a delete for each that has no row, followed by the puts.
   */
  @Override
  public List<EncodedRow> readSome(Set<List<String>> dirty, int mostKeys) {
    List<List<String>> asked =
        dirty.stream()
            .limit(Math.min(Math.min(fittingRows, KeyPredicates.MOST_KEYS), mostKeys))
            .toList();
    Set<List<String>> found = new HashSet<>(2 * asked.size());
    BoundedRead rows = checked(connection -> readKeys(connection, asked, found));
    List<EncodedRow> messages = new ArrayList<>(asked.size());
    for (List<String> key : asked) {
      if (found.contains(key)) {
        dirty.remove(key);
      } else if (!rows.cut) {
        dirty.remove(key);
        messages.add(layout.format().delete(key));
      }
    }
    messages.addAll(rows.messages);
    return messages;
  }

  /** The rows after a key; the first page follows the empty key. */
  @Override
  public Page page(List<String> after, int mostRows) {
    int limit = Math.min(Math.min(fittingRows, MOST_PAGE_ROWS), mostRows);
    return checked(
        connection ->
            layout.query() == null
                ? tablePage(connection, after, limit)
                : viewPage(connection, after, Math.min(limit, KeyPredicates.MOST_KEYS)));
  }

  /** The keys that watched values lead to; empty if they are too many. */
  @Override
  public Optional<List<List<String>>> lookUp(
      WatchedColumns.Lookup lookup, Collection<List<String>> values) {
    String sql =
        "SELECT DISTINCT "
            + rootKeyList("t0.")
            + " FROM "
            + lookup.path().from()
            + " WHERE "
            + KeyPredicates.anyOf(lookup.path().qualifier(), lookup.columns(), values)
            + " LIMIT "
            + MOST_LOOKED_UP;
    return Optional.of(checked(connection -> keys(connection, sql)))
        .filter(keys -> keys.size() < MOST_LOOKED_UP);
  }

  /** The server's rough count of the root table's rows. */
  @Override
  public long estimateRows() {
    TableName root = layout.root().name();
    String sql =
        "SELECT TABLE_ROWS FROM information_schema.TABLES WHERE TABLE_SCHEMA=? AND TABLE_NAME=?";
    return runner
        .read(
            "count the rows of " + root,
            List.of(),
            connection ->
                Sql.query(connection, sql, row -> row.getLong(1), root.db(), root.table()))
        .stream()
        .findFirst()
        .orElse(0L);
  }

  private Page tablePage(Connection connection, List<String> after, int limit) throws SQLException {
    BoundedRead rows = new BoundedRead(null);
    rows.read(connection, KeyPager.page(layout.root(), selectList, after, limit), limit);
    return new Page(
        rows.messages,
        rows.messages.isEmpty() ? after : keyOf(rows.lastCells, keyCells),
        rows.messages.size(),
        !rows.cut && rows.messages.size() < limit);
  }

  private Page viewPage(Connection connection, List<String> after, int limit) throws SQLException {
    List<List<String>> keys =
        keys(connection, KeyPager.page(layout.root(), rootKeyList(""), after, limit));
    if (keys.isEmpty()) {
      return new Page(List.of(), after, 0, true);
    }
    BoundedRead rows = readKeys(connection, keys, new HashSet<>());
    // A view's rows come in no order, so a read that was cut is repeated with fewer keys.
    return rows.cut
        ? new Page(List.of(), after, keys.size(), false)
        : new Page(rows.messages, keys.get(keys.size() - 1), keys.size(), keys.size() < limit);
  }

  private BoundedRead readKeys(
      Connection connection, List<List<String>> keys, Set<List<String>> found) throws SQLException {
    BoundedRead rows = new BoundedRead(found);
    rows.read(connection, select(keys), keys.size());
    return rows;
  }

  private List<List<String>> keys(Connection connection, String sql) throws SQLException {
    int[] positions = IntStream.range(0, keyCells.length).toArray();
    List<List<String>> keys = new ArrayList<>();
    scan(connection, sql, positions.length, positions, cells -> keys.add(keyOf(cells, positions)));
    return keys;
  }

  private List<String> keyOf(byte[][] cells, int[] positions) {
    String[] parts = new String[positions.length];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = KeyCells.text(layout.key().get(i).type(), cells[positions[i]]);
    }
    return List.of(parts);
  }

  private void scan(
      Connection connection, String sql, int width, int[] keyPositions, RowVisitor visitor)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.setFetchSize(Integer.MIN_VALUE);
      try (ResultSet pooled = statement.executeQuery(sql)) {
        ResultSet rows = pooled.unwrap(ResultSet.class);
        boolean wanted = true;
        while (wanted && rows.next()) {
          byte[][] cells = new byte[width][];
          for (int i = 0; i < width; i++) {
            cells[i] = rows.getBytes(i + 1);
          }
          for (int part : textKeyParts) {
            int at = keyPositions[part];
            cells[at] = TextKeys.spelled(layout.key().get(part), cells[at]);
          }
          wanted = visitor.visit(cells);
        }
      }
    }
    if (layout.query() != null
        && Sql.query(connection, "SHOW WARNINGS", row -> row.getInt(2)).stream()
            .anyMatch(TRUNCATION_WARNINGS::contains)) {
      throw new BadRecordException(
          "the server cut a long value short; shorten the aggregate or raise max_allowed_packet");
    }
  }

  private <T> T checked(MySqlPool.SqlFunction<T> read) {
    return runner.read(
        "read dataset " + dataset,
        layout.read(),
        connection -> {
          T result;
          try {
            result = read.on(connection);
          } catch (SQLException | RuntimeException e) {
            if (!isTransient(e)) {
              requireLayout(connection);
            }
            if (e instanceof BadRecordException) {
              throw new ConnectException(
                  "Cannot publish a row of dataset " + dataset + ": " + e.getMessage());
            }
            throw e;
          }
          requireLayout(connection);
          return result;
        });
  }

  private static boolean isTransient(Exception e) {
    return e instanceof SQLException failure
        && SqlFailure.of(failure).kind() == SqlFailure.Kind.TRANSIENT;
  }

  private void requireLayout(Connection connection) throws SQLException {
    if (!layout.holds(connection, layout.read())) {
      throw new LayoutChangedException();
    }
  }

  private String rootKeyList(String qualifier) {
    return KeyCells.selectList(qualifier, layout.root().keyColumns());
  }

  private static String selectList(List<Column> columns, List<Column> key) {
    return columns.stream()
        .map(
            column ->
                key.contains(column)
                    ? TextKeys.expression(column, column.quoted())
                    : ColumnReader.expression(column.type(), column.quoted()))
        .collect(Collectors.joining(","));
  }

  /** The messages of one read, which is cut short once they are too large together. */
  private final class BoundedRead implements RowVisitor {
    final List<EncodedRow> messages = new ArrayList<>();
    byte[][] lastCells = new byte[0][];
    boolean cut;
    private final @Nullable Set<List<String>> found;
    private long bytes;

    BoundedRead(@Nullable Set<List<String>> found) {
      this.found = found;
    }

    void read(Connection connection, String sql, int asked) throws SQLException {
      scan(connection, sql, layout.format().columns().size(), keyCells, this);
      if (!messages.isEmpty()) {
        long fitting = USUAL_READ_BYTES * (long) messages.size() / bytes;
        fittingRows = (int) Math.max(1, cut ? Math.min(fitting, asked / 2) : fitting);
      } else {
        fittingRows = Math.max(fittingRows, 2 * asked);
      }
    }

    @Override
    public boolean visit(byte[][] cells) {
      if (found != null && !found.add(keyOf(cells, keyCells))) {
        throw new BadRecordException(
            "its query gives several rows for one key; add GROUP BY on the root table's key");
      }
      cut = bytes > MOST_READ_BYTES;
      if (cut) {
        if (found != null) {
          found.remove(keyOf(cells, keyCells));
        }
        return false;
      }
      EncodedRow message = layout.format().put(cells);
      messages.add(message);
      bytes += message.message().length;
      lastCells = cells;
      return true;
    }
  }
}
