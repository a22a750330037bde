package io.distributary.mysql.schema;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.definition.ColumnTraits;
import io.distributary.jdbc.definition.SqlText;
import io.distributary.jdbc.definition.TableDefinitions;
import io.distributary.jdbc.type.Widening;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The whole definition of a copy's column, as it is or as it should be. Its traits are safe SQL.
 */
record ColumnShape(String name, ColumnType type, boolean nullable, ColumnTraits traits) {
  ColumnShape with(ColumnType other) {
    return new ColumnShape(name, other, nullable, traits);
  }

  ColumnShape with(ColumnTraits other) {
    return new ColumnShape(name, type, nullable, other);
  }

  /** As a column that a row may lack, and that then is NULL. */
  ColumnShape optional() {
    return new ColumnShape(
        name, type, true, traits.notGenerated().withDefault(null).withOnUpdate(null));
  }

  /** Without what a server may refuse to work out. */
  ColumnShape withoutExpressions() {
    String value = traits.defaultValue();
    boolean plain = value == null || SqlText.isLiteral(value) || SqlText.isClock(value);
    return with(traits.notGenerated().withSrid(null).withDefault(plain ? value : null));
  }

  ColumnShape withoutDefault() {
    // MariaDB has no invisible column that an insert must name.
    return with(
        traits.withDefault(null).withOnUpdate(null).withInvisible(traits.invisible() && nullable));
  }

  Family family() {
    return type.family();
  }

  boolean isGenerated() {
    return traits.generated() != null;
  }

  /** Empty unless it holds text. */
  String charset() {
    return "binary".equals(traits.collation()) ? "binary" : Column.charsetOf(traits.collation());
  }

  /** Whether its type may show '?' for a member's true text. */
  boolean hidesMembers() {
    return traits.type() == null && TableDefinitions.mayHideMembers(type, charset());
  }

  /** Whether both hold the same values as the same bytes, and compare them alike. */
  boolean isStoredLike(ColumnShape other) {
    return withoutWidth(type).equals(withoutWidth(other.type))
        && Objects.equals(traits.collation(), other.traits.collation());
  }

  boolean isGeneratedLike(ColumnShape other) {
    return Objects.equals(traits.generated(), other.traits.generated())
        && traits.stored() == other.traits.stored();
  }

  /** Whether the definitions differ at most in how the two servers print them. */
  boolean isLike(ColumnShape other) {
    return name.equals(other.name)
        && isStoredLike(other)
        && isGeneratedLike(other)
        && nullable == other.nullable
        && traits.invisible() == other.traits.invisible()
        && Objects.equals(traits.srid(), other.traits.srid())
        && plainly(traits.defaultValue()).equals(plainly(other.traits.defaultValue()))
        && plainly(traits.onUpdate()).equals(plainly(other.traits.onUpdate()));
  }

  String sql(ServerInfo server) {
    boolean checkedText = family() == Family.JSON && server.mariaDb();
    StringJoiner sql = new StringJoiner(" ");
    sql.add(Sql.quote(name)).add(checkedText ? "longtext" : type.sql());
    if (traits.collation() != null) {
      sql.add("CHARACTER SET " + charset() + " COLLATE " + Sql.quote(traits.collation()));
    }
    if (isGenerated()) {
      sql.add("AS (" + traits.generated() + (traits.stored() ? ") STORED" : ") VIRTUAL"));
    }
    if (!isGenerated() || !server.mariaDb()) {
      sql.add(nullable ? "NULL" : "NOT NULL");
    }
    if (traits.srid() != null) {
      sql.add("SRID " + traits.srid());
    }
    if (traits.defaultValue() != null) {
      sql.add("DEFAULT " + defaultSql(traits.defaultValue(), server));
    }
    if (traits.onUpdate() != null) {
      sql.add("ON UPDATE " + traits.onUpdate());
    }
    if (traits.invisible()) {
      sql.add(server.mariaDb() ? "INVISIBLE" : "/*!80023 INVISIBLE */");
    }
    if (checkedText) {
      sql.add("CHECK (json_valid(" + Sql.quote(name) + "))");
    }
    return sql.toString();
  }

  /** MySQL wants brackets around an expression, and around any default of a large type. */
  private String defaultSql(String value, ServerInfo server) {
    boolean isLarge =
        Widening.isLarge(type) || family() == Family.JSON || family() == Family.SPATIAL;
    boolean bare =
        SqlText.isClock(value)
            ? family() == Family.DATETIME || family() == Family.TIMESTAMP
            : SqlText.isLiteral(value) && (server.mariaDb() || !isLarge);
    return bare ? value : "(" + value + ")";
  }

  /** MySQL keeps a display width only for ZEROFILL and TINYINT(1), and MariaDB always has one. */
  private static ColumnType withoutWidth(ColumnType type) {
    boolean hasWidth =
        type.family() == Family.YEAR
            ? type.length() != 2
            : type.family() == Family.INTEGER
                && !type.zerofill()
                && !type.sql().equals("tinyint(1)");
    return hasWidth ? ColumnType.parse(type.name() + (type.unsigned() ? " unsigned" : "")) : type;
  }

  private static String plainly(@Nullable String value) {
    if (value == null) {
      return "";
    }
    return SqlText.isClock(value)
        ? value.toLowerCase(Locale.ROOT).replace("()", "")
        : value.replaceFirst("^'(-?[\\d.]+)'$", "$1");
  }
}
