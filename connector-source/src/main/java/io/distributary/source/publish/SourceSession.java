package io.distributary.source.publish;

import io.distributary.base.IntervalTimer;
import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.source.capture.Capture;
import io.distributary.source.capture.PositionLostException;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.kafka.Deliveries;
import io.distributary.source.kafka.RecordSender;
import io.distributary.source.kafka.TaskProducer;
import io.distributary.source.kafka.TopicAdmin;
import io.distributary.source.kafka.TopicFacts;
import io.distributary.source.kafka.TopicWriter;
import io.distributary.source.state.MetadataStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * A task's work under one set of epochs. One thread sends every message, and a dataset's next read
 * starts only once the last has been sent, so the later message for a key is never the older state.
 * After any failure the session is closed, and a new one starts from the saved progress.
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
  private final TopicCheck topicCheck;
  private final OffsetJumpCheck jumpCheck;
  private final LayoutCheck layoutCheck;
  private final IntervalTimer checkTimer;
  private final IntervalTimer serverCheckTimer;

  /** Of each dataset's first messages, until Kafka has them. */
  private final List<Deliveries.Receipt> openings = new ArrayList<>();

  private long changesNs;

  public SourceSession(
      SourceConfig config,
      SourceClients clients,
      Map<DatasetSpec, DatasetMetrics> assigned,
      TimeSource time)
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

      List<DatasetPublisher> publishers = new ArrayList<>();
      Map<String, TopicFacts> topics = new HashMap<>();
      String server = database.serverIdentity();
      for (TopicTakeover.Taken taken :
          new TopicTakeover(config, clients, admin, producer, time)
              .take(assigned.keySet(), server)) {
        String source = TopicIdentities.sourceOf(server, taken.spec());
        TopicWriter writer =
            new TopicWriter(producer, taken.topic(), taken.progress().row(), source, time);
        DatasetMetrics metrics = Objects.requireNonNull(assigned.get(taken.spec()));
        publishers.add(
            new DatasetPublisher(
                taken.spec(),
                taken.progress(),
                writer,
                metrics,
                database,
                config.names(SourceConfig.COLUMNS_EXCLUDE),
                time));
        topics.put(taken.topic().name(), taken.topic());
      }
      MetadataStore metadata = clients.metadata();
      long heartbeatMs = config.getInt(SourceConfig.HEARTBEAT_INTERVAL);
      this.saver = new ProgressSaver(metadata, publishers, config.idleSaveMs(publishers.size()));
      // The first message would hide that a topic had lost records.
      saver.saveUrgent();

      this.capture = database.newCapture(assigned.keySet());
      closers.push(capture::close);
      this.datasets = new TaskDatasets(publishers, capture);
      datasets.start();
      publishers.forEach(dataset -> openings.add(dataset.writer().receipt()));

      this.schedule = new SnapshotSchedule(config.getLong(SourceConfig.SNAPSHOT_INTERVAL));
      this.changes = new ChangePublisher(datasets, capture, saver, producer, time);
      this.snapshots =
          new SnapshotPublisher(datasets, capture, schedule, saver, metadata, config, time);
      this.heartbeats = new HeartbeatPublisher(datasets, capture, config, time);
      this.requests = new RequestPoller(datasets, metadata, snapshots, time);
      this.topicCheck = new TopicCheck(datasets, admin.monitor(topics));
      this.jumpCheck = new OffsetJumpCheck(datasets, clients.topicReader(), heartbeatMs, time);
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
    if (checkTimer.fires()) {
      checkAndSave();
    }
    if (!producer.awaitRoom(LONGEST_WAIT_MS)) {
      return;
    }
    // Until sinks can see the new epoch they accept a predecessor's rows, which may be newer than
    // any that were read now.
    openings.removeIf(Deliveries.Receipt::isAcknowledged);
    if (!openings.isEmpty()) {
      time.sleep(POLL_MS);
      jumpCheck.explainJumps();
      return;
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
    if (sentPage || !changesTurn) {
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

  private void checkAndSave() {
    topicCheck.check();
    requests.poll();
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
    } catch (PositionLostException e) {
      datasets
          .all()
          .forEach(dataset -> dataset.progress().positionLost(String.valueOf(e.getMessage())));
      saver.saveUrgent();
      throw new UnavailableException("Capture starts afresh: " + e.getMessage());
    } finally {
      changesNs += time.elapsedNs() - startNs;
    }
  }
}
