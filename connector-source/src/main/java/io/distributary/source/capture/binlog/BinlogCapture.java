package io.distributary.source.capture.binlog;

import io.distributary.base.IntervalTimer;
import io.distributary.base.TimeSource;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.source.capture.Capture;
import io.distributary.source.capture.Changes;
import io.distributary.source.capture.PositionLostException;
import io.distributary.source.capture.cascade.Cascades;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.connection.ViewConnection;
import io.distributary.source.dataset.DatasetLayout;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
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
  private final BinlogBounds bounds;
  private final Deque<Runnable> closers = new ArrayDeque<>();

  /** The doubts about the saved positions, until the first changes bring them. */
  private final Map<String, String> firstDoubts = new HashMap<>();

  /** {@link BinlogCoverage#replication} at the start, which is saved with every position. */
  private String replication = "";

  /** Why the start found the saved positions worthless, and began no stream. */
  private String refusal = "";

  private @Nullable Running running;

  private record Running(
      Continuity continuity, ResumePoints resumed, ChangeRecorder recorder, BinlogCuts cuts) {}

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
    this.bounds = new BinlogBounds(pool, server, time);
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
    BinlogBound present = bounds.note();
    BinlogFiles files =
        pool.call(
            "list the binlog's files", connection -> BinlogFiles.of(connection, config, server));
    Continuity continuity = new Continuity(files, present, replication);
    ResumePoints resumed = continuity.resume(positions, layouts);
    bounds.inherit(continuity.inheritedWitness());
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
    closers.push(
        new BinlogStream(files, recorder, new EventReader(recorder, bounds.stamps()), queue)
            ::close);
    running =
        new Running(
            continuity,
            resumed,
            recorder,
            new BinlogCuts(queue, visibility, reads, cascades, pool, bounds, time, intervalMs));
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
    current
        .recorder()
        .takeCrashes()
        .forEach(crash -> current.continuity().doubtAfterCrash(crash, changes));
    changes.setPositions(positionsAt(taken.position(), current));
    return changes;
  }

  @Override
  public @Nullable String readBound() {
    return running == null ? null : bounds.ofReads(reads.hasView());
  }

  @Override
  public Map<String, String> findLosses(Map<String, Set<String>> readBounds) {
    return running == null ? Map.of() : running.continuity().findLosses(readBounds);
  }

  @Override
  public void closeView() {
    bounds.viewClosed();
    reads.closeView();
  }

  @Override
  public boolean takesCuts() {
    return true;
  }

  @Override
  public boolean isInViewOfCut() {
    return running != null && running.cuts().isInViewOfCut();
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

  private Function<String, @Nullable String> positionsAt(BinlogPosition reached, Running current) {
    BinlogBound passed = bounds.reachedAt(reached);
    BinlogPosition prepared = current.recorder().openPrepares().oldestAt(reached);
    if (passed != null) {
      // Every cut's bound lies after the points where the datasets resumed.
      String text = new SavedPosition(reached, replication, prepared, passed).text();
      return dataset -> text;
    }
    return dataset -> {
      BinlogPosition own = current.resumed().since(dataset);
      return new SavedPosition(
              reached.isBefore(own) ? own : reached,
              replication,
              prepared,
              current.continuity().inheritedBound(dataset))
          .text();
    };
  }
}
