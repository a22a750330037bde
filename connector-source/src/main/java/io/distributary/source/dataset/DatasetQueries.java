package io.distributary.source.dataset;

import io.distributary.jdbc.KeyPredicates;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableName;
import io.distributary.source.connection.ReadRunner;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.connect.errors.ConnectException;

/** What every reader of a layout asks the server, and the check that DDL has not changed it. */
final class DatasetQueries {
  /** Past this many keys for one lookup, a snapshot is the cheaper way. */
  private static final int MOST_LOOKED_UP = 50_000;

  private final String dataset;
  private final DatasetLayout layout;
  private final ReadRunner runner;
  private final RowScanner scanner;

  DatasetQueries(String dataset, DatasetLayout layout, ReadRunner runner, RowScanner scanner) {
    this.dataset = dataset;
    this.layout = layout;
    this.runner = runner;
    this.scanner = scanner;
  }

  /** See {@link DatasetRows#lookUp}. */
  Optional<List<List<String>>> lookUp(
      WatchedColumns.Lookup lookup, Collection<List<String>> values) {
    // Values that a collation equates are different groups.
    String sql =
        (layout.rootKey().isOfGroups() ? "SELECT " : "SELECT DISTINCT ")
            + (layout.key().isEmpty()
                ? "1"
                : KeyCells.selectList("t0.", layout.rootKey().columns()))
            + " FROM "
            + lookup.path().from()
            + " WHERE "
            + KeyPredicates.anyOf(lookup.path().qualifier(), lookup.columns(), values)
            + " LIMIT "
            + MOST_LOOKED_UP;
    return Optional.of(checked(connection -> scanner.keys(connection, sql)))
        .filter(keys -> keys.size() < MOST_LOOKED_UP);
  }

  /** The server's rough count of the root table's rows. */
  long estimateRows() {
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

  /** Throws {@link LayoutChangedException} unless the layout still holds after the read. */
  <T> T checked(MySqlPool.SqlFunction<T> read) {
    return checkedOnFailure(
        connection -> {
          T result = read.on(connection);
          requireLayout(connection);
          return result;
        });
  }

  /** For a read whose result is not published. */
  <T> T checkedOnFailure(MySqlPool.SqlFunction<T> read) {
    return runner.read(
        "read dataset " + dataset,
        layout.read(),
        connection -> {
          try {
            return read.on(connection);
          } catch (SQLException e) {
            if (!isTransient(e)) {
              requireLayout(connection);
            }
            throw e;
          } catch (ConnectException | LayoutChangedException needsNoCheck) {
            throw needsNoCheck;
          } catch (RuntimeException e) {
            requireLayout(connection);
            throw e;
          }
        });
  }

  /** Throws if the dataset cannot be read whatever its rows, as without the privilege. */
  void probe(Connection connection, String selectList) throws SQLException {
    Sql.describe(connection, "SELECT " + selectList + " FROM " + from() + " LIMIT 0");
  }

  String from() {
    // A line break ends any comment that the query closes with.
    return layout.query() == null ? layout.root().name().quoted() : "(" + layout.query() + "\n) v";
  }

  static boolean isTransient(SQLException e) {
    return SqlFailure.of(e).kind() == SqlFailure.Kind.TRANSIENT;
  }

  private void requireLayout(Connection connection) throws SQLException {
    if (!layout.holds(connection, layout.read())) {
      throw new LayoutChangedException();
    }
  }
}
