package io.distributary.sink.replica;

import io.distributary.sink.routing.Route;
import java.util.function.Consumer;

/**
 * A partition's need to find the rows of its target that a snapshot did not mention.
 *
 * @param mentioned goes on growing until the scan, so that rows written meanwhile are spared
 * @param removes whether those rows are removed, or only counted
 * @param awaited what the task's other partitions must have read before the scan
 */
record PendingScan(
    Replica replica,
    Route route,
    long snapshotId,
    MentionedRows mentioned,
    boolean removes,
    SnapshotEnd awaited,
    Consumer<Sweep.StaleRows> onResult) {
  /**
   * @param timestamp that of the record
   * @param readAtMs when this partition read it
   */
  record SnapshotEnd(long snapshotId, long timestamp, long readAtMs) {}

  boolean isUnmentioned(String rowId) {
    return !mentioned.contains(rowId);
  }
}
