package io.distributary.bench.endtoend;

import io.distributary.bench.CpuTime;
import io.distributary.bench.TimedRuns.Unit;
import io.distributary.bench.endtoend.EndToEndOptions.Contender;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * Each process's CPU time, and the delay from commit to copy, while sysbench writes at a steady
 * rate. One contender runs at a time, so that what it adds on the primary can be told.
 */
final class SteadyBench {
  private static final String ALONE = "sysbench alone";

  private static final Figure PRIMARY = new Figure("CPU of the primary", Unit.CPU_SECONDS);
  private static final Figure ADDED = new Figure("CPU added on the primary", Unit.CPU_SECONDS);
  private static final Figure WORKER = new Figure("CPU of the worker", Unit.CPU_SECONDS);
  private static final Figure COMPILER = new Figure("CPU of its compiler", Unit.CPU_SECONDS);
  private static final Figure TARGET = new Figure("CPU of the target", Unit.CPU_SECONDS);
  private static final Figure TOGETHER = new Figure("CPU in all", Unit.CPU_SECONDS);

  // Not part of "in all", since a broker is there for other work too.
  private static final Figure BROKER = new Figure("CPU of the broker", Unit.CPU_SECONDS);
  private static final Figure DELAY = new Figure("p99", Unit.MILLISECONDS);

  private final CaseServers servers;
  private final Scoreboard scores;
  private final EndToEndOptions options;
  private final SysbenchPrimary primary;
  private final DelayProbe probe;

  SteadyBench(CaseServers servers, Scoreboard scores, EndToEndOptions options) {
    this.servers = servers;
    this.scores = scores;
    this.options = options;
    this.primary = new SysbenchPrimary(servers);
    this.probe = new DelayProbe(primary, servers.options.seed);
  }

  List<EndToEndRow> run() {
    String chain = DebeziumChain.name(servers.options);
    scores.target(ADDED, chain, 1);
    scores.target(TOGETHER, chain, 0.5);
    scores.target(DELAY, DebeziumToKafka.NAME, 0.1);
    scores.repeatWithoutWarmUps(this::runAlone);
    for (Contender contender : Replicator.among(options)) {
      try (CaseServers own = new CaseServers(servers.stack, servers.options)) {
        Replicator replicator = Replicator.of(contender, own, primary);
        replicator.makeCopy(primary);
        replicator.resume();
        replicator.awaitEqual(primary.markedContents());
        scores.repeat(() -> runWith(replicator));
        replicator.remove();
      }
    }
    if (options.contenders.contains(Contender.DEBEZIUM)) {
      DebeziumToKafka debezium = new DebeziumToKafka(servers, primary);
      scores.repeat(
          () -> {
            CpuTime.awaitQuiet();
            double p99 = write(debezium::mark, debezium::requireNoFailure);
            scores.add(DELAY, DebeziumToKafka.NAME, p99);
          });
    }
    return scores.rows();
  }

  private void runAlone() {
    CpuTime.awaitQuiet();
    double before = primary.tables.cpuSeconds();
    write(() -> Integer.MAX_VALUE, () -> {});
    scores.add(PRIMARY, ALONE, primary.tables.cpuSeconds() - before);
  }

  private void runWith(Replicator contender) {
    CpuTime.awaitQuiet();
    CpuReading before = read(contender);
    double p99 =
        write(
            () -> contender.copy.lowestMark(List.of(SysbenchTables.PROBED)),
            contender::requireNoFailure);
    contender.awaitMark(primary.raiseMark(SysbenchTables.NAMES));
    CpuReading after = read(contender);
    contender.awaitEqual(primary.markedContents());

    // Noise can exceed what a contender adds, but it cannot add less than nothing.
    double added = Math.max(0, after.primary - before.primary - scores.median(PRIMARY, ALONE));
    double worker = after.worker - before.worker;
    double target = after.target - before.target;
    scores.add(ADDED, contender.name, added);
    scores.add(TARGET, contender.name, target);
    scores.add(TOGETHER, contender.name, added + worker + target);
    if (contender.worker().isPresent()) {
      scores.add(WORKER, contender.name, worker);
      scores.add(COMPILER, contender.name, after.compiler - before.compiler);
      scores.add(BROKER, contender.name, after.broker - before.broker);
    }
    scores.add(DELAY, contender.name, p99);
  }

  /** One run's transactions. Returns the 99th percentile of their delays. */
  private double write(IntSupplier arrivedMark, Runnable requireNoFailure) {
    return probe.p99During(
        () -> primary.write(options.rate * options.steadySeconds, options.rate),
        arrivedMark,
        requireNoFailure);
  }

  private record CpuReading(
      double primary, double worker, double compiler, double target, double broker) {}

  private CpuReading read(Replicator contender) {
    return new CpuReading(
        primary.tables.cpuSeconds(),
        contender.worker().map(CpuTime::seconds).orElse(0.0),
        contender.worker().map(CpuTime::compilerSeconds).orElse(0.0),
        contender.copy.cpuSeconds(),
        contender.worker().isPresent() ? CpuTime.seconds(servers.stack.broker()) : 0);
  }
}
