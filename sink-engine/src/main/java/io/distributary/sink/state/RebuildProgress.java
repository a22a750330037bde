package io.distributary.sink.state;

import io.distributary.sink.store.Dataset;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * How far the partitions that write to a target have come with its rebuild.
 *
 * @param fraction from 0 to 1, which means that every partition is whole
 * @param heldBack whether a partition has passed over a bad record, so that a row would be missing
 */
public record RebuildProgress(double fraction, boolean heldBack) {

  /** From the states of a connector's partitions. One that has none counts as not begun. */
  public static RebuildProgress of(
      TargetState target, Map<TopicPartition, PartitionState> partitions) {
    long rebuild = target.shapesOrDefault().newestId();
    double sum = 0;
    boolean heldBack = false;
    for (TargetWriter feed : target.feeds()) {
      int expected = 1;
      double done = 0;
      for (Map.Entry<TopicPartition, PartitionState> entry : partitions.entrySet()) {
        PartitionState state = entry.getValue();
        Dataset dataset = state.dataset();
        if (dataset == null || !writesLast(state, feed, target)) {
          continue;
        }
        expected = Math.max(expected, dataset.partitions());
        RebuildShare share = RebuildShare.in(state.written());
        if (share != null
            && share.rebuild() == rebuild
            && entry.getKey().partition() < dataset.partitions()) {
          done += share.progressIn(state);
          heldBack |= isHeldBackBy(state);
        }
      }
      sum += Math.min(1, done / expected);
    }
    return new RebuildProgress(sum / target.feeds().size(), heldBack);
  }

  public static boolean isHeldBackBy(PartitionState partition) {
    return partition.phase() == Phase.LIVE && partition.unmendedOffset() != null;
  }

  private static boolean writesLast(PartitionState state, TargetWriter feed, TargetState target) {
    if (state.written().isEmpty()) {
      return false;
    }
    PartitionState.Written last = state.written().get(state.written().size() - 1);
    return last.life().equals(target.life())
        && last.source().equals(feed.source())
        && last.topic().equals(feed.datasetTopic());
  }

  public boolean isWhole() {
    return fraction == 1;
  }
}
