package io.distributary.source.capture;

import io.distributary.source.dataset.WatchedColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A batch of dirty values, for any of a task's datasets. */
public final class Changes {
  private static final int BYTES_A_VALUE = 64;

  private final Map<String, Dirty> datasets = new HashMap<>();
  private Function<String, @Nullable String> positions = dataset -> null;
  private Set<String> leftOut = Set.of();
  private long bytes;
  private long mark;
  private long reachedMs;

  /** One dataset's share. */
  public static final class Dirty {
    // Hashing a watch would hash its whole table.
    private final IdentityHashMap<WatchedColumns, Set<List<String>>> values =
        new IdentityHashMap<>();
    private final List<Long> changeRows = new ArrayList<>();
    private @Nullable String doubt;
    private boolean hasDdl;
    private long oldestMs = Long.MAX_VALUE;

    public void forEach(BiConsumer<WatchedColumns, Set<List<String>>> action) {
      values.forEach(action);
    }

    public @Nullable String doubt() {
      return doubt;
    }

    /** Whether DDL has kept the rows of one of its tables, but may have changed its layout. */
    public boolean hasDdl() {
      return hasDdl;
    }

    /** The ids of the change table's rows that this came from. */
    public List<Long> changeRows() {
      return changeRows;
    }

    /** When the first of the changes was committed. */
    public long oldestMs() {
      return oldestMs;
    }
  }

  /** {@code values} are in {@link io.distributary.source.dataset.KeyText}'s spelling. */
  public void add(String dataset, WatchedColumns watch, List<String> values, long committedMs) {
    Dirty dirty = of(dataset);
    dirty.oldestMs = Math.min(dirty.oldestMs, committedMs);
    if (watch.effect() instanceof WatchedColumns.Doubt doubt) {
      dirty.doubt = doubt.reason();
      return;
    }
    if (dirty.values.computeIfAbsent(watch, any -> new LinkedHashSet<>()).add(values)) {
      bytes += bytesOf(values);
    }
  }

  public void addAll(String dataset, Dirty more) {
    more.forEach((watch, all) -> all.forEach(values -> add(dataset, watch, values, more.oldestMs)));
    if (more.doubt != null) {
      doubt(dataset, more.doubt);
    }
  }

  public void doubt(String dataset, String reason) {
    of(dataset).doubt = reason;
  }

  public void noteDdl(String dataset) {
    of(dataset).hasDdl = true;
  }

  public void noteChangeRow(String dataset, long id) {
    of(dataset).changeRows.add(id);
  }

  /** Roughly the memory that a row of values takes in a collection. */
  public static long bytesOf(List<? extends @Nullable String> values) {
    long sum = BYTES_A_VALUE;
    for (int at = 0; at < values.size(); at++) {
      String value = values.get(at);
      sum += value == null ? 0 : BYTES_A_VALUE + 2L * value.length();
    }
    return sum;
  }

  /** Says that this batch tells nothing of these datasets, not even how far capture has come. */
  public void leaveOut(Set<String> names) {
    leftOut = Set.copyOf(names);
  }

  public boolean covers(String dataset) {
    return !leftOut.contains(dataset);
  }

  public Map<String, Dirty> datasets() {
    return datasets;
  }

  /** Roughly the memory that the values take. */
  public long bytes() {
    return bytes;
  }

  /** Where capture resumes once this batch is published; null for where it stood before. */
  public @Nullable String positionOf(String dataset) {
    return positions.apply(dataset);
  }

  public void setPositions(Function<String, @Nullable String> positions) {
    this.positions = positions;
  }

  /** The latest {@link Capture#mark} that this batch passes, or 0. */
  public long mark() {
    return mark;
  }

  public void pass(long passed) {
    mark = Math.max(mark, passed);
    reach(passed);
  }

  /** About how late the commits are that capture has come to, or 0. */
  public long reachedMs() {
    return reachedMs;
  }

  public void reach(long ms) {
    reachedMs = Math.max(reachedMs, ms);
  }

  private Dirty of(String dataset) {
    return datasets.computeIfAbsent(dataset, name -> new Dirty());
  }
}
