package io.distributary.es.rebuild;

import static io.distributary.protocol.BadRecordException.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.base.UnavailableException;
import io.distributary.es.client.Rest;
import io.distributary.es.client.RestJson;
import io.distributary.es.client.ServerError;
import io.distributary.es.index.Index;
import io.distributary.es.index.IndexNames;
import io.distributary.es.index.Indices;
import java.util.List;
import java.util.Map;

/** The changes of aliases that a rebuild makes. Each is one request, which does all or nothing. */
record AliasSwap(Rest rest, Indices indices, String target) {

  /** Gives the serving index the alias through which it is written until the swap. */
  void addOutgoing(Index serving) {
    String alias = IndexNames.outgoing(target);
    if (!serving.aliases().has(alias)) {
      ArrayNode actions = RestJson.object().arrayNode();
      add(actions, "add", serving.name(), alias);
      send(actions, serving);
    }
  }

  void removeOutgoing(Index serving) {
    String alias = IndexNames.outgoing(target);
    if (serving.aliases().has(alias)) {
      ArrayNode actions = RestJson.object().arrayNode();
      add(actions, "remove", serving.name(), alias);
      send(actions, serving);
    }
  }

  /**
   * Moves the target's name and the user's other aliases. An index that has the name itself must go
   * at once; one behind an alias is left for the searches that are under way.
   */
  void swap(Index serving, String rebuilt) {
    ArrayNode actions = RestJson.object().arrayNode();
    boolean hasTheName = serving.name().equals(target);
    for (Map.Entry<String, JsonNode> alias : serving.aliases().properties()) {
      if (!hasTheName) {
        add(actions, "remove", serving.name(), alias.getKey()).put("must_exist", true);
      }
      if (!alias.getKey().equals(IndexNames.outgoing(target))) {
        add(actions, "add", rebuilt, alias.getKey()).setAll((ObjectNode) alias.getValue());
      }
    }
    if (hasTheName) {
      actions.addObject().putObject("remove_index").put("index", target);
      add(actions, "add", rebuilt, target);
    }
    send(actions, serving);
  }

  private static ObjectNode add(ArrayNode actions, String action, String index, String alias) {
    return actions.addObject().putObject(action).put("index", index).put("alias", alias);
  }

  private void send(ArrayNode actions, Index serving) {
    ServerError error = indices.changeAliases(actions);
    if (error == null) {
      return;
    }
    Index now = indices.outline(List.of(target)).get(target);
    if (now == null
        || !now.name().equals(serving.name())
        || !now.aliases().equals(serving.aliases())) {
      // Most likely another task has done the same. The next attempt looks again.
      throw new UnavailableException("the aliases of " + quote(target) + " have just changed");
    }
    throw rest.failure("change the aliases of " + quote(target), error);
  }
}
