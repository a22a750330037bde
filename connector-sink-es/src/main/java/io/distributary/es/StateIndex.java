package io.distributary.es;

import static io.distributary.es.index.IndexNames.STATE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.es.client.Bulk;
import io.distributary.es.client.DocumentAddress;
import io.distributary.es.client.Json;
import io.distributary.es.client.Reply;
import io.distributary.es.client.Rest;
import io.distributary.es.client.Scroll;
import io.distributary.es.client.ServerError;
import io.distributary.es.client.StoredDocument;
import io.distributary.es.index.Indices;
import io.distributary.protocol.Value;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The replicas' state: one document each, in a hidden index. */
final class StateIndex {
  private static final int EXPECTED_BYTES = 1024;

  private final Rest rest;
  private final Indices indices;

  StateIndex(Rest rest, Indices indices) {
    this.rest = rest;
    this.indices = indices;
  }

  @Nullable StateDocument read(String id) {
    return state(StoredDocument.get(rest, List.of(address(id))).get(0));
  }

  Map<String, StateDocument> readAll(String prefix) {
    ObjectNode search = Json.object().put("size", 1000);
    search.putArray("sort").add("_doc");
    Map<String, StateDocument> found = new HashMap<>();
    // Filtered here, since a cluster can forbid prefix queries. The index is small.
    try (Scroll scroll = new Scroll(rest, STATE, search)) {
      for (List<JsonNode> hits = scroll.next(); !hits.isEmpty(); hits = scroll.next()) {
        for (JsonNode hit : hits) {
          String id = hit.at("/_source/id").asText();
          if (id.startsWith(prefix)) {
            found.put(id, state(hit.path("_source")));
          }
        }
      }
    }
    return found;
  }

  /** Throws unless each state is as expected. The result is for {@link #save}. */
  List<StoredDocument> check(List<StateChange> changes) {
    List<StoredDocument> stored =
        StoredDocument.get(rest, changes.stream().map(change -> address(change.id())).toList());
    for (int i = 0; i < changes.size(); i++) {
      if (!Objects.equals(state(stored.get(i)), changes.get(i).expected())) {
        throw stale();
      }
    }
    return stored;
  }

  /** Replaces each state, if no one has since the check. */
  void save(List<StateChange> changes, List<StoredDocument> checked) {
    Bulk bulk = new Bulk(STATE, EXPECTED_BYTES * changes.size());
    for (int i = 0; i < changes.size(); i++) {
      StateChange change = changes.get(i);
      if (!Objects.equals(change.expected(), change.replacement())) {
        bulk.addIfUnchanged(address(change.id()), checked.get(i), source(change));
      }
    }
    if (bulk.length() == 0) {
      return;
    }
    if (checked.stream().allMatch(StoredDocument::hasNoIndex)) {
      create();
    }
    Reply reply = bulk.send(rest).await();
    Optional<ServerError> error =
        reply.isOk()
            ? bulk.outcomes(reply).stream().flatMap(Optional::stream).findFirst()
            : Optional.of(reply.error());
    if (error.isPresent()) {
      throw switch (error.get().kind()) {
        case CONFLICT, NO_INDEX -> stale();
        default -> rest.failure("save the state in " + STATE, error.get());
      };
    }
  }

  private void create() {
    ObjectNode settings =
        Json.object()
            .put("index.hidden", true)
            .put("index.number_of_shards", 1)
            .put("index.auto_expand_replicas", "0-1");
    indices.create(STATE, settings, Json.object().put("dynamic", false));
  }

  private static DocumentAddress address(String id) {
    // The backslash keeps a short id apart from the hash of a long one.
    return DocumentAddress.of(STATE, id.startsWith("\\") ? "\\" + id : id);
  }

  private static @Nullable Value source(StateChange change) {
    StateDocument state = change.replacement();
    return state == null
        ? null
        : Value.of(Map.of("id", change.id(), "revision", state.revision(), "state", state.json()));
  }

  private static @Nullable StateDocument state(StoredDocument stored) {
    Value source = stored.source();
    return source == null ? null : state(Json.tree(source));
  }

  private static StateDocument state(JsonNode source) {
    return new StateDocument(source.path("revision").asLong(), source.path("state").asText());
  }

  private static StaleStateException stale() {
    return new StaleStateException("the state in " + STATE + " was changed or deleted");
  }
}
