package io.distributary.mysql.schema;

import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.type.Widening;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** What a copy goes without, one thing after another, for as long as the server refuses its DDL. */
final class Concessions {
  /** One way in which a statement asks for less. */
  enum Kind {
    /** Strings outside the key get types that do not count against the row's size. */
    OFF_ROW,
    /** And MariaDB does not check that the widest possible row fits a page. */
    ANY_WIDTH,
    /** The key gets its digest, since stale rows have keys that the collation equates. */
    SPELLING,
    /** A column of another kind is added anew, in place of a conversion. */
    NO_CONVERSION,
    /** The sink's indexes on the columns that change are dropped, to be built again. */
    NO_INDEXES,
    NO_EXPRESSIONS,
    NO_DEFAULTS
  }

  /** Runs DDL under the concessions so far. */
  interface Attempt {
    void run() throws SQLException;
  }

  private final Set<Kind> made = EnumSet.noneOf(Kind.class);

  boolean has(Kind kind) {
    return made.contains(kind);
  }

  /** Throws the last refusal once nothing is left to concede. */
  void makeUntilTaken(Attempt attempt) throws SQLException {
    while (true) {
      try {
        attempt.run();
        return;
      } catch (SQLException e) {
        TableDdl.requireRefusal(e);
        if (remediesFor(e).stream().noneMatch(made::add)) {
          throw e;
        }
      }
    }
  }

  ColumnShape sized(ColumnShape column) {
    return has(Kind.OFF_ROW) ? column.with(Widening.offRow(column.type())) : column;
  }

  ColumnShape stripped(ColumnShape column) {
    ColumnShape plain = has(Kind.NO_EXPRESSIONS) ? column.withoutExpressions() : column;
    return has(Kind.NO_DEFAULTS) ? plain.withoutDefault() : plain;
  }

  private static List<Kind> remediesFor(SQLException e) {
    if (TableDdl.isTooWide(e)) {
      return List.of(Kind.OFF_ROW, Kind.ANY_WIDTH);
    }
    if (e.getErrorCode() == SqlFailure.DUPLICATE_KEY) {
      return List.of(Kind.SPELLING);
    }
    return TableDdl.blamesRows(e)
        ? List.of(Kind.NO_CONVERSION, Kind.NO_INDEXES, Kind.NO_EXPRESSIONS)
        : List.of(Kind.NO_INDEXES, Kind.NO_EXPRESSIONS, Kind.NO_DEFAULTS, Kind.NO_CONVERSION);
  }
}
