package io.distributary.cli.status;

import io.distributary.base.Choices;
import io.distributary.cli.installation.InstalledConnector;
import io.distributary.cli.status.KafkaLogs.Range;
import io.distributary.source.admin.DatasetStatus;
import io.distributary.source.admin.SourceAdmin;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.state.DatasetState.Snapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** Reads and judges what one source has saved of its datasets. */
record SourceProbe(InstalledConnector source, Duration maxDelay) {
  private static final long IDLE_AFTER_MS = 3_000;

  /** The snapshot of a topic is the one under way, or else the last whole one. */
  record SavedDatasets(
      List<StatusReport.DatasetLine> lines,
      Map<String, Snapshot> snapshotsByTopic,
      UpstreamDelay upstream) {
    long withheldOn(String topic) {
      return lines.stream()
          .filter(line -> topic.equals(line.topic()))
          .mapToLong(line -> Objects.requireNonNullElse(line.withheld(), 0L))
          .sum();
    }
  }

  SavedDatasets read(KafkaLogs logs) {
    List<DatasetStatus> datasets;
    UpstreamDelay upstream;
    Optional<String> duplicate;
    try (SourceAdmin admin = new SourceAdmin(source.settings())) {
      datasets = admin.status();
      upstream = new UpstreamDelay(admin.replication(), maxDelay);
      duplicate = admin.duplicate();
    }
    long nowMs = System.currentTimeMillis();
    long savePeriodMs = new SourceConfig(source.settings()).idleSaveMs(datasets.size());
    Set<String> topics = datasets.stream().map(DatasetStatus::topic).collect(Collectors.toSet());
    Map<String, Long> published = new HashMap<>();
    for (Map.Entry<TopicPartition, Range> log : logs.ranges(topics::contains).entrySet()) {
      published.merge(log.getKey().topic(), log.getValue().end(), Long::sum);
    }
    SavedDatasets reading = new SavedDatasets(new ArrayList<>(), new HashMap<>(), upstream);
    for (DatasetStatus dataset : datasets) {
      Snapshot running = dataset.running();
      Snapshot whole = dataset.whole();
      // Between two saves nothing is known, but once a save is overdue the time counts.
      long asOfMs = nowMs - dataset.savedMs() > 2 * savePeriodMs ? nowMs : dataset.savedMs();
      Long delayMs = dataset.caughtUpMs() == 0 ? null : Math.max(0, asOfMs - dataset.caughtUpMs());
      boolean isLate = delayMs != null && delayMs > maxDelay.toMillis();
      HealthVerdict verdict =
          upstream.judgeDataset(verdict(dataset, isLate, duplicate), delayMs).unless(source.run());
      reading.lines.add(
          new StatusReport.DatasetLine(
              source.name(),
              dataset.name(),
              dataset.topic(),
              verdict,
              upstream.addedTo(delayMs),
              running == null ? null : running.fraction(),
              whole == null ? null : Math.max(0, nowMs - whole.startedMs()),
              published.get(dataset.topic()),
              verdict.health() == Health.OK
                  && running == null
                  && dataset.caughtUpMs() - dataset.publishedMs() > IDLE_AFTER_MS
                  && upstream.lagMs() == 0,
              dataset.withheld().count(),
              WithheldRowsVerdict.named(dataset.withheld())));
      reading.snapshotsByTopic.compute(
          dataset.topic(), (topic, old) -> running == null ? whole : running);
    }
    if (datasets.isEmpty()) {
      HealthVerdict none =
          HealthVerdict.behind("new", "No task has started a dataset under this name");
      reading.lines.add(StatusReport.DatasetLine.unknown(source.name(), none.unless(source.run())));
    }
    return reading;
  }

  StatusReport.DatasetLine unread(Throwable why) {
    return StatusReport.DatasetLine.unknown(source.name(), HealthVerdict.unread(source, why));
  }

  private HealthVerdict verdict(DatasetStatus dataset, boolean isLate, Optional<String> duplicate) {
    String phase = Choices.text(dataset.phase());
    Snapshot whole = dataset.whole();
    if (duplicate.isPresent()) {
      return new HealthVerdict(phase, Health.FAILING, duplicate.get());
    }
    if (dataset.problem() != null) {
      return new HealthVerdict(phase, Health.FAILING, dataset.problem());
    }
    if (dataset.withheld().count() > 0) {
      return WithheldRowsVerdict.ofDataset(phase, dataset.withheld());
    }
    if (isLate) {
      return HealthVerdict.late(phase, maxDelay);
    }
    if (whole == null) {
      return HealthVerdict.behind(phase, "The first snapshot is not whole yet");
    }
    if (dataset.doubt() != null) {
      return HealthVerdict.behind(phase, "A snapshot is owed: " + dataset.doubt());
    }
    return whole.id() < dataset.generation()
        ? HealthVerdict.behind(phase, "Replicas need this snapshot to be up to date")
        : new HealthVerdict(phase, Health.OK, "");
  }
}
