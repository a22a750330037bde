package io.distributary.simulation;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/**
 * One run, which its seed decides wholly: turns in random order with faults, then fair turns
 * without any until the copy has converged.
 */
final class Schedule {
  private static final int TURNS_WITH_FAULTS = 100;
  private static final int USUAL_TURN_MS = 20;
  private static final int LONGEST_TURN_MS = 1_000;
  private static final int LONGEST_STALL_TURNS = 40;
  private static final int CALM_ROUND_MS = 300;
  private static final int MOST_CALM_ROUNDS = 400;

  /** A copy may be right for a moment by chance, while records are still to come. */
  private static final int ROUNDS_TO_STAY_CONVERGED = 2;

  private final SplittableRandom random;
  private final Setup setup;
  private final Models models;
  private final Invariants invariants;
  private final OutsideEvents events;
  private final List<TopicPartition> partitions;
  private final List<SimulatedSource> sources = new ArrayList<>();
  private final List<SimulatedSink> sinks = new ArrayList<>();
  private final List<SimulatedTask<?>> tasks = new ArrayList<>();
  private int turnsLeft = TURNS_WITH_FAULTS;

  Schedule(long seed, Safeguard ignored, Consumer<String> trace) {
    this.random = new SplittableRandom(seed);
    this.setup = Setup.draw(random);
    trace.accept(setup.toString());
    KafkaModel kafka = new KafkaModel();
    SimulatedTime time = new SimulatedTime(kafka::deliver);
    Faults faults = new Faults(random, 20 << random.nextInt(4), this::stall, trace);
    DatabaseModel database = new DatabaseModel(setup.tables(), time);
    OutsideEvents.insertFirstRows(database, random);
    this.models =
        new Models(
            random,
            time,
            faults,
            kafka,
            database,
            new MetadataModel(ignored != Safeguard.RELEASE_EPOCH, faults, time),
            ignored,
            trace);

    Map<TopicPartition, TableModel> tablesByPartition = new LinkedHashMap<>();
    for (TableModel table : database.tables.values()) {
      String topic = setup.sourceConfig().topicOf(table.name());
      kafka.create(topic, setup.partitions());
      for (int partition = 0; partition < setup.partitions(); partition++) {
        tablesByPartition.put(new TopicPartition(topic, partition), table);
      }
    }
    this.partitions = List.copyOf(tablesByPartition.keySet());
    this.invariants = new Invariants(setup, models, tablesByPartition);
    this.events = new OutsideEvents(setup, models, partitions, invariants);
    addTasks();
  }

  /** Throws a {@link Violation} if a promise is broken. */
  void run() {
    try {
      rebalance(sources, List.copyOf(models.database().tables.values()));
      rebalance(sinks, partitions);
      while (turnsLeft > 0) {
        takeTurn();
      }
      models.trace().accept("the faults end");
      models.faults().end();
      converge();
    } finally {
      tasks.forEach(SimulatedTask::kill);
    }
  }

  private void addTasks() {
    for (int task = 0; task < 2; task++) {
      sources.add(new SimulatedSource("source task " + task, models, setup.sourceConfig()));
      sinks.add(newSink("sink task " + task, Setup.SINK));
    }
    tasks.addAll(sources);
    tasks.addAll(sinks);
    if (setup.hasSecondWriter()) {
      models.kafka().create(OutsideEvents.SECOND_WRITERS.topic(), 1);
      SimulatedSink second = newSink("the second writer", "second");
      second.announce(List.of(OutsideEvents.SECOND_WRITERS));
      tasks.add(second);
    }
  }

  private SimulatedSink newSink(String task, String connector) {
    StoreModel store = invariants.store;
    return new SimulatedSink(
        task,
        models,
        setup.sinkConfig(connector),
        () ->
            setup.versionedStore()
                ? new VersionedStoreClient(store, models)
                : new AtomicStoreClient(store, models));
  }

  private void takeTurn() {
    turnsLeft--;
    // Time passes in bursts, so that much can happen between two of a task's periodic checks.
    models
        .time()
        .advance(random.nextInt(random.nextInt(10) == 0 ? LONGEST_TURN_MS : USUAL_TURN_MS));
    int percent = random.nextInt(100);
    if (percent < 72) {
      // A task that has work takes the turn, if there is one that is not stalled.
      int first = random.nextInt(tasks.size());
      for (int i = 0; i < tasks.size(); i++) {
        if (tasks.get((first + i) % tasks.size()).step(random.nextInt(8) == 0)) {
          break;
        }
      }
    } else if (percent < 80) {
      models.kafka().deliver();
    } else if (percent < 94) {
      events.commit();
    } else if (percent < 96) {
      events.mishap();
    } else if (percent < 97) {
      events.letSecondWriterWrite();
    } else {
      rebalanceOneSide();
    }
  }

  /** Connect takes a stalled task for dead, and often gives its work to another. */
  private void stall() {
    if (random.nextBoolean()) {
      rebalanceOneSide();
    }
    events.letSecondWriterWrite();
    for (int turns = random.nextInt(LONGEST_STALL_TURNS); turns > 0 && turnsLeft > 0; turns--) {
      takeTurn();
    }
  }

  private void rebalanceOneSide() {
    if (random.nextBoolean()) {
      rebalance(sources, List.copyOf(models.database().tables.values()));
    } else {
      rebalance(sinks, partitions);
    }
  }

  private <U> void rebalance(List<? extends SimulatedTask<U>> side, List<U> units) {
    Map<Boolean, List<U>> shares =
        units.stream().collect(Collectors.partitioningBy(unit -> random.nextBoolean()));
    models.trace().accept("a rebalance: " + shares.values());
    side.get(0).announce(shares.get(false));
    side.get(1).announce(shares.get(true));
  }

  private void converge() {
    int convergedRounds = 0;
    for (int round = 0; convergedRounds < ROUNDS_TO_STAY_CONVERGED; round++) {
      if (round == MOST_CALM_ROUNDS) {
        throw new Violation(
            Violation.Kind.NOT_CONVERGED,
            "the copy has %s for %s, and is %s"
                .formatted(
                    invariants.store.rows,
                    events.expectedRows(),
                    !invariants.allAreLive()
                        ? "not live"
                        : invariants.allAreConsistent() ? "live" : "not consistent"));
      }
      models.time().advance(CALM_ROUND_MS);
      tasks.forEach(task -> task.step(true));
      models.kafka().deliver();
      convergedRounds = hasConverged() ? convergedRounds + 1 : 0;
    }
  }

  /** A target that has a second writer is never swept, so a truncated table's rows stay in it. */
  private boolean hasConverged() {
    return models.kafka().isQuiet()
        && models.metadata().owesNothing()
        && invariants.allAreLive()
        && invariants.allAreConsistent()
        && invariants.copyHas(events.expectedRows(), events.secondWriterHasJoined());
  }
}
