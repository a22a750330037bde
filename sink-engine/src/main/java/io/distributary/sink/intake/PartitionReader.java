package io.distributary.sink.intake;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Origin;
import io.distributary.protocol.SnapshotRun;
import io.distributary.sink.handoff.Discontinuity;
import io.distributary.sink.handoff.IncomingRecord;
import io.distributary.sink.handoff.PartitionClaim;
import io.distributary.sink.handoff.RecordQueue;
import io.distributary.sink.input.InputFormat;
import io.distributary.sink.metrics.MetricsPublisher;
import io.distributary.sink.state.Position;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/** One assigned partition on the task's thread: decodes its records, and steers its consumer. */
final class PartitionReader implements AutoCloseable {

  private enum Fetching {
    /** Connect keeps a partition paused across a rebalance, so a new reader may find it so. */
    UNKNOWN,
    ON,
    PAUSED
  }

  private final TopicPartition partition;
  private final SinkTaskContext context;
  private final RecordQueue queue;
  private final Runnable withdrawMetrics;
  private final TimeSource time;
  private PartitionClaim claim;
  private @Nullable ContinuityCheck continuity;
  private @Nullable SnapshotSearch search;
  private @Nullable SnapshotRun run;
  private Fetching fetching = Fetching.UNKNOWN;
  private boolean holdsDataset;

  PartitionReader(
      PartitionClaim claim,
      SinkTaskContext context,
      RecordQueue queue,
      MetricsPublisher metrics,
      TimeSource time) {
    this.partition = claim.partition;
    this.context = context;
    this.queue = queue;
    this.time = time;
    this.claim = claim;
    this.withdrawMetrics = metrics.publish(partition, claim.metrics);

    queue.requestClaim(claim);
  }

  /** Null if the record is to be dropped: it has been applied, or it will come again. */
  @Nullable IncomingRecord read(SinkRecord record, InputFormat format, long polledAtMs) {
    if (claim.hasEnded() || (search != null && searches(search, record, format))) {
      return null;
    }
    Discontinuity precededBy =
        continuity == null
            ? null
            : continuity.admit(
                record.originalKafkaOffset(), IncomingRecord.timestampOf(record), polledAtMs);
    if (precededBy == null) {
      return null;
    }

    // Only rows have keys. The snapshot's end must be read: other partitions' sweeps wait for it.
    boolean mayPassOver = claim.skipsSnapshots && record.key() != null;
    if (run != null && mayPassOver && record.value() instanceof byte[] bytes) {
      Origin origin = run.recognise(bytes);
      if (origin != null) {
        return IncomingRecord.undecoded(claim, record, precededBy, origin);
      }
    }
    IncomingRecord incoming = IncomingRecord.decode(claim, record, precededBy, format);
    Origin origin = incoming.origin();
    holdsDataset = origin != null;
    if (origin != null && origin.isFlagged() && (run == null || !run.includes(origin))) {
      run = new SnapshotRun(origin);
    }
    return incoming;
  }

  /** Returns whether the search has used the record up. */
  private boolean searches(SnapshotSearch ongoing, SinkRecord record, InputFormat format) {
    SnapshotSearch.Outcome outcome = ongoing.read(record, format);
    if (outcome != SnapshotSearch.Outcome.SEARCHING) {
      search = null;
    }
    if (outcome == SnapshotSearch.Outcome.FINISHED) {
      Position start =
          ongoing.start() == Position.UNKNOWN
              ? Objects.requireNonNull(claim.start)
              : Position.from(ongoing.start());
      continuity = new ContinuityCheck(claim, start, time);
    }
    return outcome != SnapshotSearch.Outcome.NEEDLESS;
  }

  /** Seeks, pauses or resumes before the next poll. Returns whether it needs another call soon. */
  boolean steer(boolean queueHasRoom, long elapsedMs) {
    followClaim(elapsedMs);
    boolean wasPaused = fetching == Fetching.PAUSED;
    boolean reads = continuity != null && queueHasRoom && !claim.isFarAhead;
    if (continuity != null && reads && wasPaused) {
      continuity.recheck();
    } else if (continuity != null && reads && !holdsDataset) {
      continuity.recheckIfDue();
    }
    long offset = continuity == null ? Position.UNKNOWN : continuity.takeSeek();
    if (search != null && offset == Position.UNKNOWN) {
      offset = search.takeSeek(!reads);
    }
    if (offset != Position.UNKNOWN) {
      context.offset(partition, offset);
    }
    if (reads && fetching != Fetching.ON) {
      context.resume(partition);
    } else if (!reads && !wasPaused) {
      context.pause(partition);
    }
    fetching = reads ? Fetching.ON : Fetching.PAUSED;
    return !reads || (search != null && search.isUnderWay());
  }

  /** Starts to read once the writer holds the lease, and asks for a new claim after a lost one. */
  private void followClaim(long elapsedMs) {
    if (claim.hasEnded()) {
      continuity = null;
      search = null;
      run = null;
      if (claim.isDueForRenewal(elapsedMs)) {
        claim = claim.renewal();
        queue.requestClaim(claim);
      }
      return;
    }
    Position start = claim.start;
    if (continuity == null && start != null) {
      continuity = new ContinuityCheck(claim, start, time);
      // A replica that has read up to here has seen that no snapshot lies behind it.
      boolean startsAnew =
          start.offset() != Position.UNKNOWN && start.timestamp() == Position.UNKNOWN;
      search = claim.needsFirstSnapshot && startsAnew ? new SnapshotSearch(time) : null;
    }
  }

  long savedOffset() {
    return claim.savedOffset;
  }

  @Override
  public void close() {
    claim.revoke();
    withdrawMetrics.run();
  }
}
