package io.distributary.sink.replica;

import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Condition;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Expiry;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.sink.routing.Route;
import io.distributary.sink.state.Phase;
import io.distributary.sink.store.DatasetPartition;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.Reach;
import io.distributary.sink.store.RowScan.RowName;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import org.jspecify.annotations.Nullable;

/** Makes the writes that a store is given. It does no I/O. */
final class WriteMapper {
  private static final Entity EVERY_ROW = new Entity.Where(Condition.EVERY_ROW);

  private WriteMapper() {}

  /** The timestamp is that of the message's record. */
  static Write writeOf(
      Message message, long timestamp, Target target, @Nullable Permit permit, Replica replica) {
    Location location = message.location();
    return new Write(
        target,
        message.action(),
        message.entity(),
        location.rowId(),
        location instanceof Location.MySql table ? table.key() : null,
        deadline(message.expiry(), timestamp),
        message.jsonNulls(),
        replica.checkpoint.lease,
        replica.state().dataset(),
        permit,
        Reach.SERVING);
  }

  /** The same write with fewer columns. */
  static Write changed(Write write, Action action, Entity entity) {
    return new Write(
        write.target(),
        action,
        entity,
        write.id(),
        write.key(),
        write.expiry(),
        write.jsonNulls(),
        write.lease(),
        write.dataset(),
        write.permit(),
        write.reach());
  }

  static Write deleteOf(RowName row, Route route, Replica replica) {
    return Write.deleteOf(route.target(), row, replica.checkpoint.lease, replica.state().dataset());
  }

  /** For a replica of a dataset, with no write pending. */
  static DatasetPartition partitionOf(Replica replica, Route route) {
    return new DatasetPartition(
        replica.dataset(),
        replica.claim.partition.partition(),
        replica.phase().storedAs() == Phase.BUILDING,
        route.permit(),
        replica.checkpoint.leaseCheck());
  }

  static boolean truncates(Write write) {
    return write.entity().equals(EVERY_ROW);
  }

  private static @Nullable Expiry deadline(@Nullable Expiry expiry, long timestamp) {
    if (!(expiry instanceof Expiry.After after)) {
      return expiry;
    }
    if (timestamp < 0) {
      throw new BadRecordException("ttl_ms counts from the record's timestamp, and it has none");
    }
    return new Expiry.At(timestamp + after.ms());
  }
}
