package io.distributary.sink.routing;

import io.distributary.base.SettingException;
import io.distributary.base.TimeSource;
import io.distributary.sink.state.PartitionState;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Changes to state documents that other tasks may be changing too. */
final class StateUpdates {
  private final Store store;
  private final TimeSource time;

  StateUpdates(Store store, TimeSource time) {
    this.store = store;
    this.time = time;
  }

  /**
   * Repeats the attempt with the documents as they are now, for as long as it fails and they have
   * changed. A refusal too may rest on old news.
   */
  void retry(List<String> ids, Consumer<Map<String, StateDocument>> attempt) {
    for (Map<String, StateDocument> documents = store.read(ids); ; ) {
      try {
        attempt.accept(documents);
        return;
      } catch (StaleStateException | SettingException e) {
        Map<String, StateDocument> now = store.read(ids);
        if (now.equals(documents)) {
          throw e;
        }
        documents = now;
      }
    }
  }

  /**
   * Rewrites as it is the state of these connectors' partitions that write to the target, so that
   * each reads the target's state before it writes again.
   */
  void fenceWriters(Collection<String> connectors, Target target) {
    Map<String, StateDocument> partitions = new TreeMap<>();
    connectors.forEach(name -> partitions.putAll(store.readAll(StateFormat.partitionsOf(name))));
    partitions.forEach(
        (id, found) -> {
          if (writesTo(id, found, target)) {
            retry(List.of(id), documents -> documents.forEach(this::rewrite));
          }
        });
  }

  private static boolean writesTo(String id, StateDocument document, Target target) {
    return StateFormat.read(id, document, PartitionState.class).written().stream()
        .anyMatch(its -> its.target().equals(target.toString()));
  }

  private void rewrite(String id, StateDocument document) {
    PartitionState state = StateFormat.read(id, document, PartitionState.class);
    store.write(List.of(), List.of(StateFormat.change(id, document, state, time)));
  }
}
