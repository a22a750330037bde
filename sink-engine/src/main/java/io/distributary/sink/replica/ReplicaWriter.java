package io.distributary.sink.replica;

import io.distributary.base.Backoff;
import io.distributary.base.TimeSource;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.cut.CutGate;
import io.distributary.sink.handoff.PartitionClaim;
import io.distributary.sink.handoff.RecordQueue;
import io.distributary.sink.input.InputFormat;
import io.distributary.sink.input.InputFormats;
import io.distributary.sink.input.KnownColumns;
import io.distributary.sink.metrics.OutageTimer;
import io.distributary.sink.routing.Route;
import io.distributary.sink.routing.TargetRebuilds;
import io.distributary.sink.routing.TargetRegistry;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Store;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does all of a task's talking to its store, on one thread, while Connect's decodes the next batch.
 * Whenever what it knows turns out stale, it drops all that it holds in memory and lets the task
 * claim its partitions again: the store's state is the only truth.
 */
public final class ReplicaWriter implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ReplicaWriter.class);

  /** How soon an idle sink notices a wipe. */
  public static final long CHECK_INTERVAL_MS = 2000;

  // A rebuild's turns and steps wait for these. It is longer than a fetch waits for records.
  private static final long REBUILD_CHECK_INTERVAL_MS = 750;
  // A wipe of the store shows in any one, and a write checks its own.
  private static final int LEASES_A_CHECK = 32;

  // Undisturbed for this long, a task is taken to be the only one that wants its partitions.
  private static final long CALM_AFTER_MS = 5000;

  private final SinkConfig config;
  private final TimeSource time;
  private final Store store;
  private final KnownColumns columns;
  private final TargetRegistry targets;
  private final TargetRebuilds rebuilds;
  private final WriteBatch batch;
  private final IdleReporter idle;
  private final EffectRunner effects;
  private final CutGate gate;
  private final Backoff takeover;
  private final Map<PartitionClaim, Replica> replicas = new LinkedHashMap<>();
  private long checkIntervalMs = CHECK_INTERVAL_MS;
  private long nextCheckMs;
  private long calmFromMs;

  public ReplicaWriter(
      SinkConfig config,
      Store direct,
      OutageTimer outages,
      KnownColumns columns,
      @Nullable ErrantRecordReporter reporter,
      TimeSource time) {
    this.config = config;
    this.time = time;
    this.store = new RetryingStore(direct, outages, time);
    this.columns = columns;
    this.targets = new TargetRegistry(store, config, time);
    this.rebuilds = new TargetRebuilds(store, targets, config, time);
    BadRecords badRecords = new BadRecords(config.toleratesBadRecords(), reporter);
    this.idle = new IdleReporter(store, replicas.values(), config.connectorName(), time);
    this.batch = new WriteBatch(store, targets, badRecords, idle, time);
    this.effects =
        new EffectRunner(config, store, targets, rebuilds, batch, replicas.values(), time);
    InputFormat format = InputFormats.of(config, columns.filledFrom(targets::columnsOf));
    RecordDispatcher dispatcher =
        new RecordDispatcher(config, format, effects, new PartitionCountFence(store, batch, time));
    long batchBytes = config.batchMaxBytes();
    CutWriter cuts = new CutWriter(store, replicas, dispatcher, effects, batch, batchBytes);
    this.gate = new CutGate(cuts, store::writesAtomically, format, batchBytes, time);
    this.takeover = Backoff.forTakeover(time);
    this.nextCheckMs = time.elapsedMs();
    this.calmFromMs = time.elapsedMs();
  }

  /** Claims the delivery's partitions and writes its records. What it throws is fatal. */
  public void write(RecordQueue.Delivery delivery) {
    try {
      serve(delivery);
    } catch (StaleStateException e) {
      startAfresh(delivery.claims(), e);
    }
  }

  /** The longest that its thread should wait for a delivery. */
  public long checkIntervalMs() {
    return checkIntervalMs;
  }

  /** For the writer's thread, once it writes no more. */
  public void releaseFiles() {
    gate.close();
  }

  /** May come from another thread, to break off a write. */
  @Override
  public void close() {
    store.close();
  }

  private void serve(RecordQueue.Delivery delivery) {
    replicas.keySet().removeIf(PartitionClaim::hasEnded);
    delivery.claims().forEach(this::claim);
    gate.accept(delivery.records());
    effects.finishBatch();
    effects.takeRebuildTurns(delivery.claims().isEmpty() && delivery.records().isEmpty());
    gate.regroup();
    replicas.keySet().removeIf(PartitionClaim::hasEnded);
    if (time.elapsedMs() >= nextCheckMs) {
      requireNothingWiped();
      idle.report(batch::save);
      rebuilds.advance(routes());
      effects.leaveFinishedRebuilds();
      effects.releaseMissingRows();
      columns.refreshIfDue(targets::columnsOf);
      targets.forgetAllBut(routes());
      boolean isRebuilding =
          replicas.values().stream().anyMatch(its -> its.state().share() != null);
      checkIntervalMs = isRebuilding ? REBUILD_CHECK_INTERVAL_MS : CHECK_INTERVAL_MS;
      nextCheckMs = time.elapsedMs() + checkIntervalMs;
    } else if (!delivery.records().isEmpty()) {
      targets.noteCreated(routes());
    }
  }

  private void claim(PartitionClaim claim) {
    PartitionCheckpoint checkpoint = new PartitionCheckpoint(claim, store, config, time);
    // The read may have waited out an outage, during which the partition moved.
    if (!claim.hasEnded()) {
      Replica replica = new Replica(checkpoint);
      replicas.put(claim, replica);
      effects.claim(replica);
      gate.add(new ReplicaAtGate(replica, config.snapshotMode()));
    }
  }

  private void requireNothingWiped() {
    long dueMs = time.elapsedMs() - CHECK_INTERVAL_MS;
    PartitionCheckpoint.requireHeld(
        store,
        replicas.values().stream()
            .map(replica -> replica.checkpoint)
            .filter(checkpoint -> checkpoint.confirmedAtMs() <= dueMs)
            .sorted(Comparator.comparingLong(PartitionCheckpoint::confirmedAtMs))
            .limit(LEASES_A_CHECK)
            .toList());
    targets.requireUnchanged(routes());
  }

  private List<Route> routes() {
    return replicas.values().stream().flatMap(replica -> replica.routes.all().stream()).toList();
  }

  private void startAfresh(List<PartitionClaim> unclaimed, StaleStateException why) {
    if (time.elapsedMs() > calmFromMs) {
      takeover.reset();
    }
    long delayMs = takeover.nextDelayMs();
    calmFromMs = time.elapsedMs() + delayMs + CALM_AFTER_MS;
    log.warn("Reading the replica's state again in {} ms: {}", delayMs, why.getMessage());
    batch.discard();
    gate.close();
    // Partitions that are claimed at one time stay in one group.
    long renewalMs = time.elapsedMs() + delayMs;
    replicas.keySet().forEach(claim -> claim.giveUpUntil(renewalMs));
    unclaimed.forEach(claim -> claim.giveUpUntil(renewalMs));
    replicas.clear();
    targets.forgetAllBut(List.of());
    rebuilds.forgetAll();
  }
}
