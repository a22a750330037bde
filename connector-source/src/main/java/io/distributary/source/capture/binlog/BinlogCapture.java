package io.distributary.source.capture.binlog;

import io.distributary.base.IntervalTimer;
import io.distributary.base.TimeSource;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.SqlFailure;
import io.distributary.source.capture.Capture;
import io.distributary.source.capture.Changes;
import io.distributary.source.capture.PositionLostException;
import io.distributary.source.capture.cascade.Cascades;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.connection.ViewConnection;
import io.distributary.source.dataset.DatasetLayout;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Captures changes from the binlog, on one connection and one thread for all datasets of a task.
 */
public final class BinlogCapture implements Capture {
  private static final long SERVER_CHECK_MS = 3_000;

  private final SourceConfig config;
  private final MySqlPool pool;
  private final ViewConnection reads;
  private final ServerInfo server;
  private final TimeSource time;
  private final long intervalMs;
  private final IntervalTimer serverCheck;
  private final Deque<Runnable> closers = new ArrayDeque<>();

  /** The doubts about the saved positions, until the first changes bring them. */
  private final Map<String, String> firstDoubts = new HashMap<>();

  /** {@link BinlogCoverage#replication} at the start, which is saved with every position. */
  private String replication = "";

  /** Why the start found the saved positions worthless, and began no stream. */
  private String refusal = "";

  private @Nullable Running running;

  private record Running(ResumePoints resumed, ChangeRecorder recorder, BinlogCuts cuts) {}

  /** {@code reads} is the connection on which the datasets are read. */
  public BinlogCapture(
      SourceConfig config,
      MySqlPool pool,
      ViewConnection reads,
      ServerInfo server,
      TimeSource time,
      long intervalMs) {
    this.config = config;
    this.pool = pool;
    this.reads = reads;
    this.server = server;
    this.time = time;
    this.intervalMs = intervalMs;
    this.serverCheck = new IntervalTimer(time, SERVER_CHECK_MS);
  }

  @Override
  public void start(Map<String, @Nullable String> positions, Map<String, DatasetLayout> layouts) {
    BinlogCoverage coverage = coverage();
    String gap = coverage.gap();
    if (gap != null) {
      if (positions.values().stream().allMatch(Objects::isNull)) {
        throw BinlogServer.refusal(gap);
      }
      // The positions must go before the task stops: once the server is put right, resuming from
      // them would pass over what the binlog missed. The next start then refuses the server.
      refusal = gap;
      return;
    }
    replication = coverage.replication();
    requireReadableRows(layouts.values());
    XaCommits xaCommits = new XaCommits(reads, server);
    CommitVisibility visibility = CommitVisibility.of(reads, pool, server, time).and(xaCommits);
    ResumePoints resumed =
        pool.call(
            "find the binlog's position",
            connection -> ResumePoints.find(connection, server, replication, positions));
    firstDoubts.putAll(resumed.doubts());
    Subscriptions subscriptions = new Subscriptions(layouts, resumed, server);
    Cascades cascades =
        new Cascades(
            subscriptions.cascades(),
            () -> new ViewConnection(config, server),
            rows -> ServerText.decode(pool, rows),
            time);
    closers.push(cascades::close);
    BinlogChangeQueue queue = new BinlogChangeQueue(resumed.start(), time);
    ChangeRecorder recorder =
        new ChangeRecorder(resumed.start(), subscriptions, queue, xaCommits, time);
    startStream(resumed.start(), new EventReader(recorder), queue);
    running =
        new Running(
            resumed,
            recorder,
            new BinlogCuts(queue, visibility, reads, cascades, pool, server, time, intervalMs));
  }

  @Override
  public void follow(Map<String, DatasetLayout> layouts) {
    if (running != null) {
      Subscriptions subscriptions = new Subscriptions(layouts, running.resumed(), server);
      running.cuts().follow(subscriptions.cascades(), running.recorder().subscribe(subscriptions));
    }
  }

  @Override
  public @Nullable Changes take(Set<String> heldUp) throws InterruptedException {
    Running current = running;
    if (current == null) {
      throw new PositionLostException(refusal);
    }
    if (serverCheck.fires()) {
      checkServer();
    }
    BinlogCuts.CutChanges taken = current.cuts().take();
    if (taken == null) {
      return null;
    }
    Changes changes = taken.changes();
    firstDoubts.forEach(changes::doubt);
    firstDoubts.clear();
    String reached = taken.position().text(replication);
    changes.setPositions(
        dataset -> {
          BinlogPosition own = current.resumed().since(dataset);
          return taken.position().isBefore(own) ? own.text(replication) : reached;
        });
    return changes;
  }

  @Override
  public void closeView() {
    reads.closeView();
  }

  @Override
  public void await(long ms) throws InterruptedException {
    if (running != null) {
      running.cuts().await(ms);
    }
  }

  @Override
  public long mark() {
    // Without a stream no mark is ever passed, and take() says why.
    return running == null ? time.nowMs() : running.cuts().mark();
  }

  @Override
  public BooleanSupplier passedCommitsVisible() {
    return Objects.requireNonNull(running).cuts().passedCommitsVisible();
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }

  /** Replication can be started, and the binlog's format changed, while the server runs. */
  private void checkServer() {
    BinlogCoverage coverage = coverage();
    if (coverage.gap() != null || !coverage.replication().equals(replication)) {
      throw new PositionLostException(
          Objects.requireNonNullElse(coverage.gap(), ResumePoints.UNLOGGED_REPLICATION));
    }
    requireReadableRows(List.of());
  }

  private BinlogCoverage coverage() {
    return pool.call("check the binlog", connection -> BinlogCoverage.of(connection, server));
  }

  private void requireReadableRows(Collection<DatasetLayout> layouts) {
    pool.run(
        "check the binlog", connection -> BinlogServer.requireReadableRows(connection, layouts));
  }

  private void startStream(BinlogPosition start, EventReader reader, BinlogChangeQueue queue) {
    DumpConnection dump;
    try {
      dump = new DumpConnection(config, server, start);
    } catch (SQLException e) {
      throw SqlFailure.of(e).toException("read the binlog");
    } catch (IOException e) {
      throw DumpConnection.outage(e);
    }
    Thread thread =
        new Thread(() -> stream(dump, reader, queue), "distributary-binlog-" + config.name());
    thread.setDaemon(true);
    thread.start();
    closers.push(dump::close);
    closers.push(thread::interrupt);
  }

  private static void stream(DumpConnection dump, EventReader reader, BinlogChangeQueue queue) {
    try {
      while (!Thread.currentThread().isInterrupted()) {
        reader.read(dump.nextEvent());
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    } catch (IOException e) {
      queue.fail(DumpConnection.outage(e));
    } catch (RuntimeException e) {
      queue.fail(e);
    } catch (Error e) {
      queue.fail(new ConnectException("The binlog's reader failed", e));
    }
  }
}
