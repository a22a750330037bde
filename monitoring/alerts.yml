# Prometheus rules for the metrics of jmx-exporter.yml. docs/operations.md says what to do for each.
groups:
  - name: distributary
    rules:
      - alert: DistributaryTaskFailed
        expr: >-
          max by (job, connector) (distributary_connect_status{status="failed"})
          and on (job, connector) distributary_connector_class
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} has a failed task."

      - alert: DistributaryStoreUnavailable
        expr: max by (job, connector) (distributary_sink_retrying_seconds) > 60
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} cannot write to its store."

      # On an idle topic without heartbeats, the last record's delay no longer counts.
      - alert: DistributaryReplicaDelayed
        expr: >-
          max by (job, connector, topic) (distributary_sink_delay_seconds
          and (distributary_sink_silence_seconds < 60 or distributary_sink_retrying_seconds > 0)) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} is over a minute behind on {{ $labels.topic }}."

      - alert: DistributaryReplicaSilent
        expr: >-
          max by (job, connector, topic) (distributary_sink_silence_seconds
          and distributary_sink_follows_dataset == 1) > 300
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} has had no heartbeat on {{ $labels.topic }} for five minutes."

      - alert: DistributaryReplicaNotLive
        expr: max by (job, connector, topic) (distributary_sink_phase{phase=~"building|repairing"})
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} has been building or repairing {{ $labels.topic }} for an hour."

      - alert: DistributaryRecordsRejected
        expr: sum by (job, connector, topic) (increase(distributary_sink_records_rejected_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} has rejected records of {{ $labels.topic }}."

      - alert: DistributaryReplicaDrifted
        expr: sum by (job, connector, topic) (distributary_sink_drift_rows) > 0
        labels: {severity: warning}
        annotations:
          summary: "Rows of {{ $labels.connector }} differed from the last snapshot of {{ $labels.topic }}."

      - alert: DistributarySourceUnavailable
        expr: max by (job, connector) (distributary_source_retrying_seconds) > 60
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} cannot reach MySQL or Kafka."

      - alert: DistributaryDatasetUnreadable
        expr: max by (job, connector, dataset) (distributary_source_unreadable) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} cannot read {{ $labels.dataset }}."

      - alert: DistributaryRowsWithheld
        expr: max by (job, connector, dataset) (distributary_source_withheld_rows) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} cannot publish some rows of {{ $labels.dataset }}."

      - alert: DistributaryCaptureLagging
        expr: max by (job, connector, dataset) (distributary_source_capture_lag_seconds) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} is over a minute behind on {{ $labels.dataset }}."

      - alert: DistributaryReplicationStopped
        expr: max by (job, connector) (distributary_source_replication_stopped) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} reads a MySQL replica that has stopped."

      - alert: DistributaryReplicationLagging
        expr: max by (job, connector) (distributary_source_replication_lag_seconds) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} reads a MySQL replica that is over a minute behind."

      - alert: DistributarySourceDuplicated
        expr: max by (job, connector) (distributary_source_duplicated) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Two Connect clusters run {{ $labels.connector }}."

      # By default, retention drops a snapshot after three intervals.
      - alert: DistributarySnapshotOverdue
        expr: >-
          max by (job, connector, dataset) (distributary_source_snapshot_age_seconds
          / (distributary_source_snapshot_interval_seconds > 0)) > 2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The last whole snapshot of {{ $labels.dataset }} is over two intervals old."
