package io.distributary.bench.endtoend;

import io.distributary.bench.BenchOptions;
import io.distributary.bench.BenchResult;
import io.distributary.bench.TimedRuns;
import io.distributary.bench.TimedRuns.RunSample;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Repeats a case's runs, keeps their figures, and sets ours beside the others' and the targets. */
final class Scoreboard {
  static final String OURS = "ours";

  private record Cell(Figure figure, String contender) {}

  private final String title;
  private final BenchOptions options;
  private final Map<Cell, Double> firstRuns = new LinkedHashMap<>();
  private final Map<Cell, List<RunSample>> warmRuns = new LinkedHashMap<>();
  private final Map<Cell, Double> targets = new LinkedHashMap<>();
  private String round = "";
  private boolean warm;

  Scoreboard(String title, BenchOptions options) {
    this.title = title;
    this.options = options;
  }

  /** Runs a first round, which counts as a warm-up too, the other warm-ups, and the warm rounds. */
  void repeat(Runnable oneRound) {
    long start = System.nanoTime();
    repeat(oneRound, done -> options.wantsWarmUp(done, start));
  }

  /** Where no Java code is measured, the first round is warm-up enough. */
  void repeatWithoutWarmUps(Runnable oneRound) {
    repeat(oneRound, done -> false);
  }

  private void repeat(Runnable oneRound, IntPredicate wantsWarmUp) {
    warm = false;
    round = "first run";
    oneRound.run();
    round = "warm-up";
    for (int done = 1; wantsWarmUp.test(done); done++) {
      oneRound.run();
    }
    warm = true;
    for (int n = 1; n <= options.runs; n++) {
      round = "run " + n;
      oneRound.run();
    }
  }

  /** Takes a figure of the round that is running. */
  void add(Figure figure, String contender, double value) {
    Cell cell = new Cell(figure, contender);
    firstRuns.putIfAbsent(cell, value);
    if (warm) {
      warmRuns.computeIfAbsent(cell, any -> new ArrayList<>()).add(RunSample.of(value));
    }
    System.err.printf(
        "  %s, %s, %s: %s%n", label(figure), contender, round, figure.unit().format(value));
  }

  /** The ratio that ours must reach beside this contender; see {@link BenchResult}. */
  void target(Figure figure, String contender, double ratio) {
    targets.put(new Cell(figure, contender), ratio);
  }

  double median(Figure figure, String contender) {
    return runs(contender, new Cell(figure, contender)).median();
  }

  /** By figure, and then by contender, each in the order in which they first came. */
  List<EndToEndRow> rows() {
    List<EndToEndRow> rows = new ArrayList<>();
    for (Figure figure : firstRuns.keySet().stream().map(Cell::figure).distinct().toList()) {
      firstRuns.forEach(
          (cell, first) -> {
            if (cell.figure.equals(figure)) {
              rows.add(
                  new EndToEndRow(
                      label(figure), runs(cell.contender, cell), first, comparison(cell)));
            }
          });
    }
    return rows;
  }

  private @Nullable BenchResult comparison(Cell cell) {
    Figure figure = cell.figure;
    Cell ours = new Cell(figure, OURS);
    if (!warmRuns.containsKey(ours)) {
      return null;
    }
    TimedRuns measured = runs(label(figure), ours);
    if (!cell.equals(ours)) {
      return new BenchResult(measured, runs(cell.contender, cell), targets.getOrDefault(cell, 0.0));
    }
    TimedRuns limit =
        new TimedRuns(
            figure.unit().format(figure.limit()),
            figure.unit(),
            List.of(RunSample.of(figure.limit())));
    return figure.limit() > 0 ? new BenchResult(measured, limit, 1) : null;
  }

  private TimedRuns runs(String name, Cell cell) {
    return new TimedRuns(name, cell.figure.unit(), Objects.requireNonNull(warmRuns.get(cell)));
  }

  private String label(Figure figure) {
    return figure.name().isEmpty() ? title : title + ", " + figure.name();
  }
}
