package io.distributary.source.publish;

import io.distributary.base.TimeSource;
import io.distributary.protocol.CutMark;
import io.distributary.source.capture.Capture;
import io.distributary.source.kafka.CutLog;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a session's messages add up to a state of the database, and has that marked.
 *
 * <p>That is so after a round in the view of a cut that leaves no key dirty: a row that was read
 * before the view has either not changed since, or has just been read again. Sinks commit nothing
 * between two marks, so a dataset that keeps the others from one for too long is given a flaw and
 * left out, until it has caught up.
 */
final class CutMarker {
  private static final long LONGEST_HOLD_UP_MS = 5_000;

  /** While a backlog is being worked off, each cut takes less time than the one before. */
  private static final int CUTS_WITHOUT_GAIN_WHEN_OVERLOADED = 3;

  private final TaskDatasets datasets;
  private final Capture capture;
  private final CutLog log;
  private final TimeSource time;
  private final Map<DatasetPublisher, Long> heldUpSinceMs = new HashMap<>();
  private long wantedMark;
  private int unfinishedCuts;
  private int cutsWithoutGain;
  private long finishedMs;
  private long lastCutMs;
  private long lastCutTookMs;

  CutMarker(TaskDatasets datasets, Capture capture, CutLog log, TimeSource time) {
    this.datasets = datasets;
    this.capture = capture;
    this.log = log;
    this.time = time;
    this.finishedMs = time.elapsedMs();
    this.lastCutMs = finishedMs;
  }

  /** How many cuts in a row have had more to read than their views had time for. */
  int unfinishedCuts() {
    return unfinishedCuts;
  }

  void beginRound(boolean inView) {
    log.setEndNear(inView);
  }

  /**
   * @param inView whether all the round's reads ran in the view of a cut
   * @param passedMark the {@link Capture#mark} of the cut that the round took to its end, or 0
   */
  void endRound(boolean inView, long passedMark) {
    long nowMs = time.elapsedMs();
    boolean isRead = true;
    boolean outlastsView = false;
    for (DatasetPublisher dataset : datasets.all()) {
      if (dataset.isHeldUp()) {
        heldUpSinceMs.putIfAbsent(dataset, nowMs);
      } else if (dataset.changes().size() > 0) {
        outlastsView = true;
      } else if (inView) {
        heldUpSinceMs.remove(dataset);
      }
      isRead &= dataset.changes().size() == 0 || isStuck(dataset);
    }
    heldUpSinceMs.keySet().removeIf(DatasetPublisher::hasLeft);
    if (inView && isRead) {
      datasets.all().forEach(dataset -> dataset.writer().marks().setFlaw(flawOf(dataset)));
      log.endCut(passedMark);
      unfinishedCuts = 0;
      cutsWithoutGain = 0;
      finishedMs = nowMs;
    } else {
      if (passedMark > 0 && (outlastsView || !inView)) {
        cutsWithoutGain += unfinishedCuts > 0 && nowMs - lastCutMs >= lastCutTookMs ? 1 : 0;
        unfinishedCuts++;
      }
      if (cutsWithoutGain >= CUTS_WITHOUT_GAIN_WHEN_OVERLOADED
          && nowMs - finishedMs > LONGEST_HOLD_UP_MS) {
        leaveOutBacklog();
      }
    }
    if (passedMark > 0) {
      lastCutTookMs = nowMs - lastCutMs;
      lastCutMs = nowMs;
      wantedMark = passedMark >= wantedMark ? 0 : wantedMark;
    }
    log.setEndNear(false);
    datasets.all().forEach(dataset -> dataset.writer().sendMarks(dataset.progress().generation()));
  }

  /** Asks for a cut if a mark is missing that no further commit need bring. */
  void requestCutIfDue() {
    if (wantedMark == 0
        && (log.hasUnmarked()
            || unfinishedCuts > 0
            || heldUpSinceMs.keySet().stream().anyMatch(this::hasOtherFlaw))
        && datasets.all().stream().allMatch(its -> its.changes().size() == 0 || isStuck(its))) {
      wantedMark = capture.mark();
    }
  }

  /** The datasets that have not changed stay at the last state, and its time stays too. */
  private void leaveOutBacklog() {
    for (DatasetPublisher dataset : datasets.all()) {
      if (dataset.writer().marks().hasUnmarked()
          || dataset.changes().size() > 0
          || dataset.progress().owesRepair()) {
        dataset.writer().marks().setFlaw(CutMark.Flaw.BACKLOG);
      }
    }
    log.endCut(0);
  }

  private boolean hasOtherFlaw(DatasetPublisher dataset) {
    return dataset.writer().marks().flaw() != flawOf(dataset);
  }

  private boolean isStuck(DatasetPublisher dataset) {
    Long sinceMs = heldUpSinceMs.get(dataset);
    return sinceMs != null && time.elapsedMs() - sinceMs >= LONGEST_HOLD_UP_MS;
  }

  private CutMark.@Nullable Flaw flawOf(DatasetPublisher dataset) {
    if (!dataset.isReadable() || dataset.progress().owesRepair()) {
      return CutMark.Flaw.DOUBT;
    }
    if (dataset.changes().size() > 0) {
      return CutMark.Flaw.STUCK;
    }
    if (dataset.progress().withheld().count() > 0) {
      return CutMark.Flaw.WITHHELD;
    }
    return dataset.layout().hasReadViews() ? null : CutMark.Flaw.ENGINE;
  }
}
