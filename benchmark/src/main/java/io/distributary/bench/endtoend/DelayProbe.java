package io.distributary.bench.endtoend;

import io.distributary.bench.Polling;
import io.distributary.sandbox.Io;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/** Raises a mark about 20 times a second beside a load, and times each until it has arrived. */
final class DelayProbe {
  // Pauses vary, so that the marks do not fall in step with a contender's own timer.
  private static final int LEAST_PAUSE_MS = 25;
  private static final int MOST_PAUSE_MS = 75;
  private static final Executor NEW_THREAD = work -> new Thread(work).start();

  private record MarkCommit(int mark, long nanos) {}

  private final SysbenchPrimary primary;
  private final Random pauses;

  DelayProbe(SysbenchPrimary primary, long seed) {
    this.primary = primary;
    this.pauses = new Random(seed);
  }

  /** Runs the load, and returns the 99th percentile of the delays, in milliseconds. */
  double p99During(Runnable load, IntSupplier arrivedMark, Runnable requireNoFailure) {
    BlockingQueue<MarkCommit> commits = new LinkedBlockingQueue<>();
    CompletableFuture<Void> loading = CompletableFuture.runAsync(load, NEW_THREAD);
    CompletableFuture<Void> marking =
        CompletableFuture.runAsync(() -> mark(loading, commits), NEW_THREAD);
    List<Double> delays = new ArrayList<>();
    int[] arrived = {0};
    while (!marking.isDone() || !commits.isEmpty()) {
      MarkCommit commit = Io.get(() -> commits.poll(10, TimeUnit.MILLISECONDS));
      if (commit != null) {
        Polling.await(
            "mark " + commit.mark,
            1,
            () -> {
              // Marks that came together need one read.
              if (arrived[0] < commit.mark) {
                arrived[0] = arrivedMark.getAsInt();
              }
              return arrived[0] >= commit.mark;
            },
            requireNoFailure);
        delays.add((System.nanoTime() - commit.nanos) / 1e6);
      }
    }
    marking.join();
    loading.join();
    Collections.sort(delays);
    return delays.get(delays.size() * 99 / 100);
  }

  private void mark(CompletableFuture<Void> loading, BlockingQueue<MarkCommit> commits) {
    do {
      Io.run(() -> Thread.sleep(pauses.nextInt(LEAST_PAUSE_MS, MOST_PAUSE_MS)));
      int mark = primary.raiseMark(List.of(SysbenchTables.PROBED));
      commits.add(new MarkCommit(mark, System.nanoTime()));
    } while (!loading.isDone());
  }
}
