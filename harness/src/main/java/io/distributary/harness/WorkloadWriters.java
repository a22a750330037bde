package io.distributary.harness;

import io.distributary.sandbox.Await;
import io.distributary.sandbox.Io;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;

/** Threads that run a {@link Workload}'s transactions until closed, through any outage. */
public final class WorkloadWriters implements AutoCloseable {
  private static final int THREADS = 2;
  private static final int MOST_CHANGES = 6;
  private static final long RECONNECT_MS = 100;
  // A pattern for SQLSTATE.
  private static final String LOST_CONNECTION_OR_DEADLOCK = "(08|40).*";

  private final Workload workload;
  private final Duration pause;
  private final List<FutureTask<?>> threads = new ArrayList<>();
  private final AtomicLong commits = new AtomicLong();
  private volatile boolean closed;

  private WorkloadWriters(Workload workload, Duration pause) {
    this.workload = workload;
    this.pause = pause;
  }

  /** Each thread pauses this long after a transaction; with zero they write flat out. */
  public static WorkloadWriters start(Workload workload, Random random, Duration pause) {
    WorkloadWriters writers = new WorkloadWriters(workload, pause);
    for (int i = 0; i < THREADS; i++) {
      Random own = new Random(random.nextLong());
      FutureTask<?> task = new FutureTask<>(() -> Io.run(() -> writers.write(own)), true);
      writers.threads.add(task);
      new Thread(task, "writer").start();
    }
    return writers;
  }

  public long commits() {
    return commits.get();
  }

  /** Waits for this many further commits. */
  public void awaitMore(int more) {
    long goal = commits() + more;
    Await.until(
        more + " more commits",
        () -> commits() >= goal || threads.stream().anyMatch(FutureTask::isDone));
  }

  /** Waits for the last commit, and throws what ended a thread early. */
  @Override
  public void close() {
    closed = true;
    threads.forEach(thread -> Io.run(thread::get));
  }

  private void write(Random random) throws SQLException, InterruptedException {
    while (!closed) {
      try (Connection connection = workload.connect()) {
        connection.setAutoCommit(false);
        while (!closed) {
          transact(connection, random);
          Thread.sleep(pause.toMillis());
        }
      } catch (SQLException e) {
        if (!String.valueOf(e.getSQLState()).matches(LOST_CONNECTION_OR_DEADLOCK)) {
          throw e;
        }
        Thread.sleep(RECONNECT_MS);
      }
    }
  }

  private void transact(Connection connection, Random random) throws SQLException {
    int changes = random.nextBoolean() ? 1 : 1 + random.nextInt(MOST_CHANGES);
    for (int i = 0; i < changes; i++) {
      workload.change(connection, random);
    }
    if (random.nextInt(20) == 0) {
      connection.rollback();
    } else {
      connection.commit();
      commits.incrementAndGet();
    }
  }
}
