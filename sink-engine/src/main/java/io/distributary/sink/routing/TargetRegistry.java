package io.distributary.sink.routing;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.base.Globs;
import io.distributary.base.SettingException;
import io.distributary.base.TimeSource;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.config.TargetFormat;
import io.distributary.sink.lifecycle.ReplicaState;
import io.distributary.sink.routing.Route.SeenState;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.state.TargetState;
import io.distributary.sink.state.TargetState.Merge;
import io.distributary.sink.state.TargetWriter;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.DatasetPartition;
import io.distributary.sink.store.RowAddressing;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.TargetColumns;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Names targets, and keeps their state in the store, where all tasks and connectors share it. */
public final class TargetRegistry {
  private final Store store;
  private final TimeSource time;
  private final String connector;
  private final boolean readsChangeEvents;
  private final TargetFormat format;
  private final Globs allowed;
  private final OwnershipRules ownership;
  private final RowAddressing addressing;
  private final RowShapes rowShapes;
  private final SupersededTargets superseded;

  /** The life in which this task's routes found each target that mirrors a table. */
  private final Map<Target, String> lives = new HashMap<>();

  public TargetRegistry(Store store, SinkConfig config, TimeSource time) {
    this.store = store;
    this.time = time;
    this.connector = config.connectorName();
    this.readsChangeEvents = config.inputFormat() == SinkConfig.Format.DEBEZIUM;
    this.format = config.targetFormat();
    this.allowed = config.targetAllow();
    this.ownership = new OwnershipRules(config);
    this.addressing = config.addressing();
    this.rowShapes = new RowShapes(store, config, time);
    this.superseded = new SupersededTargets(store, config, this::targetOf, time);
  }

  /** Comes before {@link #open}. Returns whether the partition must start over. */
  public boolean removeSuperseded(SourceLocation source, String topic, ReplicaState partition) {
    return superseded.remove(source, topic, partition);
  }

  /**
   * Finds the source's target and joins those who write to it.
   *
   * @param topic the topic's name, after any transform
   */
  public Route open(
      SourceLocation source, String topic, TopicPartition partition, @Nullable Dataset dataset) {
    Target target = targetOf(source, topic);
    if (dataset != null) {
      store.admit(target, dataset);
    }
    TargetWriter writer =
        new TargetWriter(
            connector,
            dataset == null ? "" : topic,
            source,
            format.name(source.db(), source.table(), topic),
            dataset == null ? null : dataset.identity(),
            readsChangeEvents ? partition.topic() : null);
    rowShapes.adopt(writer, target);
    SeenState joined =
        update(
            target,
            stored -> {
              String identity = store.identify(List.of(target)).get(target);
              return ownership.join(writer, target, stored, identity, () -> store.isEmpty(target));
            });
    Route route = new Route(writer, target, joined);
    String life = route.state().life();
    // The store now expects the new target, and would let the task's older routes write to it.
    if (writer.mirrorsTable() && !lives.computeIfAbsent(target, any -> life).equals(life)) {
      throw replaced(route);
    }
    Merge merge = route.state().merge();
    if (merge != null && !merge.announced()) {
      new StateUpdates(store, time)
          .fenceWriters(
              route.state().feeds().stream().map(TargetWriter::connector).distinct().toList(),
              target);
      change(
          route,
          state ->
              merge.equals(state.merge())
                  ? state.withMerge(state.founder(), new Merge(merge.id(), true))
                  : state);
    }
    return route;
  }

  /** The source's target, without joining those who write to it. */
  public Target targetOf(SourceLocation source, String topic) {
    Target target = resolve(source, topic);
    if (!target.name().isEmpty() && !allows(target.name()) && !allows(target.toString())) {
      throw new BadRecordException(quote(target.toString()) + " is not in target.allow");
    }
    return target;
  }

  private Target resolve(SourceLocation source, String topic) {
    String name = format.name(source.db(), source.table(), topic);
    return store.resolve(
        source.location(), addressing.targetName(source.location(), name, topic), topic);
  }

  /** Whether any sink has joined the target. */
  public boolean hasState(Target target) {
    return store.read(StateFormat.id(target)) != null;
  }

  /** Between two batches. It bounds the memory of a task whose topics name ever new targets. */
  public void forgetAllBut(Collection<Route> open) {
    Set<Target> inUse = open.stream().map(Route::target).collect(Collectors.toSet());
    lives.keySet().retainAll(inUse);
    store.forgetTargetsExcept(inUse);
  }

  /** Asks the store about a table's target, without joining those who write to it. */
  public TargetColumns columnsOf(Location.MySql table, String topic) {
    return store.columns(resolve(SourceLocation.of(table), topic));
  }

  /** Redis keys that are written as given have no target name for {@code target.allow} to judge. */
  public void requireAllowed(Route route, @Nullable String rowId) {
    if (rowId != null && route.target().name().isEmpty() && !allows(rowId)) {
      throw new BadRecordException("the Redis key is not in target.allow");
    }
  }

  private boolean allows(String name) {
    return allowed.isEmpty() || allowed.matches(name);
  }

  public void define(Route route, Entity schema, @Nullable DatasetPartition partition) {
    // A schema would bring a dropped target back unnoticed.
    requireUnchanged(List.of(route));
    if (partition == null) {
      store.define(route.target(), schema, null);
    } else {
      store.follow(route.target(), schema, partition, route.reach());
    }
    // Before the state is read again: it may name a table that came and went meanwhile.
    noteCreated(List.of(route));
    if (schema instanceof Entity.TableSchema table && !table.key().equals(route.state().key())) {
      change(route, state -> state.withKey(table.key()));
    }
    route.defined(schema);
  }

  /**
   * Reads the targets' states again, and returns whether one has changed.
   *
   * @throws StaleStateException if a target has been dropped or replaced
   */
  public boolean refresh(Collection<Route> routes) {
    if (routes.isEmpty()) {
      return false;
    }
    Map<String, StateDocument> documents =
        store.read(
            routes.stream().map(route -> StateFormat.id(route.target())).distinct().toList());
    boolean changed = false;
    for (Route route : routes) {
      String id = StateFormat.id(route.target());
      StateDocument document = documents.get(id);
      if (document == null) {
        throw replaced(route);
      }
      if (!document.equals(route.document())) {
        TargetState state = StateFormat.read(id, document, TargetState.class);
        route.see(new SeenState(sameLife(route, state), document));
        changed = true;
      }
    }
    return changed;
  }

  /**
   * Repeats a write whose comparison failed because one of these targets' states has changed. The
   * attempt must work its permits and merges out anew each time.
   */
  public <T> T retryIfChanged(Collection<Route> routes, Supplier<T> attempt) {
    while (true) {
      try {
        return attempt.get();
      } catch (StaleStateException e) {
        if (!refresh(routes)) {
          throw e;
        }
      }
    }
  }

  /** As {@link #retryIfChanged}, for a call that compares the route's permit. */
  public void runWithPermit(Route route, Runnable attempt) {
    retryIfChanged(
        List.of(route),
        () -> {
          attempt.run();
          return true;
        });
  }

  /** Records the identity of targets that did not exist when their routes were opened. */
  public void noteCreated(Collection<Route> routes) {
    requireUnchanged(routes.stream().filter(route -> route.state().identity() == null).toList());
  }

  /** Throws {@link StaleStateException} if one of the targets has been dropped or replaced. */
  public void requireUnchanged(Collection<Route> routes) {
    if (routes.isEmpty()) {
      return;
    }
    Map<Target, String> identities =
        store.identify(routes.stream().map(Route::target).distinct().toList());
    for (Route route : routes) {
      String identity = identities.get(route.target());
      if (route.state().identity() == null && identity != null) {
        change(route, state -> state.identity() == null ? state.withIdentity(identity) : state);
      }
      if (!Objects.equals(route.state().identity(), identity)) {
        throw replaced(route);
      }
    }
  }

  void change(Route route, UnaryOperator<TargetState> change) {
    route.see(update(route.target(), stored -> change.apply(sameLife(route, stored))));
  }

  private static TargetState sameLife(Route route, @Nullable TargetState stored) {
    if (stored == null || !stored.life().equals(route.state().life())) {
      throw replaced(route);
    }
    return stored;
  }

  private static StaleStateException replaced(Route route) {
    return new StaleStateException(route.target() + " was dropped or replaced");
  }

  private SeenState update(Target target, Function<@Nullable TargetState, TargetState> change) {
    String id = StateFormat.id(target);
    StateDocument document = store.read(id);
    while (true) {
      TargetState stored =
          document == null ? null : StateFormat.read(id, document, TargetState.class);
      try {
        TargetState state = change.apply(stored);
        if (!state.equals(stored)) {
          StateChange replacing = StateFormat.change(id, document, state, time);
          store.write(List.of(), List.of(replacing));
          document = replacing.replacement();
        }
        return new SeenState(state, Objects.requireNonNull(document));
      } catch (StaleStateException | SettingException e) {
        // A refusal too may rest on old news: the rows of a task that has claimed since.
        document = changedSince(id, document, e);
      }
    }
  }

  /** The document as it is now. If it is the same, another attempt would fail alike. */
  private @Nullable StateDocument changedSince(
      String id, @Nullable StateDocument before, RuntimeException failure) {
    StateDocument now = store.read(id);
    if (Objects.equals(now, before)) {
      throw failure;
    }
    return now;
  }
}
