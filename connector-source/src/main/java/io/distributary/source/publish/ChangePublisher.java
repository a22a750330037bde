package io.distributary.source.publish;

import io.distributary.base.TimeSource;
import io.distributary.source.capture.Capture;
import io.distributary.source.capture.Changes;
import io.distributary.source.kafka.CutLog;
import io.distributary.source.kafka.TaskProducer;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes the next changes and reads them in rounds, the datasets taking turns. It takes more once
 * only datasets that are held up have any left.
 */
final class ChangePublisher {
  /** The first round of a cut holds a read view, which DDL must wait for. */
  private static final long ROUND_NS = TimeUnit.MILLISECONDS.toNanos(50);

  /** A cut that does not fit in its view gives the next one twice the time, up to 800 ms. */
  private static final int MOST_DOUBLINGS = 4;

  private static final long ROOM_POLL_MS = 2;
  private static final long QUIET_AFTER_NS = TimeUnit.SECONDS.toNanos(1);

  /** Past this many keys of datasets that are held up, the others wait, but not for long. */
  private static final int MOST_HELD_KEYS = 200_000;

  private static final long LONGEST_WAIT_FOR_HELD_MS = 5_000;

  private final TaskDatasets datasets;
  private final Capture capture;
  private final ChangeRowRelease release;
  private final TaskProducer producer;
  private final @Nullable CutMarker marker;
  private final TimeSource time;

  /** The datasets that have changes left, in the order of their next turns. */
  private final Set<DatasetPublisher> waiting = new LinkedHashSet<>();

  private long takenMark;
  private long passedMark;
  private boolean started;
  private long quietFromNs;
  private @Nullable Long overfullSinceMs;

  ChangePublisher(
      TaskDatasets datasets,
      Capture capture,
      ProgressSaver saver,
      TaskProducer producer,
      TimeSource time) {
    CutLog cuts = datasets.cuts();
    this.marker = cuts == null ? null : new CutMarker(datasets, capture, cuts, time);
    this.datasets = datasets;
    this.capture = capture;
    this.release = new ChangeRowRelease(datasets, capture, saver);
    this.producer = producer;
    this.time = time;
    this.quietFromNs = time.elapsedNs();
  }

  /**
   * All commits before this {@link Capture#mark} have been sent, unless their dataset is held up.
   */
  long passedMark() {
    return passedMark;
  }

  /** Whether the first batch, which brings the doubts about the saved positions, has come. */
  boolean hasStarted() {
    return started;
  }

  /** Whether rows have changed just now, so that more are likely to. */
  boolean areFlowing() {
    return quietFromNs - time.elapsedNs() > 0;
  }

  /** Whether it takes no more changes until some that are held up have been read. */
  boolean isOverfull() {
    return overfullSinceMs != null;
  }

  /** Returns false if there was nothing to do. It leaves no read view open. */
  boolean publishSome() throws InterruptedException {
    dropFinished();
    release.releaseAcknowledged();
    if (marker != null) {
      marker.requestCutIfDue();
    }
    Changes batch;
    boolean worked;
    boolean inView;
    try {
      batch = onlyHeldUpWait() && hasRoom() ? take() : null;
      worked = readRound(batch != null && capture.isInViewOfCut()) || batch != null;
      inView = batch != null && capture.isInViewOfCut();
    } finally {
      capture.closeView();
    }
    if (marker != null && worked) {
      marker.endRound(inView, batch == null ? 0 : batch.mark());
    }
    dropFinished();
    if (onlyHeldUpWait()) {
      passedMark = takenMark;
    }
    return worked;
  }

  private @Nullable Changes take() throws InterruptedException {
    Changes batch =
        capture.take(waiting.stream().map(DatasetPublisher::name).collect(Collectors.toSet()));
    if (batch == null) {
      return null;
    }
    datasets.all().forEach(dataset -> dataset.accept(batch));
    batch.datasets().keySet().stream()
        .map(datasets::find)
        .filter(Objects::nonNull)
        .forEach(waiting::add);
    takenMark = Math.max(takenMark, batch.mark());
    started = true;
    return batch;
  }

  private boolean readRound(boolean inView) {
    int doublings = 0;
    if (marker != null) {
      marker.beginRound(inView);
      doublings = inView ? Math.min(MOST_DOUBLINGS, marker.unfinishedCuts()) : 0;
    }
    long endNs = time.elapsedNs() + (ROUND_NS << doublings);
    Deque<DatasetPublisher> turns = new ArrayDeque<>(waiting);
    boolean read = false;
    while (!turns.isEmpty() && (!read || mayReadOn(endNs, inView))) {
      DatasetPublisher dataset = turns.remove();
      if (dataset.changes().size() > 0 && dataset.canStart(DatasetReads.Purpose.CHANGES)) {
        dataset.readChanges();
        read = true;
        turns.add(dataset);
        waiting.remove(dataset);
        waiting.add(dataset);
      }
    }
    if (read) {
      quietFromNs = time.elapsedNs() + QUIET_AFTER_NS;
    }
    return read;
  }

  /** A view is worth waiting for Kafka, since a cut that outlasts it cannot be marked. */
  private boolean mayReadOn(long endNs, boolean inView) {
    while (endNs - time.elapsedNs() > 0) {
      if (producer.hasRoom() || !inView) {
        return producer.hasRoom();
      }
      producer.awaitRoom(ROOM_POLL_MS);
    }
    return false;
  }

  private void dropFinished() {
    waiting.removeIf(DatasetPublisher::hasLeft);
    waiting.forEach(release::noteSent);
    waiting.removeIf(dataset -> dataset.changes().size() == 0);
  }

  private boolean onlyHeldUpWait() {
    return waiting.stream().allMatch(DatasetPublisher::isHeldUp);
  }

  /** A snapshot replaces the largest backlog once others have waited for it long enough. */
  private boolean hasRoom() {
    if (waiting.stream().mapToInt(dataset -> dataset.changes().size()).sum() <= MOST_HELD_KEYS) {
      overfullSinceMs = null;
      return true;
    }
    long nowMs = time.elapsedMs();
    long sinceMs = Objects.requireNonNullElse(overfullSinceMs, nowMs);
    overfullSinceMs = sinceMs;
    if (nowMs - sinceMs > LONGEST_WAIT_FOR_HELD_MS && waiting.size() < datasets.all().size()) {
      Collections.max(waiting, Comparator.comparing(dataset -> dataset.changes().size()))
          .changes()
          .replaceBySnapshot();
    }
    return false;
  }
}
