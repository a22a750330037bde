package io.distributary.sink.replica;

import io.distributary.base.TimeSource;
import io.distributary.sink.lifecycle.ReplicaPhase.InSnapshot;
import io.distributary.sink.lifecycle.ReplicaPhase.OfDataset;
import io.distributary.sink.lifecycle.ReplicaPhase.ServingChanges;
import io.distributary.sink.state.Position;
import io.distributary.sink.state.RebuildShare;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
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
  // Connect does not tell a sink where a log ends.
  private static final long QUIET_MS = 1000;

  private final TimeSource time;
  private final Set<TopicPartition> servesNext = new HashSet<>();
  private final Map<Replica, Long> beganAtMs = new HashMap<>();

  RebuildTurns(TimeSource time) {
    this.time = time;
  }

  /** For a replica that was just claimed. Returns where it reads from. */
  Position begin(Replica replica) {
    RebuildShare share = replica.state().share();
    boolean serves = servesNext.remove(replica.claim.partition);
    if (share == null) {
      return replica.checkpoint.position();
    }
    if (serves && canPause(replica, share)) {
      beganAtMs.put(replica, time.nowMs());
      replica.enter(new ServingChanges((OfDataset) replica.phase()));
      replica.sequence.restart();
      return share.served();
    }
    return replica.checkpoint.position();
  }

  /** Between two batches. */
  void endDue(Collection<Replica> replicas) {
    beganAtMs.keySet().removeIf(replica -> replica.claim.hasEnded());
    long nowMs = time.nowMs();
    for (Replica replica : replicas) {
      RebuildShare share = replica.checkpoint.state().share();
      if (share == null || replica.claim.hasEnded()) {
        continue;
      }
      long sinceMs = beganAtMs.computeIfAbsent(replica, any -> nowMs);
      boolean isOver = nowMs - sinceMs >= LONGEST_TURN_MS;
      if (replica.phase() instanceof ServingChanges) {
        if (isOver
            || share.served().timestamp() >= sinceMs
            || nowMs - replica.checkpoint.savedAtMs() >= QUIET_MS) {
          replica.claim.giveUp();
        }
      } else if (isOver && canPause(replica, share)) {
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
