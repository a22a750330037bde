package io.distributary.source.publish;

import io.distributary.source.capture.Capture;
import io.distributary.source.dataset.DatasetLayout;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The datasets of a task. It keeps the capture informed of their layouts. */
final class TaskDatasets {
  private final Capture capture;
  private final Map<String, DatasetPublisher> byName = new LinkedHashMap<>();

  TaskDatasets(List<DatasetPublisher> datasets, Capture capture) {
    this.capture = capture;
    datasets.forEach(dataset -> byName.put(dataset.name(), dataset));
  }

  Collection<DatasetPublisher> all() {
    return byName.values();
  }

  DatasetPublisher get(String dataset) {
    return Objects.requireNonNull(byName.get(dataset));
  }

  void start() {
    Map<String, @Nullable String> positions = new HashMap<>();
    for (DatasetPublisher dataset : all()) {
      dataset.recheckIfDue();
      positions.put(dataset.name(), dataset.progress().position());
    }
    capture.start(positions, layouts());
    lostCommits().start(all());
  }

  LostCommitCheck lostCommits() {
    return new LostCommitCheck(capture);
  }

  /**
   * Publishes the background reads that have ended, and follows the DDL that has been noticed.
   * Returns whether any read goes on in the background. No read view may be open.
   */
  boolean catchUp() {
    boolean relaidOut = false;
    boolean reading = false;
    for (DatasetPublisher dataset : all()) {
      dataset.reads().collect();
      relaidOut |= dataset.recheckIfDue();
      reading |= !dataset.reads().isIdle();
    }
    if (relaidOut) {
      capture.follow(layouts());
    }
    return reading;
  }

  private Map<String, DatasetLayout> layouts() {
    return all().stream()
        .filter(DatasetPublisher::isReadable)
        .collect(Collectors.toMap(DatasetPublisher::name, DatasetPublisher::layout));
  }
}
