package io.distributary.es.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.base.UnavailableException;
import java.util.ArrayList;
import java.util.List;
import org.apache.http.HttpStatus;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** A search, page by page, over an index as it was at the start, with all acknowledged writes. */
public final class Scroll implements AutoCloseable {
  private static final String OPTIONS =
      "?scroll=10m&filter_path=_scroll_id,_shards,timed_out,"
          + "hits.hits._index,hits.hits._id,hits.hits._routing,hits.hits._source,hits.hits.sort";

  private final Rest rest;
  private final String index;
  private final ObjectNode search;
  private @Nullable String scrollId;

  public Scroll(Rest rest, String index, ObjectNode search) {
    this.rest = rest;
    this.index = index;
    this.search = search;
  }

  /** The next hits; none at the end, or if there is no such index. */
  public List<JsonNode> next() {
    Reply reply = scrollId == null ? first() : continued("POST", OPTIONS);
    if (!reply.isOk()) {
      if (scrollId != null && reply.status() == HttpStatus.SC_NOT_FOUND) {
        throw new UnavailableException("Elasticsearch has dropped the search of " + index);
      }
      if (reply.error().kind() == ServerError.Kind.NO_INDEX) {
        return List.of();
      }
      throw rest.failure("search " + index, reply.error());
    }
    JsonNode page = reply.json();
    scrollId = page.path("_scroll_id").textValue();
    if (page.at("/_shards/successful").asInt() < page.at("/_shards/total").asInt()
        || page.path("timed_out").asBoolean()) {
      throw new UnavailableException("some shards of " + index + " do not answer");
    }
    List<JsonNode> hits = new ArrayList<>();
    page.at("/hits/hits").forEach(hits::add);
    return hits;
  }

  @Override
  public void close() {
    try {
      if (scrollId != null) {
        continued("DELETE", "");
      }
    } catch (UnavailableException | ConnectException e) {
      // The server drops it by itself before long.
    }
  }

  /** Lets searches see all that has been written. A missing index is no fault. */
  public static void refresh(Rest rest, String index) {
    Reply refreshed =
        rest.call("POST", "/" + Rest.segment(index) + "/_refresh?ignore_unavailable=true");
    if (!refreshed.isOk()) {
      throw rest.failure("refresh " + index, refreshed.error());
    }
    if (refreshed.json().at("/_shards/failed").asInt() > 0) {
      throw new UnavailableException("some shards of " + index + " cannot be refreshed");
    }
  }

  private Reply first() {
    refresh(rest, index);
    String path = "/" + Rest.segment(index);
    return rest.call("POST", path + "/_search" + OPTIONS, search);
  }

  private Reply continued(String method, String options) {
    return rest.call(
        method, "/_search/scroll" + options, RestJson.object().put("scroll_id", scrollId));
  }
}
