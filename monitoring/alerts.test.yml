# promtool test rules alerts.test.yml
# Each alert fires for the connector "bad" alone, and not too early.
rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - {series: 'distributary_connect_status{connector="bad", task="0", status="failed"}', values: 1x10}
      - {series: 'distributary_connector_class{connector="bad"}', values: 1x10}
      - {series: 'distributary_connect_status{connector="good", task="0", status="running"}', values: 1x10}
      - {series: 'distributary_connector_class{connector="good"}', values: 1x10}
      - {series: 'distributary_connect_status{connector="foreign", task="0", status="failed"}', values: 1x10}
    alert_rule_test:
      - {alertname: DistributaryTaskFailed, eval_time: 0m}
      - alertname: DistributaryTaskFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {connector: bad, severity: critical}
            exp_annotations: {summary: bad has a failed task.}

  - interval: 1m
    input_series:
      - {series: 'distributary_sink_retrying_seconds{connector="bad", topic="t", partition="0"}', values: 0+60x10}
      - {series: 'distributary_sink_retrying_seconds{connector="good", topic="t", partition="0"}', values: 0 5 20 0}
    alert_rule_test:
      - {alertname: DistributaryStoreUnavailable, eval_time: 1m}
      - alertname: DistributaryStoreUnavailable
        eval_time: 2m
        exp_alerts:
          - exp_labels: {connector: bad, severity: critical}
            exp_annotations: {summary: bad cannot write to its store.}

  - interval: 1m
    input_series:
      - {series: 'distributary_sink_delay_seconds{connector="bad", topic="t", partition="0"}', values: 90x10}
      - {series: 'distributary_sink_silence_seconds{connector="bad", topic="t", partition="0"}', values: 0x10}
      - {series: 'distributary_sink_delay_seconds{connector="good", topic="t", partition="0"}', values: 90 90 1x8}
      - {series: 'distributary_sink_silence_seconds{connector="good", topic="t", partition="0"}', values: 0x10}
      - {series: 'distributary_sink_delay_seconds{connector="idle", topic="t", partition="0"}', values: 90x10}
      - {series: 'distributary_sink_silence_seconds{connector="idle", topic="t", partition="0"}', values: 0+60x10}
    alert_rule_test:
      - {alertname: DistributaryReplicaDelayed, eval_time: 4m}
      - alertname: DistributaryReplicaDelayed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {connector: bad, topic: t, severity: warning}
            exp_annotations: {summary: bad is over a minute behind on t.}

  - interval: 1m
    input_series:
      - {series: 'distributary_sink_silence_seconds{connector="bad", topic="t", partition="0"}', values: 0+60x10}
      - {series: 'distributary_sink_follows_dataset{connector="bad", topic="t", partition="0"}', values: 1x10}
      - {series: 'distributary_sink_silence_seconds{connector="idle", topic="t", partition="0"}', values: 0+60x10}
      - {series: 'distributary_sink_follows_dataset{connector="idle", topic="t", partition="0"}', values: 0x10}
    alert_rule_test:
      - {alertname: DistributaryReplicaSilent, eval_time: 5m}
      - alertname: DistributaryReplicaSilent
        eval_time: 6m
        exp_alerts:
          - exp_labels: {connector: bad, topic: t, severity: critical}
            exp_annotations: {summary: bad has had no heartbeat on t for five minutes.}

  - interval: 1m
    input_series:
      - {series: 'distributary_sink_phase{connector="bad", topic="t", partition="0", phase="building"}', values: 1x70}
      - {series: 'distributary_sink_phase{connector="good", topic="t", partition="0", phase="live"}', values: 1x70}
    alert_rule_test:
      - {alertname: DistributaryReplicaNotLive, eval_time: 59m}
      - alertname: DistributaryReplicaNotLive
        eval_time: 61m
        exp_alerts:
          - exp_labels: {connector: bad, topic: t, severity: warning}
            exp_annotations: {summary: bad has been building or repairing t for an hour.}

  - interval: 1m
    input_series:
      - {series: 'distributary_sink_records_rejected_total{connector="bad", topic="t", partition="0"}', values: 0 0 0 1x10}
      - {series: 'distributary_sink_records_rejected_total{connector="good", topic="t", partition="0"}', values: 7x10}
    alert_rule_test:
      - {alertname: DistributaryRecordsRejected, eval_time: 2m}
      - alertname: DistributaryRecordsRejected
        eval_time: 4m
        exp_alerts:
          - exp_labels: {connector: bad, topic: t, severity: warning}
            exp_annotations: {summary: bad has rejected records of t.}

  - interval: 1m
    input_series:
      - {series: 'distributary_sink_drift_rows{connector="bad", topic="t", partition="0"}', values: 0 0 3}
      - {series: 'distributary_sink_drift_rows{connector="good", topic="t", partition="0"}', values: 0x3}
    alert_rule_test:
      - {alertname: DistributaryReplicaDrifted, eval_time: 1m}
      - alertname: DistributaryReplicaDrifted
        eval_time: 2m
        exp_alerts:
          - exp_labels: {connector: bad, topic: t, severity: warning}
            exp_annotations: {summary: Rows of bad differed from the last snapshot of t.}

  - interval: 1m
    input_series:
      - {series: 'distributary_source_retrying_seconds{connector="bad", dataset="d"}', values: 0+60x10}
      - {series: 'distributary_source_retrying_seconds{connector="good", dataset="d"}', values: 0 5 20 0}
    alert_rule_test:
      - {alertname: DistributarySourceUnavailable, eval_time: 1m}
      - alertname: DistributarySourceUnavailable
        eval_time: 2m
        exp_alerts:
          - exp_labels: {connector: bad, severity: critical}
            exp_annotations: {summary: bad cannot reach MySQL or Kafka.}

  - interval: 1m
    input_series:
      - {series: 'distributary_source_unreadable{connector="bad", dataset="d"}', values: 1x10}
      - {series: 'distributary_source_unreadable{connector="good", dataset="d"}', values: 1 0x9}
    alert_rule_test:
      - {alertname: DistributaryDatasetUnreadable, eval_time: 1m}
      - alertname: DistributaryDatasetUnreadable
        eval_time: 3m
        exp_alerts:
          - exp_labels: {connector: bad, dataset: d, severity: critical}
            exp_annotations: {summary: bad cannot read d.}

  - interval: 1m
    input_series:
      - {series: 'distributary_source_withheld_rows{connector="bad", dataset="d"}', values: 2x10}
      - {series: 'distributary_source_withheld_rows{connector="good", dataset="d"}', values: 1 0x9}
    alert_rule_test:
      - {alertname: DistributaryRowsWithheld, eval_time: 1m}
      - alertname: DistributaryRowsWithheld
        eval_time: 3m
        exp_alerts:
          - exp_labels: {connector: bad, dataset: d, severity: critical}
            exp_annotations: {summary: bad cannot publish some rows of d.}

  - interval: 1m
    input_series:
      - {series: 'distributary_source_capture_lag_seconds{connector="bad", dataset="d"}', values: 90x10}
      - {series: 'distributary_source_capture_lag_seconds{connector="good", dataset="d"}', values: 5x10}
    alert_rule_test:
      - {alertname: DistributaryCaptureLagging, eval_time: 4m}
      - alertname: DistributaryCaptureLagging
        eval_time: 6m
        exp_alerts:
          - exp_labels: {connector: bad, dataset: d, severity: warning}
            exp_annotations: {summary: bad is over a minute behind on d.}

  - interval: 1m
    input_series:
      - {series: 'distributary_source_snapshot_age_seconds{connector="bad", dataset="d"}', values: 7170+60x10}
      - {series: 'distributary_source_snapshot_interval_seconds{connector="bad", dataset="d"}', values: 3600x10}
      - {series: 'distributary_source_snapshot_age_seconds{connector="good", dataset="d"}', values: 3000+60x10}
      - {series: 'distributary_source_snapshot_interval_seconds{connector="good", dataset="d"}', values: 3600x10}
      - {series: 'distributary_source_snapshot_age_seconds{connector="manual", dataset="d"}', values: 900000x10}
      - {series: 'distributary_source_snapshot_interval_seconds{connector="manual", dataset="d"}', values: -0.001x10}
    alert_rule_test:
      - {alertname: DistributarySnapshotOverdue, eval_time: 5m}
      - alertname: DistributarySnapshotOverdue
        eval_time: 7m
        exp_alerts:
          - exp_labels: {connector: bad, dataset: d, severity: warning}
            exp_annotations: {summary: The last whole snapshot of d is over two intervals old.}

  - interval: 1m
    input_series:
      - {series: 'distributary_source_replication_stopped{connector="bad"}', values: 1x10}
      - {series: 'distributary_source_replication_stopped{connector="good"}', values: 1 0x9}
    alert_rule_test:
      - {alertname: DistributaryReplicationStopped, eval_time: 1m}
      - alertname: DistributaryReplicationStopped
        eval_time: 3m
        exp_alerts:
          - exp_labels: {connector: bad, severity: critical}
            exp_annotations: {summary: bad reads a MySQL replica that has stopped.}

  - interval: 1m
    input_series:
      - {series: 'distributary_source_replication_lag_seconds{connector="bad"}', values: 90x10}
      - {series: 'distributary_source_replication_lag_seconds{connector="good"}', values: 90 90 0x8}
    alert_rule_test:
      - {alertname: DistributaryReplicationLagging, eval_time: 4m}
      - alertname: DistributaryReplicationLagging
        eval_time: 6m
        exp_alerts:
          - exp_labels: {connector: bad, severity: warning}
            exp_annotations: {summary: bad reads a MySQL replica that is over a minute behind.}

  - interval: 1m
    input_series:
      - {series: 'distributary_source_duplicated{connector="bad"}', values: 1x10}
      - {series: 'distributary_source_duplicated{connector="good"}', values: 1 0x9}
    alert_rule_test:
      - {alertname: DistributarySourceDuplicated, eval_time: 1m}
      - alertname: DistributarySourceDuplicated
        eval_time: 3m
        exp_alerts:
          - exp_labels: {connector: bad, severity: critical}
            exp_annotations: {summary: Two Connect clusters run bad.}
