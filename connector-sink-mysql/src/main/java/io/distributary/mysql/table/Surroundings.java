package io.distributary.mysql.table;

import io.distributary.jdbc.Sql;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.Link;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What bears on a table without being part of its definition. */
final class Surroundings {
  // MariaDB opens every table to answer, so the answer is kept the longer, the more it cost.
  private static final int KEPT_FOR_TIMES_ITS_COST = 20;
  private static final Pattern TRIGGER_GRANT =
      Pattern.compile("GRANT [A-Z ,]*\\b(?:TRIGGER|ALL PRIVILEGES)\\b[A-Z ,]* ON (.+) TO .*");

  private Set<TableName> parents = Set.of();
  private long parentsExpireNanos = System.nanoTime();

  /** Whether a foreign key points at the table. */
  boolean isReferenced(Link link, TableName table) throws SQLException {
    long start = System.nanoTime();
    if (start - parentsExpireNanos >= 0) {
      parents =
          Set.copyOf(
              link.select(
                  "SELECT REFERENCED_TABLE_SCHEMA,REFERENCED_TABLE_NAME"
                      + " FROM information_schema.KEY_COLUMN_USAGE"
                      + " WHERE REFERENCED_TABLE_NAME IS NOT NULL AND TABLE_SCHEMA NOT IN"
                      + " ('mysql','sys','information_schema','performance_schema')",
                  row -> new TableName(row.getString(1), row.getString(2))));
      parentsExpireNanos = start + KEPT_FOR_TIMES_ITS_COST * (System.nanoTime() - start);
    }
    return parents.contains(table);
  }

  /** MySQL shows a table's triggers only to a user with the TRIGGER privilege. */
  boolean hidesTriggers(Link link, TableName table) throws SQLException {
    if (link.server().mariaDb()) {
      return false;
    }
    List<String> scopes = List.of("*.*", Sql.quote(table.db()) + ".*", table.quoted());
    return link.select("SHOW GRANTS", row -> TRIGGER_GRANT.matcher(row.getString(1))).stream()
        .filter(Matcher::matches)
        .noneMatch(grant -> scopes.contains(grant.group(1).replace("\\_", "_")));
  }
}
