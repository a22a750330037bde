package io.distributary.sink.replica;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Location;
import io.distributary.sink.lifecycle.ReplicaEffect;
import io.distributary.sink.lifecycle.ReplicaEffect.ReadFrom;
import io.distributary.sink.lifecycle.Transition;
import io.distributary.sink.merge.MergingWriter;
import io.distributary.sink.replica.PartitionCheckpoint.Save;
import io.distributary.sink.replica.PendingRecord.Outcome;
import io.distributary.sink.routing.Route;
import io.distributary.sink.routing.TargetRegistry;
import io.distributary.sink.state.Position;
import io.distributary.sink.store.RejectedWritesException;
import io.distributary.sink.store.RejectedWritesException.Rejection;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The records that the next write will carry, from all of a task's partitions. Each brings its
 * partition's state after it, so a batch can be cut short at any record.
 *
 * <p>Whoever reads or changes a target directly flushes first, to come after the records before.
 */
final class WriteBatch {
  private final Store store;
  private final TargetRegistry targets;
  private final MergingWriter merging;
  private final BadRecords badRecords;
  private final IdleReporter idle;
  private final RedisKeyEdits redisEdits = new RedisKeyEdits();
  private List<PendingRecord> records = new ArrayList<>();
  private boolean hasWrites;
  private boolean isInCut;

  WriteBatch(
      Store store,
      TargetRegistry targets,
      BadRecords badRecords,
      IdleReporter idle,
      TimeSource time) {
    this.idle = idle;
    this.store = store;
    this.targets = targets;
    this.merging = new MergingWriter(store, time);
    this.badRecords = badRecords;
  }

  /** Returns whether more may follow: not after a record that stops the task. */
  boolean add(PendingRecord record) {
    record.noteStateAfter();
    if (!records.isEmpty() && record.absorb(records.get(records.size() - 1))) {
      records.set(records.size() - 1, record);
      return true;
    }
    records.add(record);
    hasWrites |= !record.writes().isEmpty();
    if (record.route != null && record.route.target().holds() == Location.StoreKind.REDIS) {
      for (Write write : record.writes()) {
        if (!write.overwrites()) {
          redisEdits.note(write, !store.writesAtomically());
        }
      }
    }
    return record.outcome() != Outcome.REJECTED || badRecords.areTolerated();
  }

  /** Whether the write must wait for the next batch. */
  boolean mustEndBefore(Write write) {
    return redisEdits.mustEndBefore(write);
  }

  boolean hasWrites() {
    return hasWrites;
  }

  /** Whether its records make up whole cuts, of which a bad record lets nothing be written. */
  boolean isInCut() {
    return isInCut;
  }

  void setInCut(boolean inCut) {
    isInCut = inCut;
  }

  void discard() {
    hasWrites = false;
    redisEdits.clear();
    records = new ArrayList<>();
  }

  /** Writes the records and their partitions' state, or those before a bad one and then throws. */
  void flush() {
    Flush flush = new Flush(records);
    discard();
    targets.refresh(
        flush.routes.stream().filter(route -> route.firstWriteCheck() != null).toList());
    for (boolean written = false; !written; ) {
      written = targets.retryIfChanged(flush.routes, flush::attempt);
    }
    if (flush.stop != null) {
      throw new BadRecords.Stop(flush.stop);
    }
  }

  /** The records of one flush, which a bad one among them cuts short. */
  private final class Flush {
    private List<PendingRecord> pending;
    private Set<Route> routes;
    private @Nullable PendingRecord stop;
    private int attempts;

    Flush(List<PendingRecord> pending) {
      this.pending = pending;
      this.routes = routesOf(pending);
    }

    /** Returns false if the store rejected some writes. */
    boolean attempt() {
      pending.forEach(WriteBatch.this::applyPermits);
      PendingRecord bad = badRecords.areTolerated() ? null : firstBad(pending);
      if (bad != null) {
        stop = bad;
        pending = pending.subList(0, isInCut ? 0 : pending.indexOf(bad));
        routes = routesOf(pending);
      }
      badRecords.report(pending);
      return pending.isEmpty() || write(pending, routes, attempts++ == 0);
    }
  }

  /** Enters and saves a phase that no record led to. Its only effect can be a {@link ReadFrom}. */
  void saveAfter(Replica replica, Transition transition) {
    replica.enter(transition.next());
    Position position = replica.checkpoint.position();
    for (ReplicaEffect effect : transition.effects()) {
      position = ((ReadFrom) effect).position();
      replica.sequence.restart();
    }
    save(List.of(replica.checkpoint.prepare(replica.state(), position)));
  }

  /** Saves their present states. The batch must be empty. */
  void saveStates(List<Replica> replicas) {
    save(
        replicas.stream()
            .map(its -> its.checkpoint.prepare(its.state(), its.checkpoint.position()))
            .toList());
  }

  /** The batch must be empty. */
  void save(List<Save> saves) {
    store.write(List.of(), changesOf(saves));
    noteTaken(saves);
  }

  /** As {@link #writeUnderLease}, for a snapshot's rows that the target lacks or has wrong. */
  List<Rejection> mend(PartitionCheckpoint checkpoint, Route route, List<Write> writes) {
    return targets.retryIfChanged(
        List.of(route),
        () -> {
          List<StateChange> checks = Stream.ofNullable(route.firstWriteCheck()).toList();
          return writeUnderLease(checkpoint, route, permitted(writes, route), checks);
        });
  }

  /**
   * Sends writes that no record asked for, such as a sweep's, if the checks and the partition's
   * lease hold. Returns those that the store refused; the others are applied.
   */
  List<Rejection> writeUnderLease(
      PartitionCheckpoint checkpoint, Route route, List<Write> writes, List<StateChange> checks) {
    List<Rejection> refused = new ArrayList<>();
    List<Write> left = new ArrayList<>(writes);
    IdentityHashMap<Write, Route> merged = new IdentityHashMap<>();
    noteMerged(writes, route, merged);
    while (true) {
      Save save = checkpoint.prepare(checkpoint.state(), checkpoint.position());
      List<Rejection> rejections = send(left, merged, checks, List.of(save), Set.of(route));
      if (rejections.isEmpty()) {
        return refused;
      }
      refused.addAll(rejections);
      left.removeIf(causesOf(rejections)::containsKey);
    }
  }

  /** Brings the record into line with its target's state, which may have changed since. */
  @SuppressWarnings("ReferenceEquality") // A route keeps one instance of its permit.
  private void applyPermits(PendingRecord record) {
    Route route = record.route;
    if (route == null || record.writes().isEmpty()) {
      return;
    }
    if (record.truncates) {
      targets.refresh(List.of(route));
      if (route.permitToTruncate() == null) {
        record.reject(Sweep.truncateRefusal(route));
      }
    } else if (record.writes().get(0).permit() != route.permit()) {
      record.apply(permitted(record.writes(), route));
    }
  }

  private static List<Write> permitted(List<Write> writes, Route route) {
    return writes.stream().map(write -> write.withPermit(route.permit())).toList();
  }

  private boolean write(List<PendingRecord> pending, Set<Route> routes, boolean coalesce) {
    List<Write> all = new ArrayList<>(pending.size());
    IdentityHashMap<Write, Route> merged = new IdentityHashMap<>();
    Set<StateChange> checks = new LinkedHashSet<>();
    Map<Replica, List<PendingRecord>> byPartition = new LinkedHashMap<>();
    for (PendingRecord record : pending) {
      for (int i = 0; i < record.writes().size(); i++) {
        all.add(record.writes().get(i));
      }
      byPartition.computeIfAbsent(record.replica, any -> new ArrayList<>()).add(record);
      if (record.route != null) {
        noteMerged(record.writes(), record.route, merged);
        if (record.truncates) {
          checks.add(Objects.requireNonNull(record.route.permitToTruncate()).check());
        }
      }
    }
    routes.stream().map(Route::firstWriteCheck).filter(Objects::nonNull).forEach(checks::add);
    List<Save> saves = new ArrayList<>();
    byPartition.forEach((replica, its) -> saves.add(replica.checkpoint.prepare(its, idle.token())));
    // In a merged target, one table's write does not overwrite another's.
    List<Write> sent =
        coalesce && merged.isEmpty() ? Coalescer.coalesce(all, store::hasIndependentRows) : all;
    List<Rejection> rejections = send(sent, merged, List.copyOf(checks), saves, routes);
    if (rejections.isEmpty()) {
      routes.forEach(Route::confirm);
      byPartition.keySet().forEach(idle::noteSaved);
    } else if (sent.size() == all.size()) {
      // If writes were left out, one of them may be what a rejected write needed or replaced.
      blame(pending, causesOf(rejections));
    }
    return rejections.isEmpty();
  }

  private List<Rejection> send(
      List<Write> writes,
      IdentityHashMap<Write, Route> merged,
      List<StateChange> checks,
      List<Save> saves,
      Set<Route> routes) {
    List<StateChange> changes = changesOf(saves);
    try {
      if (!merged.isEmpty()) {
        merging.write(writes, merged, checks, changes);
      } else if (!changes.isEmpty()) {
        store.write(writes, Stream.concat(checks.stream(), changes.stream()).toList());
      }
    } catch (RejectedWritesException e) {
      // The records are not to blame for a table that was dropped.
      targets.requireUnchanged(routes);
      return e.rejections();
    }
    noteTaken(saves);
    return List.of();
  }

  private void noteTaken(List<Save> saves) {
    saves.forEach(Save::succeeded);
    store.whenCommitted(() -> saves.forEach(Save::publish));
  }

  /** A record that writes anything is saved, so only heartbeats can come to no change. */
  private static List<StateChange> changesOf(List<Save> saves) {
    return saves.stream().map(save -> save.change).filter(Objects::nonNull).toList();
  }

  private static void noteMerged(
      List<Write> writes, Route route, IdentityHashMap<Write, Route> to) {
    if (route.isMerged()) {
      writes.stream().filter(write -> write.key() != null).forEach(write -> to.put(write, route));
    }
  }

  private static Set<Route> routesOf(List<PendingRecord> pending) {
    Set<Route> routes = new LinkedHashSet<>();
    Route last = null;
    for (PendingRecord record : pending) {
      if (record.route != null && record.route != last) {
        last = record.route;
        routes.add(last);
      }
    }
    return routes;
  }

  private static void blame(List<PendingRecord> pending, IdentityHashMap<Write, String> causes) {
    for (PendingRecord record : pending) {
      for (Write write : record.writes()) {
        String cause = causes.remove(write);
        if (cause != null) {
          record.reject(cause);
        }
      }
    }
    if (!causes.isEmpty()) {
      throw new IllegalStateException("The store rejected a write that it was not given");
    }
  }

  private static IdentityHashMap<Write, String> causesOf(List<Rejection> rejections) {
    IdentityHashMap<Write, String> causes = new IdentityHashMap<>();
    rejections.forEach(rejection -> causes.put(rejection.write(), rejection.cause()));
    return causes;
  }

  private static @Nullable PendingRecord firstBad(List<PendingRecord> pending) {
    return pending.stream()
        .filter(record -> record.outcome() == Outcome.REJECTED)
        .findFirst()
        .orElse(null);
  }
}
