package io.distributary.mysql.schema;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.MariaDbErrors;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.state.TableIdentities;
import io.distributary.protocol.BadRecordException;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs DDL on target tables, and tells why the server refused it. */
final class TableDdl {
  private static final Logger log = LoggerFactory.getLogger(TableDdl.class);
  private static final Set<Integer> ROW_TOO_WIDE =
      Set.of(MysqlErrorNumbers.ER_TOO_BIG_FIELDLENGTH, MysqlErrorNumbers.ER_TOO_BIG_ROWSIZE);

  /** Mistakes in a definition that the server files under the general SQLSTATE HY000. */
  private static final Set<Integer> BAD_DEFINITION =
      Set.of(
          MysqlErrorNumbers.ER_TOO_BIG_SET,
          MysqlErrorNumbers.ER_TOO_MANY_FIELDS,
          MysqlErrorNumbers.ER_DUPLICATED_VALUE_IN_TYPE,
          MysqlErrorNumbers.ER_INVALID_YEAR_COLUMN_LENGTH,
          MysqlErrorNumbers.ER_FK_COLUMN_CANNOT_CHANGE,
          MysqlErrorNumbers.ER_FK_COLUMN_CANNOT_CHANGE_CHILD,
          MysqlErrorNumbers.ER_TOO_LONG_SET_ENUM_VALUE,
          MysqlErrorNumbers.ER_FK_INCOMPATIBLE_COLUMNS,
          MariaDbErrors.UNKNOWN_DATA_TYPE);

  private static final String SYNTAX_ERROR_CLASS = "42";

  /** MariaDB then takes a table whose widest possible row would not fit a page. */
  private static final String ANY_WIDTH = "SET STATEMENT innodb_strict_mode=0 FOR ";

  private TableDdl() {}

  static void create(
      ReplicaConnection connection, TableName name, String body, String comment, boolean anyWidth)
      throws SQLException {
    connection.create(
        name.db(), prefix(connection, anyWidth) + WantedTable.create(name, body, comment));
    log.info("Created the table {}", name);
  }

  static void alter(
      ReplicaConnection connection, TableName name, List<String> clauses, boolean anyWidth)
      throws SQLException {
    if (!clauses.isEmpty()) {
      String sql = "ALTER TABLE " + name.quoted() + " " + String.join(", ", clauses);
      // In place, MySQL 9.6 crashes on reporting a duplicate in a key with a TIMESTAMP.
      if (!connection.server().mariaDb()
          && clauses.stream().anyMatch(its -> its.startsWith("DROP PRIMARY KEY"))) {
        sql += ", ALGORITHM=COPY";
      }
      log.info("Running {}", sql);
      connection.execute(prefix(connection, anyWidth) + sql);
    }
  }

  /** Makes way for a new table with the same identity. */
  static void moveAside(ReplicaConnection connection, TableName name, TableIdentities identities)
      throws SQLException {
    TableName aside =
        new TableName(name.db(), TableName.STATE_PREFIX + "_old_" + UUID.randomUUID());
    identities.expectEmpty(connection, name);
    connection.execute("RENAME TABLE " + name.quoted() + " TO " + aside.quoted());
    log.warn("The rows of {} do not fit its new key. They are in {}; drop it", name, aside);
  }

  static boolean isTooWide(SQLException e) {
    return ROW_TOO_WIDE.contains(e.getErrorCode());
  }

  static boolean blamesRows(SQLException e) {
    return SqlFailure.of(e).kind() == SqlFailure.Kind.BAD_DATA && !isTooWide(e);
  }

  static boolean blamesDefinition(SQLException e) {
    SqlFailure failure = SqlFailure.of(e);
    return failure.kind() == SqlFailure.Kind.BAD_DATA
        || (isRefusal(e)
            && (String.valueOf(e.getSQLState()).startsWith(SYNTAX_ERROR_CLASS)
                || BAD_DEFINITION.contains(failure.code())));
  }

  /** Throws the failure again unless another statement might succeed in this one's place. */
  static void requireRefusal(SQLException e) throws SQLException {
    if (!isRefusal(e)) {
      throw e;
    }
  }

  static BadRecordException refusal(TableName name, SQLException e) {
    return new BadRecordException(
        "the server refuses the schema for " + name + ": " + SqlFailure.of(e).message());
  }

  private static boolean isRefusal(SQLException e) {
    SqlFailure failure = SqlFailure.of(e);
    return failure.kind() != SqlFailure.Kind.TRANSIENT
        && failure.code() > 0
        && !failure.isAccessDenied()
        && !SqlFailure.isMissingTable(e);
  }

  private static String prefix(ReplicaConnection connection, boolean anyWidth) {
    return anyWidth && connection.server().mariaDb() ? ANY_WIDTH : "";
  }
}
