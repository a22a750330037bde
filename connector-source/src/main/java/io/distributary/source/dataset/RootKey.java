package io.distributary.source.dataset;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.KeyPager;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a dataset's root table that are its key, or else that make its {@link RowGroups}.
 *
 * @param index a unique one among those columns, in whose order a snapshot reads; null for groups
 * @param indexed for groups, those of the columns with which some index starts
 */
public record RootKey(
    List<Column> columns, TableDescription.@Nullable UniqueIndex index, List<Column> indexed) {
  public static RootKey of(List<Column> columns, TableDescription.UniqueIndex index) {
    return new RootKey(columns, index, List.of());
  }

  public static RootKey primaryOf(TableDescription table) {
    return of(
        table.keyColumns(),
        new TableDescription.UniqueIndex(KeyPager.PRIMARY, table.primaryKey(), false));
  }

  public boolean isOfGroups() {
    return index == null;
  }

  /** The order in which a snapshot reads; empty for groups. */
  List<TableDescription.KeyPart> order() {
    return index == null ? List.of() : index.parts();
  }

  /** The SELECT for the rows that follow a key; the first ones follow the empty key. */
  String page(TableName table, String selectList, List<String> after, int rows) {
    List<String> inIndex =
        after.isEmpty()
            ? after
            : order().stream().map(part -> after.get(columns.indexOf(part.column()))).toList();
    return KeyPager.page(table, Objects.requireNonNull(index), selectList, inIndex, rows);
  }
}
