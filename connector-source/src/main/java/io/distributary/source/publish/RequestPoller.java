package io.distributary.source.publish;

import io.distributary.base.IntervalTimer;
import io.distributary.base.TimeSource;
import io.distributary.source.state.FencedException;
import io.distributary.source.state.MetadataStore;
import java.util.List;
import java.util.Map;

/** Reads what others have written to the datasets' rows: a later epoch, or a request. */
final class RequestPoller {
  private static final long INTERVAL_MS = 1_000;

  private final TaskDatasets datasets;
  private final MetadataStore metadata;
  private final SnapshotPublisher snapshots;
  private final IntervalTimer timer;

  RequestPoller(
      TaskDatasets datasets, MetadataStore metadata, SnapshotPublisher snapshots, TimeSource time) {
    this.datasets = datasets;
    this.metadata = metadata;
    this.snapshots = snapshots;
    this.timer = new IntervalTimer(time, INTERVAL_MS);
  }

  void poll() {
    if (!timer.fires()) {
      return;
    }
    Map<String, MetadataStore.Requests> all = metadata.requests();
    for (DatasetPublisher dataset : datasets.all()) {
      DatasetProgress progress = dataset.progress();
      MetadataStore.Requests requests = all.get(dataset.name());
      if (requests == null || requests.epoch() != progress.epoch()) {
        throw new FencedException(List.of(dataset.name()));
      }
      snapshots.request(dataset.name(), requests.snapshot());
      if (requests.repair() > progress.generation()) {
        progress.doubt("a repair was requested");
      }
    }
  }
}
