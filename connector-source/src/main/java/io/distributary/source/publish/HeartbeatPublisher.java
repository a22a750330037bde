package io.distributary.source.publish;

import io.distributary.base.IntervalTimer;
import io.distributary.base.TimeSource;
import io.distributary.source.capture.Capture;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.state.DatasetState;

/**
 * Tells sinks how far capture has come: it sets a mark, and beats once the changes have passed it.
 */
final class HeartbeatPublisher {
  private static final long NO_MARK = 0;

  private final TaskDatasets datasets;
  private final Capture capture;
  private final boolean capturesChanges;
  private final IntervalTimer timer;
  private long mark = NO_MARK;

  HeartbeatPublisher(TaskDatasets datasets, Capture capture, SourceConfig config, TimeSource time) {
    this.datasets = datasets;
    this.capture = capture;
    this.capturesChanges = config.capture() != SourceConfig.CaptureMode.NONE;
    this.timer = new IntervalTimer(time, config.getInt(SourceConfig.HEARTBEAT_INTERVAL));
  }

  void beatIfDue(long passedMark) {
    if (mark != NO_MARK && passedMark >= mark) {
      mark = NO_MARK;
      for (DatasetPublisher dataset : datasets.all()) {
        // A dataset that is held up tells how far it has come itself.
        long reached = dataset.changes().passedMark();
        if (dataset.isReadable() && dataset.progress().generation() > 0 && reached > 0) {
          // Without capture, a copy is as old as the snapshot that it came from.
          DatasetState.Snapshot whole = dataset.progress().whole();
          dataset.sendHeartbeat(capturesChanges || whole == null ? reached : whole.startedMs());
        }
      }
    }
    if (mark == NO_MARK && timer.fires()) {
      mark = capture.mark();
    }
  }
}
