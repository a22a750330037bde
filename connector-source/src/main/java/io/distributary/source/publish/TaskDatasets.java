package io.distributary.source.publish;

import io.distributary.base.TimeSource;
import io.distributary.source.capture.Capture;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.kafka.CutLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The datasets that a session publishes. It keeps the capture informed of them and their layouts.
 */
final class TaskDatasets {
  private final Capture capture;
  private final TimeSource time;
  private final @Nullable CutLog cuts;

  /** In the order in which a claim locks their rows, which a save must keep too. */
  private final Map<String, DatasetPublisher> byName = new TreeMap<>();

  private boolean started;
  private boolean someLeft;

  TaskDatasets(Capture capture, TimeSource time) {
    this.capture = capture;
    this.time = time;
    this.cuts = capture.takesCuts() ? new CutLog() : null;
  }

  /** Null unless the capture takes cuts. */
  @Nullable CutLog cuts() {
    return cuts;
  }

  Collection<DatasetPublisher> all() {
    return byName.values();
  }

  DatasetPublisher get(String dataset) {
    return Objects.requireNonNull(byName.get(dataset));
  }

  /** Null if it has left. */
  @Nullable DatasetPublisher find(String dataset) {
    return byName.get(dataset);
  }

  void add(DatasetPublisher dataset) {
    byName.put(dataset.name(), dataset);
    if (started) {
      capture.join(dataset.name());
      lostCommits().start(List.of(dataset));
      // The doubts that capture has about it come before that mark, and share its snapshot.
      dataset.deferSnapshotsUntil(capture.mark());
    }
  }

  void remove(DatasetPublisher dataset) {
    byName.remove(dataset.name());
    dataset.leave();
    // Its copies stay behind from here on, which sinks learn from a mark that never comes.
    dataset.writer().touchAll();
    capture.leave(dataset.name());
    someLeft = true;
  }

  /** Whether Kafka has yet to acknowledge some dataset's first message. */
  boolean areOpening() {
    all().forEach(DatasetPublisher::noteOpening);
    return all().stream().anyMatch(DatasetPublisher::isOpening);
  }

  void start() {
    Map<String, @Nullable String> positions = new HashMap<>();
    for (DatasetPublisher dataset : all()) {
      // Each request costs Kafka's clients time for all their partitions, so the schemas go
      // together.
      dataset.writer().keepBack();
      dataset.recheckIfDue();
      positions.put(dataset.name(), dataset.progress().position());
    }
    all().forEach(dataset -> dataset.writer().sendKeptBack());
    capture.start(positions, layouts());
    lostCommits().start(all());
    started = true;
  }

  LostCommitCheck lostCommits() {
    return new LostCommitCheck(capture);
  }

  /**
   * Publishes the background reads that have ended, and follows the DDL that has been noticed.
   * Returns whether more of either may come soon. No read view may be open.
   */
  boolean catchUp() {
    boolean relaidOut = someLeft;
    someLeft = false;
    boolean busy = false;
    List<DatasetPublisher> due = new ArrayList<>();
    for (DatasetPublisher dataset : all()) {
      dataset.noteOpening();
      dataset.reads().collect();
      busy |= !dataset.reads().isIdle();
      if (dataset.isRecheckDue()) {
        due.add(dataset);
      }
    }
    relaidOut |= LayoutCheck.recheckSome(due, time);
    if (relaidOut) {
      capture.follow(layouts());
    }
    return busy || !due.isEmpty();
  }

  private Map<String, DatasetLayout> layouts() {
    return all().stream()
        .filter(DatasetPublisher::isReadable)
        .collect(Collectors.toMap(DatasetPublisher::name, DatasetPublisher::layout));
  }
}
