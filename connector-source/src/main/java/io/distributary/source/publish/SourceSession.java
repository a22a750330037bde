package io.distributary.source.publish;

import io.distributary.base.IntervalTimer;
import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.source.capture.Capture;
import io.distributary.source.capture.PositionLostException;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.kafka.RecordSender;
import io.distributary.source.kafka.TaskProducer;
import io.distributary.source.kafka.TopicAdmin;
import io.distributary.source.state.FencedException;
import io.distributary.source.state.MetadataStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A task's work on one set of connections. One thread sends every message, and a dataset's next
 * read starts only once the last has been sent, so the later message for a key is never the older
 * state. Datasets join and leave it. After a failure that concerns them all the session is closed,
 * and a new one starts from the saved progress.
 */
public final class SourceSession implements AutoCloseable {
  private static final long CHECKS_MS = 100;
  private static final long SERVER_CHECK_MS = 3_000;
  private static final long LONGEST_WAIT_MS = 50;
  private static final long POLL_MS = 5;

  /** A backlog of changes is read for this long before a snapshot gets a page. */
  private static final long CHANGES_TURN_NS = TimeUnit.MILLISECONDS.toNanos(50);

  private static final Duration PATIENCE_AT_STOP = Duration.ofSeconds(2);

  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final TimeSource time;
  private final DatasetServer database;
  private final RecordSender sender;
  private final TaskProducer producer;
  private final Capture capture;
  private final TaskDatasets datasets;
  private final ProgressSaver saver;
  private final SnapshotSchedule schedule;
  private final ChangePublisher changes;
  private final SnapshotPublisher snapshots;
  private final HeartbeatPublisher heartbeats;
  private final RequestPoller requests;
  private final DatasetMembership membership;
  private final OffsetJumpCheck jumpCheck;
  private final LayoutCheck layoutCheck;
  private final IntervalTimer checkTimer;
  private final IntervalTimer serverCheckTimer;

  /** Whether the datasets that it began with have yet to have their first messages acknowledged. */
  private boolean opening = true;

  private long changesNs;

  public SourceSession(
      SourceConfig config, SourceClients clients, AssignedDatasets assigned, TimeSource time)
      throws InterruptedException {
    this.time = time;
    try {
      DatasetServer connected = clients.connectToDatabase();
      closers.push(connected::close);
      this.database = connected;
      TopicAdmin admin = clients.openTopicAdmin();
      closers.push(admin::close);
      RecordSender opened = clients.openSender();
      closers.push(() -> opened.close(Duration.ZERO));
      this.sender = opened;
      this.producer = new TaskProducer(opened);

      ForeignWriters foreignWriters =
          new ForeignWriters(config.getInt(SourceConfig.HEARTBEAT_INTERVAL), time);
      TopicTakeover.Means means =
          new TopicTakeover.Means(
              config, clients, database.serverIdentity(), admin, producer, foreignWriters, time);
      DatasetAdmission admission = new DatasetAdmission(means, assigned);
      closers.push(admission::close);
      List<TopicTakeover.Taken> taken = admission.takeAtStart();

      this.capture = database.newCapture(admission.wanted());
      closers.push(capture::close);
      this.datasets = new TaskDatasets(capture, time);
      this.membership = new DatasetMembership(means, admission, assigned, database, datasets);
      taken.forEach(membership::add);
      MetadataStore metadata = clients.metadata();
      this.saver = new ProgressSaver(metadata, datasets, config);
      // The first message would hide that a topic had lost records.
      saver.saveUrgent();
      datasets.start();

      this.schedule = new SnapshotSchedule(config.getLong(SourceConfig.SNAPSHOT_INTERVAL));
      this.changes = new ChangePublisher(datasets, capture, saver, producer, time);
      this.snapshots =
          new SnapshotPublisher(datasets, capture, schedule, saver, metadata, config, time);
      this.heartbeats = new HeartbeatPublisher(datasets, capture, config, time);
      this.requests =
          new RequestPoller(datasets, metadata, snapshots, heartbeats, membership, time);
      this.jumpCheck = new OffsetJumpCheck(datasets, clients.topicReader(), foreignWriters);
      this.layoutCheck =
          new LayoutCheck(datasets, config.capture() == SourceConfig.CaptureMode.BINLOG, time);
      this.checkTimer = new IntervalTimer(time, CHECKS_MS);
      this.serverCheckTimer = new IntervalTimer(time, SERVER_CHECK_MS);
    } catch (RuntimeException | InterruptedException e) {
      closers.forEach(Runnable::run);
      throw e;
    }
  }

  /** Does a bounded piece of work, or waits briefly for some. */
  public void step() throws InterruptedException {
    try {
      work();
    } catch (FencedException e) {
      // A save does not tell which of its rows it lost.
      requests.poll();
      saver.saveUrgent();
    } catch (PositionLostException e) {
      datasets
          .all()
          .forEach(dataset -> dataset.progress().positionLost(String.valueOf(e.getMessage())));
      saver.saveUrgent();
      throw new UnavailableException("Capture starts afresh: " + e.getMessage());
    }
  }

  private void work() throws InterruptedException {
    if (checkTimer.fires()) {
      checkAndSave();
    }
    if (!producer.awaitRoom(LONGEST_WAIT_MS)) {
      return;
    }
    // Changes that were taken before their datasets can be read would only pile up.
    opening = opening && datasets.areOpening();
    if (opening) {
      time.sleep(POLL_MS);
      jumpCheck.explainJumps();
      return;
    }
    boolean joined = membership.addNextReady();
    if (joined) {
      saver.saveUrgent();
    }
    boolean readsInBackground = datasets.catchUp();
    boolean changesTurn = changesNs < CHANGES_TURN_NS;
    if (changesTurn && publishChanges()) {
      return;
    }
    changesNs = 0;
    // Behind a backlog the changes are late anyway, and the snapshot needs all of its rare turns.
    boolean givesWay = changesTurn && changes.areFlowing();
    boolean sentPage = changes.hasStarted() && snapshots.publishSome(givesWay);
    if (sentPage || joined || !changesTurn) {
      return;
    }
    if (changes.isOverfull()) {
      time.sleep(POLL_MS);
    } else {
      capture.await(snapshots.pauseMs(readsInBackground ? POLL_MS : LONGEST_WAIT_MS));
    }
  }

  /** Lets what was sent arrive and saves that, so that a successor repeats as little as it can. */
  public void finish() {
    sender.close(PATIENCE_AT_STOP);
    saver.saveAll();
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }

  private void checkAndSave() throws InterruptedException {
    membership.check();
    requests.pollIfDue();
    jumpCheck.explainJumps();
    if (serverCheckTimer.fires()) {
      database.requireSameServer();
    }
    // These two send, so they wait while Kafka is behind.
    if (producer.hasRoom()) {
      layoutCheck.checkSome();
      heartbeats.beatIfDue(changes.passedMark());
    }
    saver.saveDue();
    datasets
        .all()
        .forEach(dataset -> dataset.updateMetrics(schedule.everyMs(dataset.writer().topic())));
  }

  private boolean publishChanges() throws InterruptedException {
    long startNs = time.elapsedNs();
    try {
      return changes.publishSome();
    } finally {
      changesNs += time.elapsedNs() - startNs;
    }
  }
}
