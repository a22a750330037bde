package io.distributary.sink.routing;

import io.distributary.protocol.Entity;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.state.TargetState;
import io.distributary.sink.state.TargetState.Grant;
import io.distributary.sink.state.TargetWriter;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.Reach;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Target;
import org.jspecify.annotations.Nullable;

/** Where one source's records from one partition go, and the target's state as last read. */
public final class Route {
  private final TargetWriter writer;
  private final Target target;
  private SeenState seen;
  private @Nullable Permit permit;
  private @Nullable Entity schema;
  private boolean confirmed;
  private Reach reach = Reach.SERVING;

  /** A target's state, and the document that held it. */
  record SeenState(TargetState state, StateDocument document) {}

  Route(TargetWriter writer, Target target, SeenState seen) {
    this.writer = writer;
    this.target = target;
    this.seen = seen;
    // Only those who mirror a table need to hear of a merge.
    this.confirmed = !writer.mirrorsTable();
    see(seen);
  }

  void see(SeenState latest) {
    seen = latest;
    permit = OwnershipRules.grantOf(state(), writer) == Grant.NONE ? null : asSeen();
  }

  StateDocument document() {
    return seen.document;
  }

  public TargetWriter writer() {
    return writer;
  }

  public Target target() {
    return target;
  }

  public TargetState state() {
    return seen.state;
  }

  /** Null unless the writer is a dataset that owns the target alone. */
  public @Nullable Permit permit() {
    return permit;
  }

  /** Null unless the writer's table is the only one whose rows the target has. */
  public @Nullable Permit permitToTruncate() {
    return OwnershipRules.mayTruncate(state(), writer) ? asSeen() : null;
  }

  /** Null unless the rows of a merged target that have no recorded holder are this writer's. */
  public @Nullable Permit permitAsFounder() {
    return OwnershipRules.sweepsAsFounder(state(), writer) ? asSeen() : null;
  }

  /** Whether each write must respect the rows that other tables hold. */
  public boolean isMerged() {
    return state().merge() != null && writer.mirrorsTable();
  }

  /**
   * A merge is announced to the partitions whose saved state names the target. Until this one's
   * does, its writes must compare the target's state instead. Null from then on.
   */
  public @Nullable StateChange firstWriteCheck() {
    return confirmed ? null : asSeen().check();
  }

  /** For when a write has carried {@link #firstWriteCheck}. */
  public void confirm() {
    confirmed = true;
  }

  Permit asSeen() {
    return new Permit(StateFormat.id(target), seen.document);
  }

  /** Whether this is the schema that was last applied on this route. */
  public boolean has(Entity other) {
    if (schema != other && !other.equals(schema)) {
      return false;
    }
    // The next record will likely bring this very instance.
    schema = other;
    return true;
  }

  Reach reach() {
    return reach;
  }

  /** Says where the next schema goes. Another shape may lack the one that was last applied. */
  public void aimAt(Reach other) {
    if (reach != other) {
      reach = other;
      schema = null;
    }
  }

  void defined(Entity applied) {
    schema = applied;
  }
}
