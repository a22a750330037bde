package io.distributary.cli.status;

import static io.distributary.cli.status.FigureFormat.count;
import static io.distributary.cli.status.FigureFormat.duration;
import static io.distributary.cli.status.FigureFormat.percent;

import io.distributary.cli.installation.PlainText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A report for the terminal. */
public final class ReportTable {
  private static final int WITHHELD_ROWS_A_DATASET = 10;

  private static final Comparator<StatusReport.Line> WORST_FIRST =
      Comparator.comparing(line -> line.verdict().health(), Comparator.reverseOrder());

  private ReportTable() {}

  public static String of(StatusReport report) {
    List<String> sections = new ArrayList<>();
    if (!report.datasets().isEmpty()) {
      sections.add(
          table(
              List.of("SOURCE", "DATASET", "PHASE", "DELAY", "PROGRESS", "SNAPSHOT AGE", "NOTE"),
              report.datasets().stream().sorted(WORST_FIRST).map(ReportTable::cells).toList()));
    }
    List<List<String>> withheld =
        report.datasets().stream().flatMap(ReportTable::withheldRows).toList();
    if (!withheld.isEmpty()) {
      sections.add(table(List.of("SOURCE", "DATASET", "WITHHELD KEY", "REASON"), withheld));
    }
    if (!report.replicas().isEmpty()) {
      sections.add(
          table(
              List.of("REPLICA", "STORE", "TOPIC", "PHASE", "LAG", "DELAY", "PROGRESS", "NOTE"),
              report.replicas().stream().sorted(WORST_FIRST).map(ReportTable::cells).toList()));
    }
    if (!report.copies().isEmpty()) {
      sections.add(
          table(
              List.of("COPY", "CONSISTENT", "AS OF", "NOTE"),
              report.copies().stream().map(ReportTable::cells).toList()));
    }
    report.problems().forEach(problem -> sections.add(PlainText.line(problem) + "\n"));
    return String.join("\n", sections);
  }

  private static List<String> cells(StatusReport.DatasetLine line) {
    return List.of(
        line.connector(),
        Objects.requireNonNullElse(line.dataset(), "-"),
        line.verdict().phase(),
        line.idle() ? "idle" : duration(line.delayMs()),
        percent(line.progress()),
        duration(line.snapshotAgeMs()),
        line.verdict().note());
  }

  private static Stream<List<String>> withheldRows(StatusReport.DatasetLine line) {
    return line.withheldRows().stream()
        .limit(WITHHELD_ROWS_A_DATASET)
        .map(
            row ->
                List.of(line.connector(), String.valueOf(line.dataset()), row.key(), row.reason()));
  }

  private static List<String> cells(StatusReport.ReplicaLine line) {
    return List.of(
        line.connector(),
        line.store(),
        line.topic(),
        line.verdict().phase(),
        count(line.lag()),
        duration(line.delayMs()),
        percent(line.progress()),
        line.verdict().note());
  }

  private static List<String> cells(StatusReport.CopyLine line) {
    Long asOfMs = line.asOfMs();
    return List.of(
        line.connector(),
        line.consistent() ? "yes" : "no",
        asOfMs == null ? "-" : Instant.ofEpochMilli(asOfMs).toString(),
        line.reason());
  }

  private static String table(List<String> heading, List<List<String>> body) {
    List<List<String>> rows = new ArrayList<>(List.of(heading));
    body.forEach(row -> rows.add(row.stream().map(PlainText::line).toList()));
    int[] widths = new int[heading.size()];
    Arrays.setAll(
        widths, at -> rows.stream().mapToInt(row -> row.get(at).length()).max().orElse(0));
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int at = 0; at < widths.length; at++) {
        line.append(row.get(at)).append(" ".repeat(widths[at] - row.get(at).length() + 2));
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }
}
