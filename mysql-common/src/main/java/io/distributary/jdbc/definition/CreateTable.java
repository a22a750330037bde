package io.distributary.jdbc.definition;

import io.distributary.jdbc.definition.Index.Kind;
import io.distributary.jdbc.definition.Index.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The columns and indexes in what SHOW CREATE TABLE gives. The catalog's tables would not do: they
 * garble expressions and defaults, and each server in another way.
 */
public final class CreateTable {
  private static final Map<String, Kind> INDEX_KINDS =
      Map.of(
          "KEY", Kind.PLAIN,
          "PRIMARY", Kind.UNIQUE,
          "UNIQUE", Kind.UNIQUE,
          "FULLTEXT", Kind.FULLTEXT,
          "SPATIAL", Kind.SPATIAL);

  private final Map<String, ColumnTraits> columns = new HashMap<>();
  private final List<Index> indexes = new ArrayList<>();
  private final Map<String, String> indexComments = new HashMap<>();

  public CreateTable(String statement) {
    for (String item : SqlText.items(SqlText.bracketed(statement))) {
      List<String> words = SqlText.words(item);
      Kind kind = INDEX_KINDS.get(words.get(0));
      if (item.startsWith("`")) {
        columns.put(SqlText.names(words.get(0)).get(0), traits(words));
      } else if (kind != null) {
        addIndex(kind, words, SqlText.bracketed(item));
      }
    }
  }

  /** Without the collation, which the statement leaves out where it is the table's. */
  public ColumnTraits traitsOf(String column) {
    return columns.getOrDefault(column, ColumnTraits.NONE);
  }

  public List<Index> indexes() {
    return indexes;
  }

  /** With its quotes, or empty. */
  public String commentOf(Index index) {
    return indexComments.getOrDefault(index.name(), "");
  }

  private static ColumnTraits traits(List<String> words) {
    String defaultValue = after(words, "DEFAULT");
    String generated = after(words, "AS");
    // MariaDB's system versioning has AS ROW START.
    boolean computed = generated != null && generated.startsWith("(");
    String srid = after(words, "SRID");
    return new ColumnTraits(
        null,
        null,
        defaultValue == null || defaultValue.equals("NULL") || computed
            ? null
            : SqlText.withoutOuterBrackets(defaultValue),
        after(words, "UPDATE"),
        computed ? SqlText.withoutOuterBrackets(Objects.requireNonNull(generated)) : null,
        computed && words.contains("STORED"),
        words.contains("INVISIBLE"),
        srid == null ? null : Long.valueOf(srid));
  }

  private void addIndex(Kind kind, List<String> words, String partList) {
    String name =
        words.get(0).equals(Index.PRIMARY)
            ? Index.PRIMARY
            : SqlText.names(String.valueOf(after(words, "KEY"))).get(0);
    List<String> written = SqlText.items(partList);
    // A period is no column, and without it the other parts may repeat.
    List<Part> parts =
        written.stream()
            .filter(part -> !part.endsWith(" OVERLAPS"))
            .map(CreateTable::part)
            .toList();
    String parser = after(words, "PARSER");
    Index index =
        new Index(
            name,
            kind,
            parts,
            parser == null ? null : parser.replace("`", ""),
            words.contains("INVISIBLE") || words.contains("IGNORED"));
    indexes.add(parts.size() < written.size() ? index.notUnique() : index);
    indexComments.put(name, Objects.requireNonNullElse(after(words, "COMMENT"), ""));
  }

  private static Part part(String sql) {
    List<String> words = SqlText.words(sql);
    String first = words.get(0);
    boolean descending = words.contains("DESC");
    if (first.startsWith("(")) {
      return new Part(null, SqlText.withoutOuterBrackets(first), 0, descending);
    }
    int length = first.endsWith(")") ? Integer.parseInt(SqlText.bracketed(first)) : 0;
    return new Part(SqlText.names(first).get(0), null, length, descending);
  }

  private static @Nullable String after(List<String> words, String keyword) {
    int at = words.indexOf(keyword);
    return at < 0 || at + 1 == words.size() ? null : words.get(at + 1);
  }
}
