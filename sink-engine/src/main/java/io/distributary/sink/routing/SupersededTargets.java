package io.distributary.sink.routing;

import io.distributary.base.SettingException;
import io.distributary.base.TimeSource;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.config.SinkConfig.Existing;
import io.distributary.sink.lifecycle.ReplicaState;
import io.distributary.sink.state.PartitionState.Written;
import io.distributary.sink.state.RowShape;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.state.TargetState;
import io.distributary.sink.state.TargetWriter;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.Lease;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.RowAddressing;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.RowScan.RowName;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Empties the target that a table's rows had under the store's former settings.
 *
 * <p>The two targets may have addresses in common, so the former is emptied before the new one gets
 * a row. Its writers are first marked as gone and fenced. That state is the permit for each page of
 * deletes, so they stop if a task with the former settings joins again, or once any task has
 * finished and removed the state. Several tasks may do all this at once.
 */
final class SupersededTargets {
  private static final Logger log = LoggerFactory.getLogger(SupersededTargets.class);

  private final Store store;
  private final TimeSource time;
  private final StateUpdates updates;
  private final RowAddressing addressing;
  private final BiFunction<SourceLocation, String, Target> targetOf;
  private final String connector;
  private final Existing existing;

  /** {@code targetOf} gives the present target of a source on a topic. */
  SupersededTargets(
      Store store,
      SinkConfig config,
      BiFunction<SourceLocation, String, Target> targetOf,
      TimeSource time) {
    this.store = store;
    this.time = time;
    this.updates = new StateUpdates(store, time);
    this.addressing = config.addressing();
    this.targetOf = targetOf;
    this.connector = config.connectorName();
    this.existing = config.targetExisting();
  }

  /** Returns whether what a partition wrote of the source is now gone, so that it starts over. */
  boolean remove(SourceLocation source, String topic, ReplicaState partition) {
    return partition.written().stream()
        .filter(written -> written.source().equals(source) && written.topic().equals(topic))
        .anyMatch(written -> remove(written, partition.dataset()));
  }

  private boolean remove(Written written, @Nullable Dataset dataset) {
    Target target = targetOf.apply(written.source(), written.topic());
    String inDb = target.db() + ".";
    if (existing == Existing.KEEP || !written.target().startsWith(inDb)) {
      return false;
    }
    Target former =
        new Target(target.holds(), target.db(), written.target().substring(inDb.length()));
    if (!addressing.supersedes(target, former)) {
      return false;
    }
    if (dataset == null && existing == Existing.FAIL) {
      throw new SettingException(
          SinkConfig.TARGET_EXISTING,
          ("the rows in %s are to move to %s, and their topic has no snapshots. Set this to replace"
                  + " to remove all that fits the former name and read the topic again, which must"
                  + " have its whole history; or to keep to move only the rows that come from now on")
              .formatted(former, target));
    }
    updates.retry(
        List.of(StateFormat.id(former)),
        found -> found.values().forEach(its -> remove(written, dataset, former, target, its)));
    return true;
  }

  private void remove(
      Written written,
      @Nullable Dataset dataset,
      Target former,
      Target target,
      StateDocument document) {
    String id = StateFormat.id(former);
    TargetState state = StateFormat.read(id, document, TargetState.class);
    if (state.feeds().stream()
        .noneMatch(its -> its.source().equals(written.source()) && isOwn(its))) {
      return;
    }
    StateDocument abandoned = document;
    if (!state.feeds().stream().allMatch(TargetWriter::wasReleased)) {
      requireAllMoved(state, written, former, target);
      List<TargetWriter> released = state.feeds().stream().map(TargetWriter::released).toList();
      StateChange release =
          StateFormat.change(id, document, state.withFeeds(released, state.grant()), time);
      store.write(List.of(), List.of(release));
      abandoned = Objects.requireNonNull(release.replacement());
    }
    updates.fenceWriters(List.of(connector), former);
    long removed = removeRows(former, dataset, new Permit(id, abandoned));
    forget(former, state, abandoned, target);
    log.info("Removed {} rows from {}, since they now go to {}", removed, former, target);
  }

  private boolean isOwn(TargetWriter writer) {
    return writer.wasReleased() || writer.connector().equals(connector);
  }

  private void requireAllMoved(TargetState state, Written written, Target former, Target target) {
    for (TargetWriter writer : state.feeds()) {
      String topic = writer.writesDataset() ? writer.datasetTopic() : written.topic();
      if (!isOwn(writer)
          || (!writer.wasReleased()
              && !addressing.supersedes(targetOf.apply(writer.source(), topic), former))) {
        throw new SettingException(
            SinkConfig.TARGET_EXISTING,
            "the rows of %s are to move to %s, but %s also has those of %s. Set this to keep, and"
                    .formatted(written.source(), target, former, writer.source())
                + " delete the rows that have moved yourself");
      }
    }
    // A slip in the new settings must not cost the rows that are there.
    if (existing != Existing.REPLACE && !state.key().isEmpty()) {
      try {
        addressing.requireAddressable(written.source().location(), target, state.key());
      } catch (SettingException e) {
        throw e.adding("If the source has changed the key since, set target.existing=replace");
      }
    }
  }

  private long removeRows(Target former, @Nullable Dataset dataset, Permit permit) {
    Lease lease = StateFormat.leaseAfter(permit.grantedBy(), time);
    long removed = 0;
    try (RowScan scan =
        store.scan(
            former,
            existing == Existing.REPLACE
                ? RowScan.Scope.EVERYTHING
                : RowScan.Scope.WRITTEN_BY_DATASET)) {
      for (List<RowName> page = scan.nextPage(); !page.isEmpty(); page = scan.nextPage()) {
        List<Write> deletes = new ArrayList<>();
        for (RowName row : page) {
          deletes.add(Write.deleteOf(former, row, lease, dataset));
        }
        store.write(deletes, List.of(permit.check()));
        removed += deletes.size();
      }
    }
    return removed;
  }

  /** Rows that the new target had already may have gone too, so it starts a new life. */
  private void forget(Target former, TargetState state, StateDocument abandoned, Target target) {
    String targetId = StateFormat.id(target);
    List<String> ids = new ArrayList<>(List.of(targetId));
    state.feeds().forEach(writer -> ids.add(RowShape.id(connector, writer.source(), former)));
    updates.retry(
        ids,
        documents -> {
          List<StateChange> changes = new ArrayList<>();
          for (Map.Entry<String, StateDocument> found : documents.entrySet()) {
            TargetState renewed =
                found.getKey().equals(targetId)
                    ? StateFormat.read(targetId, found.getValue(), TargetState.class).inNewLife()
                    : null;
            changes.add(StateFormat.change(found.getKey(), found.getValue(), renewed, time));
          }
          changes.add(new StateChange(StateFormat.id(former), abandoned, null));
          store.write(List.of(), changes);
        });
  }
}
