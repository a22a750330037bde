package io.distributary.es.rebuild;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.es.client.RestJson;
import io.distributary.es.index.Index;
import io.distributary.es.index.IndexNames;
import io.distributary.es.index.Indices;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The indices that rebuilds have made. Each has a document among the sink's state. */
final class RebuiltIndices {
  private static final String IDS = "index/";

  /**
   * The field names are a stored format.
   *
   * @param uuid empty until the index exists
   * @param identity that of the target, which goes on in this index
   * @param replaces the name of the index that served when this one was made
   */
  record Lineage(String uuid, String identity, String replaces, String replacesUuid) {}

  private final Store state;
  private final Indices indices;

  RebuiltIndices(Store state, Indices indices) {
    this.state = state;
    this.indices = indices;
  }

  /** The identity of the target whose name leads to this index. A rebuild does not change it. */
  String identityOf(Index index) {
    Lineage lineage =
        IndexNames.isOfRebuild(index.askedFor(), index.name()) ? read(index.name()) : null;
    return lineage != null && lineage.uuid.equals(index.identity())
        ? lineage.identity
        : index.identity();
  }

  @Nullable Lineage read(String index) {
    StateDocument document = state.read(IDS + index);
    return document == null ? null : parse(document);
  }

  /** Tasks that do this at once write the same, but for a UUID that one of them already knows. */
  void write(String index, Lineage lineage) {
    String json =
        RestJson.object()
            .put("uuid", lineage.uuid)
            .put("identity", lineage.identity)
            .put("replaces", lineage.replaces)
            .put("replacesUuid", lineage.replacesUuid)
            .toString();
    StateDocument old = state.read(IDS + index);
    if (old == null || (!lineage.uuid.isEmpty() && !old.json().equals(json))) {
      StateDocument next = new StateDocument(old == null ? 1 : old.revision() + 1, json);
      try {
        state.write(List.of(), List.of(new StateChange(IDS + index, old, next)));
      } catch (StaleStateException anotherTaskWasFirst) {
        write(index, lineage);
      }
    }
  }

  /** Deletes what the target's rebuilds before this id have left, unless it is in use. */
  void deleteUnused(String target, long beforeId) {
    String limit = IndexNames.ofRebuild(target, beforeId);
    state
        .readAll(IDS + limit.substring(0, limit.lastIndexOf('-') + 1))
        .forEach(
            (id, document) -> {
              String name = id.substring(IDS.length());
              if (IndexNames.isOfRebuild(target, name) && name.compareTo(limit) < 0) {
                deleteIfUnused(name, document);
              }
            });
  }

  private void deleteIfUnused(String name, StateDocument document) {
    Index index = indices.outline(List.of(name)).get(name);
    if (index != null && !index.aliases().isEmpty()) {
      return;
    }
    String uuid = parse(document).uuid;
    if (index != null && (uuid.isEmpty() || uuid.equals(index.identity()))) {
      indices.delete(name);
    }
    try {
      state.write(List.of(), List.of(new StateChange(IDS + name, document, null)));
    } catch (StaleStateException anotherTaskWasFirst) {
      // It is gone, which is all that was wanted.
    }
  }

  private static Lineage parse(StateDocument document) {
    JsonNode json = RestJson.tree(document.json());
    return new Lineage(
        json.path("uuid").asText(),
        json.path("identity").asText(),
        json.path("replaces").asText(),
        json.path("replacesUuid").asText());
  }
}
