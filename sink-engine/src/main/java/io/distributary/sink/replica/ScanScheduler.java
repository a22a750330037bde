package io.distributary.sink.replica;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.distributary.base.TimeSource;
import io.distributary.sink.handoff.IncomingRecord;
import io.distributary.sink.replica.PendingScan.SnapshotEnd;
import io.distributary.sink.replica.Sweep.StaleRows;
import io.distributary.sink.routing.Route;
import io.distributary.sink.state.TargetWriter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Lets a task's partitions of one dataset share a scan of the target: it waits until all of them
 * have read the snapshot's end. Waiting only delays the removal of stale rows; changes go on.
 */
final class ScanScheduler {
  // A source that has died between two partitions' ends never sends the second.
  private static final long LONGEST_STANDSTILL_MS = 30_000;

  /** Scans that agree in this judge a row alike, but for what their partitions mentioned. */
  private record ScanKind(TargetWriter writer, int partitions, boolean removes) {
    static ScanKind of(PendingScan scan) {
      return new ScanKind(
          scan.route().writer(), scan.replica().dataset().partitions(), scan.removes());
    }
  }

  private final Collection<Replica> replicas;
  private final Sweep sweep;
  private final WriteBatch batch;
  private final TimeSource time;

  ScanScheduler(Collection<Replica> replicas, Sweep sweep, WriteBatch batch, TimeSource time) {
    this.replicas = replicas;
    this.sweep = sweep;
    this.batch = batch;
    this.time = time;
  }

  /**
   * For a snapshot's end. It takes the place of an earlier request and keeps its turn, so that
   * snapshots in quick succession cannot put the scan off for ever.
   */
  void request(PendingRecord end, Route route, boolean removes, Consumer<StaleRows> onResult) {
    Replica replica = end.replica;
    IncomingRecord record = end.record();
    long snapshotId = Objects.requireNonNull(record.origin()).snapshot();
    PendingScan earlier = replica.pendingScan();
    SnapshotEnd awaited =
        earlier != null
            ? earlier.awaited()
            : new SnapshotEnd(snapshotId, record.timestamp(), time.nowMs());
    replica.awaitScan(
        new PendingScan(
            replica, route, snapshotId, replica.mentioned(), removes, awaited, onResult));
  }

  void runDue() {
    replicas.stream()
        .filter(replica -> replica.pendingScan() != null)
        .map(replica -> replica.claim.partition.topic())
        .distinct()
        .forEach(this::runDue);
  }

  void runDue(String topic) {
    List<Replica> partitions =
        replicas.stream()
            .filter(its -> !its.claim.hasEnded() && its.claim.partition.topic().equals(topic))
            .toList();
    List<PendingScan> scans =
        partitions.stream().map(Replica::pendingScan).filter(Objects::nonNull).toList();
    if (scans.stream().anyMatch(scan -> isDue(scan, partitions))) {
      batch.flush();
      scans.stream()
          .collect(groupingBy(ScanKind::of, LinkedHashMap::new, toList()))
          .values()
          .forEach(this::run);
    }
  }

  private boolean isDue(PendingScan scan, List<Replica> partitions) {
    SnapshotEnd end = scan.awaited();
    int count = scan.replica().dataset().partitions();
    long movedAfterMs = time.nowMs() - LONGEST_STANDSTILL_MS;
    List<Replica> behind =
        partitions.stream()
            .filter(its -> its.claim.partition.partition() < count && !its.hasPassed(end))
            .toList();
    return behind.isEmpty()
        || (end.readAtMs() < movedAfterMs
            && behind.stream().allMatch(its -> its.checkpoint.savedAtMs() < movedAfterMs));
  }

  private void run(List<PendingScan> scans) {
    sweep.findStale(scans).forEach((scan, stale) -> scan.onResult().accept(stale));
    scans.forEach(scan -> scan.replica().noteScanned(scan.snapshotId()));
    batch.saveStates(scans.stream().map(PendingScan::replica).toList());
  }
}
