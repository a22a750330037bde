package io.distributary.simulation;

import io.distributary.base.TimeSource;
import io.distributary.source.state.DatasetState;
import io.distributary.source.state.FencedException;
import io.distributary.source.state.MetadataRow;
import io.distributary.source.state.MetadataStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The metadata table, which has one connector's rows. */
final class MetadataModel implements MetadataStore {
  private final Map<String, MetadataRow> rows = new TreeMap<>();

  private final boolean fences;
  private final Map<String, Long> repairs = new HashMap<>();
  private final Faults faults;
  private final TimeSource time;

  /** Unless it {@code fences}, a task learns of a later epoch only when it reads its requests. */
  MetadataModel(boolean fences, Faults faults, TimeSource time) {
    this.fences = fences;
    this.faults = faults;
    this.time = time;
  }

  boolean permits(MetadataRow row) {
    return !fences || isCurrent(row);
  }

  private boolean isCurrent(MetadataRow row) {
    return rows.get(row.dataset()).epoch() == row.epoch();
  }

  void requestRepair(String dataset) {
    MetadataRow row = rows.get(dataset);
    if (row != null) {
      repairs.put(dataset, Math.max(time.nowMs(), row.state().snapshot() + 1));
    }
  }

  /** Whether each dataset has a whole snapshot, and owes none that raises its generation. */
  boolean owesNothing() {
    return rows.values().stream()
        .allMatch(
            row -> {
              DatasetState state = row.state();
              DatasetState.Snapshot whole = state.progress().whole();
              return state.doubt() == null
                  && whole != null
                  && whole.id() >= state.generation()
                  && state.generation() >= repairs.getOrDefault(row.dataset(), 0L);
            });
  }

  @Override
  public Map<String, MetadataRow> claim(List<String> datasets) {
    return faults.call(
        "a claim",
        () -> {
          Map<String, MetadataRow> claimed = new HashMap<>();
          for (String dataset : datasets) {
            MetadataRow old =
                rows.getOrDefault(
                    dataset, new MetadataRow("source", dataset, 0, 0, DatasetState.NEW));
            claimed.put(
                dataset,
                new MetadataRow(
                    old.connector(),
                    dataset,
                    Math.max(old.epoch() + 1, time.nowMs()),
                    0,
                    old.state()));
          }
          rows.putAll(claimed);
          return claimed;
        });
  }

  @Override
  public void save(List<MetadataRow> saved) {
    faults.run(
        "saving progress",
        () -> {
          saved.stream().filter(this::isCurrent).forEach(row -> rows.put(row.dataset(), row));
          if (!saved.stream().allMatch(this::permits)) {
            throw new FencedException(saved.stream().map(MetadataRow::dataset).toList());
          }
        });
  }

  @Override
  public Map<String, MetadataStore.Requests> requests() {
    return faults.call(
        "reading requests",
        () ->
            rows.values().stream()
                .collect(
                    Collectors.toMap(
                        MetadataRow::dataset,
                        row ->
                            new MetadataStore.Requests(
                                row.epoch(), 0, repairs.getOrDefault(row.dataset(), 0L)))));
  }

  @Override
  public long latestWait() {
    return 0;
  }

  @Override
  public long clock() {
    return faults.call("reading the clock", time::nowMs);
  }

  @Override
  public List<MetadataRow> rows() {
    return List.copyOf(rows.values());
  }

  @Override
  public List<MetadataRow> otherConnectorsRows() {
    return List.of();
  }
}
