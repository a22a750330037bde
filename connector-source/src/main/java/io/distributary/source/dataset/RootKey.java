package io.distributary.source.dataset;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.KeyPager;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import java.util.List;

/**
 * The columns of a dataset's root table that are its key.
 *
 * @param index a unique one among those columns, in whose order a snapshot reads
 */
public record RootKey(List<Column> columns, TableDescription.UniqueIndex index) {
  public static RootKey primaryOf(TableDescription table) {
    return new RootKey(
        table.keyColumns(),
        new TableDescription.UniqueIndex(KeyPager.PRIMARY, table.primaryKey(), false));
  }

  /** The SELECT for the rows that follow a key; the first ones follow the empty key. */
  String page(TableName table, String selectList, List<String> after, int rows) {
    List<String> inIndex =
        after.isEmpty()
            ? after
            : index.parts().stream()
                .map(part -> after.get(columns.indexOf(part.column())))
                .toList();
    return KeyPager.page(table, index, selectList, inIndex, rows);
  }
}
