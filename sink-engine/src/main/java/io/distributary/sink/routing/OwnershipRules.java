package io.distributary.sink.routing;

import io.distributary.base.SettingException;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.config.SinkConfig.Existing;
import io.distributary.sink.config.TargetFormat;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.state.TargetState;
import io.distributary.sink.state.TargetState.Grant;
import io.distributary.sink.state.TargetState.Merge;
import io.distributary.sink.state.TargetWriter;
import io.distributary.sink.store.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The rules for who may write to a target, and who may remove its rows. They do no I/O. */
final class OwnershipRules {
  private final Existing existing;
  private final TargetFormat format;
  private final boolean mayRenameTopics;
  private final Predicate<String> subscribed;

  OwnershipRules(SinkConfig config) {
    this.existing = config.targetExisting();
    this.format = config.targetFormat();
    this.mayRenameTopics = config.hasTransforms();
    this.subscribed = config.subscription();
  }

  /** A sweep needs the grant, and that nothing else writes to the target. */
  static Grant grantOf(TargetState state, TargetWriter writer) {
    return state.feeds().size() == 1 && state.feeds().get(0).continues(writer)
        ? state.grant()
        : Grant.NONE;
  }

  /** The rows that the same table left through an earlier topic are its own too. */
  static boolean mayTruncate(TargetState state, TargetWriter writer) {
    return state.feeds().stream()
        .allMatch(
            other ->
                other.continues(writer)
                    || (other.wasReleased() && other.source().equals(writer.source())));
  }

  /** Producers leave no record of the rows that they write, so with one, any row may be its. */
  static boolean sweepsAsFounder(TargetState state, TargetWriter writer) {
    return writer.label().equals(state.founder())
        && state.feeds().stream().allMatch(TargetWriter::mirrorsTable);
  }

  /**
   * The target's state with the writer in it.
   *
   * @throws SettingException if it may not write there
   */
  TargetState join(
      TargetWriter writer,
      Target target,
      @Nullable TargetState stored,
      @Nullable String identity,
      BooleanSupplier isEmpty) {
    TargetState state = present(stored, identity, writer.writesDataset(), isEmpty);
    TargetWriter known = state.feeds().stream().filter(writer::continues).findFirst().orElse(null);
    List<TargetWriter> others = new ArrayList<>(state.feeds());
    others.remove(known);
    Grant grant = state.grant();
    if (writer.writesDataset() && existing == Existing.KEEP) {
      grant = Grant.NONE;
    } else if (writer.writesDataset() && existing == Existing.REPLACE) {
      if (known == null || grant != Grant.HANDED_OVER) {
        others.removeIf(other -> !other.connector().equals(writer.connector()) || isGivenUp(other));
        grant = Grant.HANDED_OVER;
      }
    } else if (known != null) {
      requireSameDataset(writer, known, target);
    }
    if (known == null) {
      others.forEach(other -> refuseCollision(writer, other, target, isEmpty));
      if (writer.writesDataset() && existing == Existing.FAIL) {
        grant = claim(writer, others, target, isEmpty.getAsBoolean());
      }
    }
    others.replaceAll(
        other ->
            other.connector().equals(writer.connector()) && isGivenUp(other)
                ? other.released()
                : other);
    TargetState merged = withMerge(state, writer, others, grant, isEmpty);
    others.add(known == null ? writer : writer.succeeding(known));
    boolean same = Set.copyOf(others).equals(Set.copyOf(state.feeds()));
    return merged.withFeeds(same ? state.feeds() : others, grant);
  }

  /** For a writer of this connector: whether its topic is no longer among those that it reads. */
  private boolean isGivenUp(TargetWriter own) {
    if (own.eventTopic() != null) {
      return !subscribed.test(own.eventTopic());
    }
    return own.writesDataset() && !mayRenameTopics && !subscribed.test(own.datasetTopic());
  }

  /** Notes who founds the target, and starts a merge when a second table is mirrored into it. */
  private static TargetState withMerge(
      TargetState before,
      TargetWriter writer,
      List<TargetWriter> others,
      Grant grant,
      BooleanSupplier isEmpty) {
    if (!writer.mirrorsTable()) {
      return before;
    }
    if (others.isEmpty()) {
      // A grant shows who the founder is for as long as it writes alone.
      if (grant != Grant.NONE) {
        return before.withMerge(null, null);
      }
      boolean founds = before.feeds().isEmpty() && isEmpty.getAsBoolean();
      return founds ? before.withMerge(writer.label(), null) : before;
    }
    if (before.merge() != null || others.stream().noneMatch(other -> areRivals(writer, other))) {
      return before;
    }
    TargetWriter first = before.feeds().get(0);
    return before.withMerge(
        grantOf(before, first) == Grant.NONE ? before.founder() : first.label(),
        new Merge(StateFormat.token(), false));
  }

  /**
   * Another connector with the change events of the same table is taken for a predecessor, since
   * nothing says whether it still exists.
   */
  private static boolean areRivals(TargetWriter writer, TargetWriter other) {
    return other.mirrorsTable()
        && !other.wasReleased()
        && ((writer.writesDataset() && other.writesDataset())
            || other.connector().equals(writer.connector())
            || !other.source().equals(writer.source()));
  }

  /**
   * A target that was replaced starts a new life, in which nothing has been written and nobody owns
   * it. One that a user swapped for a filled copy lives on, except that a dataset must ask again.
   */
  private static TargetState present(
      @Nullable TargetState stored,
      @Nullable String identity,
      boolean isDataset,
      BooleanSupplier isEmpty) {
    if (stored != null) {
      boolean replaced = stored.identity() != null && !stored.identity().equals(identity);
      if (!replaced || (!isDataset && !isEmpty.getAsBoolean())) {
        return stored.withIdentity(identity);
      }
    }
    List<String> key = stored == null ? List.of() : stored.key();
    return new TargetState(
        StateFormat.token(), identity, List.of(), Grant.NONE, key, null, null, null);
  }

  private static void requireSameDataset(TargetWriter writer, TargetWriter known, Target target) {
    if (writer.datasetIdentity() != null
        && known.datasetIdentity() != null
        && !writer.datasetIdentity().equals(known.datasetIdentity())) {
      throw new SettingException(
          SinkConfig.TARGET_EXISTING,
          target
              + " is the copy of another dataset than the one that is now on "
              + writer.datasetTopic()
              + ". Set it to replace to make the target a copy of this one");
    }
  }

  private void refuseCollision(
      TargetWriter writer, TargetWriter other, Target target, BooleanSupplier isEmpty) {
    boolean askedFor = merges(writer, other) && other.name().equals(writer.name());
    // Another connector that left no rows behind is not in the way.
    if (!other.source().equals(writer.source())
        && !askedFor
        && (other.connector().equals(writer.connector()) || !isEmpty.getAsBoolean())) {
      throw new SettingException(
          SinkConfig.TARGET_FORMAT,
          "%s and %s would both land on %s. Give them different names, as ${db}_${table} does, or"
                  .formatted(other.source(), writer.source(), target)
              + " set it to ${table} or a fixed name to merge them");
    }
  }

  private boolean merges(TargetWriter writer, TargetWriter other) {
    return format.merges(writer.source()) || format.merges(other.source());
  }

  private Grant claim(
      TargetWriter writer, List<TargetWriter> others, Target target, boolean empty) {
    boolean mergedHere =
        !others.isEmpty()
            && others.stream().anyMatch(other -> merges(writer, other))
            && others.stream().allMatch(other -> other.connector().equals(writer.connector()));
    if (!empty && !mergedHere) {
      throw new SettingException(
          SinkConfig.TARGET_EXISTING,
          target
              + " already has rows that the dataset on "
              + writer.datasetTopic()
              + " did not write. Set it to replace to make the target an exact copy, or to keep to"
              + " write beside those rows and never remove stale ones");
    }
    return others.isEmpty() ? Grant.CLAIMED_EMPTY : Grant.NONE;
  }
}
