package io.distributary.source.admin;

import io.distributary.source.state.DatasetState;
import io.distributary.source.state.DatasetState.Snapshot;
import io.distributary.source.state.MetadataRow;
import io.distributary.source.state.WithheldRows;
import org.jspecify.annotations.Nullable;

/**
 * A dataset as its task last saved it. Times are epoch milliseconds, 0 for never.
 *
 * @param savedMs a running task saves at least every heartbeat, or 300 ms times its datasets
 * @param caughtUpMs all commits before this had been published then
 * @param running the snapshot under way, with its rows and {@link Snapshot#fraction}
 * @param whole the last snapshot that ended
 * @param doubt why a snapshot that raises the generation is owed
 * @param problem why the dataset cannot be read
 */
public record DatasetStatus(
    String name,
    String table,
    String topic,
    int partitions,
    long epoch,
    long generation,
    long savedMs,
    long caughtUpMs,
    long publishedMs,
    @Nullable Snapshot running,
    @Nullable Snapshot whole,
    @Nullable String doubt,
    @Nullable String problem,
    WithheldRows withheld) {

  /** What a dataset is doing. */
  public enum Phase {
    /** See {@link #problem}. */
    UNREADABLE,
    /** A snapshot is owed and has not begun. */
    WAITING,
    SNAPSHOTTING,
    LIVE
  }

  static DatasetStatus of(MetadataRow row) {
    DatasetState state = row.state();

    return new DatasetStatus(
        row.dataset(),
        state.table(),
        state.topic(),
        state.partitions(),
        row.epoch(),
        state.generation(),
        row.savedMs(),
        state.progress().caughtUpMs(),
        state.progress().publishedMs(),
        state.resumableSnapshot(),
        state.progress().whole(),
        state.doubt(),
        state.problem(),
        state.progress().withheld());
  }

  public Phase phase() {
    if (problem != null) {
      return Phase.UNREADABLE;
    }
    if (running != null) {
      return Phase.SNAPSHOTTING;
    }
    return doubt != null || whole == null || whole.id() < generation ? Phase.WAITING : Phase.LIVE;
  }

  /** Whether the snapshot that {@link SourceAdmin#requestSnapshot} returned this for is whole. */
  public boolean hasServed(long request) {
    return whole != null && whole.id() >= request;
  }
}
