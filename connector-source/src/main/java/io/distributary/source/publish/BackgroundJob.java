package io.distributary.source.publish;

import io.distributary.base.UnavailableException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one job at a time off the task's thread, and what follows from it on that thread. */
final class BackgroundJob implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(BackgroundJob.class);

  private final Executor executor;
  private @Nullable FutureTask<Runnable> running;
  private String lastOutage = "";

  BackgroundJob(Executor executor) {
    this.executor = executor;
  }

  /** The job returns what {@link #collect} is to run. */
  void start(Callable<Runnable> job) {
    FutureTask<Runnable> task = new FutureTask<>(job);
    running = task;
    executor.execute(task);
  }

  boolean isIdle() {
    return running == null;
  }

  /**
   * Returns whether a job has ended since the last call. One that met an outage comes to nothing;
   * any other failure is thrown.
   */
  boolean collect() throws InterruptedException {
    FutureTask<Runnable> ended = running;
    if (ended == null || !ended.isDone()) {
      return false;
    }
    running = null;
    try {
      ended.get().run();
      lastOutage = "";
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      if (!(e.getCause() instanceof UnavailableException outage)) {
        throw e.getCause() instanceof RuntimeException cause ? cause : new ConnectException(e);
      }
      String message = String.valueOf(outage.getMessage());
      if (!message.equals(lastOutage)) {
        log.warn("New and waiting datasets will be tried again. {}", message);
      }
      lastOutage = message;
    }
    return true;
  }

  @Override
  public void close() {
    if (running != null) {
      running.cancel(true);
    }
  }
}
