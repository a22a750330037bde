package io.distributary.source.publish;

import io.distributary.base.IntervalTimer;
import io.distributary.base.TimeSource;
import io.distributary.source.capture.Capture;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.state.DatasetState;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Tells sinks how far capture has come: it sets a mark, and beats once the changes have passed it.
 */
final class HeartbeatPublisher {
  private static final long NO_MARK = 0;
  private static final int MOST_WAITS = 100;

  private final TaskDatasets datasets;
  private final Capture capture;
  private final boolean capturesChanges;
  private final IntervalTimer timer;

  /** The ids of the latest wait requests, by the first mark that was set after each. */
  private final NavigableMap<Long, Long> waitsByMark = new TreeMap<>();

  private long mark = NO_MARK;
  private long latestWait;
  private boolean hasNewWait;

  HeartbeatPublisher(TaskDatasets datasets, Capture capture, SourceConfig config, TimeSource time) {
    this.datasets = datasets;
    this.capture = capture;
    this.capturesChanges = config.capture() != SourceConfig.CaptureMode.NONE;
    this.timer = new IntervalTimer(time, config.getInt(SourceConfig.HEARTBEAT_INTERVAL));
  }

  /** Has the next heartbeat come at once if the request is new. */
  void noteWait(long id) {
    hasNewWait |= id > latestWait;
    latestWait = Math.max(latestWait, id);
  }

  void beatIfDue(long passedMark) {
    boolean allAreDue = mark != NO_MARK && passedMark >= mark;
    if (allAreDue) {
      mark = NO_MARK;
    }
    if (allAreDue || latestWait > 0) {
      datasets.all().forEach(dataset -> beat(dataset, allAreDue));
    }
    if (mark == NO_MARK && (hasNewWait || timer.fires())) {
      mark = capture.mark();
      if (hasNewWait) {
        hasNewWait = false;
        waitsByMark.put(mark, latestWait);
        if (waitsByMark.size() > MOST_WAITS) {
          waitsByMark.pollFirstEntry();
        }
      }
    }
  }

  /** A dataset that could not answer a request at first does so as soon as it can. */
  private void beat(DatasetPublisher dataset, boolean isDue) {
    // A dataset that is held up tells how far it has come itself.
    long reached = dataset.changes().passedMark();
    long served = servedWait(dataset);
    if ((isDue || served > dataset.writer().servedWait())
        && dataset.isReadable()
        && dataset.progress().generation() > 0
        && reached > 0) {
      // Without capture, a copy is as old as the snapshot that it came from.
      DatasetState.Snapshot whole = dataset.progress().whole();
      dataset
          .writer()
          .sendHeartbeat(
              dataset.progress().generation(),
              capturesChanges || whole == null ? reached : whole.startedMs(),
              served);
    }
  }

  /** The latest request before which the dataset has sent all commits, or 0. */
  private long servedWait(DatasetPublisher dataset) {
    DatasetProgress progress = dataset.progress();
    DatasetState.Snapshot whole = progress.whole();
    if (whole == null
        || whole.id() < progress.generation()
        || progress.owesRepair()
        || progress.withheld().count() > 0) {
      return 0;
    }
    if (!capturesChanges) {
      // The ids of snapshots and of requests come from one clock.
      return Math.min(latestWait, whole.id());
    }
    Map.Entry<Long, Long> passed = waitsByMark.floorEntry(dataset.changes().passedMark());
    return passed == null ? 0 : passed.getValue();
  }
}
