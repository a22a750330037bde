package io.distributary.sink.handoff;

import io.distributary.sink.metrics.ReplicaMetrics;
import io.distributary.sink.state.Position;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One unbroken reading of a partition, from a claim until it is revoked or the writer gives it up.
 * It is all that the task's thread and the writer's share about the partition. Records of a claim
 * that has ended are dropped; the next one reads them again from the stored position.
 */
public final class PartitionClaim {
  public final TopicPartition partition;
  public final ReplicaMetrics metrics;

  /** Whether the task has held this partition before, so that missing state means a wipe. */
  public final boolean isRenewal;

  /** Set by the writer once it holds the lease. */
  public volatile @Nullable Position start;

  public volatile long savedOffset = Position.UNKNOWN;
  public volatile long harmlessSkip;

  /** A hint that flagged rows need no parsing. */
  public volatile boolean skipsSnapshots;

  /**
   * Set before {@link #start}: whether the reader should look for the best snapshot to start at.
   */
  public volatile boolean needsFirstSnapshot;

  /** Set by the writer while it holds too much of this partition for others to catch up with. */
  public volatile boolean isFarAhead;

  private volatile long renewAtMs = Long.MAX_VALUE;
  private volatile boolean ended;

  public PartitionClaim(TopicPartition partition, ReplicaMetrics metrics) {
    this(partition, metrics, false);
  }

  private PartitionClaim(TopicPartition partition, ReplicaMetrics metrics, boolean isRenewal) {
    this.partition = partition;
    this.metrics = metrics;
    this.isRenewal = isRenewal;
  }

  /** The claim that follows this one in the same task. */
  public PartitionClaim renewal() {
    return new PartitionClaim(partition, metrics, isRenewal || start != null);
  }

  public void revoke() {
    ended = true;
  }

  /**
   * Ends the claim, and asks for a new one at this elapsed time if Connect still assigns it then.
   */
  public void giveUpUntil(long elapsedMs) {
    renewAtMs = elapsedMs;
    ended = true;
  }

  /** Ends the claim, and asks for a new one at once. */
  public void giveUp() {
    giveUpUntil(Long.MIN_VALUE);
  }

  public boolean hasEnded() {
    return ended;
  }

  public boolean isDueForRenewal(long elapsedMs) {
    return elapsedMs >= renewAtMs;
  }
}
