package io.distributary.sink.replica;

import io.distributary.sink.cut.CutTarget;
import io.distributary.sink.cut.HeldPart;
import io.distributary.sink.handoff.HeapEstimate;
import io.distributary.sink.handoff.IncomingRecord;
import io.distributary.sink.handoff.PartitionClaim;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Store;
import java.util.List;
import java.util.Map;

/** Applies what the {@link CutGate} lets through. */
final class CutWriter implements CutTarget {
  private final Store store;
  private final Map<PartitionClaim, Replica> replicas;
  private final RecordDispatcher dispatcher;
  private final EffectRunner effects;
  private final WriteBatch batch;
  private final long batchBytes;
  private long unflushedBytes;

  /** {@code replicas} is a live view of the task's. */
  CutWriter(
      Store store,
      Map<PartitionClaim, Replica> replicas,
      RecordDispatcher dispatcher,
      EffectRunner effects,
      WriteBatch batch,
      long batchBytes) {
    this.store = store;
    this.replicas = replicas;
    this.dispatcher = dispatcher;
    this.effects = effects;
    this.batch = batch;
    this.batchBytes = batchBytes;
  }

  @Override
  public void pass(IncomingRecord record) {
    Replica replica = replicas.get(record.claim());
    if (replica != null && !record.claim().hasEnded()) {
      dispatcher.accept(replica, record);
    }
  }

  @Override
  public void pass(HeldPart part) {
    part.drain(
        record -> {
          pass(record);
          flushIfFull(record);
        });
  }

  @Override
  public void save() {
    effects.flush();
    unflushedBytes = 0;
    List<Replica> unsaved =
        replicas.values().stream()
            .filter(its -> its.checkpoint.hasUnsavedConsistency() && !its.claim.hasEnded())
            .toList();
    if (!unsaved.isEmpty()) {
      batch.saveStates(unsaved);
    }
  }

  @Override
  public void commit(List<HeldPart> parts, boolean fitsOneWrite, Runnable whenGiven) {
    // DDL would end the transaction. A schema that changed the rows' form would have ended the
    // group.
    for (HeldPart part : parts) {
      part.schemas().forEach(schema -> dispatcher.defineAhead(replicaOf(schema), schema));
    }
    Runnable write =
        () -> {
          for (HeldPart part : parts) {
            part.drain(
                record -> {
                  dispatcher.accept(replicaOf(record), record);
                  if (!fitsOneWrite) {
                    flushIfFull(record);
                  }
                });
          }
          whenGiven.run();
          save();
        };
    batch.setInCut(true);
    try {
      if (fitsOneWrite) {
        write.run();
      } else {
        store.writeTogether(write);
      }
    } finally {
      batch.setInCut(false);
    }
  }

  /** The other partitions' share of a cut must not be written without this one's. */
  private Replica replicaOf(IncomingRecord record) {
    Replica replica = replicas.get(record.claim());
    if (replica == null || record.claim().hasEnded()) {
      throw new StaleStateException(
          record.claim().partition + " was given up in the middle of a cut");
    }
    return replica;
  }

  /** Records that come back from disk are not bounded by the queue. */
  private void flushIfFull(IncomingRecord record) {
    unflushedBytes += HeapEstimate.ofHeld(record);
    if (unflushedBytes >= batchBytes) {
      effects.flushAndCompare();
      unflushedBytes = 0;
    }
  }
}
