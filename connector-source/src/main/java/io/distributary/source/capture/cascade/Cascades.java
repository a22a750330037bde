package io.distributary.source.capture.cascade;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.Column;
import io.distributary.source.capture.Changes;
import io.distributary.source.connection.ReadDeferredException;
import io.distributary.source.connection.ViewConnection;
import io.distributary.source.dataset.WatchedColumns;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Names the rows that cascades changed, which the binlog does not show, from the view that the cut
 * before left open. That view has read nothing, so it blocks nothing.
 *
 * <p>A layout also watches its tables' parents, which needs no view but can often only doubt the
 * dataset. What those watches report is kept as a fallback until the cut ends, and is used for each
 * dataset that the previous view did not serve.
 */
public final class Cascades implements AutoCloseable {
  /** An open view keeps the server from purging old row versions, also while a task is paused. */
  private static final int IDLE_SECONDS = 60;

  private static final long MOST_BYTES = 24 * 1024 * 1024;

  private final TimeSource time;
  private final UnaryOperator<List<RowChange>> decoder;
  private final List<RowChange> events = new ArrayList<>();
  private HeldView previous;
  private HeldView next;
  private CascadeGraph graph;
  private Changes fallback = new Changes();
  private long eventBytes;

  /**
   * {@code served} are the datasets for which every event after the view has been or will be noted.
   */
  private record HeldView(ViewConnection connection, Set<String> served) {
    void close() {
      connection.closeView();
      served.clear();
    }
  }

  /** {@code decoder} spells out the text that the binlog's thread could not. */
  public Cascades(
      CascadeGraph graph,
      Supplier<ViewConnection> connections,
      UnaryOperator<List<RowChange>> decoder,
      TimeSource time) {
    this.graph = graph;
    this.decoder = decoder;
    this.time = time;
    this.previous = new HeldView(connections.get(), new HashSet<>());
    this.next = new HeldView(connections.get(), new HashSet<>());
  }

  /** Returns the datasets whose events until now were noted under another layout, or not at all. */
  public Set<String> follow(CascadeGraph replacement) {
    Set<String> changed = new HashSet<>(graph.datasets());
    changed.addAll(replacement.datasets());
    changed.removeIf(dataset -> graph.agreesWith(replacement, dataset));
    previous.served().removeAll(changed);
    next.served().removeAll(changed);
    graph = replacement;
    return changed;
  }

  public boolean needsViews() {
    return !graph.datasets().isEmpty();
  }

  /** Opens the view for the cut after this one. This cut's reads must all see a later state. */
  public void beginCut(Set<String> unserved) {
    next.close();
    if (needsViews()) {
      next.connection().openView(IDLE_SECONDS);
      next.served().addAll(graph.datasets());
      next.served().removeAll(unserved);
    }
  }

  public void note(RowChange event) {
    if (!previous.served().isEmpty()) {
      events.add(event);
      eventBytes += event.bytes();
    }
  }

  /** Takes what a watch on a parent reports. */
  public void noteParent(
      String dataset, WatchedColumns watch, List<String> values, long committedMs) {
    fallback.add(dataset, watch, values, committedMs);
  }

  /** For a cut that goes on. Gives its view up if too much has gathered. */
  public void limitMemory(Changes into) {
    if (previous.served().isEmpty() || eventBytes + fallback.bytes() > MOST_BYTES) {
      finish(Set.of(), into);
    }
  }

  /** All events that the next view may show have been noted. */
  public void endCut(Changes into) throws InterruptedException {
    boolean searches = !Collections.disjoint(previous.served(), fallback.datasets().keySet());
    finish(searches ? search(into) : Set.of(), into);
    HeldView used = previous;
    previous = next;
    next = used;
  }

  @Override
  public void close() {
    previous.connection().close();
    next.connection().close();
  }

  /** Returns the datasets whose changed rows it has all named. */
  private Set<String> search(Changes into) throws InterruptedException {
    CascadeReplay replay;
    try {
      replay =
          new CascadeSearch(inPresentColumns(decoder.apply(events)), previous.connection(), time)
              .run();
    } catch (ReadDeferredException viewLost) {
      return Set.of();
    }
    Set<String> named = new HashSet<>(previous.served());
    replay.failed.forEach(table -> named.removeAll(table.datasets));
    replay.dirty.forEach(
        (reader, all) -> {
          Changes.Dirty causes = fallback.datasets().get(reader.name());
          long committedMs =
              Math.min(time.nowMs(), causes == null ? Long.MAX_VALUE : causes.oldestMs());
          all.forEach(values -> into.add(reader.name(), reader.watch(), values, committedMs));
        });
    return named;
  }

  private void finish(Set<String> named, Changes into) {
    previous.close();
    fallback
        .datasets()
        .forEach(
            (dataset, dirty) -> {
              if (!named.contains(dataset)) {
                into.addAll(dataset, dirty);
              }
            });
    fallback = new Changes();
    events.clear();
    eventBytes = 0;
  }

  /** Some events may have been read under an earlier graph, whose tables tracked other columns. */
  private List<RowChange> inPresentColumns(List<RowChange> noted) {
    List<RowChange> present = new ArrayList<>(noted.size());
    for (RowChange event : noted) {
      LinkedTable table = graph.table(event.table().name());
      if (table != null) {
        present.add(
            table.equals(event.table())
                ? event
                : event.map(table, row -> convert(row, event.table(), table)));
      }
    }
    return present;
  }

  private static RowValues convert(RowValues row, LinkedTable from, LinkedTable to) {
    List<@Nullable String> values = new ArrayList<>();
    for (Column column : to.columns()) {
      int position = from.positionOf(column);
      values.add(position < 0 ? RowValues.UNKNOWN : row.values().get(position));
    }
    return new RowValues(values);
  }
}
