package io.distributary.mysql.session;

import io.distributary.jdbc.ServerInfo;

/** What the server checks in a session. */
public enum SessionMode {
  /** For what producers send, and DDL on tables that the sink does not own. */
  STRICT(true, "STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO", true),

  /** A dataset reorders writes between rows, so a child can arrive before its parent. */
  DATASET(false, "STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,ALLOW_INVALID_DATES", true),

  /** The server stores what it can of any value, so the caller must check what that was. */
  LAX(false, "ALLOW_INVALID_DATES", true),

  /** As LAX, and MariaDB's JSON columns take any text. */
  UNCHECKED(false, "ALLOW_INVALID_DATES", false),

  /** For DDL that carries over whatever rows the source held. */
  COPY_DDL(true, "ALLOW_INVALID_DATES", false);

  private final boolean checksForeignKeys;
  private final String sqlMode;
  private final boolean checksConstraints;

  SessionMode(boolean checksForeignKeys, String sqlMode, boolean checksConstraints) {
    this.checksForeignKeys = checksForeignKeys;
    this.sqlMode = sqlMode;
    this.checksConstraints = checksConstraints;
  }

  String statement(ServerInfo server) {
    return "SET foreign_key_checks=%s,sql_mode='%s,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'"
            .formatted(checksForeignKeys, sqlMode)
        + (server.mariaDb() ? ",check_constraint_checks=" + checksConstraints : "");
  }
}
