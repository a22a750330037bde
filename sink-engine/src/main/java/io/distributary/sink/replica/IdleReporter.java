package io.distributary.sink.replica;

import io.distributary.base.TimeSource;
import io.distributary.sink.state.IdleReport;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Spares a task with many partitions one save for each heartbeat of each: it writes one {@link
 * IdleReport} for all that are idle. A partition that falls silent leaves the report, and saves
 * when it was last heard from.
 */
final class IdleReporter {
  private static final Logger log = LoggerFactory.getLogger(IdleReporter.class);

  /** Fewer partitions' own saves take one statement too, and keep their offsets exact. */
  private static final int FEWEST_PARTITIONS = 16;

  private static final int ROUNDS_UNTIL_SILENT = 3;

  private final Store store;
  private final Collection<Replica> replicas;
  private final String connector;
  private final TimeSource time;

  /** The round of heartbeats in which each partition of the report was last heard from. */
  private final Map<Replica, Long> reported = new LinkedHashMap<>();

  private String token = StateFormat.token();
  private long round;
  private @Nullable IdleReport written;
  private @Nullable StateChange lastWrite;

  /** {@code replicas} is a live view of the task's. */
  IdleReporter(Store store, Collection<Replica> replicas, String connector, TimeSource time) {
    this.store = store;
    this.replicas = replicas;
    this.connector = connector;
    this.time = time;
  }

  /** Null while each partition saves its own heartbeats. */
  @Nullable String token() {
    return replicas.size() < FEWEST_PARTITIONS ? null : token;
  }

  /** For a replica whose records have just been saved, or left to the report. */
  void noteSaved(Replica replica) {
    if (!isReported(replica)) {
      reported.remove(replica);
      return;
    }
    round += reported.getOrDefault(replica, -1L) == round ? 1 : 0;
    reported.put(replica, round);
  }

  /** Between two batches. {@code save} writes partitions' own states. */
  void report(Consumer<List<PartitionCheckpoint.Save>> save) {
    reported.keySet().removeIf(replica -> !isReported(replica));
    if (reported.keySet().stream().anyMatch(replica -> replica.claim.hasEnded())) {
      // Its state still names the token, and nobody may be reading its records.
      token = StateFormat.token();
      reported.clear();
    }
    List<Replica> silent =
        reported.keySet().stream()
            .filter(replica -> round - reported.getOrDefault(replica, round) >= ROUNDS_UNTIL_SILENT)
            .toList();
    if (!silent.isEmpty()) {
      save.accept(silent.stream().map(replica -> replica.checkpoint.prepareAsLastHeard()).toList());
      silent.forEach(reported::remove);
    }
    if (!reported.isEmpty()) {
      IdleReport present = present();
      if (written == null || written.heardAtMs() != present.heardAtMs()) {
        write(present);
      }
    }
  }

  private boolean isReported(Replica replica) {
    return token.equals(replica.checkpoint.counts().idleReport());
  }

  private IdleReport present() {
    long heardAtMs = Long.MAX_VALUE;
    long timestamp = Long.MAX_VALUE;
    long delayMs = 0;
    Map<Long, Long> asOfMs = new HashMap<>();
    for (Replica replica : reported.keySet()) {
      PartitionState.Counts counts = replica.checkpoint.counts();
      heardAtMs = Math.min(heardAtMs, counts.savedAtMs());
      timestamp = Math.min(timestamp, replica.checkpoint.position().timestamp());
      delayMs = Math.max(delayMs, counts.delayMs());
      if (counts.consistency() != null && counts.consistency().group() != 0) {
        asOfMs.merge(counts.consistency().group(), counts.consistency().timeMs(), Math::max);
      }
    }
    return new IdleReport(token, heardAtMs, timestamp, delayMs, asOfMs);
  }

  /** Its id is that of one of the task's partitions, so that reports do not pile up. */
  private void write(IdleReport report) {
    String id =
        StateFormat.idleReportsOf(connector)
            + Collections.min(
                replicas.stream().map(replica -> replica.claim.partition.toString()).toList());
    StateDocument before =
        lastWrite != null && lastWrite.id().equals(id) ? lastWrite.replacement() : store.read(id);
    StateChange change = StateFormat.change(id, before, report, time);
    lastWrite = null;
    try {
      store.write(List.of(), List.of(change));
      lastWrite = change;
      written = report;
    } catch (StaleStateException e) {
      log.debug("The next idle report will replace another task's: {}", e.getMessage());
    }
  }
}
