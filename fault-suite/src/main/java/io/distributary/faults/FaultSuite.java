package io.distributary.faults;

import io.distributary.harness.Project;
import io.distributary.sandbox.Io;
import io.distributary.sandbox.MySqlFlavor;
import io.distributary.sandbox.ServerProcess;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** {@code ./distributary faults}. */
@Command(
    name = "distributary faults",
    description =
        "Breaks workers, Kafka and the stores while the source is being written, then compares"
            + " every row of every copy with the source. Exits with 1 if a seed fails, or takes a needless snapshot.")
public final class FaultSuite implements Callable<Integer> {
  private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:(?:-|\\.\\.)(\\d{1,9}))?");

  private record Seeds(int first, int last) {
    static Seeds parse(String text) {
      Matcher range = RANGE.matcher(text.strip());
      if (range.matches()) {
        int first = Integer.parseInt(range.group(1));
        int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
        if (first <= last) {
          return new Seeds(first, last);
        }
      }
      throw new TypeConversionException("give a seed, such as 7, or a rising range, such as 1-50");
    }
  }

  @Parameters(
      arity = "0..1",
      paramLabel = "SEEDS",
      description = "A seed, such as 7, or a range, such as 1-50. By default one at random.")
  private Seeds seeds = Seeds.parse("" + ThreadLocalRandom.current().nextInt(1_000_000));

  @Option(
      names = "--faults",
      paramLabel = "N",
      description = "Faults for each seed (default: ${DEFAULT-VALUE}).")
  private int faults = 11;

  @Option(
      names = "--parallel",
      paramLabel = "N",
      description =
          "Seeds to run side by side, each on servers of its own (default: ${DEFAULT-VALUE}).")
  private int parallel = 1;

  @Option(names = "--mysql", description = "Run on MySQL instead of MariaDB. Needs micromamba.")
  private boolean onMySql;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this text.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(execute(arguments));
  }

  /** Returns the exit code. */
  static int execute(String... arguments) {
    return new CommandLine(new FaultSuite())
        .registerConverter(Seeds.class, Seeds::parse)
        .execute(arguments);
  }

  @Override
  public Integer call() throws InterruptedException {
    if (faults < 0) {
      throw new CommandLine.ParameterException(new CommandLine(this), "--faults must be 0 or more");
    }
    if (parallel < 1) {
      throw new CommandLine.ParameterException(
          new CommandLine(this), "--parallel must be 1 or more");
    }
    if (onMySql) {
      System.setProperty(MySqlFlavor.PROPERTY, MySqlFlavor.MYSQL.name());
    }
    Instant start = Instant.now();
    System.setProperty(
        ServerProcess.LOGS,
        Project.ROOT.resolve("fault-suite/target/runs/" + start.getEpochSecond()).toString());
    SortedMap<Integer, SeedRun.SeedResult> outcomes = new ConcurrentSkipListMap<>();
    AtomicInteger nextSeed = new AtomicInteger(seeds.first());
    Callable<Boolean> runSeeds =
        () -> {
          try (FaultServers servers = new FaultServers()) {
            servers.start();
            for (int seed; (seed = nextSeed.getAndIncrement()) <= seeds.last(); ) {
              outcomes.put(seed, run(servers, seed));
            }
          }
          return true;
        };
    int threads = Math.min(parallel, seeds.last() - seeds.first() + 1);
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      pool.invokeAll(Collections.nCopies(threads, runSeeds)).forEach(ended -> Io.run(ended::get));
    } finally {
      pool.shutdown();
    }
    return summarise(List.copyOf(outcomes.values()), Duration.between(start, Instant.now()));
  }

  private SeedRun.SeedResult run(FaultServers servers, int seed) {
    Instant start = Instant.now();
    System.out.printf(
        "Seed %d (%d of %d)%n", seed, seed - seeds.first() + 1, seeds.last() - seeds.first() + 1);
    SeedRun.SeedResult outcome =
        new SeedRun(servers, seed, line -> System.out.println("  [" + seed + "]" + line))
            .run(random -> FaultKind.draw(random, faults));
    System.out.println(
        outcome.failure() != null
            ? outcome.failure()
            : "Seed %d passed in %d s: %d faults, %d commits, %d copied rows equal, %d snapshots in doubt"
                .formatted(
                    seed,
                    Duration.between(start, Instant.now()).toSeconds(),
                    outcome.faults().size(),
                    outcome.commits(),
                    outcome.rows(),
                    outcome.snapshots().all()));
    return outcome;
  }

  private int summarise(List<SeedRun.SeedResult> outcomes, Duration took) {
    Map<FaultKind, Integer> byKind = new EnumMap<>(FaultKind.class);
    List<Integer> failed = new ArrayList<>();
    for (int i = 0; i < outcomes.size(); i++) {
      outcomes.get(i).faults().forEach(kind -> byKind.merge(kind, 1, Integer::sum));
      if (outcomes.get(i).failure() != null) {
        failed.add(seeds.first() + i);
      }
    }
    System.out.printf(
        "%n%d of %d seeds passed in %d s: %d faults, %d commits, %d copied rows equal%n",
        outcomes.size() - failed.size(),
        outcomes.size(),
        took.toSeconds(),
        byKind.values().stream().mapToInt(Integer::intValue).sum(),
        outcomes.stream().mapToLong(SeedRun.SeedResult::commits).sum(),
        outcomes.stream().mapToLong(SeedRun.SeedResult::rows).sum());
    System.out.printf(
        "%d snapshots in doubt: %d for cascades during a restart, %d needless%n",
        outcomes.stream().mapToInt(outcome -> outcome.snapshots().all()).sum(),
        outcomes.stream().mapToInt(outcome -> outcome.snapshots().afterRestarts()).sum(),
        outcomes.stream().mapToInt(outcome -> outcome.snapshots().needless().size()).sum());
    System.out.printf(
        "%d states that called themselves consistent were checked%n",
        outcomes.stream().mapToLong(SeedRun.SeedResult::consistentStates).sum());
    byKind.forEach((kind, count) -> System.out.printf("%6d %s%n", count, kind));
    failed.forEach(
        seed ->
            System.out.printf(
                "FAILED: ./distributary faults %d --faults %d%s%n",
                seed, faults, onMySql ? " --mysql" : ""));
    return failed.isEmpty() ? 0 : 1;
  }
}
