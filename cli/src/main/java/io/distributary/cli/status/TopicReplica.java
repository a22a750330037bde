package io.distributary.cli.status;

import io.distributary.base.Choices;
import io.distributary.cli.installation.InstalledConnector;
import io.distributary.sink.admin.SinkState;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.state.Phase;
import io.distributary.source.state.DatasetState.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Judges one sink's copy of one topic by the worst of its partitions. */
record TopicReplica(
    InstalledConnector sink,
    String topic,
    List<ReplicaPartition> partitions,
    List<SinkState.KeyClash> clashes,
    List<SinkState.Displacement> displacements,
    long readAtMs) {
  // A row that moves between two tables is in both until the sink has read the other topic too,
  // and a row that gives up a unique value is missing until its own change comes.
  private static final long CLASH_GRACE_MS = 10_000;

  /** The source's latest snapshot of the topic is {@code snapshot}, if that is known. */
  StatusReport.ReplicaLine line(@Nullable Snapshot snapshot, Duration maxDelay) {
    List<Long> lags = partitions.stream().map(ReplicaPartition::lag).toList();
    Long lag =
        lags.isEmpty() || lags.stream().anyMatch(Objects::isNull)
            ? null
            : lags.stream().mapToLong(Objects::requireNonNull).sum();
    Long delayMs = phase() == Phase.NEW ? null : delayMs(maxDelay);
    return new StatusReport.ReplicaLine(
        sink.name(),
        Choices.text(sink.kind()),
        topic,
        verdict(maxDelay).unless(sink.run()),
        lag,
        delayMs,
        progress(snapshot),
        sum(partition -> partition.state().recordsApplied()),
        sum(partition -> partition.state().recordsRejected()),
        sum(partition -> partition.state().drift()));
  }

  boolean isOfProducer() {
    return !used().isEmpty()
        && used().stream().allMatch(partition -> partition.state().dataset() == null);
  }

  /** Whether it is known to lack or misstate rows that no record in the topic will mend. */
  boolean differsFromSource() {
    return !clashes.isEmpty()
        || !displacements.isEmpty()
        || used().stream().anyMatch(partition -> partition.state().unmendedOffset() != null)
        || (sum(partition -> partition.state().drift()) > 0 && !mendsDrift());
  }

  private boolean mendsDrift() {
    return sink.setting(SinkConfig.SNAPSHOT_MODE).equalsIgnoreCase("repair");
  }

  private HealthVerdict verdict(Duration maxDelay) {
    Phase phase = phase();
    String name = Choices.text(phase);
    if (!clashes.isEmpty()) {
      return clashVerdict(name, clashes.get(0));
    }
    if (phase == Phase.NEW) {
      return HealthVerdict.behind(name, "No record has been applied yet");
    }
    if (used().stream().anyMatch(partition -> partition.state().replay() != null)) {
      return HealthVerdict.behind(name, "A target was wiped, and is being refilled from the topic");
    }
    if (RebuildVerdict.progress(used()) != null) {
      return RebuildVerdict.of(used());
    }
    if (phase != Phase.LIVE) {
      boolean waits = used().stream().allMatch(p -> p.state().snapshot() == null && !p.lags());
      return HealthVerdict.behind(
          name,
          waits
              ? "Waits for the next snapshot; `distributary snapshot` requests one"
              : phase == Phase.BUILDING
                  ? "Rows are missing until the snapshot is whole"
                  : "Rows may be stale until the snapshot is whole");
    }
    if (silenceMs() > maxDelay.toMillis()) {
      return HealthVerdict.behind(
          name, "Not even a heartbeat has been written for " + FigureFormat.duration(silenceMs()));
    }
    if (delayMs(maxDelay) > maxDelay.toMillis()) {
      return HealthVerdict.late(name, maxDelay);
    }
    if (!displacements.isEmpty()) {
      return displacementVerdict(name, displacements.get(0), delayMs(maxDelay));
    }
    long unswept = sum(partition -> partition.state().unswept());
    if (unswept > 0 && !sink.setting(SinkConfig.TARGET_EXISTING).equalsIgnoreCase("keep")) {
      return HealthVerdict.behind(
          name,
          "The target has %d rows that may be stale or another writer's, so they were left. Drop"
                  .formatted(unswept)
              + " the target to have it rebuilt; or to accept them, set target.existing=keep");
    }
    if (used().stream().anyMatch(partition -> partition.state().unmendedOffset() != null)) {
      return HealthVerdict.behind(
          name,
          "A record was rejected, so a row may be missing or stale. Remove the cause, which the log"
              + " names, and run `distributary snapshot --repair`");
    }
    long drift = sum(partition -> partition.state().drift());
    long rejected = sum(partition -> partition.state().recordsRejected());
    String note =
        (drift == 0 ? "" : "Rows that differed from the last snapshot: " + drift + ". ")
            + (rejected == 0 ? "" : "Records rejected so far: " + rejected + ".");
    return new HealthVerdict(
        name, drift == 0 || mendsDrift() ? Health.OK : Health.BEHIND, note.strip());
  }

  private HealthVerdict clashVerdict(String phase, SinkState.KeyClash clash) {
    String note =
        "%s and %s both have %d or more of the same keys, and the target shows only the former's"
                .formatted(clash.holder(), clash.waiting(), clash.rows())
            + " rows. Give each table its own target, with ${db} or ${topic} in target.format. If"
            + " their keys do not overlap, run `distributary snapshot --repair`";
    boolean lasts = readAtMs - clash.sinceMs() > CLASH_GRACE_MS;
    return new HealthVerdict(phase, lasts ? Health.FAILING : Health.BEHIND, note);
  }

  /** The row's own change may be among the records that wait, so the delay does not count. */
  private HealthVerdict displacementVerdict(
      String phase, SinkState.Displacement displaced, long delayMs) {
    String note =
        "%s lacks %d of the source's rows, since a unique key or the primary key's collation makes"
                .formatted(displaced.target(), displaced.rows().count())
            + " them clash with others. If that lasts, drop or change the key, and run"
            + " `distributary snapshot --repair`";
    boolean lasts = readAtMs - displaced.rows().sinceMs() - delayMs > CLASH_GRACE_MS;
    return new HealthVerdict(phase, lasts ? Health.FAILING : Health.BEHIND, note);
  }

  private Phase phase() {
    List<Phase> phases = used().stream().map(partition -> partition.state().phase()).toList();
    if (phases.isEmpty()) {
      return Phase.NEW;
    }
    // Without Kafka, a partition that no task has claimed shows only in the dataset's count.
    if (phases.size() < pinnedPartitions()
        || phases.contains(Phase.NEW)
        || phases.contains(Phase.BUILDING)) {
      return Phase.BUILDING;
    }
    return phases.contains(Phase.REPAIRING) ? Phase.REPAIRING : Phase.LIVE;
  }

  /**
   * Leaves out the partitions that need no record: they have had none, or the dataset has left
   * them.
   */
  List<ReplicaPartition> used() {
    int pinned = pinnedPartitions();
    return partitions.stream()
        .filter(
            partition ->
                partition.number() < pinned
                    || (pinned == 0 && partition.state().phase() != Phase.NEW))
        .toList();
  }

  int pinnedPartitions() {
    return partitions.stream()
        .mapToInt(p -> p.state().dataset() == null ? 0 : p.state().dataset().partitions())
        .max()
        .orElse(0);
  }

  private long delayMs(Duration maxDelay) {
    long silenceMs = silenceMs();
    long delayMs =
        (pinnedPartitions() > 0 ? used() : partitions)
            .stream().mapToLong(p -> p.delayMs(readAtMs)).max().orElse(0);
    return silenceMs > maxDelay.toMillis() ? Math.max(delayMs, silenceMs) : delayMs;
  }

  /** Heartbeats make a dataset's replica save its state even when no row changes. */
  private long silenceMs() {
    return used().stream()
        .filter(
            partition ->
                partition.state().dataset() != null && partition.state().phase() != Phase.NEW)
        .mapToLong(partition -> readAtMs - partition.state().savedAtMs())
        .max()
        .orElse(0);
  }

  private @Nullable Double progress(@Nullable Snapshot snapshot) {
    Double rebuilt = RebuildVerdict.progress(used());
    if (rebuilt != null || snapshot == null || phase() == Phase.NEW || phase() == Phase.LIVE) {
      return rebuilt;
    }
    return used().stream()
        .mapToDouble(partition -> partition.shareApplied(snapshot))
        .average()
        .orElse(0);
  }

  private long sum(ToLongFunction<ReplicaPartition> figure) {
    return partitions.stream().mapToLong(figure).sum();
  }
}
