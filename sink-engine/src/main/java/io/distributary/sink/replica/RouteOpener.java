package io.distributary.sink.replica;

import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.sink.routing.Route;
import io.distributary.sink.routing.TargetRebuilds;
import io.distributary.sink.routing.TargetRegistry;
import io.distributary.sink.state.PartitionState.Written;
import io.distributary.sink.state.Position;
import io.distributary.sink.state.RebuildShare;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.store.Shapes;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds where a partition's records go, and notices a wipe when it opens the way there. */
final class RouteOpener {
  private static final Logger log = LoggerFactory.getLogger(RouteOpener.class);

  /** The partition's claim has ended, so that it is read again from an earlier record. */
  static final class Rewound extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final TargetRegistry targets;
  private final TargetRebuilds rebuilds;
  private final WriteBatch batch;

  RouteOpener(TargetRegistry targets, TargetRebuilds rebuilds, WriteBatch batch) {
    this.rebuilds = rebuilds;
    this.targets = targets;
    this.batch = batch;
  }

  /**
   * Opens the partition's target without a record, so that an idle sink notices a wipe. Of several
   * targets, a user may drop one that is done with, so those wait for a record.
   */
  void openSoleTarget(Replica replica) {
    try {
      List<Written> written = replica.state().written();
      if (written.size() == 1 || (written.size() > 1 && replica.state().dataset() != null)) {
        Written sole = written.get(written.size() - 1);
        routeTo(replica, sole.source().location(), sole.topic());
      }
    } catch (BadRecordException noLongerAllowed) {
      log.debug("The records will be refused one by one: {}", noLongerAllowed.getMessage());
    }
  }

  Route routeOf(Message message, PendingRecord pending) {
    Route route = routeTo(pending.replica, message.location(), pending.record().topic());
    pending.route = route;
    return route;
  }

  /** Joins the location's target if this is its first record, and finds out if it was wiped. */
  private Route routeTo(Replica replica, Location location, String topic) {
    Route route = replica.routes.find(location, topic);
    if (route != null) {
      return route;
    }
    SourceLocation source = SourceLocation.of(location);
    TopicPartition partition = replica.claim.partition;
    boolean superseded = targets.removeSuperseded(source, topic, replica.state());
    route = targets.open(source, topic, partition, replica.state().dataset());
    rebuilds.join(route);
    boolean hasWritten = replica.hasWritten(source);
    if (replica.noteWritingTo(route, topic) || superseded) {
      log.warn("{} was wiped or is new; rebuilding it from {}", route.target(), partition);
      batch.flush();
      noteShare(replica, route, false);
      throw rewind(replica, source);
    }
    if (missesShape(replica, route)) {
      batch.flush();
      noteShare(replica, route, hasWritten);
      throw rewind(replica, source);
    }
    replica.routes.add(topic, route);
    return route;
  }

  /** Whether a rebuild has begun, or the one that the partition was filling is given up. */
  private static boolean missesShape(Replica replica, Route route) {
    Shapes shapes = route.state().shapesOrDefault();
    RebuildShare share = replica.state().share();
    return share == null
        ? shapes.rebuild() != null && route.writer().writesDataset()
        : share.rebuild() != shapes.newestId();
  }

  /** A partition whose state was reset or wiped may have left rows in the new shape before. */
  private static void noteShare(Replica replica, Route route, boolean hasLeftNoRows) {
    Shapes.Rebuild rebuild =
        route.writer().writesDataset() ? route.state().shapesOrDefault().rebuild() : null;
    Position position = replica.checkpoint.position();
    RebuildShare saved = replica.checkpoint.state().share();
    Position served = saved == null || saved.servedBefore(position) ? position : saved.served();
    long beganAt = hasLeftNoRows ? Position.UNKNOWN : 0;
    replica.noteShare(rebuild == null ? null : new RebuildShare(rebuild.id(), served, beganAt));
  }

  private Rewound rewind(Replica replica, SourceLocation source) {
    long offset = replica.checkpoint.position().offset();
    batch.saveAfter(replica, replica.phase().onTargetWiped(source, offset));
    replica.claim.giveUp();
    return new Rewound();
  }
}
