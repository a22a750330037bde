package io.distributary.jdbc;

import static io.distributary.jdbc.SqlFailure.Kind.BAD_DATA;
import static io.distributary.jdbc.SqlFailure.Kind.FATAL;
import static io.distributary.jdbc.SqlFailure.Kind.TRANSIENT;

import io.distributary.jdbc.SqlFailure.Kind;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The error numbers of MySQL and MariaDB that we know. */
final class ErrorCodes {
  /** {@code quotable} says that the server's own text holds names only, never values. */
  record Entry(Kind kind, String advice, boolean quotable) {}

  private static final String GRANT = "access is denied; grant the privilege to connection.user";
  private static final Map<Integer, Entry> KNOWN = new HashMap<>();

  static {
    quiet(TRANSIENT, "the server has too many connections", 1040, 1203, 1226, 1135, 1461);
    quiet(TRANSIENT, "the server is stopping or not ready", 1053, 1047, 1077, 1079, 3032);
    quiet(TRANSIENT, "the connection was cut", 1152, 1154, 1156, 1158, 1159, 1160, 1161, 1184);
    quiet(TRANSIENT, "the connection was cut", 1043, 1927, 2006, 2013, 3169, 4031);
    quiet(TRANSIENT, "the statement was interrupted", 1317, 1969, 3024);
    quiet(TRANSIENT, "a lock was not granted in time", 1205, 1206, 3572);
    quiet(TRANSIENT, "the transaction met a deadlock or conflict", 1213, 1020, 1180, 1637, 3101);
    quiet(TRANSIENT, "the server is read-only", 1290, 1792, 1836, 1036, 1223, 1874, 3100);
    quiet(TRANSIENT, "the server's disk is full or failing", 3, 1021, 1026, 1030, 1114, 3675);
    quiet(TRANSIENT, "the server is out of memory", 1037, 1041);
    quiet(TRANSIENT, "the table changed meanwhile", 1412, 1615, 1684);

    quiet(BAD_DATA, "a row with this key exists", 1022, 1062, 1169, 1586, 1859);
    quiet(BAD_DATA, "a foreign key forbids the change", 1216, 1217, 1451, 1452, 1761, 1762);
    quiet(BAD_DATA, "a value does not fit its column's type", 1265, 1292, 1300, 1366, 1367, 1411);
    quiet(BAD_DATA, "a value is not of its column's character set", 1977, 3854, 3988);
    quiet(BAD_DATA, "a value is not a geometry that its column takes", 1416, 3037, 3643, 4079);
    quiet(BAD_DATA, "a value is not JSON that the server takes", 3140, 3141, 3144, 3146, 3157);
    quiet(BAD_DATA, "a calculation is out of range or divides by zero", 1365, 1441, 1690);
    quiet(BAD_DATA, "a trigger refused the change", 1644);
    quiet(BAD_DATA, "no partition of the table takes the row", 1526);
    quiet(BAD_DATA, "the row is too large for the table", 1118);
    quiet(BAD_DATA, "the row is too large; raise the server's max_allowed_packet", 1153, 1301);
    quoted(BAD_DATA, "a required column has no value", 1048, 1263, 1364);
    quoted(BAD_DATA, "a value is too long or out of range", 1264, 1406);
    quoted(BAD_DATA, "a CHECK constraint fails", 3819, 4025);
    quoted(BAD_DATA, "a generated column takes no value", 3105);
    quiet(BAD_DATA, "a generated column takes no value", 1906);

    quoted(FATAL, "the login failed; check connection.user and connection.password", 1045, 1698);
    quoted(FATAL, GRANT, 1044, 1130, 1142, 1143, 1227, 1370);
    quoted(FATAL, "the account is locked or its password has expired", 1820, 1862, 3118, 4151);
    quoted(FATAL, "the server blocks this host; flush its host cache", 1129);
    quoted(FATAL, "the server demands TLS; add sslMode=REQUIRED to connection.url", 3159);
    quoted(FATAL, "the database is missing; create it or correct connection.url", 1046, 1049);
    quoted(FATAL, "the table is missing", 1051, 1146, 1932);
    quoted(FATAL, "a column is missing or ambiguous", 1052, 1054, 1060, 1072);
    quoted(FATAL, "the server does not take this name", 1059, 1102, 1103, 1166);
    quoted(FATAL, "the server does not take this definition", 1071, 1074, 1117, 1170, 1425, 1426);
    quoted(FATAL, "the server does not take this statement", 1111, 1235, 1267, 1305, 1582, 1630);
    quoted(FATAL, "set the server's binlog_format to ROW", 1665);
    quoted(FATAL, "a trigger or template writes to a table that is not InnoDB", 1785);
    quoted(FATAL, "raise the server's sort_buffer_size", 1038);
    quoted(FATAL, "raise the server's max_binlog_cache_size", 1197);
    quoted(FATAL, "a subquery gives several rows or columns", 1241, 1242);
    quiet(FATAL, "the SQL has a syntax error", 1064, 1149);
  }

  private ErrorCodes() {}

  static @Nullable Entry find(int code) {
    return KNOWN.get(code);
  }

  static boolean deniesAccess(int code) {
    Entry entry = find(code);
    return entry != null && entry.advice().equals(GRANT);
  }

  private static void quiet(Kind kind, String advice, int... codes) {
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
