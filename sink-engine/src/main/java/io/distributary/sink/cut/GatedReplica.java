package io.distributary.sink.cut;

import io.distributary.protocol.Message;
import io.distributary.protocol.Origin;
import io.distributary.sink.handoff.PartitionClaim;
import io.distributary.sink.state.Consistency;
import io.distributary.sink.state.Position;
import org.jspecify.annotations.Nullable;

/** What the {@link CutGate} needs of one partition's replica. */
public interface GatedReplica {
  PartitionClaim claim();

  /** Whether it is complete, so that only changes write to it. */
  boolean isLive();

  /** Whether it would still be live after this message, which names no row. */
  boolean staysLiveAfter(Message message);

  /** That of its last saved record. */
  Position position();

  /** Whether this message is the last that it has accepted. */
  boolean hasJustAccepted(Origin origin);

  /** As the store holds it. */
  @Nullable Consistency consistency();

  /** For each save from now on. */
  void setConsistency(@Nullable Consistency consistency);
}
