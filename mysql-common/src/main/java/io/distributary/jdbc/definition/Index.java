package io.distributary.jdbc.definition;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One of a table's indexes. The field names are part of the protocol.
 *
 * @param name {@link #PRIMARY} for the primary key
 * @param parser of a full-text index, unless it is the built-in one
 * @param invisible whether the optimizer ignores it
 */
public record Index(
    String name,
    Kind kind,
    List<Part> parts,
    @Nullable String parser,
    @JsonInclude(Include.NON_DEFAULT) boolean invisible) {
  public static final String PRIMARY = "PRIMARY";

  public Index {
    Objects.requireNonNull(name);
    Objects.requireNonNull(kind);
    parts = List.copyOf(parts);
  }

  /** What an index is for. */
  public enum Kind {
    @JsonProperty("plain")
    PLAIN,
    @JsonProperty("unique")
    UNIQUE,
    @JsonProperty("fulltext")
    FULLTEXT,
    @JsonProperty("spatial")
    SPATIAL
  }

  /** A column or an expression. {@code length} is that of a prefix, or 0. */
  public record Part(
      @Nullable String column,
      @Nullable String expression,
      @JsonInclude(Include.NON_DEFAULT) int length,
      @JsonInclude(Include.NON_DEFAULT) boolean descending) {
    public Part {
      if ((column == null) == (expression == null)) {
        throw new IllegalArgumentException("a part is a column or an expression");
      }
    }

    public static Part of(String column) {
      return new Part(column, null, 0, false);
    }

    public Part withLength(int other) {
      return new Part(column, expression, other, descending);
    }

    /** The columns that it reads. */
    public Stream<String> inputs() {
      return expression == null ? Stream.of(column) : SqlText.names(expression).stream();
    }
  }

  public Stream<String> inputs() {
    return parts.stream().flatMap(Part::inputs);
  }

  /** The same index, where values may repeat. */
  public Index notUnique() {
    return kind == Kind.UNIQUE ? new Index(name, Kind.PLAIN, parts, parser, invisible) : this;
  }

  public Index with(String otherName, List<Part> otherParts) {
    return new Index(otherName, kind, otherParts, parser, invisible);
  }
}
