package io.distributary.sink.replica;

import io.distributary.protocol.BadRecordException;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.merge.HolderLookup;
import io.distributary.sink.routing.Route;
import io.distributary.sink.routing.TargetRegistry;
import io.distributary.sink.state.RowHolders;
import io.distributary.sink.state.TargetState.Grant;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.Reach;
import io.distributary.sink.store.RejectedWritesException.Rejection;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.RowScan.RowName;
import io.distributary.sink.store.RowScan.Scope;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Walks a target to find, or remove, rows that no message named.
 *
 * <p>The write that removes a page's rows compares the permit. A writer that joins the target
 * changes the target's state before it writes a row, so a page that holds such a row fails, and is
 * judged again.
 */
final class Sweep {
  private static final Logger log = LoggerFactory.getLogger(Sweep.class);
  private static final int MOST_CONTESTED_ROWS = 10_000;

  /**
   * The partition's rows that a snapshot did not mention.
   *
   * @param own those that are the dataset's to remove
   * @param withoutPermit those that may be the dataset's or another writer's
   */
  record StaleRows(long own, long withoutPermit) {
    static final StaleRows NONE = new StaleRows(0, 0);

    StaleRows plus(StaleRows more) {
      return new StaleRows(own + more.own, withoutPermit + more.withoutPermit);
    }
  }

  /** What may be removed of a page, as long as the permit holds. */
  private record Judgement(List<RowName> own, int withoutPermit, @Nullable Permit permit) {}

  private final Store store;
  private final TargetRegistry targets;
  private final WriteBatch batch;
  private final boolean keepsRows;

  Sweep(SinkConfig config, Store store, TargetRegistry targets, WriteBatch batch) {
    this.store = store;
    this.targets = targets;
    this.batch = batch;
    this.keepsRows = config.targetExisting() == SinkConfig.Existing.KEEP;
  }

  /** Scans the target once for all these partitions, which have one writer and partition count. */
  Map<PendingScan, StaleRows> findStale(List<PendingScan> scans) {
    Map<PendingScan, StaleRows> found = new LinkedHashMap<>();
    Map<Integer, PendingScan> byPartition = new HashMap<>();
    for (PendingScan scan : scans) {
      found.put(scan, StaleRows.NONE);
      byPartition.put(scan.replica().claim.partition.partition(), scan);
      // A stale row that was evicted gets no message, and no scan finds it.
      forgetDisplaced(scan.replica(), scan.route(), scan::isUnmentioned);
    }
    if (keepsRows) {
      return found;
    }
    PendingScan any = scans.get(0);
    Consumer<List<RowName>> handle =
        page ->
            unmentioned(page, any.replica(), byPartition)
                .forEach((scan, rows) -> found.merge(scan, settle(scan, rows), StaleRows::plus));
    targets.refresh(scans.stream().map(PendingScan::route).toList());
    Route route = any.route();
    boolean handedOver = route.state().grant() == Grant.HANDED_OVER;
    walk(route, handedOver ? Scope.EVERYTHING : Scope.WRITTEN_BY_DATASET, handle);
    if (any.removes()) {
      if (route.isMerged()) {
        handle.accept(contestedRows(route));
      }
      StaleRows total = found.values().stream().reduce(StaleRows.NONE, StaleRows::plus);
      if (total.own > 0) {
        store.makeVisible(route.target());
      }
      log.info(
          "Removed {} stale rows of {} from {}, and left {} that may be another writer's",
          total.own,
          scans.stream().map(scan -> scan.replica().claim.partition).toList(),
          route.target(),
          total.withoutPermit);
    }
    return found;
  }

  /**
   * Gives up each row of a merged target that the replica holds, that another table waits for, and
   * that the target lacks. Without transactions, a task that dies or stalls between a row's holder
   * and its data leaves that behind, and its successor may never get a message for the row.
   */
  void releaseMissingRows(Replica replica, Route route, List<RowHolders> contested) {
    List<Write> deletes = new ArrayList<>();
    for (RowHolders holders : contested) {
      RowName row = HolderLookup.rowOf(holders);
      if (holders.holder().equals(route.writer().label()) && replica.isOfThisPartition(row.id())) {
        deletes.add(WriteMapper.deleteOf(row, route, replica));
      }
    }
    if (!deletes.isEmpty()) {
      Set<String> present =
          store.differing(deletes).stream().map(Write::id).collect(Collectors.toSet());
      deletes.removeIf(delete -> present.contains(delete.id()));
    }
    if (!deletes.isEmpty()) {
      batch.writeUnderLease(replica.checkpoint, route, deletes, List.of());
    }
  }

  List<RowHolders> contested(Route route) {
    return new HolderLookup(store, route.state()).contested(MOST_CONTESTED_ROWS);
  }

  /** Removes every row, for a store that has no command for that. */
  void truncate(Replica replica, Route route) {
    Function<List<RowName>, Judgement> everyRow =
        rows -> {
          Permit permit = route.permitToTruncate();
          if (permit == null) {
            throw new BadRecordException(truncateRefusal(route));
          }
          return new Judgement(rows, 0, permit);
        };
    targets.refresh(List.of(route));
    walk(route, Scope.EVERYTHING, page -> remove(replica, route, page, everyRow));
  }

  /** Tells the store which of the partition's evicted rows the copy does not lack. */
  void forgetDisplaced(Replica replica, Route route, Predicate<String> isGone) {
    String target = route.state().identity();
    if (target != null) {
      store.forgetDisplaced(
          target,
          replica.dataset(),
          isGone.and(replica::isOfThisPartition),
          replica.checkpoint.leaseCheck());
    }
  }

  static String truncateRefusal(Route route) {
    return route.target()
        + " also has the rows of other tables or topics, which a truncate would remove. Delete this"
        + " table's rows there yourself and move past the record, or give each table its own target";
  }

  private static Map<PendingScan, List<RowName>> unmentioned(
      List<RowName> page, Replica partitioner, Map<Integer, PendingScan> byPartition) {
    Map<PendingScan, List<RowName>> rows = new LinkedHashMap<>();
    for (RowName row : page) {
      PendingScan scan = byPartition.get(partitioner.partitionOf(row.id()));
      if (scan != null && scan.isUnmentioned(row.id())) {
        rows.computeIfAbsent(scan, any -> new ArrayList<>()).add(row);
      }
    }
    return rows;
  }

  private StaleRows settle(PendingScan scan, List<RowName> rows) {
    Route route = scan.route();
    return scan.removes()
        ? remove(scan.replica(), route, rows, its -> judge(route, its))
        : counted(judge(route, rows));
  }

  /** A task that died may have claimed a row and not written it, so that no scan finds it. */
  private List<RowName> contestedRows(Route route) {
    return contested(route).stream().map(HolderLookup::rowOf).toList();
  }

  private void walk(Route route, Scope scope, Consumer<List<RowName>> handle) {
    try (RowScan scan = store.scan(route.target(), scope)) {
      for (List<RowName> page = scan.nextPage(); !page.isEmpty(); page = scan.nextPage()) {
        handle.accept(page);
      }
    }
  }

  private Judgement judge(Route route, List<RowName> rows) {
    if (!route.isMerged()) {
      Permit permit = route.permit();
      return permit == null
          ? new Judgement(List.of(), rows.size(), null)
          : new Judgement(rows, 0, permit);
    }
    Map<String, RowHolders> holders =
        new HolderLookup(store, route.state()).holdersOf(route.target(), rows);
    Set<String> active = route.state().activeWriters();
    String writer = route.writer().label();
    String founder = route.state().founder();
    Permit permit = route.permitAsFounder();
    List<RowName> own = new ArrayList<>();
    int withoutPermit = 0;
    for (RowName row : rows) {
      RowHolders its = holders.get(row.id());
      if (its == null ? permit != null : its.involves(writer)) {
        own.add(row);
      } else if (its == null && (writer.equals(founder) || !active.contains(founder))) {
        withoutPermit++;
      }
    }
    return new Judgement(own, withoutPermit, permit);
  }

  private StaleRows remove(
      Replica replica, Route route, List<RowName> rows, Function<List<RowName>, Judgement> judge) {
    return targets.retryIfChanged(List.of(route), () -> remove(replica, route, judge.apply(rows)));
  }

  private StaleRows remove(Replica replica, Route route, Judgement judgement) {
    if (!judgement.own.isEmpty()) {
      // Rows that serve beside a rebuild may be newer than the snapshot that lacks them.
      Reach reach = replica.state().share() == null ? Reach.SERVING : Reach.REBUILT;
      List<Write> deletes =
          judgement.own.stream()
              .map(row -> WriteMapper.deleteOf(row, route, replica).reaching(reach))
              .toList();
      List<StateChange> checks = Stream.ofNullable(judgement.permit).map(Permit::check).toList();
      List<Rejection> refused = batch.writeUnderLease(replica.checkpoint, route, deletes, checks);
      if (!refused.isEmpty()) {
        throw new ConnectException(
            "Cannot remove a stale row from " + route.target() + ": " + refused.get(0).cause());
      }
      replica.claim.metrics.swept(deletes.size());
    }
    return counted(judgement);
  }

  private static StaleRows counted(Judgement judgement) {
    return new StaleRows(judgement.own.size(), judgement.withoutPermit);
  }
}
