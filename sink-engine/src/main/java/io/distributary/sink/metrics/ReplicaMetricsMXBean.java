package io.distributary.sink.metrics;

/** One partition of a replica. Counts start when the partition is assigned to the task. */
public interface ReplicaMetricsMXBean {
  /** {@code new}, {@code building}, {@code live} or {@code repairing}. */
  String getPhase();

  /** Whether the topic holds a dataset, so that silence means trouble. */
  boolean getFollowsDataset();

  /** From the source's commit to the write. It grows while a record waits for the store. */
  long getDelayMs();

  /** Since the last record was dealt with. A dataset's heartbeats keep it low. */
  long getSilenceMs();

  /**
   * Partitions that have the same number show one state of the source together. 0 if this one's
   * rows may be in none.
   */
  long getConsistencyGroup();

  /** Why it has no group, such as {@code stuck}; else {@code none}. */
  String getInconsistency();

  /** The source's time of its last cut; 0 if it has no group. */
  long getConsistentAsOfMs();

  long getRecordsApplied();

  long getRecordsSkipped();

  long getRecordsRejected();

  long getRowsSwept();

  /** The rows that differed from the last snapshot that was compared. */
  long getDrift();

  /** How long the task's present outage has lasted; 0 if there is none. */
  long getRetryingMs();

  /** The time that the task has spent on outages. */
  long getRetryTotalMs();
}
