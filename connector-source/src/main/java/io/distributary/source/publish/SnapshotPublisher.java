package io.distributary.source.publish;

import io.distributary.base.TimeSource;
import io.distributary.source.capture.Capture;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.connection.ReadDeferredException;
import io.distributary.source.dataset.DatasetReader;
import io.distributary.source.kafka.Deliveries;
import io.distributary.source.state.DatasetState.Snapshot;
import io.distributary.source.state.MetadataStore;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the snapshots that are due, reads them a page at a time, and ends them. */
final class SnapshotPublisher {
  private static final Logger log = LoggerFactory.getLogger(SnapshotPublisher.class);
  private static final int MOST_AT_ONCE = 4;
  private static final long ENDING_POLL_MS = 5;
  private static final int PAGES_A_SECOND_WHEN_LIMITED = 10;
  private static final int PAGE_ROWS_GIVING_WAY = 2000;
  private static final long LONGEST_REST_NS = TimeUnit.MILLISECONDS.toNanos(10);

  private final TaskDatasets datasets;
  private final Capture capture;
  private final SnapshotSchedule schedule;
  private final ProgressSaver saver;
  private final MetadataStore metadata;
  private final TimeSource time;
  private final boolean eachRaisesGeneration;
  private final int rowsASecond;
  private final Map<String, Long> requested = new HashMap<>();
  private final Deque<DatasetPublisher> reading = new ArrayDeque<>();

  /** Snapshots that are read to their end, each with the mark that was set then. */
  private final Map<DatasetPublisher, Ending> ending = new LinkedHashMap<>();

  /** Snapshots that must not read a page until this is true. */
  private final Map<DatasetPublisher, BooleanSupplier> starting = new HashMap<>();

  private long nextPageNs;

  private record Ending(long snapshot, long mark, Deliveries.Receipt pages) {}

  SnapshotPublisher(
      TaskDatasets datasets,
      Capture capture,
      SnapshotSchedule schedule,
      ProgressSaver saver,
      MetadataStore metadata,
      SourceConfig config,
      TimeSource time) {
    this.datasets = datasets;
    this.capture = capture;
    this.schedule = schedule;
    this.saver = saver;
    this.metadata = metadata;
    this.time = time;
    this.eachRaisesGeneration = config.capture() == SourceConfig.CaptureMode.NONE;
    this.rowsASecond = config.getInt(SourceConfig.SNAPSHOT_RATE);
    this.nextPageNs = time.elapsedNs();
  }

  /** Without capture, only a snapshot can serve a request of {@code distributary wait}. */
  void request(String dataset, long id, long waitId) {
    requested.put(dataset, eachRaisesGeneration ? Math.max(id, waitId) : id);
  }

  /**
   * Returns false if there was nothing to do.
   *
   * @param givesWay whether to read a short page and then rest as long, so that no change queues
   *     behind many rows here, in Kafka or in a sink
   */
  boolean publishSome(boolean givesWay) {
    ending.keySet().removeIf(DatasetPublisher::hasLeft);
    endThoseThatAreWhole();
    reading.removeIf(dataset -> !dataset.isReadable() || dataset.progress().running() == null);
    starting.keySet().retainAll(reading);
    try {
      admitThoseThatAreDue();
      starting.values().removeIf(BooleanSupplier::getAsBoolean);
    } catch (ReadDeferredException e) {
      return false;
    }
    DatasetPublisher next =
        reading.stream()
            .filter(
                dataset ->
                    !starting.containsKey(dataset)
                        && dataset.canStart(DatasetReads.Purpose.SNAPSHOT))
            .findFirst()
            .orElse(null);
    if (next == null || nextPageNs - time.elapsedNs() > 0) {
      return false;
    }
    reading.remove(next);
    reading.add(next);
    readPage(next, givesWay);
    return true;
  }

  /** How long the caller may wait before the next page or end is due. */
  long pauseMs(long longestMs) {
    long atMost = ending.isEmpty() ? longestMs : Math.min(longestMs, ENDING_POLL_MS);
    long untilPageMs = TimeUnit.NANOSECONDS.toMillis(nextPageNs - time.elapsedNs());
    return reading.isEmpty()
        ? atMost
        : Math.min(atMost, untilPageMs < 0 ? ENDING_POLL_MS : untilPageMs + 1);
  }

  /** Snapshots that are held up do not count, or they could keep all others from starting. */
  private void admitThoseThatAreDue() {
    long active =
        reading.stream().filter(dataset -> dataset.reads().isQuick(Integer.MAX_VALUE)).count();
    for (DatasetPublisher dataset : datasets.all()) {
      if (active < MOST_AT_ONCE
          && dataset.canStart(DatasetReads.Purpose.SNAPSHOT)
          && !reading.contains(dataset)
          && !ending.containsKey(dataset)
          && admit(dataset)) {
        active++;
      }
    }
  }

  private boolean admit(DatasetPublisher dataset) {
    SnapshotSchedule.Due due = null;
    if (dataset.progress().running() == null) {
      long request = requested.getOrDefault(dataset.name(), 0L);
      due = schedule.due(dataset.progress(), dataset.writer().topic(), request, time.nowMs());
      if (due == null || !(due.urgent() || reading.isEmpty())) {
        return false;
      }
    }
    // The commits behind a doubt must be visible to the first page.
    BooleanSupplier visible = capture.passedCommitsVisible();
    if (due != null) {
      begin(dataset, due.reason());
    }
    starting.put(dataset, visible);
    reading.add(dataset);
    return true;
  }

  private void begin(DatasetPublisher dataset, String reason) {
    long estimate = dataset.estimateRows();
    dataset.progress().planSnapshot(metadata.clock(), eachRaisesGeneration);
    saver.saveUrgent();
    log.info(
        "Snapshot {} of dataset {} begins: {}",
        dataset.progress().snapshotId(),
        dataset.name(),
        reason);
    dataset.beginSnapshot(estimate);
  }

  private void readPage(DatasetPublisher dataset, boolean givesWay) {
    long startNs = time.elapsedNs();
    int mostRows = givesWay ? PAGE_ROWS_GIVING_WAY : Integer.MAX_VALUE;
    if (rowsASecond > 0) {
      mostRows = Math.min(mostRows, Math.max(1, rowsASecond / PAGES_A_SECOND_WHEN_LIMITED));
    }
    dataset.readPage(mostRows, page -> pageSent(dataset, page, startNs, givesWay));
  }

  private void pageSent(
      DatasetPublisher dataset, DatasetReader.Page page, long startNs, boolean givesWay) {
    long tookNs = time.elapsedNs() - startNs;
    long restedNs = givesWay ? tookNs + Math.min(tookNs, LONGEST_REST_NS) : 0;
    long limitedNs =
        rowsASecond == 0 ? 0 : TimeUnit.SECONDS.toNanos(page.rows().size()) / rowsASecond;
    // Pages that were read side by side in the background add up.
    nextPageNs = Math.max(startNs + restedNs, Math.max(startNs, nextPageNs) + limitedNs);
    if (page.last()) {
      reading.remove(dataset);
      ending.put(
          dataset,
          new Ending(dataset.progress().snapshotId(), capture.mark(), dataset.writer().receipt()));
    }
  }

  /**
   * A snapshot ends once the changes up to its last page's read have been sent, so that a replica
   * that compares sees no drift. Kafka must also have all of its pages: a sink cannot tell that the
   * last ones of an epoch are missing.
   */
  private void endThoseThatAreWhole() {
    ending
        .entrySet()
        .removeIf(
            each -> {
              boolean isDue =
                  each.getValue().mark() <= each.getKey().changes().passedMark()
                      && each.getValue().pages().isAcknowledged();
              if (isDue) {
                end(each.getKey(), each.getValue().snapshot());
              }
              return isDue;
            });
  }

  /** Does nothing if the snapshot has been abandoned. */
  private void end(DatasetPublisher dataset, long id) {
    Snapshot snapshot = dataset.progress().running();
    if (snapshot != null && snapshot.id() == id && dataset.isReadable()) {
      dataset.endSnapshot();
      log.info("Snapshot {} of dataset {} is whole: {} rows", id, dataset.name(), snapshot.rows());
    }
  }
}
