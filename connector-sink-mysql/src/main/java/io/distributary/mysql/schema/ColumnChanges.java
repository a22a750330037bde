package io.distributary.mysql.schema;

import static io.distributary.mysql.table.PrimaryKey.SPELLING;

import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.definition.Index;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The clauses of ALTER TABLE that give a copy these columns, in this order, and this key. */
final class ColumnChanges {
  private final PresentTable present;
  private final List<ColumnShape> columns;
  private final KeyShape key;
  private final ServerInfo server;

  /** Those that go, also if they are then added anew. */
  private final Set<String> dropped = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  private final Set<String> modified = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final List<String> placed = new ArrayList<>();

  /** {@code replaced} names columns whose values are not to be converted. */
  ColumnChanges(
      PresentTable present,
      List<ColumnShape> columns,
      KeyShape key,
      Collection<String> replaced,
      ServerInfo server) {
    this.present = present;
    this.columns = columns;
    this.key = key;
    this.server = server;
    present.columns().forEach(column -> dropped.add(column.name()));
    columns.forEach(column -> dropped.remove(column.name()));
    dropped.addAll(replaced);
    place();
    // The servers alter few things about a generated column, and drop none that another one reads.
    // Each reads only those before it, so one pass finds them all.
    for (ColumnShape column : columns) {
      if (column.isGenerated() && present.column(column.name()).isPresent() && isTouched(column)) {
        dropped.add(column.name());
      }
    }
    place();
  }

  /**
   * What must come first, if a virtual column is to store values: they are worked out once more and
   * stored, so that no row lacks its value.
   */
  static List<ColumnShape> storingVirtualColumns(PresentTable present, List<ColumnShape> wanted) {
    Set<String> plain = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    wanted.stream()
        .filter(column -> !column.isGenerated())
        .map(ColumnShape::name)
        .forEach(plain::add);
    return present.columns().stream()
        .map(
            have ->
                have.isGenerated() && plain.contains(have.name())
                    ? have.with(have.traits().withGenerated(have.traits().generated(), true))
                    : have)
        .toList();
  }

  /**
   * Empty if the table fits. The sink's own indexes on a column that goes go with it.
   *
   * @param dropsIndexes whether those on a column that changes go too
   */
  List<String> clauses(boolean dropsIndexes) {
    List<String> clauses = new ArrayList<>();
    for (Index index : CopyIndexes.ownOf(present)) {
      if (index
          .inputs()
          .anyMatch(name -> dropped.contains(name) || (dropsIndexes && modified.contains(name)))) {
        clauses.add(CopyIndexes.drop(index));
      }
    }
    boolean rekeys = changesKey();
    if (rekeys && !present.key().parts().isEmpty()) {
      clauses.add("DROP PRIMARY KEY");
    }
    if (rekeys && present.indexes().stream().anyMatch(index -> index.name().equals(SPELLING))) {
      clauses.add("DROP KEY " + SPELLING);
    }
    if (rekeys && present.table().findBinder(SPELLING).isPresent()) {
      clauses.add("DROP " + SPELLING);
    }
    dropped.forEach(name -> clauses.add("DROP " + Sql.quote(name)));
    clauses.addAll(placed);
    if (rekeys) {
      key.items(columns, server).forEach(item -> clauses.add("ADD " + item));
    }
    return clauses;
  }

  /** The digest is of the stored bytes, and a server renames no column that a default reads. */
  private boolean changesKey() {
    return !key.isLike(present.key())
        || key.parts().stream()
            .flatMap(part -> IndexParts.columnOf(part, columns).stream())
            .anyMatch(
                column ->
                    dropped.contains(column.name())
                        || (key.hasSpelling()
                            && present
                                .column(column.name())
                                .filter(have -> have.name().equals(column.name()))
                                .filter(column::isStoredLike)
                                .isEmpty()));
  }

  private boolean isTouched(ColumnShape generated) {
    return modified.contains(generated.name())
        || generated.traits().inputs().anyMatch(dropped::contains);
  }

  private void place() {
    placed.clear();
    modified.clear();
    List<ColumnShape> unplaced = new ArrayList<>(present.columns());
    unplaced.removeIf(column -> dropped.contains(column.name()));
    String position = " FIRST";
    for (ColumnShape column : columns) {
      ColumnShape have =
          dropped.contains(column.name()) ? null : present.column(column.name()).orElse(null);
      if (have == null) {
        placed.add("ADD " + column.sql(server) + position);
      } else {
        boolean moves = !unplaced.get(0).equals(have);
        unplaced.remove(have);
        if (moves || !column.isLike(have)) {
          modified.add(column.name());
          String verb =
              have.name().equals(column.name())
                  ? "MODIFY "
                  : "CHANGE " + Sql.quote(have.name()) + " ";
          placed.add(verb + column.sql(server) + (moves ? position : ""));
        }
      }
      position = " AFTER " + Sql.quote(column.name());
    }
  }
}
