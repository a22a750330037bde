package io.distributary.source.publish;

import io.distributary.base.TimeSource;
import io.distributary.source.connection.ReadDeferredException;
import io.distributary.source.dataset.DatasetRows;
import io.distributary.source.dataset.LayoutChangedException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one dataset's reads, one at a time, and publishes each result on the task's thread before
 * the next read starts. A read that is not known to be quick runs in the background.
 */
final class DatasetReads {
  private static final Logger log = LoggerFactory.getLogger(DatasetReads.class);
  private static final long REST_AFTER_FAILURE_MS = 100;
  private static final long WARN_AFTER_MS = 5_000;

  /** After a longer scan of a table, changes gather for so many times as long. */
  private static final long QUICK_SCAN_MS = 50;

  private static final int RESTS_A_SCAN = 4;

  private final String dataset;
  private final Executor background;
  private final TimeSource time;
  private final Runnable onLayoutChanged;
  private final Runnable beforePublishing;
  private final Consumer<ConnectException> onUnreadable;
  private final ReadPace pace = new ReadPace();

  /** In order. The first is running if there is a {@link #running}. */
  private final Map<Purpose, Supplier<ReadOutcome>> queued = new LinkedHashMap<>();

  private @Nullable CompletableFuture<ReadOutcome> running;
  private long restUntilMs;
  private long scanMs;
  private long nextScanMs;
  private @Nullable Long failingSinceMs;
  private boolean warned;

  /** At most one read for each waits at a time, so they take turns. */
  enum Purpose {
    CHANGES,
    SNAPSHOT
  }

  /** A read, which may run on any thread. */
  interface Read {
    Result from(DatasetRows rows, int mostRows);
  }

  /** {@code rows} is how many it asked for. {@code publish} runs on the task's thread. */
  record Result(int rows, Runnable publish) {}

  /** What to do on the task's thread once a read has ended. */
  private interface ReadOutcome {
    void apply();
  }

  DatasetReads(
      String dataset,
      Executor background,
      TimeSource time,
      Runnable onLayoutChanged,
      Consumer<ConnectException> onUnreadable,
      Runnable beforePublishing) {
    this.beforePublishing = beforePublishing;
    this.onUnreadable = onUnreadable;
    this.dataset = dataset;
    this.background = background;
    this.time = time;
    this.onLayoutChanged = onLayoutChanged;
    this.restUntilMs = time.elapsedMs();
  }

  boolean isIdle() {
    return queued.isEmpty();
  }

  /** Also true of changes while they wait for their next scan. */
  boolean isPending(Purpose purpose) {
    return queued.containsKey(purpose)
        || (purpose == Purpose.CHANGES && scansSlowly() && time.elapsedMs() < nextScanMs);
  }

  /** Whether a read would run at once, given that so many rows are still to be read. */
  boolean isQuick(int rowsLeft) {
    return isIdle() && !scansSlowly() && pace.isQuick(rowsLeft);
  }

  /** If the read is deferred, nothing is published, and the caller submits it again. */
  void submit(Purpose purpose, int rowsLeft, DatasetServer.Resolved readers, Read read) {
    int mostRows = pace.mostRows();
    if (isQuick(rowsLeft)) {
      attempt(purpose, read, readers.reader(), mostRows).apply();
    } else {
      queued.put(purpose, () -> attempt(purpose, read, readers.backgroundReader(), mostRows));
      startNext();
    }
  }

  /** Publishes a background read that has ended. No view may be open, since it could be older. */
  void collect() {
    CompletableFuture<ReadOutcome> ended = running;
    if (ended != null && ended.isDone()) {
      running = null;
      queued.remove(queued.keySet().iterator().next());
      outcomeOf(ended).apply();
    }
    startNext();
  }

  private void startNext() {
    if (running == null && !queued.isEmpty() && time.elapsedMs() >= restUntilMs) {
      running = CompletableFuture.supplyAsync(queued.values().iterator().next(), background);
    }
  }

  private boolean scansSlowly() {
    return scanMs > QUICK_SCAN_MS;
  }

  private ReadOutcome attempt(Purpose purpose, Read read, DatasetRows rows, int mostRows) {
    long startNs = time.elapsedNs();
    try {
      Result result = read.from(rows, mostRows);
      long tookNs = time.elapsedNs() - startNs;
      long nextScanTakesMs = rows.scanMs();
      return () -> {
        scanMs = nextScanTakesMs;
        if (purpose == Purpose.CHANGES) {
          nextScanMs = time.elapsedMs() + RESTS_A_SCAN * scanMs;
        }
        succeeded(result, tookNs);
      };
    } catch (ReadDeferredException e) {
      return () -> wasDeferred(e);
    } catch (LayoutChangedException e) {
      return onLayoutChanged::run;
    } catch (ConnectException e) {
      return () -> onUnreadable.accept(e);
    }
  }

  private void succeeded(Result result, long tookNs) {
    pace.succeeded(result.rows(), tookNs);
    if (warned) {
      log.info("Dataset {} is read again", dataset);
    }
    failingSinceMs = null;
    warned = false;
    beforePublishing.run();
    result.publish().run();
  }

  private void wasDeferred(ReadDeferredException cause) {
    pace.wasDeferred(cause.hindrance() == ReadDeferredException.Hindrance.TIME_LIMIT);
    long nowMs = time.elapsedMs();
    if (failingSinceMs == null) {
      failingSinceMs = nowMs;
      return;
    }
    restUntilMs = nowMs + REST_AFTER_FAILURE_MS;
    if (!warned && nowMs - failingSinceMs > WARN_AFTER_MS) {
      warned = true;
      log.warn("Dataset {} is held up, while the others go on. {}", dataset, cause.getMessage());
    }
  }

  private static ReadOutcome outcomeOf(CompletableFuture<ReadOutcome> ended) {
    try {
      return ended.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
