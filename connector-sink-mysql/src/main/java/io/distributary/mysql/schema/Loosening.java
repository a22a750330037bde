package io.distributary.mysql.schema;

import io.distributary.jdbc.definition.ColumnTraits;
import io.distributary.jdbc.type.Widening;
import io.distributary.protocol.ColumnType;
import io.distributary.protocol.ColumnType.Family;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the least change that lets a column take both its present rows and a schema's. */
final class Loosening {
  private Loosening() {}

  /** Empty if no type holds the values of both. */
  static Optional<ColumnShape> of(
      ColumnShape have, ColumnShape want, boolean inKey, ServerCharsets charsets) {
    String collation = collationOf(have, want, charsets);
    ColumnShape kept = have.with(have.traits().withCollation(collation));
    Optional<ColumnType> type;
    if (!have.type().members().isEmpty() && have.family() == want.family()) {
      type = Optional.of(withMembersOfBoth(have, want));
    } else {
      type =
          Widening.of(
              Widening.forCharset(have.type(), have.charset(), kept.charset()),
              Widening.forCharset(want.type(), want.charset(), kept.charset()),
              !inKey);
    }
    return type.map(
        wider ->
            new ColumnShape(
                have.name(),
                wider,
                !inKey && (have.nullable() || want.nullable()),
                traitsOf(kept, want, wider, charsets)));
  }

  /** For a column that the schema lacks. */
  static ColumnShape leftOver(ColumnShape have) {
    ColumnShape optional = have.optional();
    return optional.isLike(have) || !have.hidesMembers()
        ? optional
        : optional.with(Widening.asText(have.type()));
  }

  private static ColumnTraits traitsOf(
      ColumnShape kept, ColumnShape want, ColumnType wider, ServerCharsets charsets) {
    ColumnTraits traits = kept.traits();
    if (wider.family() != kept.family()) {
      traits = traits.withDefault(null).withOnUpdate(null).withType(null).withInvisible(false);
    } else if (!wider.equals(kept.type())) {
      traits = traits.withType(want.traits().type());
    }
    if (wider.family() == Family.TEXT && traits.collation() == null) {
      traits = traits.withCollation(charsets.defaultCollation());
    }
    if (!Objects.equals(traits.srid(), want.traits().srid())) {
      traits = traits.withSrid(null);
    }
    return kept.isGeneratedLike(want) && kept.type().equals(wider) && holdsNoMore(kept, want)
        ? traits
        : traits.notGenerated();
  }

  /** A generated column of another type would round or cut its value otherwise. */
  private static boolean holdsNoMore(ColumnShape kept, ColumnShape want) {
    return !kept.isGenerated() || kept.isStoredLike(want);
  }

  private static @Nullable String collationOf(
      ColumnShape have, ColumnShape want, ServerCharsets charsets) {
    String own = have.traits().collation();
    if (own == null) {
      return want.family() == Family.TEXT ? want.traits().collation() : null;
    }
    boolean holds =
        want.charset().isEmpty()
            || have.charset().equals(want.charset())
            || have.charset().equals(ServerCharsets.UNICODE);
    return holds ? own : charsets.nearestInUnicode(own);
  }

  /** The server converts members by their text, and a collation may take two of them for one. */
  private static ColumnType withMembersOfBoth(ColumnShape have, ColumnShape want) {
    ColumnType old = have.type();
    ColumnType next = want.type();
    // A SET spells its value in the order of its members.
    boolean anyOrder = old.family() == Family.ENUM;
    if (old.members().equals(next.members().stream().map(Widening::described).toList())
        || (anyOrder && !have.hidesMembers() && old.members().containsAll(next.members()))) {
      return have.hidesMembers() ? next : old;
    }
    if (next.members().containsAll(old.members())
        && Objects.equals(have.traits().collation(), want.traits().collation())) {
      return next;
    }
    return Widening.of(Widening.asText(old), Widening.asText(next), false).orElseThrow();
  }
}
