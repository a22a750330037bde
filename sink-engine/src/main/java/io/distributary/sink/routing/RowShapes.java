package io.distributary.sink.routing;

import io.distributary.base.SettingException;
import io.distributary.base.TimeSource;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.config.SinkConfig.Existing;
import io.distributary.sink.state.RowShape;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.state.TargetState;
import io.distributary.sink.state.TargetWriter;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Has a target's rows written again, in place, when the settings that shape them have changed. It
 * gives the target a new life, so each partition starts over as it does after a wipe.
 */
final class RowShapes {
  private final Store store;
  private final TimeSource time;
  private final Existing existing;
  private final boolean readsProtocol;
  private final SinkConfig config;

  RowShapes(Store store, SinkConfig config, TimeSource time) {
    this.store = store;
    this.time = time;
    this.config = config;
    this.existing = config.targetExisting();
    this.readsProtocol = config.inputFormat() == SinkConfig.Format.PROTOCOL;
  }

  /** Comes before the writer joins the target. */
  void adopt(TargetWriter writer, Target target) {
    // A producer's actions are its own to repeat: an increment must not be applied twice.
    if (readsProtocol && !writer.writesDataset()) {
      return;
    }
    SourceLocation source = writer.source();
    RowShape wanted =
        new RowShape(
            config.addressing().form(source.location()),
            config.addressing().options(source.location())
                + config.columnsOf(source.db(), source.table()));
    String id = RowShape.id(writer.connector(), source, target);
    new StateUpdates(store, time)
        .retry(
            List.of(id, StateFormat.id(target)),
            documents -> adopt(wanted, writer, target, id, documents));
  }

  private void adopt(
      RowShape wanted,
      TargetWriter writer,
      Target target,
      String id,
      Map<String, StateDocument> documents) {
    StateDocument document = documents.get(id);
    RowShape stored =
        document == null ? RowShape.PLAIN : StateFormat.read(id, document, RowShape.class);
    if (stored.equals(wanted)) {
      return;
    }
    List<StateChange> changes = new ArrayList<>();
    changes.add(StateFormat.change(id, document, wanted, time));
    String targetId = StateFormat.id(target);
    StateDocument ofTarget = documents.get(targetId);
    if (ofTarget != null && (document != null || !wanted.options().isEmpty())) {
      TargetState state = StateFormat.read(targetId, ofTarget, TargetState.class);
      if (rewrites(writer, state, target)) {
        changes.add(0, StateFormat.change(targetId, ofTarget, state.inNewLife(), time));
      }
    }
    store.write(List.of(), changes);
  }

  private boolean rewrites(TargetWriter writer, TargetState state, Target target) {
    boolean goesOn =
        state.feeds().stream()
            .anyMatch(
                feed -> feed.continues(writer) && feed.connector().equals(writer.connector()));
    // Any other connector starts at the beginning anyway.
    if (!goesOn || writer.writesDataset()) {
      return goesOn;
    }
    if (existing == Existing.FAIL) {
      throw new SettingException(
          SinkConfig.TARGET_EXISTING,
          "the rows in "
              + target
              + " were written with other columns, or in another format, and their topic has no"
              + " snapshots. Set this to replace to write them again from the topic, which must"
              + " have its whole history; or to keep to change only the rows that come from now on");
    }
    return existing == Existing.REPLACE;
  }
}
