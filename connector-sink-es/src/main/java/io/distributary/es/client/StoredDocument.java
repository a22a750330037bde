package io.distributary.es.client;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** What a realtime get found: it sees every acknowledged write, refreshed or not. */
public final class StoredDocument {
  /** How much of each document a read asks for. */
  public enum Content {
    NONE("?_source=false"),
    SOURCE(""),
    SOURCE_WITH_VECTORS("?_source_exclude_vectors=false");

    private final String query;

    Content(String query) {
      this.query = query;
    }
  }

  private boolean exists;
  private long version;
  private long seqNo;
  private long primaryTerm;
  private byte @Nullable [] source;
  private @Nullable ServerError error;

  private StoredDocument() {}

  /** A result for each address, in order. */
  public static List<StoredDocument> get(
      Rest rest, List<DocumentAddress> addresses, Content content) {
    if (addresses.isEmpty()) {
      return List.of();
    }
    ObjectNode request = RestJson.object();
    String index = addresses.get(0).index();
    boolean idsSuffice =
        addresses.stream().allMatch(its -> its.index().equals(index) && its.routing() == null);
    ArrayNode wanted = request.putArray(idsSuffice ? "ids" : "docs");
    for (DocumentAddress address : addresses) {
      if (idsSuffice) {
        wanted.add(address.id());
      } else {
        ObjectNode one = wanted.addObject().put("_index", address.index()).put("_id", address.id());
        if (address.routing() != null) {
          one.put("routing", address.routing());
        }
      }
    }
    // No filter_path: with one, the server would parse each source and round its numbers.
    String path = (idsSuffice ? "/" + Rest.segment(index) : "") + "/_mget" + content.query;
    Reply reply = rest.call("POST", path, request);
    int count = addresses.size();
    if (reply.isTooLarge() && count > 1) {
      List<StoredDocument> all =
          new ArrayList<>(get(rest, addresses.subList(0, count / 2), content));
      all.addAll(get(rest, addresses.subList(count / 2, count), content));
      return all;
    }
    if (!reply.isOk()) {
      throw rest.failure("read documents", reply.error());
    }
    List<StoredDocument> found = reply.items("docs", count, parser -> read(reply, parser));
    for (StoredDocument document : found) {
      ServerError error = document.error;
      if (error != null
          && error.kind() != ServerError.Kind.NO_INDEX
          && error.kind() != ServerError.Kind.INVALID) {
        throw rest.failure("read documents", error);
      }
    }
    return found;
  }

  public boolean exists() {
    return exists;
  }

  public boolean hasNoIndex() {
    return error != null && error.kind() == ServerError.Kind.NO_INDEX;
  }

  /** Null if there is none. Throws BadRecordException if the document cannot be read. */
  public @Nullable Value source() {
    if (error != null && !hasNoIndex()) {
      throw new BadRecordException("the document cannot be read by its id alone: " + error.type());
    }
    return source == null ? null : Value.parse(source);
  }

  public long version() {
    return version;
  }

  public int length() {
    return source == null ? 0 : source.length;
  }

  long seqNo() {
    return seqNo;
  }

  long primaryTerm() {
    return primaryTerm;
  }

  private static StoredDocument read(Reply reply, JsonParser parser) throws IOException {
    StoredDocument document = new StoredDocument();
    for (String name; (name = parser.nextFieldName()) != null; ) {
      parser.nextToken();
      switch (name) {
        case "found" -> document.exists = parser.getBooleanValue();
        case "_version" -> document.version = parser.getLongValue();
        case "_seq_no" -> document.seqNo = parser.getLongValue();
        case "_primary_term" -> document.primaryTerm = parser.getLongValue();
        case "_source" -> document.source = reply.rawObject(parser);
        case "error" -> document.error = error(parser.readValueAsTree());
        default -> parser.skipChildren();
      }
    }
    return document;
  }

  /** These items carry no status. Short of a refusal, the cause is a shard that is away. */
  private static ServerError error(JsonNode error) {
    return ServerError.of(
        error.path("type").asText().equals("security_exception")
            ? HttpStatus.SC_FORBIDDEN
            : HttpStatus.SC_SERVICE_UNAVAILABLE,
        error);
  }
}
