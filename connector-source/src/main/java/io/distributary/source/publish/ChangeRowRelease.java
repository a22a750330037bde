package io.distributary.source.publish;

import io.distributary.source.capture.Capture;
import io.distributary.source.kafka.Deliveries;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Lets capture erase the change table's rows once Kafka has what came of them. */
final class ChangeRowRelease {
  private final TaskDatasets datasets;
  private final Capture capture;
  private final ProgressSaver saver;
  private final List<SentRows> unacknowledged = new ArrayList<>();

  private record SentRows(DatasetPublisher dataset, List<Long> ids, Deliveries.Receipt receipt) {}

  ChangeRowRelease(TaskDatasets datasets, Capture capture, ProgressSaver saver) {
    this.datasets = datasets;
    this.capture = capture;
    this.saver = saver;
  }

  void noteSent(DatasetPublisher dataset) {
    List<Long> ids = dataset.changes().takeSentChangeRows();
    if (!ids.isEmpty()) {
      unacknowledged.add(new SentRows(dataset, ids, dataset.writer().receipt()));
    }
  }

  /** Waits for all that were sent, so that a batch costs one save and one delete. */
  void releaseAcknowledged() {
    unacknowledged.removeIf(sent -> sent.dataset().hasLeft());
    if (unacknowledged.isEmpty()
        || !unacknowledged.stream().allMatch(sent -> sent.receipt().isAcknowledged())) {
      return;
    }
    // A doubt must outlive the changes that caused it.
    saver.saveUrgent();
    capture.release(
        unacknowledged.stream()
            .collect(Collectors.toMap(sent -> sent.dataset().name(), SentRows::ids)),
        name -> ProgressSaver.settledRow(datasets.get(name)));
    unacknowledged.clear();
  }
}
