package io.distributary.sink.replica;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Entity;
import io.distributary.sink.lifecycle.ReplicaState;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Keeps a dataset's partitions on one partition count. With another count keys move, so a partition
 * that is behind could overwrite or sweep a row that its new partition has written already.
 *
 * <p>Before a replica applies a snapshot, it saves the snapshot's count and then reads its topic's
 * other partitions, so of two that disagree at least one sees the other. The earlier generation's
 * gives way: until a snapshot of the later count, it applies only the rows that stay its own.
 */
final class PartitionCountFence {
  private final Store store;
  private final WriteBatch batch;
  private final TimeSource time;

  PartitionCountFence(Store store, WriteBatch batch, TimeSource time) {
    this.store = store;
    this.batch = batch;
    this.time = time;
  }

  /** Returns false if the snapshot's count is outdated, so that it must be passed over. */
  boolean admit(Replica replica, Entity.SnapshotBegin begin) {
    Dataset before = replica.dataset();
    boolean changes = before.partitions() != begin.partitions();
    if (changes && begin.generation() < before.partitionsSince()) {
      return false;
    }
    replica.follow(before.withSource(begin.partitions(), begin.server()));
    if (changes && before.partitions() > 0) {
      replica.follow(replica.dataset().withPartitions(begin.partitions(), begin.generation()));
    }
    batch.flush();
    if (changes) {
      batch.saveStates(List.of(replica));
    }
    while (true) {
      try {
        return agreeWithOthers(replica, begin);
      } catch (StaleStateException anotherHasSaved) {
        PartitionCheckpoint.requireHeld(store, List.of(replica.checkpoint));
      }
    }
  }

  private boolean agreeWithOthers(Replica replica, Entity.SnapshotBegin begin) {
    List<StateChange> fences = new ArrayList<>();
    for (Map.Entry<String, StateDocument> other : replica.checkpoint.readTopic(store).entrySet()) {
      PartitionState state =
          StateFormat.read(other.getKey(), other.getValue(), PartitionState.class);
      Dataset its = state.dataset();
      if (its == null || its.partitions() == 0 || its.partitions() == begin.partitions()) {
        continue;
      }
      long generation = Math.max(its.partitionsSince(), state.generation());
      if (generation > begin.generation()) {
        replica.follow(replica.dataset().withPartitions(its.partitions(), generation));
        return false;
      }
      ReplicaState behind = ReplicaState.of(state);
      PartitionState fenced =
          behind
              .in(behind.phase().onGap().next())
              .following(its.withPartitions(begin.partitions(), begin.generation()))
              .toStored(state.position(), state.counts());
      fences.add(StateFormat.change(other.getKey(), other.getValue(), fenced, time));
    }
    if (!fences.isEmpty()) {
      store.write(List.of(), fences);
    }
    return true;
  }
}
