package io.distributary.cli.status;

import io.distributary.sink.state.Phase;
import io.distributary.sink.state.RebuildProgress;
import io.distributary.sink.state.RebuildShare;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code status} says of a copy whose index is being rebuilt. */
final class RebuildVerdict {
  private static final String PHASE = "rebuilding";

  private RebuildVerdict() {}

  /** The share of the new index that these partitions have filled, or null without a rebuild. */
  static @Nullable Double progress(List<ReplicaPartition> partitions) {
    double sum = 0;
    boolean rebuilds = false;
    for (ReplicaPartition partition : partitions) {
      RebuildShare share = RebuildShare.in(partition.state().written());
      rebuilds |= share != null;
      sum += share == null ? 0 : share.progressIn(partition.state());
    }
    return rebuilds ? sum / partitions.size() : null;
  }

  static HealthVerdict of(List<ReplicaPartition> partitions) {
    if (partitions.stream().map(ReplicaPartition::state).anyMatch(RebuildProgress::isHeldBackBy)) {
      return HealthVerdict.behind(
          PHASE,
          "The new index has refused a row, so the old one goes on serving. Remove the cause, which"
              + " the log names, and run `distributary reindex`");
    }
    boolean waits =
        partitions.stream()
            .anyMatch(
                its ->
                    its.state().phase() != Phase.LIVE
                        && its.state().snapshot() == null
                        && its.lag() != null
                        && !its.lags());
    return HealthVerdict.behind(
        PHASE,
        waits
            ? "The new index waits for the next snapshot; `distributary snapshot` requests one"
            : "The old index serves until the new one is whole");
  }
}
