package io.distributary.base;

import java.util.List;

/**
 * One item of {@code columns.include} or {@code columns.exclude}: a column, table.column or
 * db.table.column, in any letter case and with {@code *} for any characters.
 */
public final class ColumnPattern {
  private final String text;
  private final String qualifier;
  private final Globs glob;

  public ColumnPattern(String pattern) {
    this.text = pattern.replace("`", "").strip();
    this.qualifier = text.substring(0, Math.max(0, text.lastIndexOf('.')));
    this.glob = Globs.anyCase(List.of(text));
  }

  public boolean matches(String db, String table, String column) {
    return glob.matches(column)
        || (isQualified()
            && (glob.matches(table + "." + column)
                || glob.matches(db + "." + table + "." + column)));
  }

  public boolean isQualified() {
    return text.contains(".");
  }

  public boolean hasWildcard() {
    return text.contains("*");
  }

  /** Whether it spells out the table and one column, so that the table should have that column. */
  public boolean namesOneColumnOf(String db, String table) {
    return !hasWildcard()
        && (qualifier.equalsIgnoreCase(table) || qualifier.equalsIgnoreCase(db + "." + table));
  }

  /** False if it is about another table. */
  public boolean mayApplyTo(String db, String table) {
    Globs owner = Globs.anyCase(List.of(qualifier));
    return !isQualified()
        || owner.matches(table)
        || owner.matches(db + "." + table)
        || owner.matches(db);
  }

  @Override
  public String toString() {
    return text;
  }
}
