package io.distributary.source.publish;

import io.distributary.source.capture.Capture;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Doubts the datasets whose earlier tasks may have published commits that the server no longer has.
 */
record LostCommitCheck(Capture capture) {
  /**
   * Checks the saved bounds of datasets that capture has just started on, and has them keep new
   * ones.
   */
  void start(Collection<DatasetPublisher> datasets) {
    check(
        datasets.stream()
            .collect(
                Collectors.toMap(
                    dataset -> dataset,
                    dataset -> Set.of(dataset.progress().claimed().state().readBound()))));
    String present = capture.readBound();
    for (DatasetPublisher dataset : datasets) {
      dataset.progress().readWithin(Objects.requireNonNullElse(present, ""));
      dataset.takeReadBoundsFrom(capture::readBound);
    }
  }

  /** An empty text stands for bounds that are not known. */
  void check(Map<DatasetPublisher, Set<String>> readBounds) {
    Map<String, Set<String>> byName = new HashMap<>();
    readBounds.forEach((dataset, bounds) -> byName.put(dataset.name(), bounds));
    Map<String, String> losses = capture.findLosses(byName);
    for (DatasetPublisher dataset : readBounds.keySet()) {
      String reason = losses.get(dataset.name());
      if (reason != null) {
        dataset.progress().doubt(reason);
      }
    }
  }
}
