package io.distributary.source.dataset;

import io.distributary.jdbc.KeyPredicates;
import io.distributary.source.connection.JointReads;
import io.distributary.source.connection.ReadRunner;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Reads shards of which any may hold a key. Each key is looked for in all of them, in one state of
 * the database, so a row that moves is never missing. A key that two hold is withheld.
 */
public final class MergedShardsReader extends ShardsReader<DatasetReader> {
  private static final int USUAL_BYTES = 1024 * 1024;

  private final String dataset;
  private final ShardSet set;
  private final JointReads reads;

  public MergedShardsReader(String dataset, DatasetLayout layout, ShardSet set, ReadRunner runner) {
    this(dataset, layout, set, new JointReads(runner));
  }

  private MergedShardsReader(String dataset, DatasetLayout layout, ShardSet set, JointReads reads) {
    super(layout, each(set.layouts(), (name, shard) -> new DatasetReader(dataset, shard, reads)));
    this.dataset = dataset;
    this.set = set;
    this.reads = reads;
  }

  @Override
  public ServerRows inBackground(ReadRunner background) {
    return new MergedShardsReader(dataset, layout(), set, background);
  }

  @Override
  public List<EncodedRow> readSome(Set<List<String>> dirty, int mostKeys) {
    List<List<String>> asked =
        dirty.stream().limit(Math.min(KeyPredicates.MOST_KEYS, mostKeys)).toList();
    Set<List<String>> unread = new HashSet<>();
    List<EncodedRow> messages = inOneState(() -> read(asked, unread));
    asked.stream().filter(key -> !unread.contains(key)).forEach(dirty::remove);
    return messages;
  }

  @Override
  public Optional<List<List<String>>> lookUp(
      WatchedColumns.Lookup lookup, Collection<List<String>> values) {
    return shard(lookup.path().start().toString()).lookUp(lookup, values);
  }

  @Override
  DatasetReader.Page pageOf(String name, List<String> after, int mostRows) {
    return inOneState(
        () -> {
          DatasetReader.Page page =
              shard(name).page(after, Math.min(KeyPredicates.MOST_KEYS, mostRows));
          if (page.rows().isEmpty() || shards.size() == 1) {
            return page;
          }
          Map<ByteBuffer, EncodedRow> rows = new LinkedHashMap<>();
          page.rows().forEach(row -> rows.put(ByteBuffer.wrap(row.key()), row));
          holdersOf(shard(name).keysAfter(after, page.covered()))
              .forEach(
                  (key, holders) -> {
                    if (holders.size() > 1) {
                      EncodedRow withheld = withheld(key, holders);
                      // Only the first of them reports it.
                      rows.computeIfPresent(
                          ByteBuffer.wrap(withheld.key()),
                          (same, row) -> holders.get(0).equals(name) ? withheld : null);
                    }
                  });
          return new DatasetReader.Page(
              List.copyOf(rows.values()), page.after(), page.covered(), page.last());
        });
  }

  /** Adds to {@code unread} the keys whose rows do not fit this read. */
  private List<EncodedRow> read(List<List<String>> asked, Set<List<String>> unread) {
    Map<List<String>, List<String>> holdersByKey = holdersOf(asked);
    List<EncodedRow> messages = new ArrayList<>();
    Map<String, Set<List<String>>> byHolder = new TreeMap<>();
    for (List<String> key : asked) {
      List<String> holders = holdersByKey.getOrDefault(key, List.of());
      if (holders.size() == 1) {
        byHolder.computeIfAbsent(holders.get(0), any -> new LinkedHashSet<>()).add(key);
      } else {
        messages.add(
            holders.isEmpty() ? EncodedRow.gone(layout().format(), key) : withheld(key, holders));
      }
    }
    long bytes = 0;
    for (Map.Entry<String, Set<List<String>>> each : byHolder.entrySet()) {
      while (!each.getValue().isEmpty() && bytes < USUAL_BYTES) {
        for (EncodedRow row : shard(each.getKey()).readSome(each.getValue(), asked.size())) {
          messages.add(row);
          bytes += row.message().length;
        }
      }
      unread.addAll(each.getValue());
    }
    return messages;
  }

  private Map<List<String>, List<String>> holdersOf(List<List<String>> keys) {
    Map<List<String>, List<String>> holders = new HashMap<>();
    // A table that has no read views may have lost the rows since its page was read.
    if (!keys.isEmpty()) {
      shards.forEach(
          (name, shard) ->
              shard
                  .existing(keys)
                  .forEach(
                      key -> holders.computeIfAbsent(key, any -> new ArrayList<>()).add(name)));
    }
    return holders;
  }

  private EncodedRow withheld(List<String> key, List<String> holders) {
    return EncodedRow.gone(layout().format(), key)
        .withheld(
            "the shards %s and %s both hold this key; delete one row, or set dataset.%s.shard.column to keep both"
                .formatted(holders.get(0), holders.get(1), dataset));
  }

  private <T> T inOneState(Supplier<T> work) {
    return reads.together("read dataset " + dataset, layout().read(), work);
  }
}
