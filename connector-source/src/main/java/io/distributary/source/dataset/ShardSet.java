package io.distributary.source.dataset;

import io.distributary.protocol.Value;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The like tables that make one dataset.
 *
 * @param layouts of each, by {@code db.table}, in the order of a snapshot. Their formats give the
 *     dataset's messages
 * @param column the one that names a row's shard; empty for none
 */
public record ShardSet(NavigableMap<String, DatasetLayout> layouts, String column) {
  /** The dirty keys for a watch's values. {@code shard} is empty, or goes last in each. */
  public static Set<List<String>> inShard(String shard, Set<List<String>> values) {
    if (shard.isEmpty()) {
      return values;
    }
    return values.stream()
        .map(each -> inShard(shard, each))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  static List<String> inShard(String shard, List<String> values) {
    return Stream.concat(values.stream(), Stream.of(shard)).toList();
  }

  /** Whether each key tells its shard, so that no two shards can hold one. */
  public boolean hasKeysByShard() {
    return !layouts.firstEntry().getValue().watches().get(0).shard().isEmpty();
  }

  /** The watch for a key that an application has written to the change table, or null. */
  public @Nullable WatchedColumns watchOf(Map<String, Value> rowKey) {
    Value shard = rowKey.get(column);
    DatasetLayout layout =
        hasKeysByShard()
            ? layouts.get(shard == null ? "" : shard.text())
            : layouts.firstEntry().getValue();
    return layout == null ? null : layout.watches().get(0);
  }
}
