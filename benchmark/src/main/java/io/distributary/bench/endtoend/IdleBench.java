package io.distributary.bench.endtoend;

import io.distributary.bench.CpuTime;
import io.distributary.bench.TimedRuns.Unit;
import io.distributary.sandbox.Io;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What a minute costs in which none of many tables changes. */
final class IdleBench {
  private static final Figure WORKER = new Figure("CPU of the worker", Unit.CPU_SECONDS);

  private final Scoreboard scores;
  private final int seconds;
  private final IdleTarget target;
  private final SmallTables tables;
  private final MariaDbCounters primaryCounters;

  IdleBench(CaseServers servers, Scoreboard scores, EndToEndOptions options, IdleTarget target) {
    this.scores = scores;
    this.seconds = options.idleSeconds;
    this.target = target;
    this.tables = new SmallTables(servers, options.idleTables, target);
    this.primaryCounters =
        new MariaDbCounters(
            servers,
            tables.primary,
            new Figure("binlog of the primary", Unit.KILOBYTES),
            new Figure("statements on the primary", Unit.COUNT));
  }

  List<EndToEndRow> run() {
    tables.copy();
    CpuTime.awaitQuiet();
    scores.repeat(this::idle);
    // A pipeline that had stalled would cost nothing, too.
    tables.changeAll();
    tables.awaitCopies();
    tables.stop();
    return scores.rows();
  }

  private void idle() {
    Map<Figure, Double> before = counters();
    long start = System.nanoTime();
    Io.run(() -> Thread.sleep(seconds * 1000L));
    double minutes = (System.nanoTime() - start) / 60e9;
    counters()
        .forEach(
            (figure, after) ->
                scores.add(
                    figure,
                    Scoreboard.OURS,
                    (after - Objects.requireNonNull(before.get(figure))) / minutes));
  }

  private Map<Figure, Double> counters() {
    Map<Figure, Double> counters = new LinkedHashMap<>(target.counters());
    counters.putAll(primaryCounters.read());
    counters.put(WORKER, CpuTime.seconds(tables.worker));
    return counters;
  }
}
