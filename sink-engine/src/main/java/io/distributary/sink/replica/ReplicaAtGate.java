package io.distributary.sink.replica;

import io.distributary.protocol.Entity;
import io.distributary.protocol.Message;
import io.distributary.protocol.Origin;
import io.distributary.sink.config.SinkConfig.SnapshotMode;
import io.distributary.sink.cut.GatedReplica;
import io.distributary.sink.handoff.PartitionClaim;
import io.distributary.sink.lifecycle.ReplicaPhase;
import io.distributary.sink.lifecycle.ReplicaPhase.Live;
import io.distributary.sink.lifecycle.ReplicaPhase.Verifying;
import io.distributary.sink.state.Consistency;
import io.distributary.sink.state.Position;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A replica as the {@link CutGate} sees it. */
record ReplicaAtGate(Replica replica, SnapshotMode snapshotMode) implements GatedReplica {
  @Override
  public PartitionClaim claim() {
    return replica.claim;
  }

  @Override
  public boolean isLive() {
    return isLive(replica.phase());
  }

  @Override
  public boolean staysLiveAfter(Message message) {
    ReplicaPhase next = replica.phase();
    if (message.entity() instanceof Entity.SnapshotBegin begin) {
      next = next.onSnapshotBegin(0, begin.generation(), 0, snapshotMode).next();
    } else if (message.entity() instanceof Entity.Heartbeat heartbeat) {
      next = next.onHeartbeat(heartbeat.generation()).next();
    }
    return isLive(next) && Objects.equals(message.identity(), replica.dataset().identity());
  }

  @Override
  public Position position() {
    return replica.checkpoint.position();
  }

  @Override
  public boolean hasJustAccepted(Origin origin) {
    return replica.sequence.epoch() == origin.epoch() && replica.sequence.seq() == origin.seq();
  }

  @Override
  public @Nullable Consistency consistency() {
    return replica.checkpoint.consistency();
  }

  @Override
  public void setConsistency(@Nullable Consistency consistency) {
    replica.checkpoint.setConsistency(consistency);
  }

  /** Mending writes a snapshot's rows, which may be newer than the last cut. */
  private boolean isLive(ReplicaPhase phase) {
    return phase instanceof Live
        || (phase instanceof Verifying && snapshotMode != SnapshotMode.REPAIR);
  }
}
