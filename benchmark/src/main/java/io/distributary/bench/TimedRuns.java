package io.distributary.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** The timed runs of one measurement. */
public record TimedRuns(String name, Unit unit, List<RunSample> samples) {
  /** What a measurement counts. */
  public enum Unit {
    RECORDS_A_SECOND,
    MILLISECONDS,
    BYTES,
    KILOBYTES,
    ELAPSED_SECONDS,
    CPU_SECONDS,
    COUNT;

    public String format(double value) {
      return switch (this) {
        case MILLISECONDS -> "%.0f ms".formatted(value);
        case BYTES -> "%.0f MB".formatted(value / (1 << 20));
        case KILOBYTES -> "%,.0f KB".formatted(value);
        case ELAPSED_SECONDS, CPU_SECONDS -> "%.2f s".formatted(value);
        case COUNT -> "%,.0f".formatted(value);
        case RECORDS_A_SECOND -> (value < 20_000 ? "%.1fk/s" : "%.0fk/s").formatted(value / 1000);
      };
    }
  }

  /** The last two figures are the worker's, and are 0 for a run without a worker. */
  public record RunSample(double value, double cpuSeconds, long peakHeapBytes) {
    public static RunSample of(double value) {
      return new RunSample(value, 0, 0);
    }
  }

  public double median() {
    return median(RunSample::value);
  }

  double median(ToDoubleFunction<RunSample> figure) {
    double[] sorted = samples.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  long peakHeapBytes() {
    return samples.stream().mapToLong(RunSample::peakHeapBytes).max().orElse(0);
  }

  /** The median, and the lowest and highest run. */
  String describe() {
    var range = samples.stream().mapToDouble(RunSample::value).summaryStatistics();
    return "%s (%s to %s)"
        .formatted(unit.format(median()), unit.format(range.getMin()), unit.format(range.getMax()));
  }
}
