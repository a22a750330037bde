package io.distributary.source.dataset;

import io.distributary.jdbc.Column;
import io.distributary.jdbc.KeyPredicates;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * SQL that lets through the rows of some {@link RowGroups}, and maybe others. It has a list of
 * values for each column, which costs the server a binary search for each row that it reads.
 */
final class GroupFilter {
  private static final int MOST_CHARACTERS = 2 * 1024 * 1024;

  /** For more groups, an index on two of the lists would be searched for each pair of values. */
  private static final int MOST_GROUPS_FOR_ANY_INDEX = 10;

  private record Values(Column column, boolean indexed, List<String> distinct) {}

  private GroupFilter() {}

  static String of(DatasetLayout layout, Collection<List<String>> groups) {
    RootKey root = layout.rootKey();
    List<Values> lists =
        IntStream.range(0, layout.key().size())
            .mapToObj(
                i ->
                    new Values(
                        layout.key().get(i),
                        root.indexed().contains(root.columns().get(i)),
                        groups.stream().map(group -> group.get(i)).distinct().toList()))
            .sorted(
                Comparator.comparing((Values values) -> !values.indexed())
                    .thenComparing(values -> Checksums.is(values.column()))
                    .thenComparing(values -> -values.distinct().size()))
            .toList();
    StringJoiner all = new StringJoiner(" AND ").setEmptyValue("TRUE");
    for (int i = 0; i < lists.size(); i++) {
      Values values = lists.get(i);
      String test =
          (i == 0 && values.indexed()) || groups.size() <= MOST_GROUPS_FOR_ANY_INDEX
              ? anyOf(values, KeyPredicates.MOST_KEYS)
              : "IF(" + anyOf(values, Integer.MAX_VALUE) + ",1,0)";
      if (all.length() + test.length() <= MOST_CHARACTERS) {
        all.add(test);
      }
    }
    return all.toString();
  }

  private static String anyOf(Values values, int mostInAList) {
    String reference = Checksums.reference("", values.column());
    List<String> literals =
        values.distinct().stream()
            .filter(value -> !value.equals(RowGroups.NULL))
            .map(value -> KeyPredicates.literal(values.column(), value))
            .toList();
    StringJoiner any = new StringJoiner(" OR ", "(", ")");
    for (int from = 0; from < literals.size(); ) {
      int to = from + Math.min(mostInAList, literals.size() - from);
      any.add(reference + " IN (" + String.join(",", literals.subList(from, to)) + ")");
      from = to;
    }
    if (literals.size() < values.distinct().size()) {
      any.add(reference + " IS NULL");
    }
    return any.toString();
  }
}
