package io.distributary.cli.status;

import io.distributary.base.UnavailableException;
import io.distributary.cli.installation.ConnectorKind;
import io.distributary.cli.installation.Installation;
import io.distributary.cli.installation.InstalledConnector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes a report. All servers are asked at once, so that one that hangs holds up no other. */
public record StatusCollector(Installation installation, Duration maxDelay) {
  /** Probing a connector takes three steps: asking Kafka, connecting to its store, and reading. */
  private static final int TIMEOUTS_PER_PROBE = 3;

  public StatusReport inspect() {
    long nowMs = System.currentTimeMillis();
    List<InstalledConnector> connectors;
    try {
      connectors = installation.all();
    } catch (UnavailableException e) {
      return StatusReport.of(e);
    }
    List<StatusReport.DatasetLine> datasets = new ArrayList<>();
    List<StatusReport.ReplicaLine> replicas = new ArrayList<>();
    List<StatusReport.CopyLine> copies = new ArrayList<>();
    Map<String, SourceProbe.SavedDatasets> sourcesByTopic = new HashMap<>();
    try (KafkaLogs logs =
        new KafkaLogs(installation.worker(), connectors, installation.timeout())) {
      List<Runnable> sourcesThenSinks = new ArrayList<>();
      for (InstalledConnector connector :
          connectors.stream().filter(installation::isWanted).toList()) {
        if (connector.kind() == ConnectorKind.SOURCE) {
          SourceProbe probe = new SourceProbe(connector, maxDelay);
          Consumer<SourceProbe.SavedDatasets> show =
              reading -> {
                datasets.addAll(reading.lines());
                reading
                    .snapshotsByTopic()
                    .keySet()
                    .forEach(topic -> sourcesByTopic.put(topic, reading));
              };
          sourcesThenSinks.add(
              0, ask(() -> probe.read(logs), show, why -> datasets.add(probe.unread(why))));
        } else {
          SinkProbe probe = new SinkProbe(connector);
          Consumer<List<TopicReplica>> show =
              topics -> {
                topics.forEach(t -> replicas.add(line(t, sourcesByTopic.get(t.topic()))));
                copies.add(new CopyConsistency(connector, topics).line());
              };
          sourcesThenSinks.add(
              ask(
                  () -> probe.read(logs),
                  show,
                  why -> {
                    replicas.addAll(probe.unread(why));
                    copies.add(
                        StatusReport.CopyLine.inconsistent(
                            connector.name(), "Its state cannot be read"));
                  }));
        }
      }
      sourcesThenSinks.forEach(Runnable::run);
      datasets.sort(Comparator.comparing(StatusReport.DatasetLine::connector));
      return new StatusReport(nowMs, logs.problem().stream().toList(), datasets, replicas, copies);
    }
  }

  private StatusReport.ReplicaLine line(
      TopicReplica copy, SourceProbe.@Nullable SavedDatasets source) {
    if (source == null) {
      return copy.line(null, maxDelay);
    }
    StatusReport.ReplicaLine own = copy.line(source.snapshotsByTopic().get(copy.topic()), maxDelay);
    return WithheldRowsVerdict.judgeCopy(
        source.upstream().judgeCopy(own), source.withheldOn(copy.topic()));
  }

  /** Starts to read. The result waits for the outcome, and passes it on in the caller's thread. */
  private <T> Runnable ask(Supplier<T> read, Consumer<T> answered, Consumer<Throwable> failed) {
    Duration patience = installation.timeout().multipliedBy(TIMEOUTS_PER_PROBE);
    CompletableFuture<T> reply =
        CompletableFuture.supplyAsync(read, task -> new Thread(task, "probe").start())
            .orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS);
    return () -> {
      try {
        answered.accept(reply.join());
      } catch (CompletionException e) {
        Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
        failed.accept(
            cause instanceof TimeoutException
                ? new UnavailableException("No answer within " + patience.toSeconds() + " s")
                : cause);
      }
    };
  }
}
