package io.distributary.jdbc.definition;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a column's definition says besides its name, type and NOT NULL. The field names are part of
 * the protocol. SQL is as the server prints it, without outer brackets.
 *
 * @param type an ENUM or SET with the members that the catalog shows as '?' spelled out
 * @param generated the expression of a generated column
 */
public record ColumnTraits(
    @Nullable String type,
    @Nullable String collation,
    @JsonProperty("default") @Nullable String defaultValue,
    @JsonProperty("on_update") @Nullable String onUpdate,
    @Nullable String generated,
    @JsonInclude(Include.NON_DEFAULT) boolean stored,
    @JsonInclude(Include.NON_DEFAULT) boolean invisible,
    @Nullable Long srid) {
  public static final ColumnTraits NONE =
      new ColumnTraits(null, null, null, null, null, false, false, null);

  public ColumnTraits withType(@Nullable String other) {
    return new ColumnTraits(
        other, collation, defaultValue, onUpdate, generated, stored, invisible, srid);
  }

  public ColumnTraits withCollation(@Nullable String other) {
    return new ColumnTraits(
        type, other, defaultValue, onUpdate, generated, stored, invisible, srid);
  }

  public ColumnTraits withDefault(@Nullable String other) {
    return new ColumnTraits(type, collation, other, onUpdate, generated, stored, invisible, srid);
  }

  public ColumnTraits withOnUpdate(@Nullable String other) {
    return new ColumnTraits(
        type, collation, defaultValue, other, generated, stored, invisible, srid);
  }

  public ColumnTraits withGenerated(@Nullable String expression, boolean isStored) {
    return new ColumnTraits(
        type, collation, defaultValue, onUpdate, expression, isStored, invisible, srid);
  }

  /** As a column that stores what it is given. */
  public ColumnTraits notGenerated() {
    return withGenerated(null, false);
  }

  public ColumnTraits withInvisible(boolean other) {
    return new ColumnTraits(
        type, collation, defaultValue, onUpdate, generated, stored, other, srid);
  }

  public ColumnTraits withSrid(@Nullable Long other) {
    return new ColumnTraits(
        type, collation, defaultValue, onUpdate, generated, stored, invisible, other);
  }

  /** The columns that its generation expression names. */
  public Stream<String> inputs() {
    return generated == null ? Stream.empty() : SqlText.names(generated).stream();
  }
}
