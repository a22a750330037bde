package io.distributary.source.publish;

import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.jdbc.TableName;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.kafka.Deliveries;
import io.distributary.source.kafka.TopicFacts;
import io.distributary.source.state.ColumnSplit;
import io.distributary.source.state.DatasetState;
import io.distributary.source.state.DatasetState.Progress;
import io.distributary.source.state.DatasetState.Snapshot;
import io.distributary.source.state.MetadataRow;
import io.distributary.source.state.PartitionEnd;
import io.distributary.source.state.WithheldRows;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one owner of what a task knows of a dataset, for as long as it holds one epoch.
 *
 * <p>What has been sent passes the {@link ProgressStages}. Decisions, such as a doubt or a new
 * snapshot id, have no stages: they make the dataset {@linkplain #isUrgent urgent} to save.
 */
final class DatasetProgress {
  private static final Logger log = LoggerFactory.getLogger(DatasetProgress.class);

  private final MetadataRow claimed;
  private final TimeSource time;

  private String table;
  private String topic;
  private String topicId;
  private String identity;
  private long boundEpoch;
  private String layout;
  private @Nullable ColumnSplit columns;
  private long generation;
  private long snapshotId;
  private @Nullable String doubt;
  private long doubtedMs;
  private @Nullable String problem;

  private String readBound;
  private @Nullable String position;
  private @Nullable Snapshot running;
  private @Nullable Snapshot whole;
  private long bytesSinceSnapshot;
  private long publishedMs;
  private long caughtUpMs;
  private WithheldRows withheld;
  private SnapshotEffort effort = new SnapshotEffort();

  private final ProgressStages stages;
  private List<PartitionEnd> acknowledgedEnds;
  private boolean urgent;

  DatasetProgress(MetadataRow claimed, TimeSource time) {
    this.claimed = claimed;
    this.time = time;
    DatasetState state = claimed.state();
    this.table = state.table();
    this.topic = state.topic();
    this.topicId = state.topicId();
    this.identity = state.identity();
    this.boundEpoch = state.boundEpoch();
    this.layout = state.layout();
    this.columns = state.columns();
    this.generation = state.generation();
    this.snapshotId = state.snapshot();
    this.doubt = state.doubt();
    this.problem = state.problem();
    this.readBound = state.readBound();
    Progress saved = state.progress();
    this.stages = new ProgressStages(saved, time);
    this.acknowledgedEnds = state.acknowledged();
    this.position = saved.position();
    this.running = state.resumableSnapshot();
    this.whole = saved.whole();
    this.bytesSinceSnapshot = saved.bytesSinceSnapshot();
    this.publishedMs = saved.publishedMs();
    this.caughtUpMs = saved.caughtUpMs();
    this.withheld = saved.withheld();
  }

  /** Starts on a topic that holds nothing that this row can build on. */
  void takeTopic(TopicFacts facts, TableName root, String topicIdentity) {
    table = root.toString();
    topic = facts.name();
    topicId = facts.id();
    identity = topicIdentity;
    boundEpoch = epoch();
    acknowledgedEnds = PartitionEnd.at(facts.ends());
    abandon("its topic is new");
  }

  /** Goes on with the row's topic. {@code facts} must have been read after the row was claimed. */
  void resumeTopic(TopicFacts facts, TableName root, String topicIdentity) {
    // A topic never loses partitions, so another task has added them since it was described.
    if (facts.partitions() < claimed.state().partitions()) {
      throw new UnavailableException("The topic " + facts.name() + " has just got more partitions");
    }
    List<PartitionEnd> present =
        PartitionEnd.at(facts.ends().subList(0, claimed.state().partitions()));
    urgent |= !identity.equals(topicIdentity) || claimed.state().adopting();
    table = root.toString();
    identity = topicIdentity;
    if (acknowledgedEnds.isEmpty()) {
      // The first release kept no offsets.
      acknowledgedEnds = present;
    } else if (facts.endsBefore(acknowledgedEnds)) {
      acknowledgedEnds = present;
      abandon("its topic lost records");
    }
  }

  /**
   * For a dataset that joins a running session, whose capture has passed its position. The snapshot
   * that follows also covers whatever others have written to the topic.
   */
  void joinedLate(TopicFacts facts) {
    abandon("it was not published for a while");
    positionLost("it was not published for a while");
    acknowledgedEnds = PartitionEnd.at(facts.ends().subList(0, partitions()));
  }

  /** Has the next snapshot raise the generation. One that is under way finishes first. */
  void doubt(String reason) {
    if (doubt == null) {
      if (generation > 0) {
        log.info("Dataset {} needs a snapshot: {}", dataset(), reason);
      }
      doubt = generation > 0 ? reason : "it is new";
      doubtedMs = time.nowMs();
      urgent = true;
    }
  }

  /** A doubt that also makes the snapshot under way useless. */
  void abandon(String reason) {
    doubt(reason);
    running = null;
    snapshotId++;
    urgent = true;
  }

  /** The successor must start capture afresh, since this position cannot be read from. */
  void positionLost(String reason) {
    doubt(reason);
    position = null;
    stages.amend(stage -> stage.withPosition(null));
    urgent = true;
  }

  void becameUnreadable(String why) {
    urgent |= !why.equals(problem);
    problem = why;
    doubt("it could not be read for a while");
  }

  void becameReadable(DatasetLayout present, ColumnSplit split) {
    ColumnSplit worthKeeping = split.excluded().isEmpty() ? null : split;
    urgent |= problem != null || !Objects.equals(columns, worthKeeping);
    columns = worthKeeping;
    problem = null;
    if (!present.matches(layout)) {
      abandon("its definition changed");
    }
    urgent |= !present.fingerprint().equals(layout);
    layout = present.fingerprint();
  }

  /**
   * No read so far has shown more than this. It replaces the predecessors' bound, so check that
   * first.
   */
  void readWithin(String bound) {
    readBound = bound;
  }

  void changesSent(long bytes) {
    bytesSinceSnapshot += bytes;
    publishedMs = time.nowMs();
  }

  /** What a change withholds enters every stage at once, since a change table forgets the key. */
  void rowWithheld(String name, String reason, boolean byPage) {
    withheld = withheld.with(name, reason, byPage);
    if (!byPage) {
      stages.amend(stage -> stage.withholding(name, reason));
      urgent = true;
    }
  }

  void rowHealed(String name) {
    withheld = withheld.without(name);
  }

  /** All changes up to this position are sent. Null keeps the position. */
  void captureReached(@Nullable String reached, long reachedMs) {
    position = reached == null ? position : reached;
    caughtUpMs = problem == null ? Math.max(caughtUpMs, reachedMs) : caughtUpMs;
  }

  /**
   * Picks the next snapshot's id, which settles any doubt. Save this before the snapshot begins, so
   * that no successor resumes the snapshot that it replaces.
   *
   * @param raisesGeneration whether live copies must apply it even if there is no doubt
   */
  void planSnapshot(long serverClockMs, boolean raisesGeneration) {
    snapshotId = Math.max(snapshotId + 1, serverClockMs);
    // A withheld row that has no name reaches live copies in no other way once it can be published.
    if (doubt != null || raisesGeneration || withheld.unnamed() > 0) {
      generation = snapshotId;
      doubt = null;
      // The new generation covers whatever Kafka lacks before this position, so a dataset that has
      // none saved yet can have it at once. A successor then need not doubt it again.
      stages.amend(stage -> stage.position() == null ? stage.withPosition(position) : stage);
    }
    urgent = true;
  }

  void snapshotBegan(List<Long> offsets, long estimatedRows) {
    running = new Snapshot(snapshotId, offsets, estimatedRows, time.nowMs(), List.of(), 0, 0);
    bytesSinceSnapshot = 0;
    withheld = withheld.atSnapshotBegin();
    effort = new SnapshotEffort();
  }

  void pageSent(List<String> lastKey, int rows) {
    running = Objects.requireNonNull(running).advanced(lastKey, rows);
    publishedMs = time.nowMs();
    effort.pageRead(publishedMs);
  }

  void snapshotEnded() {
    whole = Objects.requireNonNull(running).ended(time.nowMs());
    withheld = withheld.atSnapshotEnd();
    running = null;
  }

  /** Promotes what Kafka has acknowledged, and notes what has been sent since. */
  void settle(Deliveries deliveries) {
    stages.settle(
        () ->
            new Progress(
                position, running, whole, bytesSinceSnapshot, publishedMs, caughtUpMs, withheld),
        deliveries);
    // Read last, so that they cover all that was promoted.
    acknowledgedEnds = deliveries.acknowledgedEnds();
  }

  /** The row as it may be saved now. */
  MetadataRow row() {
    return claimed.withState(
        new DatasetState(
            table,
            topic,
            topicId,
            partitions(),
            identity,
            boundEpoch,
            false,
            layout,
            columns,
            generation,
            snapshotId,
            doubt,
            problem,
            readBound,
            stages.acknowledged(),
            acknowledgedEnds));
  }

  /** The present {@link #row} is in the metadata. */
  void markSaved() {
    stages.markSaved();
    urgent = false;
  }

  boolean isUrgent() {
    return urgent;
  }

  boolean needsSaving(long busyEveryMs, long idleEveryMs) {
    return urgent || stages.needsSaving(busyEveryMs, idleEveryMs);
  }

  String dataset() {
    return claimed.dataset();
  }

  long epoch() {
    return claimed.epoch();
  }

  /** As the predecessors left it. */
  MetadataRow claimed() {
    return claimed;
  }

  String identity() {
    return identity;
  }

  int partitions() {
    return acknowledgedEnds.size();
  }

  long generation() {
    return generation;
  }

  /** Of the snapshot that is under way, whole, or else still owed. */
  long snapshotId() {
    return snapshotId;
  }

  @Nullable String doubtReason() {
    return doubt;
  }

  /** Whether live copies may be stale, and no snapshot has begun to tell them so. */
  boolean owesRepair() {
    return doubt != null || (running == null && (whole == null || whole.id() < generation));
  }

  long doubtedMs() {
    return doubtedMs;
  }

  @Nullable String problem() {
    return problem;
  }

  /** An excluded column that this split may publish under another name, or null. */
  @Nullable String exclusionRenamedIn(ColumnSplit split) {
    return columns == null ? null : columns.renamedIn(split);
  }

  @Nullable String position() {
    return position;
  }

  @Nullable Snapshot running() {
    return running;
  }

  @Nullable Snapshot whole() {
    return whole;
  }

  WithheldRows withheld() {
    return withheld;
  }

  long bytesSinceSnapshot() {
    return bytesSinceSnapshot;
  }

  /** The time that this task has spent on the latest snapshot. */
  long snapshotEffortMs() {
    return effort.ms();
  }
}
