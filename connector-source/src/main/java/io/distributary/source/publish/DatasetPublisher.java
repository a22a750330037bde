package io.distributary.source.publish;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Message;
import io.distributary.protocol.Origin;
import io.distributary.source.capture.Changes;
import io.distributary.source.connection.ReadDeferredException;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.DatasetReader;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.kafka.Deliveries;
import io.distributary.source.kafka.TopicWriter;
import io.distributary.source.state.DatasetState;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** One dataset in a task: its definition, its changes, its reads and its topic. */
final class DatasetPublisher {

  private final DatasetProgress progress;
  private final TopicWriter writer;
  private final DatasetMetrics metrics;
  private final RecheckSchedule recheck;
  private final DatasetDefinition definition;
  private final DatasetReads reads;
  private final DatasetChanges changes;
  private final RowSender sender;
  private Supplier<@Nullable String> readBounds = () -> null;

  /**
   * Of its first message, until Kafka has that. No read starts till then: sinks that cannot see the
   * new epoch accept a predecessor's rows, which may be newer than any that were read now.
   */
  private Deliveries.@Nullable Receipt opening;

  private long snapshotsFromMark;
  private boolean left;

  DatasetPublisher(
      DatasetSpec spec,
      DatasetProgress progress,
      TopicWriter writer,
      DatasetMetrics metrics,
      DatasetServer database,
      List<String> exclusions,
      TimeSource time) {
    this.progress = progress;
    this.writer = writer;
    this.metrics = metrics;
    this.recheck = new RecheckSchedule(time);
    this.definition =
        new DatasetDefinition(spec, progress, database, exclusions, writer::refusalOf);
    this.sender = new RowSender(progress, writer);
    this.reads =
        new DatasetReads(
            spec.name(),
            database.background(),
            time,
            this::requestRecheck,
            this::giveUpLayout,
            this::noteReadBound);
    this.changes = new DatasetChanges(progress, sender, metrics, reads);
  }

  String name() {
    return progress.dataset();
  }

  DatasetProgress progress() {
    return progress;
  }

  TopicWriter writer() {
    return writer;
  }

  DatasetReads reads() {
    return reads;
  }

  DatasetChanges changes() {
    return changes;
  }

  /** False while a table is missing or unusable, and once it has left. */
  boolean isReadable() {
    return !left && definition.readers() != null;
  }

  /** The session publishes it no more. If the dataset returns, it has another publisher. */
  void leave() {
    left = true;
  }

  boolean hasLeft() {
    return left;
  }

  boolean isOpening() {
    return opening != null;
  }

  /** No read view may be open, since it could be older than the acknowledgement. */
  void noteOpening() {
    if (opening != null && opening.isAcknowledged()) {
      opening = null;
    }
  }

  /** Takes a {@link Capture#mark} that its changes must pass first. */
  void deferSnapshotsUntil(long mark) {
    snapshotsFromMark = mark;
  }

  DatasetLayout layout() {
    return Objects.requireNonNull(definition.layout());
  }

  /** Why the dataset is unusable, unless it only waits for a table. */
  @Nullable ConnectException fault() {
    return definition.fault();
  }

  void takeReadBoundsFrom(Supplier<@Nullable String> capture) {
    readBounds = capture;
  }

  void requestRecheck() {
    recheck.beforeAnyRead();
  }

  boolean awaitsRecheck() {
    return recheck.blocksReads();
  }

  boolean isRecheckDue() {
    return recheck.isDue() && reads.isIdle();
  }

  /** Follows any DDL if that was requested, and returns whether the layout is another now. */
  boolean recheckIfDue() {
    if (!isRecheckDue()) {
      return false;
    }
    DatasetLayout before = definition.layout();
    try {
      definition.refresh();
    } catch (ReadDeferredException locked) {
      recheck.postpone();
      return false;
    }
    recheck.done();
    DatasetLayout after = definition.layout();
    if (Objects.equals(before, after)) {
      return false;
    }
    if (before == null || after == null || !before.fingerprint().equals(after.fingerprint())) {
      changes.drop(before == null || after == null || !before.key().equals(after.key()));
      if (after != null) {
        writer.broadcast(after.format().schema(), Origin.NONE, Origin.NONE);
        opening = before == null ? writer.receipt() : opening;
      }
    } else if (!before.format().schema().equals(after.format().schema())) {
      // An index or a default has changed, which the copies follow without a snapshot.
      writer.broadcast(after.format().schema(), Origin.NONE, Origin.NONE);
    }
    return true;
  }

  void accept(Changes batch) {
    DatasetLayout layout = definition.layout();
    changes.accept(batch, layout == null ? List.of() : layout.watches());
    Changes.Dirty dirty = batch.datasets().get(name());
    if (dirty != null && dirty.doubt() != null) {
      requestRecheck();
    } else if (dirty != null && dirty.hasDdl()) {
      recheck.soon();
    }
  }

  /** Whether it has changes that will not be read at once. */
  boolean isHeldUp() {
    return changes.size() > 0 && (awaitsRecheck() || isOpening() || !reads.isQuick(changes.size()));
  }

  boolean canStart(DatasetReads.Purpose read) {
    // A recheck needs a moment at which no read is pending.
    return isReadable()
        && !awaitsRecheck()
        && !isOpening()
        && (recheck.isPending() ? reads.isIdle() : !reads.isPending(read))
        && (read == DatasetReads.Purpose.CHANGES || mayTakeSnapshots());
  }

  /** A snapshot that began without a position could not be resumed. Some captures have none. */
  private boolean mayTakeSnapshots() {
    return changes.passedMark() >= snapshotsFromMark
        && (progress.position() != null || changes.passedMark() > 0);
  }

  void readChanges() {
    changes.readSome(readers());
  }

  /** Begins the snapshot that has been planned and saved. */
  void beginSnapshot(long estimatedRows) {
    ConnectException refusal = writer.refusalOf(layout().format().schema());
    if (refusal != null) {
      giveUpLayout(refusal);
      return;
    }
    List<Long> offsets = writer.offsets();
    Entity begin =
        new Entity.SnapshotBegin(progress.generation(), progress.partitions(), writer.source());
    announce(Action.SNAPSHOT_BEGIN, begin);
    writer.broadcast(layout().format().schema(), progress.snapshotId(), Origin.NONE);
    // A sink must not commit later cuts of the other datasets before it has seen a repair begin.
    writer.touchAll();
    progress.snapshotBegan(offsets, estimatedRows);
  }

  /** Reads the snapshot's next page, now or in the background, and tells {@code whenSent} of it. */
  void readPage(int mostRows, Consumer<DatasetReader.Page> whenSent) {
    DatasetState.Snapshot snapshot = Objects.requireNonNull(progress.running());
    reads.submit(
        DatasetReads.Purpose.SNAPSHOT,
        Integer.MAX_VALUE,
        readers(),
        (rows, most) -> {
          DatasetReader.Page page = rows.page(snapshot.after(), Math.min(most, mostRows));
          return new DatasetReads.Result(
              page.covered(), () -> publishPage(snapshot, page, whenSent));
        });
  }

  void endSnapshot() {
    announce(Action.SNAPSHOT_END, Entity.NONE);
    // Its pages were read outside any view, so a copy that applied them needs a later mark.
    writer.touchAll();
    progress.snapshotEnded();
    sender.recountIfNoneIsNamed();
  }

  /** 0 if the server cannot tell just now. */
  long estimateRows() {
    try {
      return readers().reader().estimateRows();
    } catch (ReadDeferredException locked) {
      return 0;
    }
  }

  void updateMetrics(long snapshotIntervalMs) {
    metrics.update(progress.row().state(), snapshotIntervalMs, changes.size());
  }

  private void noteReadBound() {
    String bound = readBounds.get();
    if (bound != null) {
      progress.readWithin(bound);
      writer.setReadBound(bound);
    }
  }

  private void publishPage(
      DatasetState.Snapshot of, DatasetReader.Page page, Consumer<DatasetReader.Page> whenSent) {
    // The snapshot may have been abandoned during the read.
    if (of.equals(progress.running())) {
      sender.sendPage(page.rows(), of.id());
      progress.pageSent(page.after(), page.rows().size());
      metrics.countSnapshotRows(page.rows().size());
      whenSent.accept(page);
    }
  }

  private void giveUpLayout(ConnectException cause) {
    definition.noteFailure(cause);
    requestRecheck();
  }

  private void announce(Action action, Entity entity) {
    writer.broadcast(
        new Message(layout().format().schema().location(), action, entity),
        progress.snapshotId(),
        Origin.NONE);
  }

  private DatasetServer.Resolved readers() {
    return Objects.requireNonNull(definition.readers());
  }
}
