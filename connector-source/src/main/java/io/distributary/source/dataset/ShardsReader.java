package io.distributary.source.dataset;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** What reading shards takes, however their keys relate. A snapshot reads one after the other. */
abstract class ShardsReader<R extends ServerRows> implements ServerRows {
  /** By {@code db.table}. */
  final NavigableMap<String, R> shards;

  private final DatasetLayout layout;

  ShardsReader(DatasetLayout layout, NavigableMap<String, R> shards) {
    this.layout = layout;
    this.shards = shards;
  }

  static <A, B> NavigableMap<String, B> each(
      Map<String, A> byShard, BiFunction<String, A, B> make) {
    NavigableMap<String, B> made = new TreeMap<>();
    byShard.forEach((name, given) -> made.put(name, make.apply(name, given)));
    return made;
  }

  /** As {@link #page}, within one shard. */
  abstract DatasetReader.Page pageOf(String shard, List<String> after, int mostRows);

  final R shard(String name) {
    return Objects.requireNonNull(shards.get(name));
  }

  @Override
  public final DatasetLayout layout() {
    return layout;
  }

  @Override
  public final void probe(Connection connection) throws SQLException {
    for (R shard : shards.values()) {
      shard.probe(connection);
    }
  }

  /** {@code after} is the name of a shard, and then a key in it. */
  @Override
  public final DatasetReader.Page page(List<String> after, int mostRows) {
    String shard = after.isEmpty() ? shards.firstKey() : after.get(0);
    DatasetReader.Page page = pageOf(shard, after.stream().skip(1).toList(), mostRows);
    String next = shards.higherKey(shard);
    List<String> reached =
        page.last() && next != null
            ? List.of(next)
            : Stream.concat(Stream.of(shard), page.after().stream()).toList();
    return new DatasetReader.Page(
        page.rows(), reached, page.covered(), page.last() && next == null);
  }

  @Override
  public final long estimateRows() {
    return shards.values().stream().mapToLong(DatasetRows::estimateRows).sum();
  }
}
