package io.distributary.source.dataset;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.TableDescription;
import io.distributary.jdbc.TableName;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A table and the joins that lead to it from a dataset's root table.
 *
 * @param from SQL, in which each table's alias is t and its depth
 */
public record JoinPath(TableName start, TableDescription table, String from, int depth) {
  public static JoinPath root(TableDescription table) {
    return new JoinPath(table.name(), table, table.name().quoted() + " t0", 0);
  }

  /** The path on to {@code next}, whose columns {@code theirs} equal this table's {@code ours}. */
  public JoinPath join(List<Column> ours, TableDescription next, List<Column> theirs) {
    String alias = "t" + (depth + 1);
    String on =
        IntStream.range(0, ours.size())
            .mapToObj(
                i ->
                    alias + "." + theirs.get(i).quoted() + "=" + qualifier() + ours.get(i).quoted())
            .collect(Collectors.joining(" AND "));
    return new JoinPath(
        start, next, from + " JOIN " + next.name().quoted() + " " + alias + " ON " + on, depth + 1);
  }

  String qualifier() {
    return "t" + depth + ".";
  }
}
