package io.distributary.sink.routing;

import io.distributary.base.TimeSource;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.RebuildProgress;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.state.TargetState;
import io.distributary.sink.store.Shapes;
import io.distributary.sink.store.Shapes.Stage;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps targets in the shape that the settings ask for. Each step of a rebuild is recorded in the
 * target's state and harmless to repeat, so any task takes the next one, whichever died at the
 * last.
 */
public final class TargetRebuilds {
  private static final Logger log = LoggerFactory.getLogger(TargetRebuilds.class);

  /** Spares the store a read of every target's state at every check. */
  private static final int SETTLED_ROUTES_A_CHECK = 32;

  private final Store store;
  private final TargetRegistry targets;
  private final TimeSource time;
  private final String connector;
  private final boolean keepsRows;

  /** The newest shape's id, as this task's open routes found it. */
  private final Map<Target, Long> followed = new HashMap<>();

  private long checks;

  public TargetRebuilds(Store store, TargetRegistry targets, SinkConfig config, TimeSource time) {
    this.store = store;
    this.targets = targets;
    this.time = time;
    this.connector = config.connectorName();
    this.keepsRows = config.targetExisting() == SinkConfig.Existing.KEEP;
  }

  /** For a route that was just opened, before its first write. */
  public void join(Route route) {
    String wanted = store.shape(route.target());
    if (wanted == null) {
      return;
    }
    // The store refuses tables that want one target in two shapes, and each would undo the other's.
    route.state().feeds().stream()
        .filter(feed -> feed.writesDataset() && feed.connector().equals(connector))
        .forEach(feed -> targets.targetOf(feed.source(), feed.datasetTopic()));
    // This writer's rows must not go to a shape that is about to be removed.
    finishIfWhole(route);
    while (changesInPlace(route, wanted)) {
      Shapes shapes = shapesOf(route);
      if (route.state().identity() != null) {
        store.reshapeInPlace(route.target(), shapes.serving());
      }
      replace(route, shapes, shapes.changedInPlace(wanted));
    }
    follow(route, wanted);
  }

  /**
   * Between two batches, for all the task's routes: takes the steps that have become due.
   *
   * @throws StaleStateException if a rebuild has begun, for which the partitions are claimed anew
   */
  public void advance(Collection<Route> open) {
    List<Route> shaped = open.stream().filter(its -> store.shape(its.target()) != null).toList();
    targets.refresh(dueForRefresh(shaped));
    Map<Target, Route> byTarget = new LinkedHashMap<>();
    shaped.forEach(route -> byTarget.putIfAbsent(route.target(), route));
    followed.keySet().retainAll(byTarget.keySet());
    Map<TopicPartition, PartitionState> partitions = null;
    for (Route route : byTarget.values()) {
      follow(route, Objects.requireNonNull(store.shape(route.target())));
      TargetState judged = route.state();
      if (shapesOf(route).reached(Stage.FILLING) && mayRebuild(route)) {
        partitions = partitions == null ? StateFormat.readPartitions(store, connector) : partitions;
        if (RebuildProgress.of(judged, partitions).isWhole()) {
          TargetState whole = judged.withShapes(judged.shapesOrDefault().at(Stage.WHOLE));
          targets.change(route, state -> state.equals(judged) ? whole : state);
        }
      }
      finishIfWhole(route);
    }
  }

  /**
   * Those in a rebuild, and the others in turns: all that these can learn is that one has begun.
   */
  private List<Route> dueForRefresh(List<Route> routes) {
    int turns = routes.size() / SETTLED_ROUTES_A_CHECK + 1;
    long turn = checks++ % turns;
    return IntStream.range(0, routes.size())
        .filter(at -> at % turns == turn || shapesOf(routes.get(at)).rebuild() != null)
        .mapToObj(routes::get)
        .toList();
  }

  /** For when the task has dropped its routes. */
  public void forgetAll() {
    followed.clear();
  }

  /** Whether the target is still to be created, or is due for a rebuild that it may not have. */
  private boolean changesInPlace(Route route, String wanted) {
    Shapes shapes = shapesOf(route);
    return (shapes.rebuild() != null || !wanted.equals(shapes.serving()))
        && !shapes.reached(Stage.WHOLE)
        && (route.state().identity() == null || !mayRebuild(route));
  }

  private void follow(Route route, String wanted) {
    Target target = route.target();
    Shapes shapes = shapesOf(route);
    // Two tables of a merged target may disagree on a column for good.
    boolean outgrown =
        !route.isMerged()
            && followed.getOrDefault(target, -1L) == shapes.newestId()
            && store.needsRebuild(target);
    if (mayRebuild(route)
        && !shapes.reached(Stage.WHOLE)
        && (outgrown || !wanted.equals(shapes.newest()))) {
      replace(route, shapes, shapes.rebuildingIn(wanted, time.nowMs()));
    }
    while (!use(route, wanted)) {
      shapes = shapesOf(route);
      replace(
          route,
          shapes,
          mayRebuild(route)
              ? shapes.rebuildingIn(shapes.newest(), time.nowMs())
              : shapes.changedInPlace(shapes.serving()));
    }
  }

  /** Returns false if the rebuild's rows are lost. */
  private boolean use(Route route, String wanted) {
    Target target = route.target();
    while (shapesOf(route).reached(Stage.REQUESTED)) {
      Shapes requested = shapesOf(route);
      log.info("Rebuilding {}", target);
      store.beginRebuild(target, requested);
      replace(route, requested, requested.at(Stage.FILLING));
    }
    Shapes shapes = shapesOf(route);
    // The writes that wait, and the task's other partitions, are meant for the earlier shapes.
    if (followed.computeIfAbsent(target, any -> shapes.newestId()) != shapes.newestId()) {
      throw new StaleStateException(target + " is getting another shape");
    }
    // Connectors that share a target each write in their own shape.
    return store.useShapes(
        target, shapes.rebuild() == null ? shapes.changedInPlace(wanted) : shapes);
  }

  private void finishIfWhole(Route route) {
    boolean finished =
        targets.retryIfChanged(
            List.of(route),
            () ->
                shapesOf(route).reached(Stage.WHOLE)
                    && store.useShapes(route.target(), shapesOf(route))
                    && store.finishRebuild(route.target(), shapesOf(route), route.asSeen()));
    if (finished) {
      log.info("{} is rebuilt", route.target());
      replace(route, shapesOf(route), shapesOf(route).finished());
    }
  }

  /** Does nothing if another task has taken a step since. */
  private void replace(Route route, Shapes expected, Shapes next) {
    if (!next.equals(expected)) {
      targets.change(
          route,
          state -> state.shapesOrDefault().equals(expected) ? state.withShapes(next) : state);
    }
  }

  private boolean mayRebuild(Route route) {
    return !keepsRows && route.state().canBeRebuiltBy(connector);
  }

  private static Shapes shapesOf(Route route) {
    return route.state().shapesOrDefault();
  }
}
