package io.distributary.source.dataset;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.IntegerKeys;
import io.distributary.jdbc.KeyPredicates;
import io.distributary.jdbc.SqlFailure;
import io.distributary.protocol.BadRecordException;
import io.distributary.source.connection.ReadRunner;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Reads a dataset's present rows. Each read is bounded in bytes. A row that no message can hold
 * comes back with its fault, and costs the others nothing until one has been met.
 */
public final class DatasetReader implements ServerRows {
  private static final int MOST_PAGE_ROWS = 4_000;
  private static final int MEASURED_READS = 100;

  private final String dataset;
  private final DatasetLayout layout;
  private final DatasetQueries queries;
  private final String selectList;
  private final int[] keyCells;
  private final RowScanner scanner;

  /** How many rows make a read of the usual size, judging by the last one. */
  private int fittingRows = 100;

  /** Halves with each read that fails on some row, and doubles again with each that does not. */
  private int trustedRows = MOST_PAGE_ROWS;

  /** After a row that was too large to fetch, so many reads ask for their rows' sizes first. */
  private int readsToMeasure;

  /**
   * A range of a snapshot.
   *
   * @param after the key that the next page follows
   * @param covered how many keys it spans, of which a view may leave some out
   */
  public record Page(List<EncodedRow> rows, List<String> after, int covered, boolean last) {}

  public DatasetReader(String dataset, DatasetLayout layout, ReadRunner runner) {

    this.dataset = dataset;
    this.layout = layout;
    this.selectList = selectList(layout.format(), layout.key());
    this.keyCells = layout.key().stream().mapToInt(layout.format().columns()::indexOf).toArray();
    this.scanner = new RowScanner(layout);
    this.queries = new DatasetQueries(dataset, layout, runner, scanner);
  }

  @Override
  public DatasetLayout layout() {
    return layout;
  }

  /** The SELECT for the rows with these keys. */
  public String select(Collection<List<String>> keys) {
    return "SELECT " + selectList + fromWhere(keys);
  }

  @Override
  public DatasetReader inBackground(ReadRunner background) {
    return new DatasetReader(dataset, layout, background);
  }

  @Override
  public void probe(Connection connection) throws SQLException {
    queries.probe(connection, selectList);
  }

  /**
   * Reads as many of the first dirty keys as fit one read, and removes those from the set. Returns
   * a delete for each that has no row, followed by the puts.
   */
  @Override
  public List<EncodedRow> readSome(Set<List<String>> dirty, int mostKeys) {
    int most = hasIntegerKey() ? mostKeys : Math.min(KeyPredicates.MOST_KEYS, mostKeys);
    List<List<String>> asked = dirty.stream().limit(limit(most)).toList();
    BoundedRead read = queries.checked(connection -> readKeys(connection, asked)).orElse(null);
    // Of a view, the rest of the result may hold a second row for any key.
    if (read == null || (read.isCut() && layout.query() != null)) {
      return List.of();
    }
    List<EncodedRow> messages = new ArrayList<>(asked.size());
    for (List<String> key : asked) {
      if (read.has(key)) {
        dirty.remove(key);
      } else if (!read.isCut()) {
        dirty.remove(key);
        messages.add(EncodedRow.gone(layout.format(), key));
      }
    }
    messages.addAll(read.rows);
    return messages;
  }

  /** The rows after a key; the first page follows the empty key. */
  @Override
  public Page page(List<String> after, int mostRows) {
    int limit = limit(mostRows);
    boolean byRange =
        layout.query() == null && trustedRows == MOST_PAGE_ROWS && readsToMeasure == 0;
    return queries.checked(
        connection ->
            byRange
                ? rangePage(connection, after, limit)
                : keyedPage(connection, after, Math.min(limit, KeyPredicates.MOST_KEYS)));
  }

  @Override
  public Optional<List<List<String>>> lookUp(
      WatchedColumns.Lookup lookup, Collection<List<String>> values) {
    return queries.lookUp(lookup, values);
  }

  @Override
  public long estimateRows() {
    return queries.estimateRows();
  }

  /** Those of the keys that the table has, as it spells them. */
  List<List<String>> existing(List<List<String>> keys) {
    return queries.checkedOnFailure(connection -> existing(connection, keys));
  }

  /** The keys of a {@link #page}. */
  List<List<String>> keysAfter(List<String> after, int count) {
    return queries.checkedOnFailure(
        connection -> scanner.keys(connection, pageSql(rootKeyList(), after, count)));
  }

  private List<List<String>> existing(Connection connection, List<List<String>> keys)
      throws SQLException {
    return scanner.keys(
        connection,
        "SELECT %s FROM %s WHERE %s"
            .formatted(
                rootKeyList(),
                layout.root().name().quoted(),
                KeyPredicates.anyOf("", layout.rootKey().columns(), keys)));
  }

  private int limit(int mostRows) {
    return Math.min(Math.min(fittingRows, trustedRows), mostRows);
  }

  private Page rangePage(Connection connection, List<String> after, int limit) throws SQLException {
    BoundedRead read = new BoundedRead(layout.format(), scanner, keyCells, null);
    try {
      fetch(connection, pageSql(selectList, after, limit), read, limit);
    } catch (SQLException e) {
      requireFaultOfRows(connection, e);
      trustedRows = Math.max(1, limit / 2);
      return new Page(List.of(), after, limit, false);
    }
    return new Page(
        read.rows,
        read.rows.isEmpty() ? after : read.lastKey(),
        read.rows.size(),
        !read.isCut() && read.rows.size() < limit);
  }

  private Page keyedPage(Connection connection, List<String> after, int limit) throws SQLException {
    List<List<String>> keys = scanner.keys(connection, pageSql(rootKeyList(), after, limit));
    if (keys.isEmpty()) {
      return new Page(List.of(), after, 0, true);
    }
    // The rows come in no order, so a read that was cut is repeated with fewer keys.
    return readKeys(connection, keys)
        .filter(read -> !read.isCut())
        .map(
            read ->
                new Page(read.rows, keys.get(keys.size() - 1), keys.size(), keys.size() < limit))
        .orElseGet(() -> new Page(List.of(), after, keys.size(), false));
  }

  /**
   * Empty if one of several keys made the statement fail. The next read then takes half as many.
   */
  private Optional<BoundedRead> readKeys(Connection connection, List<List<String>> keys)
      throws SQLException {
    BoundedRead read =
        new BoundedRead(layout.format(), scanner, keyCells, new HashMap<>(2 * keys.size()));
    String fault;
    try {
      Collection<List<String>> fitting =
          readsToMeasure == 0 ? keys : measure(connection, keys, read);
      if (!fitting.isEmpty()) {
        fetch(connection, select(fitting), read, keys.size());
      }
      trustedRows = Math.min(MOST_PAGE_ROWS, 2 * trustedRows);
      return Optional.of(read);
    } catch (BadRecordException e) {
      fault = String.valueOf(e.getMessage());
    } catch (SQLException e) {
      requireFaultOfRows(connection, e);
      fault = "the query fails for this key: " + SqlFailure.of(e).message();
    }
    trustedRows = Math.max(1, keys.size() / 2);
    if (keys.size() > 1) {
      return Optional.empty();
    }
    // The collation may find the row under another spelling, whose own key is the one to withhold.
    BoundedRead failed = new BoundedRead(layout.format(), scanner, keyCells, new HashMap<>());
    for (List<String> key : existing(connection, keys)) {
      failed.withhold(key, fault);
    }
    return Optional.of(failed);
  }

  private Set<List<String>> measure(
      Connection connection, List<List<String>> keys, BoundedRead read) throws SQLException {
    Set<List<String>> fitting =
        new RowSizes(layout, scanner).withholdOversized(connection, fromWhere(keys), read);
    readsToMeasure = read.rows.isEmpty() ? readsToMeasure - 1 : MEASURED_READS;
    return fitting;
  }

  private void fetch(Connection connection, String sql, BoundedRead read, int asked)
      throws SQLException {
    try {
      scanner.scan(connection, sql, layout.format().columns().size(), keyCells, read);
    } catch (RowScanner.OversizedRowException e) {
      readsToMeasure = MEASURED_READS;
      throw e;
    }
    fittingRows = read.fittingRows(asked, fittingRows);
  }

  /** Throws unless it is the content of some row that made a statement fail. */
  private void requireFaultOfRows(Connection connection, SQLException failure) throws SQLException {
    if (DatasetQueries.isTransient(failure) || SqlFailure.of(failure).isAccessDenied()) {
      throw failure;
    }
    probe(connection);
  }

  private String pageSql(String selected, List<String> after, int limit) {
    return layout.rootKey().page(layout.root().name(), selected, after, limit);
  }

  private String fromWhere(Collection<List<String>> keys) {
    String condition =
        hasIntegerKey()
            ? IntegerKeys.anyOf(layout.key().get(0), List.copyOf(keys))
            : KeyPredicates.anyOf("", layout.key(), keys);
    return " FROM " + queries.from() + " WHERE " + condition;
  }

  /** Only a plain list is sure to be pushed into a view. */
  private boolean hasIntegerKey() {
    return layout.query() == null && IntegerKeys.applyTo(layout.key());
  }

  private String rootKeyList() {
    return KeyCells.selectList("", layout.rootKey().columns());
  }

  private static String selectList(RowEncoder format, List<Column> key) {
    return format.columns().stream()
        .map(
            column ->
                key.contains(column)
                    ? TextKeys.expression(column, column.quoted())
                    : format.expression(column))
        .collect(Collectors.joining(","));
  }
}
