package io.distributary.faults;

import io.distributary.sandbox.Io;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/**
 * Injects faults at random intervals. A fault does not wait for the connectors to recover from the
 * last one, only for the parts that it needs, so faults on different parts overlap.
 */
final class FaultScheduler {
  private static final int LONGEST_GAP_MS = 1400;

  private final SeedPipeline pipeline;
  private final Random random;
  private final Consumer<String> progress;
  private final Map<Component, FutureTask<?>> latestOn = new EnumMap<>(Component.class);
  private final Set<String> doubted = new HashSet<>();
  private final List<FaultKind> injected = new CopyOnWriteArrayList<>();

  FaultScheduler(SeedPipeline pipeline, Random random, Consumer<String> progress) {
    this.pipeline = pipeline;
    this.random = random;
    this.progress = progress;
  }

  /** Returns, or throws, only when all faults are over. */
  void injectAll(List<FaultKind> kinds) {
    List<FutureTask<?>> strikes = new ArrayList<>();
    for (FaultKind kind : kinds) {
      Fault fault = draw(kind);
      Io.run(() -> Thread.sleep(random.nextInt(LONGEST_GAP_MS)));
      doubted.addAll(fault.doubts());
      List<FutureTask<?>> earlier = new ArrayList<>();
      FutureTask<?> strike =
          new FutureTask<>(() -> Io.run(() -> strike(kind, fault, earlier)), true);
      fault
          .needs()
          .forEach(part -> Optional.ofNullable(latestOn.put(part, strike)).ifPresent(earlier::add));
      strikes.add(strike);
      new Thread(strike, "fault").start();
    }
    RuntimeException failure = null;
    for (FutureTask<?> strike : strikes) {
      try {
        Io.run(strike::get);
      } catch (RuntimeException e) {
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** The faults that have been carried out to their end. */
  List<FaultKind> injected() {
    return List.copyOf(injected);
  }

  /** The datasets for which some fault was a reason to take a snapshot. */
  Set<String> doubted() {
    return Set.copyOf(doubted);
  }

  private Fault draw(FaultKind kind) {
    TableFaults tables = new TableFaults(pipeline, random);
    OutageFaults outages = new OutageFaults(pipeline, random);
    DataLossFaults losses = new DataLossFaults(pipeline, random);
    return switch (kind) {
      case KILL_WORKER -> outages.killWorker();
      case FREEZE_WORKER -> outages.freezeWorker();
      case KILL_BROKER -> outages.kill(Component.BROKER);
      case KILL_SOURCE -> outages.kill(Component.SOURCE);
      case KILL_MYSQL -> outages.kill(Component.MYSQL);
      case KILL_REDIS -> outages.kill(Component.REDIS);
      case KILL_ES -> outages.kill(Component.ES);
      case CUT_CONNECTIONS -> outages.cutConnections();
      case LOSE_REPLY -> outages.loseReply();
      case DROP_HISTORY -> losses.dropHistory();
      case DELETE_TOPIC -> losses.deleteTopic();
      case PURGE_BINLOG -> losses.purgeBinlog();
      case DDL -> tables.ddl();
      case HARMLESS_DDL -> tables.harmlessDdl();
      case LOCK_TABLE -> tables.lock();
      case FAILOVER -> outages.failOver();
      case LOSSY_FAILOVER -> losses.failOver();
      case WIPE_COPY -> losses.wipeCopy();
    };
  }

  private void strike(FaultKind kind, Fault fault, List<FutureTask<?>> earlier) throws Exception {
    for (FutureTask<?> onTheSameParts : earlier) {
      onTheSameParts.get();
    }
    progress.accept(fault.description());
    fault.strike().run();
    injected.add(kind);
  }
}
