package io.distributary.source.capture.table;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.Column;
import io.distributary.protocol.Value;
import io.distributary.source.capture.Capture;
import io.distributary.source.capture.Changes;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.RowGroups;
import io.distributary.source.dataset.ShardSet;
import io.distributary.source.dataset.TextKeys;
import io.distributary.source.dataset.WatchedColumns;
import io.distributary.source.state.MetadataRow;
import io.distributary.source.state.MetadataStore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Captures changes from the change table. It reads the oldest rows and, once they are published,
 * deletes exactly those. With no high-water mark, a row that commits late is simply read later.
 */
public final class TableCapture implements Capture {
  private static final Logger log = LoggerFactory.getLogger(TableCapture.class);
  private static final int BATCH_ROWS = 10_000;
  private static final long INSPECTION_MS = 3_000;

  private final ChangeTable table;
  private final MetadataStore metadata;
  private final TimeSource time;
  private final long intervalMs;
  private final Map<String, @Nullable String> tokens = new HashMap<>();
  private final Map<String, Map<String, WatchedColumns>> watches = new HashMap<>();
  private final Deque<Mark> marks = new ArrayDeque<>();
  private Map<String, DatasetLayout> layouts = Map.of();

  /** While a dataset's rows are in the table, another read would only find them again. */
  private final Set<String> unreleased = new HashSet<>();

  private long lastMark;
  private long nextBatchMs;
  private long nextInspectionMs;

  /** At this time, no committed row had a higher id. */
  private record Mark(long time, long lastId) {}

  public TableCapture(ChangeTable table, MetadataStore metadata, TimeSource time, long intervalMs) {
    this.metadata = metadata;
    this.table = table;
    this.time = time;
    this.intervalMs = intervalMs;
    this.nextBatchMs = time.elapsedMs();
  }

  @Override
  public void start(Map<String, @Nullable String> positions, Map<String, DatasetLayout> layouts) {
    table.create();
    tokens.putAll(positions);
    follow(layouts);
  }

  @Override
  public void join(String dataset) {
    tokens.put(dataset, null);
  }

  @Override
  public void leave(String dataset) {
    tokens.remove(dataset);
    unreleased.remove(dataset);
  }

  @Override
  public void follow(Map<String, DatasetLayout> replacement) {
    layouts = replacement;
    nextInspectionMs = time.elapsedMs();
    watches.clear();
    layouts.forEach(
        (dataset, layout) ->
            watches.put(
                dataset,
                layout.watches().stream()
                    .collect(
                        Collectors.toMap(
                            watch -> Triggers.labelOf(watch, layout),
                            watch -> watch,
                            (a, b) -> a))));
  }

  @Override
  public @Nullable Changes take(Set<String> heldUp) {
    long now = time.elapsedMs();
    if (!heldUp.containsAll(unreleased) || now < nextBatchMs) {
      return null;
    }
    Changes changes = new Changes();
    if (now >= nextInspectionMs) {
      inspect(changes);
      nextInspectionMs = time.elapsedMs() + INSPECTION_MS;
    }
    changes.leaveOut(unreleased);
    Set<String> datasets = new HashSet<>(tokens.keySet());
    datasets.removeAll(unreleased);
    List<ChangeTable.ChangeRow> rows =
        datasets.isEmpty() ? List.of() : table.oldest(datasets, BATCH_ROWS);
    for (ChangeTable.ChangeRow row : rows) {
      changes.noteChangeRow(row.dataset(), row.id());
      unreleased.add(row.dataset());
      add(row, changes);
    }
    boolean drained = rows.size() < BATCH_ROWS;
    nextBatchMs = drained ? now + intervalMs : now;
    while (!marks.isEmpty()
        && (drained || marks.element().lastId() <= rows.get(rows.size() - 1).id())) {
      changes.pass(marks.remove().time());
    }
    if (changes.datasets().isEmpty() && changes.mark() == 0) {
      return null;
    }
    changes.setPositions(tokens::get);
    return changes;
  }

  @Override
  public void await(long ms) throws InterruptedException {
    time.sleep(Math.max(1, Math.min(ms, nextBatchMs - time.elapsedMs())));
  }

  @Override
  public long mark() {
    // Marks always rise, or an earlier batch would seem to have passed this one.
    lastMark = Math.max(lastMark + 1, time.nowMs());
    marks.add(new Mark(lastMark, table.lastId()));
    return lastMark;
  }

  @Override
  public void release(Map<String, List<Long>> changeRows, Function<String, MetadataRow> permits) {
    List<MetadataRow> rows = changeRows.keySet().stream().sorted().map(permits).toList();
    // Nothing else will tell of these changes, so first save the offsets by which a successor
    // would notice that Kafka has lost them.
    metadata.save(rows);
    table.delete(changeRows.values().stream().flatMap(List::stream).sorted().toList(), rows);
    unreleased.removeAll(changeRows.keySet());
  }

  private void inspect(Changes changes) {
    table
        .inspect(layouts)
        .forEach(
            (dataset, found) -> {
              if (found.token().equals(tokens.put(dataset, found.token()))) {
                return;
              }
              if (found.lacksTriggers()) {
                log.error(
                    "Only a snapshot a minute keeps the copies current: {}",
                    TriggerCoverage.missingTriggers(dataset));
                changes.doubt(dataset, "its triggers are missing");
              } else {
                changes.doubt(
                    dataset, "a table was emptied or replaced, or its triggers or server are new");
              }
            });
  }

  private void add(ChangeTable.ChangeRow row, Changes changes) {
    String dataset = row.dataset();
    WatchedColumns watch = watches.getOrDefault(dataset, Map.of()).get(row.watch());
    DatasetLayout layout = layouts.get(dataset);
    ShardSet shards = layout == null || !row.watch().isEmpty() ? null : layout.shards();
    if (watch == null && shards == null) {
      changes.doubt(dataset, "an outdated trigger wrote to the change table");
      return;
    }
    try {
      Map<String, Value> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      given.putAll(Value.parse(row.key()).row().toMap());
      watch = Objects.requireNonNull(shards == null ? watch : shards.watchOf(given));
      List<String> values = new ArrayList<>();
      for (Column column : watch.columns()) {
        String value = TextKeys.inRowKey(column, given);
        if (value == null && !watch.namesGroups()) {
          return;
        }
        values.add(Objects.requireNonNullElse(value, RowGroups.NULL));
      }
      changes.add(dataset, watch, values, row.changedMs());
    } catch (RuntimeException mayQuoteTheKey) {
      changes.doubt(
          dataset,
          "row "
              + row.id()
              + " of the change table has no row_key that is a JSON object with one value for each of "
              + (watch == null
                  ? "the key's columns and the shard's"
                  : Column.names(watch.columns())));
    }
  }
}
