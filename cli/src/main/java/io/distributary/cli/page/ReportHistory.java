package io.distributary.cli.page;

import io.distributary.cli.status.StatusReport;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Each connector's delay and throughput over the latest reports. */
final class ReportHistory {
  static final int LENGTH = 360;

  /** The worst delay among a connector's lines, and the sum of their rates. */
  record Point(@Nullable Long delayMs, @Nullable Double perSecond) {}

  record HistoryEntry(long timeMs, Map<String, Point> connectors) {}

  private final Deque<HistoryEntry> samples = new ArrayDeque<>();
  private Map<String, List<StatusReport.Line>> lastLines = Map.of();

  /** Returns the samples up to this report, oldest first. */
  List<HistoryEntry> add(StatusReport report) {
    Map<String, List<StatusReport.Line>> lines =
        report.lines().collect(Collectors.groupingBy(StatusReport.Line::connector));
    long elapsedMs = samples.isEmpty() ? 0 : report.timeMs() - samples.getLast().timeMs();
    Map<String, Point> points = new TreeMap<>();
    lines.forEach(
        (connector, own) -> {
          Long delayMs =
              own.stream()
                  .map(line -> line.idle() ? Long.valueOf(0) : line.delayMs())
                  .filter(Objects::nonNull)
                  .max(Long::compare)
                  .orElse(null);
          List<StatusReport.Line> before = lastLines.getOrDefault(connector, List.of());
          points.put(connector, new Point(delayMs, rate(before, own, elapsedMs)));
        });
    lastLines = lines;
    samples.add(new HistoryEntry(report.timeMs(), points));
    if (samples.size() > LENGTH) {
      samples.removeFirst();
    }
    return List.copyOf(samples);
  }

  /** Null where the counts cannot be compared, so that an outage or a reset draws no spike. */
  private static @Nullable Double rate(
      List<StatusReport.Line> before, List<StatusReport.Line> now, long ms) {
    Map<String, Long> earlier = counts(before);
    Map<String, Long> later = counts(now);
    if (later.isEmpty() || !later.keySet().equals(earlier.keySet()) || ms <= 0) {
      return null;
    }
    long added = 0;
    for (StatusReport.Line line : now) {
      long its = later.getOrDefault(line.topic(), 0L) - earlier.getOrDefault(line.topic(), 0L);
      if (its < 0) {
        return null;
      }
      added += line.idle() ? 0 : its;
    }
    return added * 1000.0 / ms;
  }

  /** By topic. */
  private static Map<String, Long> counts(List<StatusReport.Line> lines) {
    Map<String, Long> counts = new HashMap<>();
    for (StatusReport.Line line : lines) {
      Long records = line.records();
      if (records != null) {
        counts.put(String.valueOf(line.topic()), records);
      }
    }
    return counts;
  }
}
