package io.distributary.source.dataset;

import io.distributary.source.connection.ReadRunner;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Reads shards whose dirty keys each end in their shard's name, so that each is read alone. */
public final class SeparateShardsReader extends ShardsReader<ServerRows> {
  private final DirtyByShard split;

  /** A set of dirty keys, dealt out. The twin readers share it. */
  private static final class DirtyByShard {
    final NavigableMap<String, Set<List<String>>> keys = new TreeMap<>();
    @Nullable Set<List<String>> of;
    long scanMs;
  }

  /** One shard's dirty keys. One that its reader removes is removed from the dataset's too. */
  @SuppressWarnings("serial") // Never serialised.
  private static final class ShardKeys extends LinkedHashSet<List<String>> {
    private final Set<List<String>> all;
    private final Map<List<String>, List<String>> inAll = new HashMap<>();

    ShardKeys(Set<List<String>> all) {
      this.all = all;
    }

    void addWithoutShard(List<String> key) {
      List<String> own = key.subList(0, key.size() - 1);
      inAll.put(own, key);
      add(own);
    }

    @Override
    public boolean remove(Object key) {
      return super.remove(key) && all.remove(inAll.remove(key));
    }
  }

  /** {@code readerOf} takes a shard's name and layout. */
  public SeparateShardsReader(
      DatasetLayout layout,
      ShardSet shards,
      BiFunction<String, DatasetLayout, ServerRows> readerOf) {
    this(layout, each(shards.layouts(), readerOf), new DirtyByShard());
  }

  private SeparateShardsReader(
      DatasetLayout layout, NavigableMap<String, ServerRows> shards, DirtyByShard split) {
    super(layout, shards);
    this.split = split;
  }

  @Override
  public ServerRows inBackground(ReadRunner background) {
    return new SeparateShardsReader(
        layout(), each(shards, (name, shard) -> shard.inBackground(background)), split);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Another set is another backlog.
  public List<EncodedRow> readSome(Set<List<String>> dirty, int mostKeys) {
    if (split.of != dirty || split.keys.isEmpty()) {
      Map<String, ShardKeys> dealt = new HashMap<>();
      dirty.forEach(
          key ->
              dealt
                  .computeIfAbsent(key.get(key.size() - 1), any -> new ShardKeys(dirty))
                  .addWithoutShard(key));
      split.of = dirty;
      split.keys.clear();
      split.keys.putAll(dealt);
    }
    Map.Entry<String, Set<List<String>>> next = split.keys.firstEntry();
    ServerRows shard = shard(next.getKey());
    List<EncodedRow> messages = shard.readSome(next.getValue(), mostKeys);
    split.scanMs = shard.scanMs();
    if (next.getValue().isEmpty()) {
      split.keys.remove(next.getKey());
    }
    return messages;
  }

  @Override
  public Optional<List<List<String>>> lookUp(
      WatchedColumns.Lookup lookup, Collection<List<String>> values) {
    String name = lookup.path().start().toString();
    return shard(name)
        .lookUp(lookup, values)
        .map(keys -> keys.stream().map(key -> ShardSet.inShard(name, key)).toList());
  }

  @Override
  public long scanMs() {
    return split.scanMs;
  }

  @Override
  DatasetReader.Page pageOf(String shard, List<String> after, int mostRows) {
    return shard(shard).page(after, mostRows);
  }
}
