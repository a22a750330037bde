package io.distributary.sink.store;

import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Expiry;
import io.distributary.protocol.Key;
import io.distributary.protocol.Row;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One action on one target: never a schema or a dataset's control message.
 *
 * @param id the canonical key, document id or Redis key; null unless the action names one row
 * @param key the primary-key columns, if the row came from a MySQL location
 * @param expiry never {@link Expiry.After}: the engine has counted that from the record
 * @param permit lets the store evict the rows that a unique key puts in this one's way; without one
 *     such a write is a bad record
 */
public record Write(
    Target target,
    Action action,
    Entity entity,
    @Nullable String id,
    @Nullable Key key,
    @Nullable Expiry expiry,
    Set<String> jsonNulls,
    Lease lease,
    @Nullable Dataset dataset,
    @Nullable Permit permit,
    Reach reach) {

  /** A write that may remove no row but its own. */
  public Write(
      Target target,
      Action action,
      Entity entity,
      @Nullable String id,
      @Nullable Key key,
      @Nullable Expiry expiry,
      Set<String> jsonNulls,
      Lease lease,
      @Nullable Dataset dataset) {
    this(target, action, entity, id, key, expiry, jsonNulls, lease, dataset, null, Reach.SERVING);
  }

  /** A delete of a row that a scan has found. */
  public static Write deleteOf(
      Target target, RowScan.RowName row, Lease lease, @Nullable Dataset dataset) {
    return new Write(
        target, Action.DELETE, Entity.NONE, row.id(), row.key(), null, Set.of(), lease, dataset);
  }

  public Write withPermit(@Nullable Permit other) {
    return new Write(
        target, action, entity, id, key, expiry, jsonNulls, lease, dataset, other, reach);
  }

  public Write to(Target other) {
    return new Write(
        other, action, entity, id, key, expiry, jsonNulls, lease, dataset, permit, reach);
  }

  public Write reaching(Reach other) {
    return new Write(
        target, action, entity, id, key, expiry, jsonNulls, lease, dataset, permit, other);
  }

  /** A put of the row that this write names. */
  public Write asPut(Row row, Set<String> itsJsonNulls) {
    return new Write(
        target, Action.PUT, row, id, key, null, itsJsonNulls, lease, dataset, null, reach);
  }

  /** A delete of the row that this write names. */
  public Write asDelete() {
    return new Write(
        target, Action.DELETE, Entity.NONE, id, key, null, Set.of(), lease, dataset, null, reach);
  }

  /** Whether the row's earlier state makes no difference to its state afterwards. */
  public boolean overwrites() {
    return id != null
        && (action == Action.PUT
            || action == Action.DELETE
            || action == Action.SET
            || (entity instanceof Entity.Members members && members.replaces()));
  }
}
