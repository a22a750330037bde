package io.distributary.sink.replica;

import io.distributary.base.TimeSource;
import io.distributary.sink.lifecycle.ReplicaPhase.InSnapshot;
import io.distributary.sink.lifecycle.ReplicaPhase.OfDataset;
import io.distributary.sink.lifecycle.ReplicaPhase.ServingChanges;
import io.distributary.sink.state.Position;
import io.distributary.sink.state.RebuildShare;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps a target's serving rows current while a partition is read again for its rebuild. Connect
 * gives a task one position in each partition, so the two take turns, each under a claim of its
 * own.
 */
final class RebuildTurns {
  private static final long LONGEST_TURN_MS = 5000;
  // Before these, a busy writer may not have been handed any of a new claim's records.
  private static final int FEWEST_BATCHES = 4;

  private static final class Turn {
    final long beganAtMs;
    int batches;

    Turn(long beganAtMs) {
      this.beganAtMs = beganAtMs;
    }
  }

  private final TimeSource time;
  private final Set<TopicPartition> servesNext = new HashSet<>();
  private final Map<Replica, Turn> turns = new HashMap<>();

  RebuildTurns(TimeSource time) {
    this.time = time;
  }

  /** For a replica that was just claimed. Returns where it reads from. */
  Position begin(Replica replica) {
    RebuildShare share = replica.state().share();
    if (servesNext.remove(replica.claim.partition) && share != null && canPause(replica, share)) {
      replica.enter(new ServingChanges((OfDataset) replica.phase()));
      replica.sequence.restart();
      return share.served();
    }
    return replica.checkpoint.position();
  }

  /**
   * Between two batches. The task's partitions change turns together, so that none's backlog holds
   * up another's changes.
   *
   * @param wasIdle whether the writer has waited in vain. Connect tells no sink where a log ends.
   */
  void endDue(Collection<Replica> replicas, boolean wasIdle) {
    turns.keySet().removeIf(replica -> replica.claim.hasEnded());
    long nowMs = time.nowMs();
    List<Replica> serving = new ArrayList<>();
    List<Replica> pausable = new ArrayList<>();
    boolean allServed = true;
    boolean anyFilledEnough = false;
    for (Replica replica : replicas) {
      RebuildShare share = replica.checkpoint.state().share();
      if (share == null || replica.claim.hasEnded()) {
        continue;
      }
      Turn turn = turns.computeIfAbsent(replica, any -> new Turn(nowMs));
      boolean isOver = ++turn.batches > FEWEST_BATCHES && nowMs - turn.beganAtMs >= LONGEST_TURN_MS;
      if (replica.phase() instanceof ServingChanges) {
        serving.add(replica);
        allServed &= isOver || wasIdle || share.served().timestamp() >= turn.beganAtMs;
      } else if (canPause(replica, share)) {
        pausable.add(replica);
        anyFilledEnough |= isOver;
      }
    }
    if (allServed) {
      serving.forEach(replica -> replica.claim.giveUp());
    }
    if (anyFilledEnough) {
      for (Replica replica : pausable) {
        servesNext.add(replica.claim.partition);
        replica.claim.giveUp();
      }
    }
  }

  /** A new claim would lose the search for a snapshot, or the rows that one has mentioned. */
  private static boolean canPause(Replica replica, RebuildShare share) {
    Position position = replica.checkpoint.position();
    return position.timestamp() != Position.UNKNOWN
        && !share.servedBefore(position)
        && !(replica.phase() instanceof InSnapshot in && in.snapshot().restart() != null)
        && replica.phase() instanceof OfDataset
        && !replica.routes.anyMerged();
  }
}
