package io.distributary.source.publish;

import io.distributary.base.IntervalTimer;
import io.distributary.base.TimeSource;
import io.distributary.source.state.MetadataStore;
import java.util.List;
import java.util.Map;

/** Reads what others have written to the datasets' rows: a later epoch, or a request. */
final class RequestPoller {
  private static final long INTERVAL_MS = 1_000;

  private final TaskDatasets datasets;
  private final MetadataStore metadata;
  private final SnapshotPublisher snapshots;
  private final HeartbeatPublisher heartbeats;
  private final DatasetMembership membership;
  private final IntervalTimer timer;

  RequestPoller(
      TaskDatasets datasets,
      MetadataStore metadata,
      SnapshotPublisher snapshots,
      HeartbeatPublisher heartbeats,
      DatasetMembership membership,
      TimeSource time) {
    this.membership = membership;
    this.datasets = datasets;
    this.metadata = metadata;
    this.snapshots = snapshots;
    this.heartbeats = heartbeats;
    this.timer = new IntervalTimer(time, INTERVAL_MS);
  }

  void pollIfDue() {
    if (timer.fires()) {
      poll();
    }
  }

  void poll() {
    Map<String, MetadataStore.Requests> all = metadata.requests();
    long wait = metadata.latestWait();
    heartbeats.noteWait(wait);
    for (DatasetPublisher dataset : List.copyOf(datasets.all())) {
      DatasetProgress progress = dataset.progress();
      MetadataStore.Requests requests = all.get(dataset.name());
      if (requests == null || requests.epoch() != progress.epoch()) {
        membership.removeFenced(dataset.name());
        continue;
      }
      snapshots.request(dataset.name(), requests.snapshot(), wait);
      if (requests.repair() > progress.generation()) {
        progress.doubt("a repair was requested");
      }
    }
  }
}
