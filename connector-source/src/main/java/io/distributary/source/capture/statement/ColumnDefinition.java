package io.distributary.source.capture.statement;

import io.distributary.jdbc.Column;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.source.dataset.TableDependency;
import org.jspecify.annotations.Nullable;

/**
 * What MODIFY or CHANGE says of a column. They must restate its type even to change a comment, and
 * leave its values alone if they restate it as it is.
 */
final class ColumnDefinition {
  /** Null if any part of the definition is not understood. */
  private final @Nullable ColumnType type;

  private @Nullable String charset;
  private @Nullable String collation;
  private boolean saysNull;
  private boolean saysNotNull;
  private boolean autoIncrement;

  /** {@code tokens} start at the type. */
  ColumnDefinition(StatementTokens tokens) {
    ColumnType stated = type(tokens);
    this.type = readAttributes(tokens) ? stated : null;
  }

  boolean keepsValuesOf(String name, TableDependency dependency) {
    Column column = dependency.table().column(name).orElseThrow();
    if (type == null || column.generated() || !isSame(type, column.type())) {
      return false;
    }
    // Under explicit_defaults_for_timestamp=OFF, a TIMESTAMP is NOT NULL unless it says otherwise.
    boolean mayForbidNull = saysNotNull || (type.family() == Family.TIMESTAMP && !saysNull);
    // A column that becomes AUTO_INCREMENT has its zeros numbered.
    return !(mayForbidNull && column.nullable())
        && autoIncrement == column.autoIncrement()
        && (column.collation() == null
            || column.collation().equalsIgnoreCase(collation(type, dependency)));
  }

  /** Null if it is a character set's default one, which a server's settings can change. */
  private @Nullable String collation(ColumnType stated, TableDependency dependency) {
    if (collation != null || charset != null) {
      return collation;
    }
    return stated.family() == Family.JSON ? "utf8mb4_bin" : dependency.defaultCollation();
  }

  private boolean readAttributes(StatementTokens tokens) {
    while (!tokens.atEnd()) {
      if (tokens.accept("not null")) {
        saysNotNull = true;
      } else if (tokens.accept("null")) {
        saysNull = true;
      } else if (tokens.accept("auto_increment")) {
        autoIncrement = true;
      } else if (tokens.accept("character set", "charset")) {
        charset = tokens.next();
      } else if (tokens.accept("collate")) {
        collation = tokens.next().replaceAll("['\"`]", "");
      } else if (tokens.accept("default", "on update", "comment")) {
        skipValue(tokens);
      } else {
        return false;
      }
    }
    return true;
  }

  /** Such as {@code -1.5}, {@code b'1'}, {@code NOW(3)} or {@code (a + 1)}. */
  private static void skipValue(StatementTokens tokens) {
    tokens.accept("-", "+");
    tokens.next();
    if (tokens.accept(".") || tokens.startsWith("(") || tokens.rest().next().startsWith("'")) {
      tokens.next();
    }
  }

  private static @Nullable ColumnType type(StatementTokens tokens) {

    StringBuilder text = new StringBuilder(tokens.next());
    while (tokens.startsWith("(") || tokens.peek().matches("(un)?signed|zerofill")) {
      text.append(' ').append(tokens.next());
    }
    // What REAL and a backslash mean depends on sql_mode. The catalog spells emoji as '?'.
    boolean isAmbiguous = text.toString().matches("(?is)real.*|.*[\\\\?].*");
    try {
      return isAmbiguous ? null : ColumnType.parse(text.toString());
    } catch (IllegalArgumentException unknown) {
      return null;
    }
  }

  /** An integer's width is only for display. */
  private static boolean isSame(ColumnType stated, ColumnType present) {
    if (stated.family() == Family.INTEGER || stated.family() == Family.YEAR) {
      return stated.name().equals(present.name()) && stated.unsigned() == present.unsigned();
    }
    return stated.equals(present);
  }
}
