package io.distributary.jdbc.definition;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.ColumnReader;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.TableCatalog;
import io.distributary.jdbc.TableDescription;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the definition of what a dataset publishes. */
public final class TableDefinitions {
  /** What the server prints for a character outside the BMP, or a byte that is no character. */
  private static final Pattern LOST_CHARACTER = Pattern.compile("[?\uFFFD]");

  /** A FLOAT is printed with six digits, so one that shows as many may have more. */
  private static final Pattern SIX_DIGITS = Pattern.compile("[1-9](?:\\.?\\d){5}");

  /** In an expression: characters that were lost, or that are printed in another character set. */
  private static final Pattern GARBLED =
      Pattern.compile("\\?{4}|\uFFFD|\\\\x|_(?!utf8)\\w+'[^']*[^\\x00-\\x7F]");

  private static final Pattern READS_TIME_ZONE =
      Pattern.compile("\\b(?:from_unixtime|unix_timestamp)\\(");

  private final Connection connection;
  private final TableDescription table;
  private final CreateTable created;
  private final boolean mariaDb;

  private TableDefinitions(Connection connection, TableDescription table) throws SQLException {
    this.connection = connection;
    this.table = table;
    this.created = new CreateTable(TableCatalog.definition(connection, table.name()));
    this.mariaDb = connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
  }

  /** Of a table's published columns. Those that the table lacks have only their collations. */
  public static TableDefinition ofTable(
      Connection connection, TableDescription table, List<Column> published) throws SQLException {
    TableDefinitions reader = new TableDefinitions(connection, table);
    Map<String, ColumnTraits> columns = new HashMap<>();
    for (Column column : published) {
      Column own = table.column(column.name()).orElse(null);
      ColumnTraits traits = own == null ? ColumnTraits.NONE : reader.traitsOf(own);
      columns.put(column.name(), traits.withCollation(column.collation()));
    }
    String server = reader.mariaDb ? TableDefinition.MARIADB : TableDefinition.MYSQL;
    return new TableDefinition(server, columns, reader.created.indexes())
        .restrictedTo(Column.names(published));
  }

  /** Of a query's result. {@code unique} is empty, or columns whose values no two rows share. */
  public static TableDefinition ofResult(List<Column> result, List<Column> unique) {
    Map<String, ColumnTraits> columns = new HashMap<>();
    result.forEach(
        column -> columns.put(column.name(), ColumnTraits.NONE.withCollation(column.collation())));
    List<Index.Part> parts = Column.names(unique).stream().map(Index.Part::of).toList();
    Index primary = new Index(Index.PRIMARY, Index.Kind.UNIQUE, parts, null, false);
    return new TableDefinition(null, columns, parts.isEmpty() ? List.of() : List.of(primary));
  }

  /** Whether an ENUM or SET may have members that the catalog cannot spell. */
  public static boolean mayHideMembers(ColumnType type, String charset) {
    return type.members().stream().anyMatch(member -> member.contains("?"))
        && !List.of("utf8", "utf8mb3", "latin1", "ucs2").contains(charset);
  }

  private ColumnTraits traitsOf(Column column) throws SQLException {
    ColumnTraits traits = created.traitsOf(column.name());
    String defaultValue = traits.defaultValue();
    if (defaultValue != null && GARBLED.matcher(defaultValue).find() && isExpression(column)) {
      traits = traits.withDefault(null);
    } else if (defaultValue != null && isInexact(column, defaultValue)) {
      traits = traits.withDefault(exactDefault(column));
    }
    String generated = traits.generated();
    if (generated != null
        && (GARBLED.matcher(generated).find() || (traits.stored() && readsTimeZone(column)))) {
      traits = traits.notGenerated();
    }
    return mariaDb && !column.charset().isEmpty() && mayHideMembers(column.type(), column.charset())
        ? traits.withType(withTrueMembers(column).sql())
        : traits;
  }

  /** The server prints the default of a TEXT or BLOB as it was written. */
  private boolean isExpression(Column column) {
    String printed = String.valueOf(created.traitsOf(column.name()).defaultValue());
    return !SqlText.isLiteral(printed)
        || printed.startsWith("_")
        || column.type().name().matches(".*(?:text|blob)|json");
  }

  private boolean isInexact(Column column, String printed) {
    Pattern sign = column.type().family() == Family.FLOAT ? SIX_DIGITS : LOST_CHARACTER;
    return !isExpression(column) && sign.matcher(printed).find();
  }

  private String exactDefault(Column column) throws SQLException {
    boolean isFloat = column.type().family() == Family.FLOAT;
    String value = "DEFAULT(" + column.quoted() + ")";
    // The aggregate makes a row where the table gives none.
    String sql =
        "SELECT %s, COUNT(*) FROM %s WHERE FALSE"
            .formatted(
                isFloat ? ColumnReader.expression(column.type(), value) : "HEX(" + value + ")",
                table.name().quoted());
    String read = Sql.run(connection, sql, row -> row.getString(1)).get(0);
    if (isFloat) {
      return ColumnReader.floatText((float) Double.parseDouble(read));
    }
    return (column.charset().isEmpty() ? "" : "_" + column.charset() + " ") + "x'" + read + "'";
  }

  /** Such a value depends on the session that wrote the row, so a copy cannot work it out. */
  private boolean readsTimeZone(Column column) {
    ColumnTraits traits = created.traitsOf(column.name());
    return column.type().family() == Family.TIMESTAMP
        || READS_TIME_ZONE.matcher(String.valueOf(traits.generated())).find()
        || traits
            .inputs()
            .flatMap(name -> table.column(name).stream())
            .anyMatch(this::readsTimeZone);
  }

  /** A variable of the column's type takes a member by its number, and gives its true text. */
  private ColumnType withTrueMembers(Column column) throws SQLException {
    ColumnType type = column.type();
    List<String> members = new ArrayList<>(type.members());
    for (int i = 0; i < members.size(); i++) {
      if (members.get(i).contains("?")) {
        String number = Long.toUnsignedString(type.family() == Family.SET ? 1L << i : i + 1L);
        String sql =
            "BEGIN NOT ATOMIC DECLARE v TYPE OF %s.%s DEFAULT %s; SELECT v; END"
                .formatted(table.name().quoted(), column.quoted(), number);
        members.set(i, Sql.run(connection, sql, row -> row.getString(1)).get(0));
      }
    }
    return new ColumnType(
        type.name(), type.family(), type.length(), type.scale(), false, false, members);
  }
}
