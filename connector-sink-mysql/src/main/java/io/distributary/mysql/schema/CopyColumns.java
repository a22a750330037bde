package io.distributary.mysql.schema;

import io.distributary.jdbc.TableName;
import io.distributary.jdbc.definition.Index;
import io.distributary.protocol.ColumnType.Family;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Works out which columns a copy should have. It does no I/O. */
final class CopyColumns {
  /** The server does not read a message's text for these as a put would. */
  private static final Set<Family> CONVERTS_BADLY_FROM_TEXT =
      EnumSet.of(Family.BIT, Family.YEAR, Family.TIMESTAMP, Family.FLOAT);

  private final PresentTable present;
  private final SourceTable source;
  private final Predicate<String> cameFromSource;
  private final boolean mayReshape;

  /**
   * @param cameFromSource tells the columns that a schema once had from those that a user added
   * @param mayReshape whether a snapshot will rewrite the rows, and none of the old shape follows
   */
  CopyColumns(
      PresentTable present,
      SourceTable source,
      Predicate<String> cameFromSource,
      boolean mayReshape) {
    this.present = present;
    this.source = source;
    this.cameFromSource = cameFromSource;
    this.mayReshape = mayReshape;
  }

  /** Whether the table has the schema's key, and spells it the same way. */
  boolean hasKey() {
    List<String> key = present.key().names();
    return key.size() == source.key().size()
        && key.stream().allMatch(source::isInKey)
        && source.columns().stream()
            .filter(want -> source.isInKey(want.name()))
            .noneMatch(want -> isRespelledKey(present.column(want.name()).orElseThrow(), want));
  }

  /** The source's, followed by the user's. */
  List<ColumnShape> exact() {
    List<ColumnShape> columns = new ArrayList<>();
    for (ColumnShape want : source.columns()) {
      ColumnShape have = present.column(want.name()).orElse(null);
      // Text that two partitions' schemas made of a column may hold current rows.
      ColumnShape loose = have == null || mayReshape ? want : loosened(have, want);
      boolean staysText =
          loose.family() == Family.TEXT && CONVERTS_BADLY_FROM_TEXT.contains(want.family());
      columns.add(staysText ? loose : keepingUsersIndex(have, want));
    }
    present.columns().stream()
        .filter(have -> !isWanted(have) && !cameFromSource.test(have.name()))
        .map(this::kept)
        .forEach(columns::add);
    return columns;
  }

  /** Columns that take the rows of all schemas so far. */
  List<ColumnShape> loose() {
    List<ColumnShape> columns = new ArrayList<>(present.columns());
    columns.replaceAll(have -> isWanted(have) ? have : kept(have));
    int next = 0;
    for (ColumnShape want : source.columns()) {
      ColumnShape have = present.column(want.name()).orElse(null);
      if (have == null) {
        columns.add(next++, fresh(want));
      } else {
        next = columns.indexOf(have);
        columns.set(
            next++, mayReshape && changesKind(have, want) ? fresh(want) : loosened(have, want));
      }
    }
    return columns;
  }

  /** The present columns, outside the key, whose values the server may be unable to convert. */
  List<String> ofAnotherKind() {
    return source.columns().stream()
        .filter(want -> mayReshape && !source.isInKey(want.name()))
        .flatMap(
            want -> present.column(want.name()).filter(have -> changesKind(have, want)).stream())
        .map(ColumnShape::name)
        .toList();
  }

  /** To be generated otherwise, a column is added anew, and a user's index on it would be lost. */
  private ColumnShape keepingUsersIndex(@Nullable ColumnShape have, ColumnShape want) {
    boolean isAtStake =
        want.isGenerated()
            && have != null
            && !have.isLike(want)
            && present.indexes().stream()
                .filter(index -> !CopyIndexes.ownOf(present).contains(index))
                .flatMap(Index::inputs)
                .anyMatch(have.name()::equals);
    return isAtStake ? want.with(want.traits().notGenerated()) : want;
  }

  private ColumnShape fresh(ColumnShape want) {
    return source.isInKey(want.name()) ? want : want.optional();
  }

  private ColumnShape kept(ColumnShape have) {
    boolean wasKey = present.key().names().contains(have.name());
    return wasKey || cameFromSource.test(have.name()) ? Loosening.leftOver(have) : have;
  }

  private boolean isWanted(ColumnShape have) {
    return source.has(have.name());
  }

  private boolean changesKind(ColumnShape have, ColumnShape want) {
    return have.family() != want.family()
        || union(have, want).isEmpty()
        || isRespelledKey(have, want);
  }

  private boolean isRespelledKey(ColumnShape have, ColumnShape want) {
    return source.isInKey(want.name()) && !Alterations.spellsAlike(have.type(), want.type());
  }

  private ColumnShape loosened(ColumnShape have, ColumnShape want) {
    TableName table = present.table().name();
    return union(have, want)
        .orElseThrow(() -> Alterations.conflict(table, have.name(), have.type(), want.type()));
  }

  private Optional<ColumnShape> union(ColumnShape have, ColumnShape want) {
    return Loosening.of(have, want, source.isInKey(want.name()), source.charsets());
  }
}
