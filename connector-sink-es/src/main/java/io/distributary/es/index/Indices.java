package io.distributary.es.index;

import static io.distributary.protocol.BadRecordException.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.base.UnavailableException;
import io.distributary.es.client.Reply;
import io.distributary.es.client.Rest;
import io.distributary.es.client.RestJson;
import io.distributary.es.client.Scroll;
import io.distributary.es.client.ServerError;
import io.distributary.protocol.BadRecordException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** Describes, creates and alters indices. */
public final class Indices {
  private static final String GC_DELETES = "index.gc_deletes";

  // A deleted document's version fences a stalled task, and costs the node heap, for this long.
  private static final String DELETES_REMEMBERED = "10m";

  // The server takes request lines of 4 KB.
  private static final int LONGEST_LIST = 2500;

  private static final String FEATURES = "&features=aliases,settings";
  // For OpenSearch, which gathers the mappings all the same.
  private static final String FILTER = "&filter_path=-*.mappings";

  private final Rest rest;
  private boolean knowsFeatures = true;

  public Indices(Rest rest) {
    this.rest = rest;
  }

  public @Nullable Index describe(String name) {
    return describe(List.of(name), false).get(name);
  }

  /** Those of these that exist, without their mappings, which can be large. */
  public Map<String, Index> outline(Collection<String> names) {
    return describe(names, true);
  }

  /** Whether the login has all these privileges on the index. */
  public boolean allows(String name, String... privileges) {
    ObjectNode question = RestJson.object();
    ObjectNode onIndex = question.putArray("index").addObject().put("names", name);
    Stream.of(privileges).forEach(onIndex.putArray("privileges")::add);
    Reply reply = rest.call("POST", "/_security/user/_has_privileges", question);
    // OpenSearch, or a cluster without security, does not know the question.
    return !reply.isOk() || reply.json().path("has_all_requested").asBoolean();
  }

  /**
   * Creates an index, unless another task just has. Templates apply where the arguments are silent.
   *
   * @param settings by their full, dotted names
   */
  public Index create(String name, ObjectNode settings, JsonNode mappings) {
    ObjectNode request = RestJson.object();
    request.putObject("settings").put(GC_DELETES, DELETES_REMEMBERED).setAll(settings);
    if (!mappings.isEmpty()) {
      request.set("mappings", mappings);
    }
    Reply reply = rest.call("PUT", "/" + Rest.segment(name), request);
    if (!reply.isOk() && !reply.error().type().equals("resource_already_exists_exception")) {
      throw refusal("create the index", name, reply.error());
    }
    return require(name);
  }

  public Index require(String name) {
    Index index = describe(name);
    if (index == null) {
      throw deletedMeanwhile(name);
    }
    return index;
  }

  public void putMappings(Index index, JsonNode mappings) {
    String name = nameToAlter(index);
    alter(
        name,
        name.equals(index.name()) ? "/_mapping" : "/_mapping?write_index_only=true",
        mappings,
        "add to the mappings of");
  }

  public void putMappings(String name, JsonNode mappings) {
    alter(name, "/_mapping", mappings, "add to the mappings of");
  }

  public void putSettings(Index index, JsonNode settings) {
    alter(nameToAlter(index), "/_settings", settings, "add to the settings of");
  }

  /** Does all these actions or none. Returns the error if it was none. */
  public @Nullable ServerError changeAliases(ArrayNode actions) {
    Reply reply = rest.call("POST", "/_aliases", RestJson.object().set("actions", actions));
    return reply.isOk() ? null : reply.error();
  }

  /** Makes all acknowledged writes searchable. */
  public void refresh(String name) {
    Scroll.refresh(rest, name);
  }

  public void delete(String name) {
    Reply reply = rest.call("DELETE", "/" + Rest.segment(name) + "?ignore_unavailable=true");
    // The option does not cover an index that another task deletes at the same moment.
    if (!reply.isOk() && reply.error().kind() != ServerError.Kind.NO_INDEX) {
      throw rest.failure("delete " + quote(name), reply.error());
    }
  }

  /** The index's own name, unless the login has privileges on the alias alone. */
  private String nameToAlter(Index index) {
    IndexNames.requireWritable(index.name(), index.name());
    return index.name().equals(index.askedFor()) || allows(index.name(), "manage")
        ? index.name()
        : index.askedFor();
  }

  private void alter(String name, String part, JsonNode change, String doing) {
    Reply reply = rest.call("PUT", "/" + Rest.segment(name) + part, change);
    if (!reply.isOk()) {
      throw refusal(doing, name, reply.error());
    }
  }

  private RuntimeException refusal(String doing, String name, ServerError error) {
    String what = doing + " " + quote(name);
    if (error.type().equals("validation_exception")) {
      // The cluster is full: it has its greatest number of shards.
      return new UnavailableException("cannot " + what + " yet: " + error.words());
    }
    return switch (error.kind()) {
      case NO_INDEX -> deletedMeanwhile(name);
      case INVALID -> new BadRecordException("cannot " + what + ": " + error.words());
      default -> rest.failure(what, error);
    };
  }

  private static UnavailableException deletedMeanwhile(String name) {
    return new UnavailableException(
        "the index " + quote(name) + " was just deleted, or the user lacks view_index_metadata");
  }

  private Map<String, Index> describe(Collection<String> names, boolean outline) {
    Map<String, Index> found = new HashMap<>();
    List<String> some = new ArrayList<>();
    int length = 0;
    for (String name : Set.copyOf(names)) {
      some.add(name);
      length += Rest.segment(name).length() + 1;
      if (length > LONGEST_LIST) {
        describeAtOnce(some, outline, found);
        some.clear();
        length = 0;
      }
    }
    if (!some.isEmpty()) {
      describeAtOnce(some, outline, found);
    }
    return found;
  }

  private void describeAtOnce(List<String> names, boolean outline, Map<String, Index> found) {
    String options = !outline ? "" : knowsFeatures ? FEATURES : FILTER;
    StringJoiner path =
        new StringJoiner(",", "/", "?ignore_unavailable=true&flat_settings=true" + options);
    names.forEach(name -> path.add(Rest.segment(name)));
    Reply reply = rest.call("GET", path.toString());
    if (reply.status() == HttpStatus.SC_BAD_REQUEST && options.equals(FEATURES)) {
      knowsFeatures = false;
      describeAtOnce(names, true, found);
      return;
    }
    if (!reply.isOk()) {
      throw rest.failure("describe indices", reply.error());
    }
    JsonNode all = reply.json();
    for (String name : names) {
      Index index =
          all.has(name)
              ? Index.of(name, name, all.get(name), List.of(all.get(name)))
              : behind(name, all);
      if (index != null) {
        found.put(name, index);
      }
    }
  }

  /** The index that takes the writes to an alias or a data stream. */
  private static @Nullable Index behind(String name, JsonNode all) {
    List<Map.Entry<String, JsonNode>> members =
        all.properties().stream()
            .filter(
                index ->
                    index.getValue().path("aliases").has(name)
                        || index.getValue().path("data_stream").asText().equals(name))
            .toList();
    return members.stream()
        .filter(
            index -> index.getValue().path("aliases").path(name).path("is_write_index").asBoolean())
        .findFirst()
        .or(() -> members.stream().findFirst())
        .map(
            index ->
                Index.of(
                    name,
                    index.getKey(),
                    index.getValue(),
                    members.stream().map(Map.Entry::getValue).toList()))
        .orElse(null);
  }
}
