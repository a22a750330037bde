package io.distributary.cli.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An installation at one moment. Scripts read it as JSON, so the names here are a format. A figure
 * that is null is unknown or does not apply.
 *
 * @param problems what concerns no single line, such as an unreachable Connect or Kafka
 */
@JsonPropertyOrder({"version", "health"})
public record StatusReport(
    long timeMs,
    List<String> problems,
    List<DatasetLine> datasets,
    List<ReplicaLine> replicas,
    List<CopyLine> copies) {

  /** What the two kinds of line share. */
  public interface Line {
    String connector();

    HealthVerdict verdict();

    @Nullable Long delayMs();

    /** A count that only grows, from which throughput follows. */
    @Nullable Long records();

    /** What it is about, besides its connector. */
    @Nullable String topic();

    /** Whether only heartbeats make up its delay and its records. */
    default boolean idle() {
      return false;
    }
  }

  /** A dataset, or with no name a source whose datasets are unknown. */
  public record DatasetLine(
      String connector,
      @Nullable String dataset,
      @Nullable String topic,
      @JsonUnwrapped HealthVerdict verdict,
      @Nullable Long delayMs,
      @Nullable Double progress,
      @Nullable Long snapshotAgeMs,
      @Nullable Long records,
      boolean idle,
      @Nullable Long withheld,
      List<WithheldRow> withheldRows)
      implements Line {

    static DatasetLine unknown(String connector, HealthVerdict verdict) {
      return new DatasetLine(
          connector, null, null, verdict, null, null, null, null, false, null, List.of());
    }
  }

  /** A row that the source cannot publish. */
  public record WithheldRow(String key, String reason) {}

  /** One sink's copy of one topic, over all its partitions. */
  public record ReplicaLine(
      String connector,
      String store,
      String topic,
      @JsonUnwrapped HealthVerdict verdict,
      @Nullable Long lag,
      @Nullable Long delayMs,
      @Nullable Double progress,
      @Nullable Long records,
      @Nullable Long rejected,
      @Nullable Long drift)
      implements Line {

    static ReplicaLine unknown(
        String connector, String store, String topic, HealthVerdict verdict) {
      return new ReplicaLine(connector, store, topic, verdict, null, null, null, null, null, null);
    }

    ReplicaLine with(HealthVerdict judged, @Nullable Long wholeDelayMs) {
      return new ReplicaLine(
          connector, store, topic, judged, lag, wholeDelayMs, progress, records, rejected, drift);
    }
  }

  /**
   * Whether all that one sink has written is in a state that the source database had.
   *
   * @param asOfMs the source's time of that state
   * @param reason why it is not; else empty
   */
  public record CopyLine(
      String connector, boolean consistent, @Nullable Long asOfMs, String reason) {
    static CopyLine inconsistent(String connector, String reason) {
      return new CopyLine(connector, false, null, reason);
    }
  }

  /** For when not even the connectors are known. */
  public static StatusReport of(RuntimeException problem) {
    return new StatusReport(
        System.currentTimeMillis(),
        List.of(String.valueOf(problem.getMessage())),
        List.of(),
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

  /**
   * Only the lines whose connector or topic has this text in any letter case, and perhaps only
   * those that are not ok.
   */
  public StatusReport filtered(String text, boolean problemsOnly) {
    String wanted = text.strip().toLowerCase(Locale.ROOT);
    Predicate<Line> matches =
        line ->
            (line.connector() + " " + Objects.toString(line.topic(), ""))
                    .toLowerCase(Locale.ROOT)
                    .contains(wanted)
                && !(problemsOnly && line.verdict().health() == Health.OK);
    return new StatusReport(
        timeMs,
        problems,
        datasets.stream().filter(matches).toList(),
        replicas.stream().filter(matches).toList(),
        copies);
  }

  public Stream<Line> lines() {
    return Stream.<Line>concat(datasets.stream(), replicas.stream());
  }
}
