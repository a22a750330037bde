package io.distributary.source.capture.cascade;

import io.distributary.jdbc.Column;
import io.distributary.protocol.ColumnType;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A foreign key along which changes cascade. Positions are among each table's tracked columns. */
final class CascadeLink {
  /** What becomes of a child row. */
  enum ChildFate {
    UNTOUCHED,
    DELETED,
    UPDATED,
    NULLED
  }

  final LinkedTable parent;
  final LinkedTable child;
  final int[] parentPositions;
  final int[] childPositions;
  ChildFate onDelete = ChildFate.UNTOUCHED;
  ChildFate onUpdate = ChildFate.UNTOUCHED;

  /** Whether the children's values can change with no event, so that a view need not find them. */
  boolean changesUnseen;

  CascadeLink(
      LinkedTable parent, List<Column> referenced, LinkedTable child, List<Column> referring) {
    this.parent = parent;
    this.child = child;
    this.parentPositions = parent.track(referenced);
    this.childPositions = child.track(referring);
  }

  List<Column> childColumns() {
    return child.columnsAt(childPositions);
  }

  /**
   * Whether a parent's values, as we spell them, find its children. InnoDB compares stored bytes,
   * so it also links columns that spell those differently, such as two unlike ENUMs.
   */
  boolean isComparable() {
    for (int i = 0; i < childPositions.length; i++) {
      ColumnType ours = child.columns().get(childPositions[i]).type();
      ColumnType theirs = parent.columns().get(parentPositions[i]).type();
      boolean alike =
          switch (ours.family()) {
            case INTEGER, TEXT -> ours.family() == theirs.family();
            case BINARY ->
                ours.equals(theirs)
                    || Stream.of(ours, theirs).allMatch(type -> type.name().equals("varbinary"));
            default ->
                ours.equals(theirs) && Set.copyOf(ours.members()).size() == ours.members().size();
          };
      if (!alike) {
        return false;
      }
    }
    return true;
  }
}
