package io.distributary.sink.store;

import io.distributary.protocol.Entity;
import io.distributary.protocol.Location;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How writes and the replica's state reach one store: all that a sink adds to the engine.
 *
 * <p>One thread calls it, except for {@link #close}. Any method throws {@link
 * io.distributary.base.UnavailableException} for a transient failure, and is then called again with
 * the same arguments; the store reconnects by itself. Any exception that is not named here is
 * fatal, so its message says what to do. No message or cause holds a password or row content.
 */
public interface Store extends AutoCloseable {
  /** Connects and checks the privileges that the sink needs. Changes nothing that users see. */
  void checkAccess();

  /**
   * Where a location lands.
   *
   * @param name what {@code target.format} makes of the location
   * @throws io.distributary.protocol.BadRecordException if this store cannot or must not take it
   */
  Target resolve(Location location, String name);

  /** The same, for a store whose settings can name the record's topic. */
  default Target resolve(Location location, String name, String topic) {
    return resolve(location, name);
  }

  /**
   * If true, the engine turns insert, replace, update and conditional delete into writes of single
   * rows, and refuses those that it cannot, and templates.
   */
  boolean writesByKeyOnly();

  /**
   * Asked before a target gets any state.
   *
   * @throws io.distributary.protocol.BadRecordException if it is missing, and no write creates it
   */
  default void requireWritable(Target target) {}

  /**
   * Between two batches: drops what is held in memory for all other targets. The engine resolves
   * and identifies one of those again before it uses it.
   */
  default void forgetTargetsExcept(Set<Target> inUse) {}

  /** Throws a fatal exception if the dataset cannot be copied into this target. */
  default void admit(Target target, Dataset dataset) {}

  /**
   * The identity of each target that exists. It changes when the target is dropped and made again,
   * or wiped, and survives writes and changes of schema.
   */
  Map<Target, String> identify(Collection<Target> targets);

  /** The target's columns, for input formats whose records leave types or keys unsaid. */
  default TargetColumns columns(Target target) {
    return TargetColumns.UNTYPED;
  }

  /** Whether the target is missing or has no rows, unflushed and unrefreshed ones counted. */
  boolean isEmpty(Target target);

  /**
   * Carries out a {@code schema} message. Idempotent, and safe beside other tasks doing the same.
   *
   * @throws io.distributary.protocol.BadRecordException if the schema cannot be used
   */
  void define(Target target, Entity schema, @Nullable Dataset dataset);

  /** As {@link #follow}, for a store that has {@link #shape shapes}. */
  default void follow(Target target, Entity schema, DatasetPartition partition, Reach reach) {
    follow(target, schema, partition);
  }

  /**
   * How the settings want the target's rows laid out: empty for the default, and null in a store
   * that has only one way. A target that has another shape is rebuilt beside the rows that serve.
   * It does no I/O.
   */
  default @Nullable String shape(Target target) {
    return null;
  }

  /** Whether a schema has asked for more than the newest shape can give. It does no I/O. */
  default boolean needsRebuild(Target target) {
    return false;
  }

  /**
   * Makes room for the rebuild, without rows. Idempotent, and safe beside other tasks doing the
   * same. It may take the place of a rebuild that was not finished.
   */
  default void beginRebuild(Target target, Shapes shapes) {}

  /**
   * Says which shapes to write in, before the first write and at each check. From here on, {@link
   * #scan} is of the newest. Returns false if the rebuild's rows are lost, so that another begins.
   */
  default boolean useShapes(Target target, Shapes shapes) {
    return true;
  }

  /**
   * Lets the rebuilt rows serve, and removes those in other shapes. {@link #identify} gives the
   * same before and after. Idempotent, and safe beside other tasks doing the same. Returns false to
   * be called again at the next check.
   */
  default boolean finishRebuild(Target target, Shapes shapes, Permit permit) {
    return true;
  }

  /**
   * Gives the target the settings' shape where it cannot be rebuilt: it has rows that no snapshot
   * would bring again. It may take the place of a rebuild that was not finished.
   *
   * @throws io.distributary.base.SettingException if that would need a rebuild
   */
  default void reshapeInPlace(Target target, String from) {}

  /** As {@link #define}, for a dataset. The partition's earlier writes have all been applied. */
  default void follow(Target target, Entity schema, DatasetPartition partition) {
    define(target, schema, partition.dataset());
  }

  /**
   * The partition has written the last row of a snapshot, and is not live until this returns.
   * Idempotent.
   */
  default void complete(Target target, DatasetPartition partition) {}

  /**
   * Whether no one could tell if a write to this target that is later overwritten were left out:
   * false where a write has side effects or depends on other rows.
   */
  boolean hasIndependentRows(Target target);

  /**
   * Applies the writes, to the effect of applying them one at a time, and then the state changes.
   * Either list may be empty. Where the store can, all of it is atomic with the check that each
   * state is as expected; elsewhere that check comes first, and the state never runs ahead of the
   * data. After any exception the state is unchanged (or, after a transient one, unknown), and the
   * writes are unapplied or harmless to apply again.
   *
   * @throws RejectedWritesException naming all the writes that can never be applied
   * @throws StaleStateException if a state is not as expected, or a target no longer has the
   *     identity that {@link #identify} last gave, so that changes alone would refill it
   */
  void write(List<Write> writes, List<StateChange> changes);

  /**
   * Runs calls of this store so that all their writes show at once, if it can. They must define no
   * target. Once one of them has failed transiently, the others throw {@link StaleStateException}.
   */
  default void writeTogether(Runnable calls) {
    calls.run();
  }

  /**
   * Runs the action once the writes so far are committed: at once, unless {@link #writeTogether}
   * holds them back. If they are rolled back, it never runs.
   */
  default void whenCommitted(Runnable action) {
    action.run();
  }

  /** Lets every kind of query see what has been written to the target so far. */
  default void makeVisible(Target target) {}

  /** Whether {@link #write} applies its writes and its state changes all or not at all. */
  boolean writesAtomically();

  /**
   * Those of the writes that would change the target. Each overwrites a different row. A write that
   * would be rejected counts as differing.
   */
  List<Write> differing(List<Write> writes);

  /**
   * The target's rows: at least those that are there throughout, perhaps some twice. Rows may be
   * deleted through {@link #write} between two pages.
   */
  RowScan scan(Target target, RowScan.Scope scope);

  /** Changes nothing. The target is named by what {@link #identify} gave for it. */
  default DisplacedRows displacedRows(String targetIdentity, Dataset dataset) {
    return DisplacedRows.NONE;
  }

  /**
   * Stops counting rows as {@link #displacedRows displaced}. It removes no row from the target.
   *
   * @param isGone says by its id whether the source no longer has a row
   * @param leaseCheck compared with each change, as in {@link #write}
   */
  default void forgetDisplaced(
      String targetIdentity, Dataset dataset, Predicate<String> isGone, StateChange leaseCheck) {}

  /** The state with this id, read consistently with all earlier writes, or null. */
  @Nullable StateDocument read(String id);

  /**
   * As {@link #read(String)} for thousands of ids at once. It leaves out those that have no state.
   */
  Map<String, StateDocument> read(Collection<String> ids);

  /** All state whose id starts with the prefix. It creates nothing in a store that has none. */
  Map<String, StateDocument> readAll(String prefix);

  /** As {@link #readAll}, but it may stop once it has this many. */
  Map<String, StateDocument> readSome(String prefix, int enough);

  /** May come from another thread, to break off a call. */
  @Override
  void close();
}
