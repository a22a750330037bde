# For Prometheus's JMX exporter, as an agent of each Connect worker. docs/operations.md lists the metrics.
# JMX puts quotes around a name that has unusual characters; the patterns leave them out.
lowercaseOutputName: true
includeObjectNames:
  - "io.distributary:*"
  - "kafka.connect:type=connector-metrics,*"
  - "kafka.connect:type=connector-task-metrics,*"

rules:
  # Connect's own view. A task that fails takes its other metrics with it.
  - pattern: 'kafka\.connect<type=connector-metrics, connector="?(.+?)"?><>connector-class: (io\.distributary\..+)'
    name: distributary_connector_class
    help: A connector of Distributary's.
    type: GAUGE
    value: 1
    labels: {connector: $1, class: $2}
  - pattern: 'kafka\.connect<type=connector-metrics, connector="?(.+?)"?><>status: (\w+)'
    name: distributary_connect_status
    help: What Connect says of a connector or a task.
    type: GAUGE
    value: 1
    labels: {connector: $1, task: connector, status: $2}
  - pattern: 'kafka\.connect<type=connector-task-metrics, connector="?(.+?)"?, task=(\d+)><>status: (\w+)'
    name: distributary_connect_status
    help: What Connect says of a connector or a task.
    type: GAUGE
    value: 1
    labels: {connector: $1, task: $2, status: $3}

  # Sinks: one series for each partition.
  - pattern: 'io\.distributary<type=sink, connector="?(.+?)"?, partition=(\d+), topic=(.+)><>Phase: (\w+)'
    name: distributary_sink_phase
    help: The phase of a replica's partition.
    type: GAUGE
    value: 1
    labels: {connector: $1, partition: $2, topic: $3, phase: $4}
  - pattern: 'io\.distributary<type=sink, connector="?(.+?)"?, partition=(\d+), topic=(.+)><>FollowsDataset:'
    name: distributary_sink_follows_dataset
    help: 1 if the topic holds a dataset, and so has heartbeats.
    type: GAUGE
    labels: {connector: $1, partition: $2, topic: $3}
  - pattern: 'io\.distributary<type=sink, connector="?(.+?)"?, partition=(\d+), topic=(.+)><>DelayMs:'
    name: distributary_sink_delay_seconds
    help: From the source's commit to the write.
    type: GAUGE
    valueFactor: 0.001
    labels: {connector: $1, partition: $2, topic: $3}
  - pattern: 'io\.distributary<type=sink, connector="?(.+?)"?, partition=(\d+), topic=(.+)><>SilenceMs:'
    name: distributary_sink_silence_seconds
    help: Since the last record or heartbeat.
    type: GAUGE
    valueFactor: 0.001
    labels: {connector: $1, partition: $2, topic: $3}
  - pattern: 'io\.distributary<type=sink, connector="?(.+?)"?, partition=(\d+), topic=(.+)><>RetryingMs:'
    name: distributary_sink_retrying_seconds
    help: The length of the store's present outage.
    type: GAUGE
    valueFactor: 0.001
    labels: {connector: $1, partition: $2, topic: $3}
  - pattern: 'io\.distributary<type=sink, connector="?(.+?)"?, partition=(\d+), topic=(.+)><>RetryTotalMs:'
    name: distributary_sink_retry_seconds_total
    help: The time spent on outages.
    type: COUNTER
    valueFactor: 0.001
    labels: {connector: $1, partition: $2, topic: $3}
  - pattern: 'io\.distributary<type=sink, connector="?(.+?)"?, partition=(\d+), topic=(.+)><>Records(Applied|Skipped|Rejected):'
    name: distributary_sink_records_$4_total
    help: Records by outcome.
    type: COUNTER
    labels: {connector: $1, partition: $2, topic: $3}
  - pattern: 'io\.distributary<type=sink, connector="?(.+?)"?, partition=(\d+), topic=(.+)><>RowsSwept:'
    name: distributary_sink_rows_swept_total
    help: Stale rows that repairs have removed.
    type: COUNTER
    labels: {connector: $1, partition: $2, topic: $3}
  - pattern: 'io\.distributary<type=sink, connector="?(.+?)"?, partition=(\d+), topic=(.+)><>Drift:'
    name: distributary_sink_drift_rows
    help: Rows that differed from the last snapshot that was compared.
    type: GAUGE
    labels: {connector: $1, partition: $2, topic: $3}
  - pattern: 'io\.distributary<type=sink, connector="?(.+?)"?, partition=(\d+), topic=(.+)><>ConsistencyGroup:'
    name: distributary_sink_consistency_group
    help: Partitions with the same number show one state of the source together; 0 for none.
    type: GAUGE
    labels: {connector: $1, partition: $2, topic: $3}
  - pattern: 'io\.distributary<type=sink, connector="?(.+?)"?, partition=(\d+), topic=(.+)><>Inconsistency: (\w+)'
    name: distributary_sink_inconsistency
    help: Why the partition has no consistency group.
    type: GAUGE
    value: 1
    labels: {connector: $1, partition: $2, topic: $3, reason: $4}
  - pattern: 'io\.distributary<type=sink, connector="?(.+?)"?, partition=(\d+), topic=(.+)><>ConsistentAsOfMs:'
    name: distributary_sink_consistent_as_of_seconds
    help: The source's time of the state that the partition shows; 0 if it has no group.
    type: GAUGE
    valueFactor: 0.001
    labels: {connector: $1, partition: $2, topic: $3}

  # Sources: one series for each dataset.
  - pattern: 'io\.distributary<type=dataset, connector="?(.+?)"?, dataset="?(.+?)"?><>CaptureLagMs:'
    name: distributary_source_capture_lag_seconds
    help: Since the time up to which all commits are published.
    type: GAUGE
    valueFactor: 0.001
    labels: {connector: $1, dataset: $2}
  - pattern: 'io\.distributary<type=dataset, connector="?(.+?)"?, dataset="?(.+?)"?><>DirtyKeys:'
    name: distributary_source_dirty_keys
    help: Changed keys that are still to be read.
    type: GAUGE
    labels: {connector: $1, dataset: $2}
  - pattern: 'io\.distributary<type=dataset, connector="?(.+?)"?, dataset="?(.+?)"?><>ChangesPublished:'
    name: distributary_source_changes_published_total
    help: Changes sent to Kafka.
    type: COUNTER
    labels: {connector: $1, dataset: $2}
  - pattern: 'io\.distributary<type=dataset, connector="?(.+?)"?, dataset="?(.+?)"?><>SnapshotRowsPublished:'
    name: distributary_source_snapshot_rows_published_total
    help: Rows of snapshots sent to Kafka.
    type: COUNTER
    labels: {connector: $1, dataset: $2}
  - pattern: 'io\.distributary<type=dataset, connector="?(.+?)"?, dataset="?(.+?)"?><>SnapshotProgress:'
    name: distributary_source_snapshot_progress
    help: From 0 to 1; 1 if no snapshot is under way.
    type: GAUGE
    labels: {connector: $1, dataset: $2}
  - pattern: 'io\.distributary<type=dataset, connector="?(.+?)"?, dataset="?(.+?)"?><>SnapshotAgeMs:'
    name: distributary_source_snapshot_age_seconds
    help: Since the last whole snapshot began; negative if there is none.
    type: GAUGE
    valueFactor: 0.001
    labels: {connector: $1, dataset: $2}
  - pattern: 'io\.distributary<type=dataset, connector="?(.+?)"?, dataset="?(.+?)"?><>SnapshotIntervalMs:'
    name: distributary_source_snapshot_interval_seconds
    help: Between routine snapshots; negative if there are none.
    type: GAUGE
    valueFactor: 0.001
    labels: {connector: $1, dataset: $2}
  - pattern: 'io\.distributary<type=dataset, connector="?(.+?)"?, dataset="?(.+?)"?><>Generation:'
    name: distributary_source_generation
    help: Rises with each snapshot that all replicas must apply.
    type: GAUGE
    labels: {connector: $1, dataset: $2}
  - pattern: 'io\.distributary<type=dataset, connector="?(.+?)"?, dataset="?(.+?)"?><>InDoubt:'
    name: distributary_source_in_doubt
    help: 1 while such a snapshot is owed.
    type: GAUGE
    labels: {connector: $1, dataset: $2}
  - pattern: 'io\.distributary<type=dataset, connector="?(.+?)"?, dataset="?(.+?)"?><>Unreadable:'
    name: distributary_source_unreadable
    help: 1 while a table is missing or unusable, or the topic is refused.
    type: GAUGE
    labels: {connector: $1, dataset: $2}
  - pattern: 'io\.distributary<type=dataset, connector="?(.+?)"?, dataset="?(.+?)"?><>WithheldRows:'
    name: distributary_source_withheld_rows
    help: Rows that exist and cannot be published.
    type: GAUGE
    labels: {connector: $1, dataset: $2}
  - pattern: 'io\.distributary<type=dataset, connector="?(.+?)"?, dataset="?(.+?)"?><>RetryingMs:'
    name: distributary_source_retrying_seconds
    help: The length of the present outage of MySQL or Kafka.
    type: GAUGE
    valueFactor: 0.001
    labels: {connector: $1, dataset: $2}
  - pattern: 'io\.distributary<type=source, connector="?(.+?)"?><>ReplicationStopped:'
    name: distributary_source_replication_stopped
    help: 1 while the source server is a replica whose replication has stopped.
    type: GAUGE
    labels: {connector: $1}
  - pattern: 'io\.distributary<type=source, connector="?(.+?)"?><>ReplicationLagMs:'
    name: distributary_source_replication_lag_seconds
    help: How far the source server is behind its primary; negative if that is unknown.
    type: GAUGE
    valueFactor: 0.001
    labels: {connector: $1}
  - pattern: 'io\.distributary<type=source, connector="?(.+?)"?><>Duplicated:'
    name: distributary_source_duplicated
    help: 1 while two Connect clusters run a source of this name.
    type: GAUGE
    labels: {connector: $1}
