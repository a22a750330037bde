package io.distributary.faults;

import io.distributary.harness.RandomWorkload;
import io.distributary.harness.StoredRows;
import io.distributary.harness.TargetStore;
import io.distributary.harness.WorkloadWriters;
import io.distributary.sandbox.Await;
import io.distributary.sandbox.Io;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One seed: writers and faults, and then the comparison. */
final class SeedRun {
  private static final Duration WRITERS_PAUSE = Duration.ofMillis(60);
  private static final int LAST_COMMITS = 20;
  private static final long POLL_INTERVAL_MS = 100;

  /**
   * @param rows how many rows of the copies were found equal to the source's
   * @param consistentStates how many of their states claimed to be consistent, and were checked
   * @param failure a report for people; null if the seed passed
   */
  record SeedResult(
      List<FaultKind> faults,
      long commits,
      long rows,
      long consistentStates,
      SnapshotCount snapshots,
      @Nullable String failure) {}

  private final FaultServers servers;
  private final long seed;
  private final Consumer<String> progress;
  private final List<String> events = new CopyOnWriteArrayList<>();
  private final WorkerLogs workerLogs;
  private final FailedTasks failedTasks;
  private final Random random;

  SeedRun(FaultServers servers, long seed, Consumer<String> progress) {
    this.servers = servers;
    this.seed = seed;
    this.progress = progress;
    this.workerLogs = new WorkerLogs(servers.workers);
    this.failedTasks = new FailedTasks(workerLogs);
    // The first draws of neighbouring seeds are alike.
    this.random = new Random(new Random(seed).nextLong());
  }

  SeedResult run(Function<Random, List<FaultKind>> plan) {
    servers.startStopped();
    try (SeedPipeline pipeline = new SeedPipeline(servers, "seed" + seed, random)) {
      note(pipeline.toString());
      FaultScheduler scheduler = new FaultScheduler(pipeline, random, this::note);
      try (CommitCheck commitCheck = new CommitCheck(pipeline)) {
        long commits;
        try (WorkloadWriters writers =
            WorkloadWriters.start(pipeline.workload, random, WRITERS_PAUSE)) {
          pipeline.start();
          // Otherwise the faults strike while the copies are first built.
          if (random.nextInt(4) > 0) {
            awaitLedgerCopied(pipeline);
          }
          scheduler.injectAll(plan.apply(random));
          writers.awaitMore(LAST_COMMITS);
          commits = writers.commits();
        }
        note("comparing");
        compare(pipeline);
        // Copies that are equal but no longer follow the source must not pass.
        try (WorkloadWriters writers =
            WorkloadWriters.start(pipeline.workload, random, Duration.ZERO)) {
          writers.awaitMore(LAST_COMMITS);
        }
        long rows = compare(pipeline);
        commitCheck.awaitConsistent();
        SnapshotCount snapshots =
            SnapshotCount.of(workerLogs, pipeline, scheduler.doubted(), scheduler.injected());
        String failure =
            snapshots.needless().isEmpty()
                ? null
                : report(
                    pipeline,
                    "Needless snapshots:\n  " + String.join("\n  ", snapshots.needless()));
        return new SeedResult(
            scheduler.injected(), commits, rows, commitCheck.checked(), snapshots, failure);
      } catch (RuntimeException e) {
        return new SeedResult(
            scheduler.injected(),
            0,
            0,
            0,
            SnapshotCount.NONE,
            report(pipeline, String.valueOf(e.getMessage())));
      }
    }
  }

  private void awaitLedgerCopied(SeedPipeline pipeline) {
    for (TargetStore store : TargetStore.values()) {
      Await.until(
          "the first snapshot to reach " + store,
          () -> {
            Thread.sleep(POLL_INTERVAL_MS);
            failedTasks.requireNone();
            return pipeline.copy(store, RandomWorkload.LEDGER).size() > SeedPipeline.ROWS * 3 / 4;
          });
    }
  }

  private long compare(SeedPipeline pipeline) {
    long rows = 0;
    for (String dataset : SeedPipeline.DATASETS) {
      StoredRows original = pipeline.original(dataset);
      for (TargetStore store : TargetStore.values()) {
        Await.untilAsserted(
            "the copy of " + dataset + " in " + store,
            Await.DEADLINE,
            () -> {
              failedTasks.requireNone();
              original.requireEqual(pipeline.copy(store, dataset));
            });
        rows += original.size();
      }
    }
    failedTasks.requireNone();
    return rows;
  }

  private String report(SeedPipeline pipeline, String failure) {
    String cause = failure;
    try {
      failedTasks.requireNone();
    } catch (Await.Hopeless likelierCause) {
      cause = likelierCause.getMessage();
    }
    Path logs = servers.broker.logFile().resolveSibling("");
    for (String dataset : SeedPipeline.DATASETS) {
      List<String> lines =
          servers.topics.records(pipeline.topic(dataset)).stream()
              .map(
                  its ->
                      "%d %d %tT.%<tL %s"
                          .formatted(its.partition(), its.offset(), its.timestamp(), its.value()))
              .toList();
      Io.run(() -> Files.write(logs.resolve(pipeline.topic(dataset) + ".txt"), lines));
    }
    return "Seed %d FAILED. %s%nWhat happened:%n  %s%nThe servers' logs and the topics' records are in %s"
        .formatted(seed, cause, String.join("\n  ", events), logs);
  }

  @SuppressWarnings("JavaTimeDefaultTimeZone") // As in the servers' logs.
  private void note(String event) {
    String line = "%tT.%<tL %s".formatted(LocalTime.now(), event);
    events.add(line);
    progress.accept("  " + line);
  }
}
