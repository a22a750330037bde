package io.distributary.jdbc;

import com.mysql.cj.exceptions.CJCommunicationsException;
import com.mysql.cj.exceptions.MysqlErrorNumbers;
import com.mysql.cj.exceptions.SSLParamsException;
import com.mysql.cj.jdbc.exceptions.PacketTooBigException;
import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.base.UnavailableException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * A failed call, judged by its error number. Servers quote values in their messages, so the
 * SQLException itself is never logged or kept as a cause; {@code message} is safe.
 */
public record SqlFailure(Kind kind, int code, String message) {
  /** What the caller does about a failure. */
  public enum Kind {
    TRANSIENT,
    BAD_DATA,
    FATAL
  }

  public static final int DUPLICATE_KEY = MysqlErrorNumbers.ER_DUP_ENTRY;
  public static final int NO_SUCH_DATABASE = MysqlErrorNumbers.ER_BAD_DB_ERROR;
  public static final int NO_SUCH_COLUMN = MysqlErrorNumbers.ER_BAD_FIELD_ERROR;
  public static final int LOGIN_DENIED = MysqlErrorNumbers.ER_ACCESS_DENIED_ERROR;

  /**
   * The column or key that a message blames. Only its end is matched, so no quoted value can be.
   */
  private static final Pattern CULPRIT =
      Pattern.compile("for (column [^ ]{1,200}) at row \\d+$|for (key '[^']{1,200}')$");

  /** The SQLSTATE classes of bad data, of a broken constraint and of a trigger's SIGNAL. */
  private static final Pattern DATA_STATES = Pattern.compile("22|23|45");

  private static final String CONNECTION_STATES = "08";

  /** Percona XtraDB Cluster's strict mode has no number of its own. Its messages hold no value. */
  private static final String STRICT_CLUSTER = "Percona-XtraDB-Cluster prohibits";

  public static SqlFailure of(SQLException failure) {
    SQLException e = failure;
    // A pool's timeout wraps the reason why it got no connection.
    while (e instanceof SQLTransientConnectionException
        && e.getCause() instanceof SQLException reason) {
      e = reason;
    }
    int code =
        e instanceof PacketTooBigException
            ? MysqlErrorNumbers.ER_NET_PACKET_TOO_LARGE
            : e.getErrorCode();
    String state = Objects.requireNonNullElse(e.getSQLState(), "");
    ErrorCodes.Entry known = ErrorCodes.find(code);
    if (known != null) {
      String text = String.valueOf(e.getMessage());
      String detail = known.quotable() ? ": " + text : culprit(text);
      return new SqlFailure(known.kind(), code, known.advice() + " (error " + code + detail + ")");
    }
    if (isStrictClusterRule(e)) {
      String advice = "the cluster's pxc_strict_mode forbids this (error %d: %s)";
      return new SqlFailure(Kind.FATAL, code, advice.formatted(code, e.getMessage()));
    }
    if (code <= 0 && (isOfConnection(e) || isTimeout(e))) {
      return ofConnection(e);
    }
    String what = "error " + code + ", SQLSTATE " + state + ", " + e.getClass().getSimpleName();
    return DATA_STATES.matcher(state).lookingAt()
        ? new SqlFailure(Kind.BAD_DATA, code, "the server refused the data (" + what + ")")
        : new SqlFailure(Kind.FATAL, code, "unexpected failure; look up its number (" + what + ")");
  }

  /** Whether the statement failed because a table, or its whole database, does not exist. */
  public static boolean isMissingTable(SQLException e) {
    return e.getErrorCode() == MysqlErrorNumbers.ER_NO_SUCH_TABLE
        || e.getErrorCode() == NO_SUCH_DATABASE;
  }

  /** Whether the server ended the statement at the session's time limit. */
  public boolean ranOutOfTime() {
    return code == MysqlErrorNumbers.ER_QUERY_TIMEOUT
        || code == ErrorCodes.MARIADB_STATEMENT_TIMEOUT;
  }

  public boolean isAccessDenied() {
    return ErrorCodes.deniesAccess(code);
  }

  /** An {@link UnavailableException} if transient, else one that stops the task. */
  public RuntimeException toException(String doing) {
    return toException(doing, UnaryOperator.identity());
  }

  /** {@code names} rewrites the names of the connection's settings, wherever they occur. */
  RuntimeException toException(String doing, UnaryOperator<String> names) {
    String text = "Cannot " + doing + ": " + names.apply(message);
    if (kind == Kind.TRANSIENT) {
      return new UnavailableException(text);
    }
    if (code == LOGIN_DENIED) {
      return new SettingException(names.apply(ConnectionSettings.PASSWORD), text);
    }
    return isAccessDenied()
        ? new SettingException(names.apply(ConnectionSettings.USER), text)
        : new ConnectException(text);
  }

  private static boolean isStrictClusterRule(SQLException e) {
    return e.getErrorCode() == MysqlErrorNumbers.ER_UNKNOWN_ERROR
        && String.valueOf(e.getMessage()).startsWith(STRICT_CLUSTER);
  }

  /** The driver wraps the failures of its own queries in an exception with a general state. */
  private static boolean isOfConnection(Throwable e) {
    boolean says =
        e instanceof CJCommunicationsException
            || (e instanceof SQLException sql
                && String.valueOf(sql.getSQLState()).startsWith(CONNECTION_STATES));
    return says || (e.getCause() != null && isOfConnection(e.getCause()));
  }

  private static boolean isTimeout(SQLException e) {
    return e instanceof SQLTimeoutException || e instanceof SQLTransientConnectionException;
  }

  private static SqlFailure ofConnection(SQLException e) {
    String reason = e.getClass().getSimpleName();
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      // The driver has no number or class for a server that lacks TLS.
      if (cause instanceof GeneralSecurityException
          || cause instanceof SSLParamsException
          || String.valueOf(cause.getMessage()).startsWith("SSL Connection required")) {
        return new SqlFailure(
            Kind.FATAL,
            0,
            "TLS failed ("
                + cause.getMessage()
                + "); check sslMode and trustCertificateKeyStoreUrl in connection.url");
      }
      if (cause instanceof IOException) {
        reason = cause.getClass().getSimpleName() + ": " + cause.getMessage();
      }
    }
    return new SqlFailure(
        Kind.TRANSIENT,
        0,
        "the server does not answer ("
            + reason
            + "); check that it is up, and the host and port in connection.url");
  }

  private static String culprit(String serverMessage) {
    Matcher found = CULPRIT.matcher(serverMessage);
    return found.find() ? ", " + Objects.requireNonNullElse(found.group(1), found.group(2)) : "";
  }
}
