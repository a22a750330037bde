package io.distributary.sink.replica;

import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.sink.routing.Route;
import io.distributary.sink.routing.TargetRegistry;
import io.distributary.sink.state.PartitionState.Written;
import io.distributary.sink.state.SourceLocation;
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
  private final WriteBatch batch;

  RouteOpener(TargetRegistry targets, WriteBatch batch) {
    this.targets = targets;
    this.batch = batch;
  }

  /**
   * Opens the partition's target without a record, so that an idle sink notices a wipe. Of several
   * targets, a user may drop one that is done with, so those wait for a record.
   */
  void openSoleTarget(Replica replica) {
    try {
      if (replica.state().written().size() == 1) {
        Written sole = replica.state().written().get(0);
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
    route = targets.open(source, topic, partition, replica.state().dataset());
    if (replica.noteWritingTo(route, topic)) {
      log.warn("{} was wiped or is new; rebuilding it from {}", route.target(), partition);
      batch.flush();
      long offset = replica.checkpoint.position().offset();
      batch.saveAfter(replica, replica.phase().onTargetWiped(source, offset));
      replica.claim.giveUp(0);
      throw new Rewound();
    }
    replica.routes.add(topic, route);
    return route;
  }
}
