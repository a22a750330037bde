package io.distributary.source.capture.table;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.distributary.base.Globs;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.TableName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * InnoDB gives a table or partition new ids when it empties or rebuilds it. MySQL lists them with
 * no read view, so one whose DDL commits meanwhile can be listed twice, or not at all.
 */
public final class StorageIds {
  record Storage(String name, String ids) {}

  private final Map<String, List<String>> idsByName;

  StorageIds(List<Storage> storage) {
    this.idsByName =
        storage.stream()
            .collect(
                Collectors.groupingBy(
                    Storage::name,
                    LinkedHashMap::new,
                    Collectors.mapping(Storage::ids, Collectors.toList())));
  }

  /** Fails with the server's own message if the user lacks PROCESS. */
  public static void requireAccess(Connection connection, ServerInfo server) throws SQLException {
    read(connection, server);
  }

  /**
   * Empty if a lock is in the way: MySQL opens each of its tables for this, and waits behind DDL.
   */
  static Optional<StorageIds> read(Connection connection, ServerInfo server) throws SQLException {
    String sql =
        server.mariaDb()
            ? "SELECT NAME, TABLE_ID, SPACE FROM information_schema.INNODB_SYS_TABLES"
            : "SELECT /*+ SET_VAR(lock_wait_timeout=1) */ NAME, TABLE_ID, SPACE FROM information_schema.INNODB_TABLES";
    try {
      return Optional.of(
          new StorageIds(Sql.query(connection, sql + " ORDER BY NAME", StorageIds::storageOf)));
    } catch (SQLException e) {
      if (e.getErrorCode() == MysqlErrorNumbers.ER_LOCK_WAIT_TIMEOUT) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** InnoDB escapes a name's unusual characters, so each run of them is matched by a wildcard. */
  Stream<String> of(TableName table) {
    String name = (table.db() + "/" + table.table()).toLowerCase(Locale.ROOT);
    String glob = name.replaceAll("[^\\w/]+", "*");
    Stream<String> names =
        glob.equals(name)
            ? Stream.of(name)
            : idsByName.keySet().stream().filter(Globs.exactCase(List.of(glob))::matches);
    return names.flatMap(each -> idsByName.getOrDefault(each, List.of()).stream()).distinct();
  }

  /** Whether some of the table's ids are gone and none is new, as after a drop or an omission. */
  boolean hasOnlyLost(TableName table, StorageIds earlier) {
    List<String> now = of(table).toList();
    Set<String> before = earlier.of(table).collect(Collectors.toSet());
    return now.size() < before.size() && before.containsAll(now);
  }

  private static Storage storageOf(ResultSet row) throws SQLException {
    return new Storage(
        row.getString(1).replaceFirst("(?i)#p#.*", "").toLowerCase(Locale.ROOT),
        row.getString(2) + "/" + row.getString(3));
  }
}
