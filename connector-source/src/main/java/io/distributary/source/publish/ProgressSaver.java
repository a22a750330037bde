package io.distributary.source.publish;

import io.distributary.source.config.SourceConfig;
import io.distributary.source.state.MetadataRow;
import io.distributary.source.state.MetadataStore;
import java.util.List;
import java.util.function.Predicate;

/** Writes the datasets' progress to the metadata. */
final class ProgressSaver {
  private static final long SHORTEST_INTERVAL_MS = 1_000;

  // Each save goes through the binlog, so a task with many datasets saves each less often.
  private static final long BUSY_MS_A_DATASET = 25;

  private final MetadataStore metadata;
  private final TaskDatasets datasets;
  private final SourceConfig config;

  ProgressSaver(MetadataStore metadata, TaskDatasets datasets, SourceConfig config) {
    this.metadata = metadata;
    this.datasets = datasets;
    this.config = config;
  }

  /** Saves the decisions that nothing may be built on while they are only in memory. */
  void saveUrgent() {
    save(DatasetProgress::isUrgent);
  }

  void saveDue() {
    int count = datasets.all().size();
    long busyEveryMs = Math.max(SHORTEST_INTERVAL_MS, BUSY_MS_A_DATASET * count);
    long idleEveryMs = config.idleSaveMs(count);
    datasets.all().forEach(ProgressSaver::settle);
    save(progress -> progress.needsSaving(busyEveryMs, idleEveryMs));
  }

  void saveAll() {
    datasets.all().forEach(ProgressSaver::settle);
    save(progress -> true);
  }

  /** The dataset's row with all that Kafka has acknowledged by now. */
  static MetadataRow settledRow(DatasetPublisher dataset) {
    settle(dataset);
    return dataset.progress().row();
  }

  private static void settle(DatasetPublisher dataset) {
    dataset.progress().settle(dataset.writer());
  }

  private void save(Predicate<DatasetProgress> isDue) {
    List<DatasetProgress> due =
        datasets.all().stream().map(DatasetPublisher::progress).filter(isDue).toList();
    if (!due.isEmpty()) {
      metadata.save(due.stream().map(DatasetProgress::row).toList());
      due.forEach(DatasetProgress::markSaved);
    }
  }
}
