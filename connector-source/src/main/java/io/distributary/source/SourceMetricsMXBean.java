package io.distributary.source;

/** What concerns all datasets of a source. The worker that runs the connector publishes it. */
public interface SourceMetricsMXBean {
  /** 1 while the source server is a replica whose replication has stopped, else 0. */
  int getReplicationStopped();

  /** How far the source server is behind its primary; 0 if it has none, -1 if that is unknown. */
  long getReplicationLagMs();

  /** 1 while two Connect clusters run a source of this name, else 0. */
  int getDuplicated();
}
