package io.distributary.sink.admin;

import io.distributary.base.TimeSource;
import io.distributary.sink.admin.SinkState.Displacement;
import io.distributary.sink.admin.SinkState.KeyClash;
import io.distributary.sink.lifecycle.ReplicaState;
import io.distributary.sink.merge.HolderLookup;
import io.distributary.sink.state.Consistency;
import io.distributary.sink.state.IdleReport;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.PartitionState.Written;
import io.distributary.sink.state.Position;
import io.distributary.sink.state.RebuildProgress;
import io.distributary.sink.state.RowHolders;
import io.distributary.sink.state.RowHolders.Waiting;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.state.TargetState;
import io.distributary.sink.state.TargetWriter;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.DisplacedRows;
import io.distributary.sink.store.Shapes;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** One connector's state as an operator sees and moves it, from outside its tasks. */
public final class ReplicaStates {
  private static final int CLASHES_READ = 100;

  private final Store store;
  private final String connector;
  private final TimeSource time;

  public ReplicaStates(Store store, String connector, TimeSource time) {
    this.store = store;
    this.connector = connector;
    this.time = time;
  }

  public SinkState read() {
    Map<TopicPartition, PartitionState> states = StateFormat.readPartitions(store, connector);
    Map<String, IdleReport> reports = new HashMap<>();
    store
        .readAll(StateFormat.idleReportsOf(connector))
        .forEach(
            (id, document) -> {
              IdleReport report = StateFormat.read(id, document, IdleReport.class);
              reports.put(report.token(), report);
            });
    states.replaceAll(
        (partition, saved) -> {
          IdleReport report = reports.get(saved.idleReport());
          return report == null ? saved : asReported(saved, report);
        });
    List<KeyClash> clashes = new ArrayList<>();
    Map<String, @Nullable String> identitiesByLife = new HashMap<>();
    List<TargetState> targets = targetsOf(states.values());
    for (TargetState target : targets) {
      identitiesByLife.put(target.life(), target.identity());
      if (target.merge() != null) {
        clashIn(target).ifPresent(clashes::add);
      }
    }
    return new SinkState(
        states,
        clashes,
        displacements(states, identitiesByLife),
        TargetShape.of(connector, targets, states));
  }

  /**
   * Asks the tasks to fill the target anew, and returns the rebuild's id. One that is under way
   * goes on, unless it is held back.
   */
  public long requestRebuild(TargetShape target) {
    RebuildProgress seen = target.progress();
    for (Map.Entry<String, StateDocument> found :
        store.read(StateFormat.idsOfTarget(target.name())).entrySet()) {
      TargetState state = StateFormat.read(found.getKey(), found.getValue(), TargetState.class);
      Shapes shapes = state.shapesOrDefault();
      boolean isHeldBack = seen != null && seen.heldBack() && shapes.reached(Shapes.Stage.FILLING);
      if (shapes.rebuild() != null && !isHeldBack) {
        return shapes.newestId();
      }
      if (state.canBeRebuiltBy(connector)) {
        Shapes next = shapes.rebuildingIn(shapes.newest(), time.nowMs());
        StateChange change =
            StateFormat.change(found.getKey(), found.getValue(), state.withShapes(next), time);
        try {
          store.write(List.of(), List.of(change));
          return next.newestId();
        } catch (StaleStateException e) {
          return requestRebuild(target);
        }
      }
    }
    throw new ConnectException(
        target.name() + " was just dropped, or another writer has joined it");
  }

  /** The state as the partition would have saved it, but for its offset and numbers. */
  private static PartitionState asReported(PartitionState saved, IdleReport report) {
    if (saved.savedAtMs() >= report.heardAtMs()) {
      return saved;
    }
    Consistency consistency = saved.consistency();
    Position at = saved.position();
    return ReplicaState.of(saved)
        .toStored(
            new Position(
                at.offset(),
                at.exact(),
                Math.max(at.timestamp(), report.timestamp()),
                at.epoch(),
                at.seq()),
            new PartitionState.Counts(
                saved.harmlessSkip(),
                saved.recordsApplied(),
                saved.recordsRejected(),
                report.delayMs(),
                report.heardAtMs(),
                saved.unmendedOffset(),
                consistency == null
                    ? null
                    : consistency.asOf(report.asOfMs().getOrDefault(consistency.group(), 0L)),
                saved.servedWait(),
                report.token()));
  }

  /** Other connectors' targets are left unread, so their trouble does not show as this one's. */
  private List<TargetState> targetsOf(Collection<PartitionState> partitions) {
    Set<String> ids = new TreeSet<>();
    for (PartitionState partition : partitions) {
      partition.written().forEach(written -> ids.addAll(StateFormat.idsOfTarget(written.target())));
    }
    return store.read(ids).entrySet().stream()
        .map(found -> StateFormat.read(found.getKey(), found.getValue(), TargetState.class))
        .toList();
  }

  private List<Displacement> displacements(
      Map<TopicPartition, PartitionState> states, Map<String, @Nullable String> identitiesByLife) {
    List<Displacement> found = new ArrayList<>();
    states.forEach(
        (partition, state) -> {
          Dataset dataset = state.dataset();
          // The store answers for the whole dataset, so one partition asks.
          if (dataset == null || partition.partition() != 0) {
            return;
          }
          for (Written written : state.written()) {
            String identity = identitiesByLife.get(written.life());
            DisplacedRows rows =
                identity == null ? DisplacedRows.NONE : store.displacedRows(identity, dataset);
            if (rows.count() > 0) {
              found.add(new Displacement(partition.topic(), written.target(), rows));
            }
          }
        });
    return found;
  }

  private Optional<KeyClash> clashIn(TargetState target) {
    Set<String> active = target.activeWriters();
    Predicate<Waiting> counts = waiting -> active.contains(waiting.writer());
    List<RowHolders> rows =
        new HolderLookup(store, target)
            .contested(CLASHES_READ).stream()
                .filter(row -> row.waiting().stream().anyMatch(counts))
                .toList();
    return rows.stream()
        .flatMap(
            row ->
                row.waiting().stream()
                    .filter(counts)
                    .map(
                        its ->
                            new KeyClash(
                                target.life(),
                                row.holder(),
                                its.writer(),
                                rows.size(),
                                its.sinceMs())))
        .min(Comparator.comparingLong(KeyClash::sinceMs));
  }

  /** The connectors, this one included, that keep state in the store. */
  public List<String> connectors() {
    return store.readAll(StateFormat.PARTITIONS).keySet().stream()
        .map(id -> id.substring(StateFormat.PARTITIONS.length()))
        .map(rest -> rest.replaceFirst("/" + StateFormat.TOPIC_AND_PARTITION.pattern() + "$", ""))
        .distinct()
        .sorted()
        .toList();
  }

  /**
   * Carries out a request to Connect's offsets API. A null offset resets its partition. So does an
   * empty request for all: it is the reset of a consumer group whose offsets have expired.
   */
  public void alter(Map<TopicPartition, @Nullable Long> offsets) {
    Map<TopicPartition, StateDocument> documents = StateFormat.partitionDocuments(store, connector);
    List<StateChange> changes = new ArrayList<>();
    documents.forEach(
        (partition, document) -> {
          if (offsets.isEmpty()
              || (offsets.containsKey(partition) && offsets.get(partition) == null)) {
            changes.add(new StateChange(StateFormat.id(connector, partition), document, null));
          }
        });
    boolean resetsAll = changes.size() == documents.size();
    offsets.forEach(
        (partition, offset) -> {
          if (offset != null) {
            changes.add(move(partition, documents.get(partition), offset));
          }
        });
    if (resetsAll) {
      store.readAll(StateFormat.TARGETS).forEach((id, document) -> release(id, document, changes));
    }
    store.write(List.of(), changes);
  }

  private StateChange move(TopicPartition partition, @Nullable StateDocument old, long offset) {
    Position position = Position.from(offset);
    PartitionState stored =
        old == null ? PartitionState.startingAt(position) : parse(partition, old);
    ReplicaState state = ReplicaState.of(stored);
    PartitionState moved =
        state.in(state.phase().onGap().next()).toStored(position, stored.counts());
    return StateFormat.change(StateFormat.id(connector, partition), old, moved, time);
  }

  /** The target stays its dataset's, so that a reset replica is rebuilt in place. */
  private void release(String id, StateDocument document, List<StateChange> changes) {
    TargetState state = StateFormat.read(id, document, TargetState.class);
    List<TargetWriter> feeds =
        state.feeds().stream()
            .map(feed -> feed.connector().equals(connector) ? feed.released() : feed)
            .toList();
    if (!feeds.equals(state.feeds())) {
      changes.add(StateFormat.change(id, document, state.withFeeds(feeds, state.grant()), time));
    }
  }

  private PartitionState parse(TopicPartition partition, StateDocument document) {
    return StateFormat.read(StateFormat.id(connector, partition), document, PartitionState.class);
  }
}
