package io.distributary.sink.replica;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.protocol.Key;
import io.distributary.sink.handoff.IncomingRecord;
import io.distributary.sink.handoff.PartitionClaim;
import io.distributary.sink.lifecycle.MessageSequence;
import io.distributary.sink.lifecycle.ReplicaPhase;
import io.distributary.sink.lifecycle.ReplicaPhase.InSnapshot;
import io.distributary.sink.lifecycle.ReplicaPhase.Live;
import io.distributary.sink.lifecycle.ReplicaPhase.Verifying;
import io.distributary.sink.lifecycle.ReplicaState;
import io.distributary.sink.routing.Route;
import io.distributary.sink.state.PartitionState.Written;
import io.distributary.sink.state.RebuildShare;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.Reach;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One claimed partition on the writer's thread: the one owner of its state, which here is that
 * after the last record that was accepted. The checkpoint has the one that the store holds.
 */
final class Replica {
  private static final Logger log = LoggerFactory.getLogger(Replica.class);

  // Bounds the state of a topic that names ever new targets, such as daily indices.
  private static final int MOST_TARGETS_REMEMBERED = 100;

  final PartitionClaim claim;
  final PartitionCheckpoint checkpoint;
  final MessageSequence sequence;
  final RouteTable routes = new RouteTable();

  private ReplicaState state;
  private @Nullable MentionedRows mentioned;
  private @Nullable Verification verification;
  private @Nullable PendingScan pendingScan;

  Replica(PartitionCheckpoint checkpoint) {
    this.claim = checkpoint.claim;
    this.checkpoint = checkpoint;
    this.sequence = new MessageSequence(checkpoint.position());
    this.state = checkpoint.state();
    claim.skipsSnapshots = phase() instanceof Live;
  }

  ReplicaState state() {
    return state;
  }

  /** Only for a replica that follows one. */
  Dataset dataset() {
    return Objects.requireNonNull(state.dataset());
  }

  ReplicaPhase phase() {
    return state.phase();
  }

  void enter(ReplicaPhase next) {
    if (next.equals(phase())) {
      return;
    }
    if (next.getClass() != phase().getClass()) {
      log.info("The replica of {} enters {}", claim.partition, next);
    }
    state = state.in(next);
    claim.skipsSnapshots = next instanceof Live;
    if (!(next instanceof Verifying)) {
      verification = null;
      if (!(next instanceof InSnapshot in) || in.snapshot().restart() == null) {
        mentioned = null;
      }
    }
  }

  /** Its targets must admit a dataset again whenever more is known of it. */
  void follow(@Nullable Dataset dataset) {
    if (!Objects.equals(dataset, state.dataset())) {
      // With another partition count, other partitions write the rows that the scan would judge.
      if (pendingScan != null
          && (dataset == null || dataset.partitions() != dataset().partitions())) {
        pendingScan = null;
      }
      state = state.following(dataset);
      routes.clear();
    }
  }

  boolean hasWritten(SourceLocation source) {
    return state.written().stream().anyMatch(written -> written.source().equals(source));
  }

  /** Remembers the route's target. Returns whether rows that it had written there are gone. */
  boolean noteWritingTo(Route route, String topic) {
    SourceLocation source = route.writer().source();
    Written now = new Written(source, topic, route.target().toString(), route.state().life());
    List<Written> written = new ArrayList<>(state.written());
    Written before =
        written.stream().filter(old -> old.source().equals(source)).findAny().orElse(null);
    written.remove(before);
    written.add(
        before != null && before.life().equals(now.life()) ? now.with(before.share()) : now);
    if (written.size() > MOST_TARGETS_REMEMBERED) {
      written.remove(0);
    }
    state = state.withWritten(written);
    // Other topics may have been pointed at a table that the user has renamed, rows and all.
    return before != null
        && !before.life().equals(now.life())
        && (state.dataset() != null || before.target().equals(now.target()));
  }

  void noteShare(@Nullable RebuildShare share) {
    state = state.withShare(share);
  }

  boolean hasFinishedRebuild() {
    RebuildShare share = state.share();
    return share != null
        && !(phase() instanceof ReplicaPhase.ServingChanges)
        && routes.all().stream()
            .anyMatch(route -> route.state().shapesOrDefault().since() == share.rebuild());
  }

  /** Whether rows that serve beside a rebuild have yet to get the record. */
  boolean isUnserved(IncomingRecord record) {
    RebuildShare share = state.share();
    return share != null && share.servedBefore(record.offset(), record.timestamp());
  }

  /** Where the record's writes go. */
  Reach reachOf(IncomingRecord record) {
    if (state.share() == null || phase() instanceof ReplicaPhase.ServingChanges) {
      return Reach.SERVING;
    }
    if (!isUnserved(record)) {
      return Reach.REBUILT;
    }
    // A merged target's shapes share the record of who holds each row, so they must not part.
    return phase() instanceof ReplicaPhase.AwaitingFirstSnapshot && !routes.anyMerged()
        ? Reach.SERVING
        : Reach.BOTH;
  }

  void noteFound(long driftedRows, long unsweptRows) {
    state = state.found(driftedRows, unsweptRows);
  }

  void trackRows(@Nullable Verification comparing) {
    mentioned = new MentionedRows();
    verification = comparing;
  }

  /** A row that a message names is spared by the sweep, even if the message is a bad record. */
  void mention(@Nullable String rowId) {
    if (mentioned != null && rowId != null) {
      mentioned.add(rowId);
    }
    if (pendingScan != null && rowId != null) {
      pendingScan.mentioned().add(rowId);
    }
  }

  /** The source has the row and cannot publish it, so what the target holds is no drift either. */
  void mentionWithheld(@Nullable String rowId) {
    mention(rowId);
    if (verification != null && rowId != null) {
      verification.changed(rowId);
    }
  }

  void noteSnapshotEnd(long snapshotId) {
    state = state.afterEndOf(snapshotId);
  }

  /** The timestamp tells for a partition that missed the end, or was not live when it was saved. */
  boolean hasPassed(PendingScan.SnapshotEnd end) {
    return state.endedSnapshot() >= end.snapshotId()
        || checkpoint.position().timestamp() > end.timestamp();
  }

  /** The scan takes the mentioned rows over. */
  void awaitScan(PendingScan scan) {
    pendingScan = scan;
    mentioned = null;
  }

  @Nullable PendingScan pendingScan() {
    return pendingScan;
  }

  void noteScanned(long snapshotId) {
    pendingScan = null;
    enter(phase().onSwept(snapshotId).next());
  }

  /** Whether the dataset's source sends the row to this partition, as far as is known. */
  boolean isOfThisPartition(String rowId) {
    return dataset().partitions() == 0 || partitionOf(rowId) == claim.partition.partition();
  }

  /** Only once a snapshot has given the partition count. */
  int partitionOf(String rowId) {
    return Key.partitionOf(rowId.getBytes(UTF_8), dataset().partitions());
  }

  MentionedRows mentioned() {
    return Objects.requireNonNull(mentioned);
  }

  /** Null unless the phase is Verifying. */
  @Nullable Verification verification() {
    return verification;
  }
}
