package io.distributary.sink.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import io.distributary.sink.store.Shapes;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What all sinks that write to a store know of one target. The field names are a stored format.
 *
 * @param life a random name that changes when the target is found wiped
 * @param identity the store's own, or null while the target does not exist
 * @param feeds all that write to it, or have left rows in it
 * @param key the primary-key columns that the last schema message gave
 * @param founder the label of the writer that had the target to itself from when it was empty or
 *     handed over, so that rows with no {@link RowHolders} are its own
 * @param merge set once a second table is mirrored into the target
 * @param shapes null for the default
 */
public record TargetState(
    String life,
    @Nullable String identity,
    List<TargetWriter> feeds,
    Grant grant,
    List<String> key,
    @JsonInclude(Include.NON_NULL) @Nullable String founder,
    @JsonInclude(Include.NON_NULL) @Nullable Merge merge,
    @JsonInclude(Include.NON_NULL) @Nullable Shapes shapes)
    implements StoredState {
  /** The right of a target's only writer to sweep it. */
  public enum Grant {
    NONE,
    CLAIMED_EMPTY,
    HANDED_OVER
  }

  /**
   * From when it is set, the writers keep {@link RowHolders}.
   *
   * @param id a random name, which tells their documents from those of an earlier merge
   * @param announced whether each task that wrote to the target before has been fenced, and so will
   *     read this before it writes again
   */
  public record Merge(String id, boolean announced) {}

  /** The labels of the writers that can hold a row. */
  public Set<String> activeWriters() {
    return feeds.stream()
        .filter(feed -> feed.mirrorsTable() && !feed.wasReleased())
        .map(TargetWriter::label)
        .collect(Collectors.toSet());
  }

  public TargetState withFeeds(List<TargetWriter> others, Grant newGrant) {
    return new TargetState(
        life, identity, List.copyOf(others), newGrant, key, founder, merge, shapes);
  }

  public TargetState withIdentity(@Nullable String other) {
    return new TargetState(life, other, feeds, grant, key, founder, merge, shapes);
  }

  public TargetState withKey(List<String> other) {
    return new TargetState(life, identity, feeds, grant, other, founder, merge, shapes);
  }

  public TargetState withMerge(@Nullable String itsFounder, @Nullable Merge other) {
    return new TargetState(life, identity, feeds, grant, key, itsFounder, other, shapes);
  }

  public TargetState withShapes(Shapes others) {
    Shapes stored = others.equals(Shapes.DEFAULT) ? null : others;
    return new TargetState(life, identity, feeds, grant, key, founder, merge, stored);
  }

  /** The same target, whose writers must all start over as if it had been wiped. */
  public TargetState inNewLife() {
    return new TargetState(
        StateFormat.token(), identity, feeds, grant, key, founder, merge, shapes);
  }

  public Shapes shapesOrDefault() {
    return shapes == null ? Shapes.DEFAULT : shapes;
  }

  /** Whether the snapshots that this connector reads hold every row that the target may have. */
  public boolean canBeRebuiltBy(String connector) {
    return (grant != Grant.NONE || (merge != null && founder != null))
        && feeds.stream()
            .allMatch(feed -> feed.writesDataset() && feed.connector().equals(connector));
  }

  @Override
  public boolean fitsVersion1() {
    return founder == null
        && merge == null
        && shapes == null
        && feeds.stream()
            .allMatch(feed -> feed.datasetIdentity() == null && feed.eventTopic() == null);
  }
}
