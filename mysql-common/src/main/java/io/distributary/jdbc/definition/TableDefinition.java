package io.distributary.jdbc.definition;

import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.distributary.jdbc.definition.Index.Kind;
import io.distributary.jdbc.definition.Index.Part;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a copy needs, beyond a schema's columns and key, to answer queries as its source does. It is
 * a dataset's {@code meta.definition}, so the field names are part of the protocol.
 *
 * @param server {@link #MARIADB} or {@link #MYSQL}, whose SQL the expressions are; null if there
 *     are none
 * @param columns by name; a column that has no traits is left out
 */
public record TableDefinition(
    @Nullable String server, Map<String, ColumnTraits> columns, List<Index> indexes) {
  public static final String MARIADB = "mariadb";
  public static final String MYSQL = "mysql";

  private static final int LONGEST_STEM = 58;
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build()
          .setDefaultPropertyInclusion(Include.NON_NULL);

  public TableDefinition {
    columns = new TreeMap<>(Map.copyOf(Objects.requireNonNullElse(columns, Map.of())));
    columns.values().removeIf(ColumnTraits.NONE::equals);
    indexes = List.copyOf(Objects.requireNonNullElse(indexes, List.of()));
  }

  public static TableDefinition read(Value json) {
    try {
      return JSON.readValue(json.array(), json.offset(), json.length(), TableDefinition.class);
    } catch (IOException malformed) {
      throw new BadRecordException("meta.definition is not as the source writes it");
    }
  }

  public Value json() {
    try {
      return Value.parse(JSON.writeValueAsBytes(this));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public ColumnTraits traitsOf(String column) {
    return columns.getOrDefault(column, ColumnTraits.NONE);
  }

  /** For the rows of several like tables, whose keys may meet and whose expressions may differ. */
  public TableDefinition ofShards() {
    Map<String, ColumnTraits> plain = new TreeMap<>(columns);
    plain.replaceAll((name, traits) -> traits.notGenerated().withType(null).withSrid(null));
    return new TableDefinition(server, plain, indexes.stream().map(Index::notUnique).toList());
  }

  /**
   * With no trace of other columns. One that is generated from such a column keeps its values, and
   * an index keeps the parts before it, under another name.
   */
  public TableDefinition restrictedTo(Collection<String> names) {
    Set<String> kept = anyCase(names);
    Map<String, ColumnTraits> traits = new TreeMap<>();
    for (String name : names) {
      ColumnTraits its = traitsOf(name);
      String defaultValue = its.defaultValue();
      if (defaultValue != null && !kept.containsAll(SqlText.names(defaultValue))) {
        its = its.withDefault(null);
      }
      traits.put(name, its.inputs().allMatch(kept::contains) ? its : its.notGenerated());
    }
    Set<String> taken = anyCase(indexes.stream().map(Index::name).toList());
    List<Index> left = new ArrayList<>();
    for (Index index : indexes) {
      List<Part> parts =
          index.parts().stream().takeWhile(part -> part.inputs().allMatch(kept::contains)).toList();
      if (parts.size() == index.parts().size()) {
        left.add(index);
      } else if (!parts.isEmpty() && index.kind() != Kind.FULLTEXT) {
        left.add(index.notUnique().with(freeName(parts.get(0), taken), parts));
      }
    }
    return new TableDefinition(server, traits, left);
  }

  private static String freeName(Part first, Set<String> taken) {
    String column = first.inputs().findFirst().orElse("index");
    String stem = column.substring(0, Math.min(column.length(), LONGEST_STEM));
    return IntStream.iterate(1, n -> n + 1)
        .mapToObj(n -> stem + "_" + n)
        .filter(taken::add)
        .findFirst()
        .orElseThrow();
  }

  private static Set<String> anyCase(Collection<String> names) {
    Set<String> set = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    set.addAll(names);
    return set;
  }
}
