package io.distributary.bench;

import io.distributary.bench.endtoend.EndToEndRow;
import java.util.List;
import java.util.stream.Collectors;

/** The results as a Markdown table and as a chart. */
final class BenchReport {
  private static final int LABEL_WIDTH = 250;
  private static final int TARGET_WIDTH = 130;
  private static final double LONGEST_BAR = 3;
  private static final int ROW_HEIGHT = 24;
  private static final int TOP = 44;

  private BenchReport() {}

  static String table(List<BenchResult> results) {
    return results.stream()
        .map(BenchReport::row)
        .collect(
            Collectors.joining(
                "\n",
                """
                | case | measured | baseline | ratio | target | worker CPU | peak heap |
                |---|---|---|---|---|---|---|
                """,
                "\n"));
  }

  private static String row(BenchResult result) {
    TimedRuns measured = result.measured();
    double cpuSeconds = measured.median(TimedRuns.RunSample::cpuSeconds);
    String costs =
        cpuSeconds == 0 && measured.peakHeapBytes() == 0
            ? " |"
            : "%.1f s | %d MB".formatted(cpuSeconds, measured.peakHeapBytes() >> 20);
    return "| %s | %s | %s: %s | %.2f | %s | %s |"
        .formatted(
            measured.name(),
            measured.describe(),
            result.baseline().name(),
            result.baseline().describe(),
            result.ratio(),
            target(result),
            costs);
  }

  static String endToEndTable(List<EndToEndRow> rows) {
    return rows.stream()
        .map(BenchReport::endToEndRow)
        .collect(
            Collectors.joining(
                "\n",
                """
                | case | contender | warm runs | first run | ratio | target | of target |
                |---|---|---|---|---|---|---|
                """,
                "\n"));
  }

  private static String endToEndRow(EndToEndRow row) {
    BenchResult result = row.comparison();
    return "| %s | %s | %s | %s | %s | %s | %s |"
        .formatted(
            row.figure(),
            row.warm().name(),
            row.warm().describe(),
            row.warm().unit().format(row.first()),
            result == null ? "" : "%.2f".formatted(result.ratio()),
            result == null ? "" : target(result),
            result == null || result.target() == 0 ? "" : "%.2f".formatted(result.ofTarget()));
  }

  private static String target(BenchResult result) {
    return result.target() == 0
        ? ""
        : (result.isCost() ? "≤ " : "≥ ") + result.target() + (result.isMissed() ? ", missed" : "");
  }

  /** A bar for each result that has a target, in multiples of that target. */
  static String chart(List<BenchResult> results) {
    List<BenchResult> targeted = results.stream().filter(result -> result.target() > 0).toList();
    int height = TOP + ROW_HEIGHT * targeted.size() + 12;
    int targetX = LABEL_WIDTH + TARGET_WIDTH;
    StringBuilder svg = new StringBuilder();
    svg.append(
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="900" height="%d" font-family="sans-serif" font-size="13">
        <rect width="100%%" height="100%%" fill="#fff"/>
        <text x="%d" y="24" text-anchor="middle">target</text>
        """
            .formatted(height, targetX));
    int y = TOP;
    for (BenchResult result : targeted) {
      long width = Math.round(TARGET_WIDTH * Math.min(LONGEST_BAR, result.ofTarget()));
      svg.append(
          """
          <text x="%d" y="%d" text-anchor="end">%s</text>
          <rect x="%d" y="%d" width="%d" height="16" fill="%s"/>
          <text x="%d" y="%d">%.2f × %s</text>
          """
              .formatted(
                  LABEL_WIDTH - 8,
                  y + 13,
                  result.measured().name(),
                  LABEL_WIDTH,
                  y,
                  width,
                  result.isMissed() ? "#d9822b" : "#1f7a8c",
                  LABEL_WIDTH + Math.max(width, TARGET_WIDTH) + 8,
                  y + 13,
                  result.ratio(),
                  result.baseline().name()));
      y += ROW_HEIGHT;
    }
    return svg.append("<path d=\"M" + targetX + " 30V" + y + "\" stroke=\"#222\"/>\n</svg>\n")
        .toString();
  }
}
