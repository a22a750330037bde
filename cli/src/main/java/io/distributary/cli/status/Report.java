package io.distributary.cli.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An installation at one moment. Scripts read it as JSON, so the names here are a format. A figure
 * that is null is unknown or does not apply.
 *
 * @param problems what concerns no single line, such as an unreachable Connect or Kafka
 */
@JsonPropertyOrder({"version", "health"})
public record Report(
    long timeMs, List<String> problems, List<Dataset> datasets, List<Replica> replicas) {

  /** What the two kinds of line share. */
  public interface Line {
    String connector();

    Verdict verdict();

    @Nullable Long delayMs();

    /** A count that only grows, from which throughput follows. */
    @Nullable Long records();
  }

  /** A dataset, or with no name a source whose datasets are unknown. */
  public record Dataset(
      String connector,
      @Nullable String dataset,
      @Nullable String topic,
      @JsonUnwrapped Verdict verdict,
      @Nullable Long delayMs,
      @Nullable Double progress,
      @Nullable Long snapshotAgeMs,
      @Nullable Long records)
      implements Line {

    static Dataset unknown(String connector, Verdict verdict) {
      return new Dataset(connector, null, null, verdict, null, null, null, null);
    }
  }

  /** One sink's copy of one topic, over all its partitions. */
  public record Replica(
      String connector,
      String store,
      String topic,
      @JsonUnwrapped Verdict verdict,
      @Nullable Long lag,
      @Nullable Long delayMs,
      @Nullable Double progress,
      @Nullable Long records,
      @Nullable Long rejected,
      @Nullable Long drift)
      implements Line {

    static Replica unknown(String connector, String store, String topic, Verdict verdict) {
      return new Replica(connector, store, topic, verdict, null, null, null, null, null, null);
    }
  }

  /** For when not even the connectors are known. */
  public static Report of(RuntimeException problem) {
    return new Report(
        System.currentTimeMillis(),
        List.of(String.valueOf(problem.getMessage())),
        List.of(),
        List.of());
  }

  @JsonProperty
  public int version() {
    return 1;
  }

  /** The worst of all. */
  @JsonProperty
  public Health health() {
    return problems.isEmpty()
        ? lines()
            .map(line -> line.verdict().health())
            .max(Comparator.naturalOrder())
            .orElse(Health.OK)
        : Health.FAILING;
  }

  public Stream<Line> lines() {
    return Stream.<Line>concat(datasets.stream(), replicas.stream());
  }
}
