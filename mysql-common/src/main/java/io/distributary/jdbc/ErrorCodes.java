package io.distributary.jdbc;

import static com.mysql.cj.exceptions.MysqlErrorNumbers.*;
import static com.mysql.cj.exceptions.MysqlErrorNumbers.ER_DUPLICATED_VALUE_IN_TYPE;
import static io.distributary.jdbc.SqlFailure.Kind.BAD_DATA;
import static io.distributary.jdbc.SqlFailure.Kind.FATAL;
import static io.distributary.jdbc.SqlFailure.Kind.TRANSIENT;

import io.distributary.jdbc.SqlFailure.Kind;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What each error number of MySQL and MariaDB means for us. Any other is judged by its SQLSTATE.
 */
final class ErrorCodes {
  /** {@code quotable} says that the server's own text holds names only, never values. */
  record Entry(Kind kind, String advice, boolean quotable) {}

  // The numbers that Connector/J has no name for, or that mean something else on MySQL.
  private static final int FILE_WRITE_FAILED = 3;
  private static final int DISK_FULL = 1021;
  private static final int NORMAL_SHUTDOWN = 1077;
  private static final int SERVER_GONE = 2006;
  private static final int SERVER_LOST = 2013;
  private static final int MARIADB_GENERATED_VALUE_IGNORED = 1906;
  private static final int MARIADB_CONNECTION_KILLED = 1927;
  private static final int MARIADB_NO_SUCH_TABLE_IN_ENGINE = 1932;
  static final int MARIADB_STATEMENT_TIMEOUT = 1969;
  private static final int MARIADB_CANNOT_CONVERT_CHARACTER = 1977;
  private static final int MARIADB_CONSTRAINT_FAILED = 4025;
  private static final int MARIADB_ILLEGAL_PARAMETER_TYPE = 4079;
  private static final int MARIADB_ACCOUNT_LOCKED = 4151;

  private static final String GRANT = "access is denied; grant the privilege to connection.user";
  private static final Map<Integer, Entry> KNOWN = new HashMap<>();

  static {
    redacted(
        TRANSIENT,
        "the server has too many connections",
        ER_CON_COUNT_ERROR,
        ER_TOO_MANY_USER_CONNECTIONS,
        ER_USER_LIMIT_REACHED,
        ER_CANT_CREATE_THREAD,
        ER_MAX_PREPARED_STMT_COUNT_REACHED);
    redacted(
        TRANSIENT,
        "the server is stopping or not ready",
        ER_SERVER_SHUTDOWN,
        ER_UNKNOWN_COM_ERROR,
        NORMAL_SHUTDOWN,
        ER_SHUTDOWN_COMPLETE,
        ER_SERVER_OFFLINE_MODE);
    redacted(
        TRANSIENT,
        "the connection was cut",
        ER_ABORTING_CONNECTION,
        ER_NET_READ_ERROR_FROM_PIPE,
        ER_NET_PACKETS_OUT_OF_ORDER,
        ER_NET_READ_ERROR,
        ER_NET_READ_INTERRUPTED,
        ER_NET_ERROR_ON_WRITE,
        ER_NET_WRITE_INTERRUPTED,
        ER_NEW_ABORTING_CONNECTION);
    redacted(
        TRANSIENT,
        "the connection was cut",
        ER_HANDSHAKE_ERROR,
        MARIADB_CONNECTION_KILLED,
        SERVER_GONE,
        SERVER_LOST,
        ER_SESSION_WAS_KILLED,
        ER_CLIENT_INTERACTION_TIMEOUT);
    redacted(
        TRANSIENT,
        "the statement was interrupted",
        ER_QUERY_INTERRUPTED,
        MARIADB_STATEMENT_TIMEOUT,
        ER_QUERY_TIMEOUT);
    redacted(
        TRANSIENT,
        "a lock was not granted in time",
        ER_LOCK_WAIT_TIMEOUT,
        ER_LOCK_TABLE_FULL,
        ER_LOCK_NOWAIT);
    redacted(
        TRANSIENT,
        "the transaction met a deadlock or conflict",
        ER_LOCK_DEADLOCK,
        ER_CHECKREAD,
        ER_ERROR_DURING_COMMIT,
        ER_TOO_MANY_CONCURRENT_TRXS,
        ER_TRANSACTION_ROLLBACK_DURING_COMMIT);
    redacted(
        TRANSIENT,
        "the server is read-only",
        ER_OPTION_PREVENTS_STATEMENT,
        ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION,
        ER_READ_ONLY_MODE,
        ER_OPEN_AS_READONLY,
        ER_CANT_UPDATE_WITH_READLOCK,
        ER_INNODB_READ_ONLY,
        ER_RUN_HOOK_ERROR);
    redacted(
        TRANSIENT,
        "the server's disk is full or failing",
        FILE_WRITE_FAILED,
        DISK_FULL,
        ER_ERROR_ON_WRITE,
        ER_GET_ERRNO,
        ER_RECORD_FILE_FULL,
        ER_DISK_FULL_NOWAIT);
    redacted(TRANSIENT, "the server is out of memory", ER_OUTOFMEMORY, ER_OUT_OF_RESOURCES);
    redacted(
        TRANSIENT,
        "the table changed meanwhile",
        ER_TABLE_DEF_CHANGED,
        ER_NEED_REPREPARE,
        ER_WARN_I_S_SKIPPED_TABLE);

    redacted(
        BAD_DATA,
        "a row with this key exists",
        ER_DUP_KEY,
        ER_DUP_ENTRY,
        ER_DUP_UNIQUE,
        ER_DUP_ENTRY_WITH_KEY_NAME,
        ER_DUP_UNKNOWN_IN_INDEX);
    redacted(
        BAD_DATA,
        "a foreign key forbids the change",
        ER_NO_REFERENCED_ROW,
        ER_ROW_IS_REFERENCED,
        ER_ROW_IS_REFERENCED_2,
        ER_NO_REFERENCED_ROW_2,
        ER_FOREIGN_DUPLICATE_KEY_WITH_CHILD_INFO,
        ER_FOREIGN_DUPLICATE_KEY_WITHOUT_CHILD_INFO);
    redacted(
        BAD_DATA,
        "a value does not fit its column's type",
        WARN_DATA_TRUNCATED,
        ER_TRUNCATED_WRONG_VALUE,
        ER_INVALID_CHARACTER_STRING,
        ER_TRUNCATED_WRONG_VALUE_FOR_FIELD,
        ER_ILLEGAL_VALUE_FOR_TYPE,
        ER_WRONG_VALUE_FOR_TYPE);
    redacted(
        BAD_DATA,
        "a value is not of its column's character set",
        MARIADB_CANNOT_CONVERT_CHARACTER,
        ER_CANNOT_CONVERT_STRING,
        ER_IMPOSSIBLE_STRING_CONVERSION);
    redacted(
        BAD_DATA,
        "a value is not a geometry that its column takes",
        ER_CANT_CREATE_GEOMETRY_OBJECT,
        ER_GIS_INVALID_DATA,
        ER_WRONG_SRID_FOR_COLUMN,
        MARIADB_ILLEGAL_PARAMETER_TYPE);
    redacted(
        BAD_DATA,
        "a value is not JSON that the server takes",
        ER_INVALID_JSON_TEXT,
        ER_INVALID_JSON_TEXT_IN_PARAM,
        ER_INVALID_JSON_CHARSET,
        ER_INVALID_TYPE_FOR_JSON,
        ER_JSON_DOCUMENT_TOO_DEEP);
    redacted(
        BAD_DATA,
        "a calculation is out of range or divides by zero",
        ER_DIVISION_BY_ZERO,
        ER_DATETIME_FUNCTION_OVERFLOW,
        ER_DATA_OUT_OF_RANGE);
    redacted(BAD_DATA, "a trigger refused the change", ER_SIGNAL_EXCEPTION);
    redacted(BAD_DATA, "no partition of the table takes the row", ER_NO_PARTITION_FOR_GIVEN_VALUE);
    redacted(BAD_DATA, "the row is too large for the table", ER_TOO_BIG_ROWSIZE);
    redacted(
        BAD_DATA,
        "the row is too large; raise the server's max_allowed_packet",
        ER_NET_PACKET_TOO_LARGE,
        ER_WARN_ALLOWED_PACKET_OVERFLOWED);
    quoted(
        BAD_DATA,
        "a required column has no value",
        ER_BAD_NULL_ERROR,
        ER_WARN_NULL_TO_NOTNULL,
        ER_NO_DEFAULT_FOR_FIELD);
    quoted(
        BAD_DATA,
        "a value is too long or out of range",
        ER_WARN_DATA_OUT_OF_RANGE,
        ER_DATA_TOO_LONG);
    quoted(
        BAD_DATA,
        "a CHECK constraint fails",
        ER_CHECK_CONSTRAINT_VIOLATED,
        MARIADB_CONSTRAINT_FAILED);
    quoted(
        BAD_DATA, "a generated column takes no value", ER_NON_DEFAULT_VALUE_FOR_GENERATED_COLUMN);
    redacted(BAD_DATA, "a generated column takes no value", MARIADB_GENERATED_VALUE_IGNORED);

    quoted(
        FATAL,
        "the login failed; check connection.user and connection.password",
        ER_ACCESS_DENIED_ERROR,
        ER_ACCESS_DENIED_NO_PASSWORD_ERROR);
    quoted(
        FATAL,
        GRANT,
        ER_DBACCESS_DENIED_ERROR,
        ER_HOST_NOT_PRIVILEGED,
        ER_TABLEACCESS_DENIED_ERROR,
        ER_COLUMNACCESS_DENIED_ERROR,
        ER_SPECIFIC_ACCESS_DENIED_ERROR,
        ER_PROCACCESS_DENIED_ERROR);
    quoted(
        FATAL,
        "the account is locked or its password has expired",
        ER_MUST_CHANGE_PASSWORD,
        ER_MUST_CHANGE_PASSWORD_LOGIN,
        ER_ACCOUNT_HAS_BEEN_LOCKED,
        MARIADB_ACCOUNT_LOCKED);
    quoted(FATAL, "the server blocks this host; flush its host cache", ER_HOST_IS_BLOCKED);
    quoted(
        FATAL,
        "the server demands TLS; add sslMode=REQUIRED to connection.url",
        ER_SECURE_TRANSPORT_REQUIRED);
    quoted(
        FATAL,
        "the database is missing; create it or correct connection.url",
        ER_NO_DB_ERROR,
        ER_BAD_DB_ERROR);
    quoted(
        FATAL,
        "the table is missing",
        ER_BAD_TABLE_ERROR,
        ER_NO_SUCH_TABLE,
        MARIADB_NO_SUCH_TABLE_IN_ENGINE);
    quoted(
        FATAL,
        "a column is missing or ambiguous",
        ER_NON_UNIQ_ERROR,
        ER_BAD_FIELD_ERROR,
        ER_DUP_FIELDNAME,
        ER_KEY_COLUMN_DOES_NOT_EXITS);
    quoted(
        FATAL,
        "the server does not take this name",
        ER_TOO_LONG_IDENT,
        ER_WRONG_DB_NAME,
        ER_WRONG_TABLE_NAME,
        ER_WRONG_COLUMN_NAME);
    quoted(
        FATAL,
        "the server does not take this definition",
        ER_TOO_LONG_KEY,
        ER_TOO_BIG_FIELDLENGTH,
        ER_TOO_MANY_FIELDS,
        ER_BLOB_KEY_WITHOUT_LENGTH,
        ER_DUPLICATED_VALUE_IN_TYPE,
        ER_TOO_BIG_SCALE,
        ER_TOO_BIG_PRECISION);
    quoted(
        FATAL,
        "the server does not take this statement",
        ER_INVALID_GROUP_FUNC_USE,
        ER_NOT_SUPPORTED_YET,
        ER_CANT_AGGREGATE_2COLLATIONS,
        ER_SP_DOES_NOT_EXIST,
        ER_WRONG_PARAMCOUNT_TO_NATIVE_FCT,
        ER_FUNC_INEXISTENT_NAME_COLLISION);
    quoted(FATAL, "set the server's binlog_format to ROW", ER_BINLOG_STMT_MODE_AND_ROW_ENGINE);
    quoted(
        FATAL,
        "a trigger or template writes to a table that is not InnoDB",
        ER_GTID_UNSAFE_NON_TRANSACTIONAL_TABLE);
    quoted(FATAL, "raise the server's sort_buffer_size", ER_OUT_OF_SORTMEMORY);
    quoted(FATAL, "raise the server's max_binlog_cache_size", ER_TRANS_CACHE_FULL);
    quoted(
        FATAL,
        "a subquery gives several rows or columns",
        ER_OPERAND_COLUMNS,
        ER_SUBQUERY_NO_1_ROW);
    redacted(FATAL, "the SQL has a syntax error", ER_PARSE_ERROR, ER_SYNTAX_ERROR);
  }

  private ErrorCodes() {}

  static @Nullable Entry find(int code) {
    return KNOWN.get(code);
  }

  static boolean deniesAccess(int code) {
    Entry entry = find(code);
    return entry != null && entry.advice().equals(GRANT);
  }

  private static void redacted(Kind kind, String advice, int... codes) {
    add(new Entry(kind, advice, false), codes);
  }

  private static void quoted(Kind kind, String advice, int... codes) {
    add(new Entry(kind, advice, true), codes);
  }

  private static void add(Entry entry, int[] codes) {
    for (int code : codes) {
      KNOWN.put(code, entry);
    }
  }
}
