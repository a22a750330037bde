package io.distributary.sink.replica;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.config.SinkConfig.SnapshotMode;
import io.distributary.sink.handoff.IncomingRecord;
import io.distributary.sink.lifecycle.ReplicaEffect;
import io.distributary.sink.lifecycle.ReplicaEffect.ApplyOnly;
import io.distributary.sink.lifecycle.ReplicaEffect.Simple;
import io.distributary.sink.lifecycle.ReplicaEffect.StopAt;
import io.distributary.sink.lifecycle.ReplicaPhase;
import io.distributary.sink.lifecycle.ReplicaPhase.AwaitingFirstSnapshot;
import io.distributary.sink.lifecycle.ReplicaPhase.New;
import io.distributary.sink.lifecycle.ReplicaPhase.Repairing;
import io.distributary.sink.lifecycle.Transition;
import io.distributary.sink.routing.Route;
import io.distributary.sink.routing.TargetRebuilds;
import io.distributary.sink.routing.TargetRegistry;
import io.distributary.sink.state.Phase;
import io.distributary.sink.state.Position;
import io.distributary.sink.state.RebuildShare;
import io.distributary.sink.state.RowHolders;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.Reach;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the effects of transitions, for all of a task's partitions. */
final class EffectRunner {
  private static final Logger log = LoggerFactory.getLogger(EffectRunner.class);

  private final Store store;
  private final TargetRegistry targets;
  private final WriteBatch batch;
  private final Collection<Replica> replicas;
  private final RouteOpener routes;
  private final RecordTranslator translator;
  private final Sweep sweep;
  private final ScanScheduler scans;
  private final RebuildTurns turns;
  private final SinkConfig.Format inputFormat;
  private final boolean mendsDrift;

  /** {@code replicas} is a live view of the task's. */
  EffectRunner(
      SinkConfig config,
      Store store,
      TargetRegistry targets,
      TargetRebuilds rebuilds,
      WriteBatch batch,
      Collection<Replica> replicas,
      TimeSource time) {
    this.store = store;
    this.targets = targets;
    this.batch = batch;
    this.replicas = replicas;
    this.routes = new RouteOpener(targets, rebuilds, batch);
    this.turns = new RebuildTurns(time);
    this.sweep = new Sweep(config, store, targets, batch);
    this.translator = new RecordTranslator(config, store, targets, routes, batch, sweep);
    this.scans = new ScanScheduler(replicas, sweep, batch, time);
    this.inputFormat = config.inputFormat();
    this.mendsDrift = config.snapshotMode() == SnapshotMode.REPAIR;
  }

  /** Takes the partition's lease, which fences whoever held it, and lets the task start reading. */
  void claim(Replica replica) {
    batch.saveAfter(replica, replica.phase().onClaim());
    try {
      openSoleTarget(replica);
    } catch (RouteOpener.Rewound e) {
      return;
    }
    Position start = turns.begin(replica);
    ReplicaPhase phase = replica.phase();
    replica.claim.needsFirstSnapshot =
        inputFormat == SinkConfig.Format.PROTOCOL
            && (phase instanceof AwaitingFirstSnapshot || phase instanceof New);
    replica.claim.start = start;
  }

  void openSoleTarget(Replica replica) {
    routes.openSoleTarget(replica);
  }

  /** Runs the effects for the record, and enters the next phase unless one of them throws. */
  void run(Transition transition, PendingRecord pending) {
    ReplicaPhase next = transition.next();
    for (int at = 0; at < transition.effects().size(); at++) {
      ReplicaEffect effect = transition.effects().get(at);
      if (effect instanceof Simple simple) {
        next = run(simple, next, pending);
      } else if (effect instanceof ApplyOnly only) {
        applyOnly(only.source(), pending);
      } else {
        flush();
        long needed = pending.replica.checkpoint.position().offset();
        throw new BrokenHistoryException(
            ((StopAt) effect).kind(), needed, pending.record().offset());
      }
    }
    pending.replica.enter(next);
  }

  /** For when the replica has entered the phase that follows a snapshot's end. */
  void snapshotEnded(Replica replica, long snapshotId) {
    replica.noteSnapshotEnd(snapshotId);
    scans.runDue(replica.claim.partition.topic());
  }

  void enqueue(PendingRecord pending) {
    if (!batch.add(pending)) {
      flush();
    }
  }

  void flush() {
    batch.flush();
  }

  /** A part of a cut is better left unwritten. */
  void flushBeforeStop() {
    if (!batch.isInCut()) {
      flush();
    }
  }

  /** Writes the batch, and does what needs its records before their memory is let go. */
  void flushAndCompare() {
    flush();
    replicas.stream().filter(replica -> !replica.claim.hasEnded()).forEach(this::compare);
  }

  void finishBatch() {
    flushAndCompare();
    scans.runDue();
  }

  /** For between two batches. */
  void takeRebuildTurns(boolean wasIdle) {
    turns.endDue(replicas, wasIdle);
  }

  /** For between two batches. It is saved at once, since no record need follow. */
  void leaveFinishedRebuilds() {
    List<Replica> finished = replicas.stream().filter(Replica::hasFinishedRebuild).toList();
    if (!finished.isEmpty()) {
      finished.forEach(replica -> replica.noteShare(null));
      batch.saveStates(finished);
    }
  }

  /** Carries out a schema before the records that come ahead of it. */
  void defineAhead(PendingRecord schema) {
    writesOf(schema);
  }

  /** {@code id} is that of the request of {@code distributary wait} that it answers, or 0. */
  void noteHeartbeat(PendingRecord heartbeat, long id) {
    Replica replica = heartbeat.replica;
    if (id > replica.checkpoint.counts().servedWait()
        && !store.writesAtomically()
        && (replica.phase().storedAs() == Phase.LIVE || replica.pendingScan() != null)) {
      flush();
      replica.routes.all().forEach(route -> store.makeVisible(route.target()));
    }
    heartbeat.servedWait = id;
    heartbeat.isHeartbeat = true;
  }

  /** For between two batches, when no write of the task is under way. */
  void releaseMissingRows() {
    Map<Target, List<RowHolders>> contested = new HashMap<>();
    for (Replica replica : replicas) {
      Dataset dataset = replica.state().dataset();
      for (Route route : replica.routes.all()) {
        if (route.isMerged()
            && dataset != null
            && dataset.partitions() > 0
            && !store.writesAtomically()) {
          sweep.releaseMissingRows(
              replica,
              route,
              contested.computeIfAbsent(route.target(), any -> sweep.contested(route)));
        }
      }
    }
  }

  private ReplicaPhase run(Simple effect, ReplicaPhase next, PendingRecord pending) {
    Replica replica = pending.replica;
    switch (effect) {
      case APPLY -> apply(pending);
      case APPLY_PROVISIONALLY -> {
        pending.provisional = pending.record().failure() == null;
        if (!pending.provisional || !namesRowOfOtherPartition(pending)) {
          apply(pending);
        }
      }
      case COMPARE -> expect(pending);
      case TRACK_ROWS -> {
        replica.trackRows(null);
        replica.noteFound(0, 0);
        pending.mendsBelow = Long.MAX_VALUE;
      }
      case CHECK_TARGET_EMPTY -> {
        Route route = routeAfterFlush(pending);
        // In a merged target, the sweep also gives up rows that were claimed and never written.
        if (lacksOwnRows(pending, route)) {
          // No sweep follows, and the snapshot puts each row that still exists.
          sweep.forgetDisplaced(replica, route, rowId -> true);
          return next.onTargetEmpty().next();
        }
      }
      case COMPLETE_TARGET -> complete(replica, routeAfterFlush(pending));
      case SWEEP -> {
        // Before a first snapshot, rows that are left are other writers' and not stale ones.
        boolean countsLeftRows = replica.phase() instanceof Repairing;
        Route route = routeAfterFlush(pending);
        scans.request(
            pending,
            route,
            true,
            stale -> {
              // Stale rows may have been in the way of a narrower key or an index.
              if (stale.own() > 0) {
                complete(replica, route);
              }
              replica.noteFound(0, countsLeftRows ? stale.withoutPermit() : 0);
            });
      }
      case START_COMPARISON -> replica.trackRows(new Verification(pending.record().offset()));
      case FINISH_COMPARISON -> finishComparison(pending);
      case REFUSE_PLAIN_RECORD ->
          throw new BadRecordException(
              "the topic holds a dataset, which only its source may write, and this record has no"
                  + " origin");
      case REFUSE_DATASET_MESSAGE ->
          throw new BadRecordException(
              "only a dataset's messages have an origin, and the topic holds other records. If it"
                  + " holds a dataset from here on, reset this connector's offsets and then move"
                  + " them to this record");
    }
    return next;
  }

  /** For a snapshot's begin, with the batch empty. A new shape starts without rows. */
  private boolean lacksOwnRows(PendingRecord begin, Route route) {
    Replica replica = begin.replica;
    RebuildShare share = replica.state().share();
    if (share == null) {
      return !route.isMerged() && store.isEmpty(route.target());
    }
    replica.noteShare(share.begunAt(begin.record().offset()));
    batch.saveStates(List.of(replica));
    return !route.isMerged() && share.beganAt() == Position.UNKNOWN;
  }

  private List<Write> writesOf(PendingRecord pending) {
    Reach reach = pending.replica.reachOf(pending.record());
    pending.replica.routes.aimAt(reach);
    List<Write> writes = translator.writesOf(pending);
    return reach == Reach.SERVING
        ? writes
        : writes.stream().map(write -> write.reaching(reach)).toList();
  }

  private void complete(Replica replica, Route route) {
    targets.runWithPermit(
        route, () -> store.complete(route.target(), WriteMapper.partitionOf(replica, route)));
  }

  private void apply(PendingRecord pending) {
    if (batch.isInCut() && pending.record().readMessages().get(0).action() == Action.SCHEMA) {
      // It has been carried out ahead of the cut.
      pending.apply(List.of());
      return;
    }
    pending.apply(writesOf(pending));
    Verification verification = pending.replica.verification();
    if (verification != null) {
      pending.writes().forEach(write -> verification.changed(write.id()));
    }
  }

  /** Such a message is not the source's, and this partition's repair would not undo it. */
  private static boolean namesRowOfOtherPartition(PendingRecord pending) {
    String rowId = pending.record().readMessages().get(0).location().rowId();
    return rowId != null && !pending.replica.isOfThisPartition(rowId);
  }

  private void applyOnly(SourceLocation source, PendingRecord pending) {
    IncomingRecord record = pending.record();
    if (!(record.failure() instanceof BadRecordException)
        && record.readMessages().stream().anyMatch(its -> source.covers(its.location()))) {
      apply(pending);
    }
  }

  private void expect(PendingRecord pending) {
    pending.provisional = true;
    Verification verification = Objects.requireNonNull(pending.replica.verification());
    for (Write write : writesOf(pending)) {
      verification.expect(write, Objects.requireNonNull(pending.route), pending.record().offset());
    }
  }

  private void compare(Replica replica) {
    Verification verification = replica.verification();
    Route route = verification == null ? null : verification.routeOfUncompared();
    if (verification == null || route == null) {
      return;
    }
    List<Write> differing = store.differing(verification.uncompared());
    verification.compared(differing);
    if (mendsDrift && !differing.isEmpty()) {
      batch.mend(replica.checkpoint, route, differing).stream()
          .findFirst()
          .ifPresent(refused -> log.warn("Cannot mend a row: {}", refused.cause()));
    }
  }

  private void finishComparison(PendingRecord pending) {
    Replica replica = pending.replica;
    Verification verification = Objects.requireNonNull(replica.verification());
    Route route = routeAfterFlush(pending);
    compare(replica);
    // A restart drops the scan, and must not drop what the comparison has found.
    replica.noteFound(
        Math.max(replica.state().drift(), verification.differing()), replica.state().unswept());
    scans.request(
        pending,
        route,
        mendsDrift,
        extra -> {
          long drift = verification.report(route, replica.claim.partition, extra.own(), mendsDrift);
          replica.noteFound(drift, Math.min(replica.state().unswept(), extra.withoutPermit()));
        });
    pending.mendsBelow = verification.beginOffset;
  }

  private Route routeAfterFlush(PendingRecord pending) {
    flush();
    return routes.routeOf(pending.record().readMessages().get(0), pending);
  }
}
