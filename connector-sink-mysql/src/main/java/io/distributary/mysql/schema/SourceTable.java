package io.distributary.mysql.schema;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableName;
import io.distributary.jdbc.definition.ColumnTraits;
import io.distributary.jdbc.definition.Index;
import io.distributary.jdbc.definition.SqlText;
import io.distributary.jdbc.definition.TableDefinition;
import io.distributary.jdbc.type.Widening;
import io.distributary.mysql.schema.WantedTable.Wanted;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Value;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A dataset's table as its source defines it, in the nearest terms of the copy's server. SQL from
 * the message that could reach beyond its own clause is left out.
 */
final class SourceTable {
  private static final int MOST_DECIMALS_OF_MYSQL = 30;

  private final ServerCharsets charsets;
  private final boolean mariaDb;
  private final WantedTable plain;
  private final TableDefinition definition;
  private final List<ColumnShape> columns;

  SourceTable(Entity.TableSchema schema, ServerCharsets charsets) {
    this.charsets = charsets;
    this.mariaDb = charsets.server().mariaDb();
    this.plain = new WantedTable(schema, charsets.server());
    Value given = schema.definition();
    this.definition =
        (given == null
                ? new TableDefinition(null, Map.of(), List.of())
                : TableDefinition.read(given))
            .restrictedTo(plain.columns().stream().map(Wanted::name).toList());
    this.columns = plain.columns().stream().map(this::shapeOf).toList();
  }

  ServerCharsets charsets() {
    return charsets;
  }

  /** What the schema asks for without its definition. */
  WantedTable plain() {
    return plain;
  }

  List<ColumnShape> columns() {
    return columns;
  }

  List<String> key() {
    return plain.key();
  }

  boolean has(String column) {
    return columns.stream().map(ColumnShape::name).anyMatch(column::equalsIgnoreCase);
  }

  boolean isInKey(String column) {
    return key().stream().anyMatch(column::equalsIgnoreCase);
  }

  /** The source's primary key among them. */
  List<Index> indexes() {
    return definition.indexes();
  }

  /** Whether no two of the source's rows have keys that these columns of a copy would equate. */
  boolean keepsKeysApart(List<ColumnShape> keyColumns) {
    return keyColumns.stream()
            .filter(column -> column.family() == Family.TEXT)
            .allMatch(
                column ->
                    Objects.equals(
                        column.traits().collation(),
                        definition.traitsOf(column.name()).collation()))
        && indexes().stream()
            .filter(index -> index.kind() == Index.Kind.UNIQUE)
            .anyMatch(
                index ->
                    index.parts().stream()
                        .allMatch(part -> part.column() != null && isInKey(part.column())));
  }

  /** Only a server of the source's kind is sure to work an expression out alike. */
  boolean computesAlike() {
    return (mariaDb ? TableDefinition.MARIADB : TableDefinition.MYSQL).equals(definition.server());
  }

  private ColumnShape shapeOf(Wanted column) {
    ColumnTraits given = definition.traitsOf(column.name());
    ColumnType type = typeOf(column, given);
    ColumnTraits traits =
        given
            .withType(given.type() == null ? null : type.sql())
            .withCollation(collationOf(column, type, given.collation()))
            .withDefault(ifFit(given.defaultValue(), SqlText::isSelfContained))
            // A put does not assign the key, so the server would.
            .withOnUpdate(column.key() ? null : ifFit(given.onUpdate(), SqlText::isClock))
            .withSrid(mariaDb ? null : given.srid());
    if (column.key()
        || !computesAlike()
        || ifFit(given.generated(), SqlText::isSelfContained) == null) {
      traits = traits.notGenerated();
    }
    boolean nullable = column.nullable() && !column.key();
    ColumnShape shape =
        new ColumnShape(column.name(), type, nullable, withNeededDefault(column, type, traits));
    if (shape.hidesMembers() && given.collation() != null) {
      return shape.with(Widening.asText(type));
    }
    return given.collation() == null
        ? shape
        : shape.with(
            Widening.forCharset(type, Column.charsetOf(given.collation()), shape.charset()));
  }

  private ColumnTraits withNeededDefault(Wanted column, ColumnType type, ColumnTraits traits) {
    if (column.name().startsWith(TableName.STATE_PREFIX) && type.family() == Family.TEXT) {
      return traits.withInvisible(true).withDefault("''");
    }
    if (!mariaDb || traits.defaultValue() != null || traits.generated() != null) {
      return traits;
    }
    // Without a default, an older MariaDB sets the first TIMESTAMP at every update.
    if (column.key() && type.family() == Family.TIMESTAMP) {
      return traits.withDefault("'0000-00-00 00:00:00'");
    }
    // MariaDB has no invisible column that an insert must name.
    boolean required = column.key() || !column.nullable();
    return traits.invisible() && required && type.family() == Family.INTEGER
        ? traits.withDefault("0")
        : traits.withInvisible(traits.invisible() && !required);
  }

  private ColumnType typeOf(Wanted column, ColumnTraits given) {
    ColumnType type =
        given.type() == null
            ? column.declared()
            : WantedTable.parse(new Entity.Column(column.name(), given.type(), true));
    if (!mariaDb && type.family() == Family.YEAR && type.length() == 2) {
      return ColumnType.parse("tinyint(2) zerofill");
    }
    return !mariaDb && type.family() == Family.DECIMAL && type.scale() > MOST_DECIMALS_OF_MYSQL
        ? Widening.asText(type)
        : plain.portable(type);
  }

  private @Nullable String collationOf(Wanted column, ColumnType type, @Nullable String given) {
    boolean holdsText =
        type.family() == Family.TEXT
            || !type.members().isEmpty()
            || (type.family() == Family.JSON && mariaDb);
    if (!holdsText) {
      return null;
    }
    if (given != null) {
      return isWiderAtSource(type, given)
          ? charsets.nearestInUnicode(given)
          : charsets.nearest(given);
    }
    if (type.family() != Family.TEXT) {
      return ServerCharsets.UNICODE + "_bin";
    }
    return column.key()
        ? WantedTable.exactCollationName(charsets.server())
        : charsets.defaultCollation();
  }

  /** MariaDB's ascii holds any byte, and MySQL's none above 127, whatever the SQL mode. */
  private boolean isWiderAtSource(ColumnType type, String collation) {
    return !mariaDb
        && TableDefinition.MARIADB.equals(definition.server())
        && type.family() == Family.TEXT
        && Column.charsetOf(collation).equals("ascii");
  }

  private static @Nullable String ifFit(@Nullable String sql, Predicate<String> isFit) {
    return sql != null && isFit.test(sql) ? sql : null;
  }
}
