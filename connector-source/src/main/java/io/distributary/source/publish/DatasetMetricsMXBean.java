package io.distributary.source.publish;

/** One dataset of a source. Progress counts once Kafka has acknowledged it. */
public interface DatasetMetricsMXBean {
  /**
   * Since the time up to which all commits are published. When idle, up to a heartbeat interval.
   */
  long getCaptureLagMs();

  /** Keys of the present batch that are still to be read. */
  long getDirtyKeys();

  long getChangesPublished();

  long getSnapshotRowsPublished();

  /** From 0 to 1, by the server's estimate of the rows; 1 if no snapshot is under way. */
  double getSnapshotProgress();

  /** Since the last whole snapshot began; -1 if there is none. */
  long getSnapshotAgeMs();

  /** The time between routine snapshots; -1 if there are none. */
  long getSnapshotIntervalMs();

  long getGeneration();

  /** 1 while a snapshot that raises the generation is owed, else 0. */
  int getInDoubt();

  /** 1 while a table is missing or unusable, or the topic is refused, else 0. */
  int getUnreadable();

  /** Rows that exist and cannot be published. Past 100, it can be too high until a snapshot. */
  long getWithheldRows();

  /** How long the task's present outage has lasted; 0 if there is none. */
  long getRetryingMs();
}
