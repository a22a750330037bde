package io.distributary.jdbc;

import java.util.Locale;
import java.util.Set;

/** A table and its database. */
public record TableName(String db, String table) {
  /** Holds the source's metadata and change table. */
  public static final String STATE_DATABASE = "distributary";

  /** Starts the name of each table of ours in a user's database. */
  public static final String STATE_PREFIX = "_distributary";

  private static final Set<String> SYSTEM_DATABASES =
      Set.of("mysql", "information_schema", "performance_schema", "sys");

  public String quoted() {
    return Sql.quote(db) + "." + Sql.quote(table);
  }

  /** How a server that ignores letter case compares the name. */
  public TableName lowerCase() {
    return new TableName(db.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT));
  }

  /** Whether it is the server's or our own state, and so neither a dataset nor a target. */
  public boolean isReserved() {
    return db.equalsIgnoreCase(STATE_DATABASE)
        || SYSTEM_DATABASES.contains(db.toLowerCase(Locale.ROOT))
        || table.toLowerCase(Locale.ROOT).startsWith(STATE_PREFIX);
  }

  @Override
  public String toString() {
    return db + "." + table;
  }
}
