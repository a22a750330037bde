package io.distributary.es.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.protocol.Value;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * One bulk request, written straight from slices.
 *
 * <p>It never creates an index. Elasticsearch creates none for a request in which any item says
 * that the name must be an alias, so each index gets one such item, which changes nothing. Without
 * it, a request that met a deleted index would bring it back, holding only the newest changes.
 */
public final class Bulk {
  /**
   * What became of one item.
   *
   * @param created whether it wrote a document where there was none
   */
  public record Outcome(boolean created, @Nullable ServerError error) {}

  private static final Outcome CREATED = new Outcome(true, null);
  private static final Outcome APPLIED = new Outcome(false, null);

  private static final String FILTER = "?filter_path=items.*.status,items.*.error";
  private static final int LONGEST_NUMBER = 20;

  private static final byte[] INDEX = ascii("{\"index\":{\"_id\":");
  private static final byte[] DELETE = ascii("{\"delete\":{\"_id\":");
  private static final byte[] IN_INDEX = ascii(",\"_index\":");
  private static final byte[] ROUTING = ascii(",\"routing\":");
  private static final byte[] PIPELINE = ascii(",\"pipeline\":");
  private static final byte[] EXTERNAL = ascii(",\"version_type\":\"external\",\"version\":");
  private static final byte[] LAST_VERSION =
      ascii(",\"version_type\":\"external_gte\",\"version\":");
  private static final byte[] SEQ_NO = ascii(",\"if_seq_no\":");
  private static final byte[] PRIMARY_TERM = ascii(",\"if_primary_term\":");
  private static final byte[] CREATE = ascii(",\"op_type\":\"create\"");
  private static final byte[] END = ascii("}}\n");
  private static final byte[] GUARD =
      ascii("{\"update\":{\"_id\":\"distributary-guard\",\"require_alias\":true,\"_index\":");
  private static final byte[] GUARD_END = ascii("}}\n{\"doc\":{}}\n");

  private final String mainIndex;
  private final Set<String> indices = new HashSet<>();
  private byte[] bytes;
  private int length;
  private int count;

  /** Items for the main index need not name it. */
  public Bulk(String mainIndex, int expectedBytes) {
    this.mainIndex = mainIndex;
    this.bytes = new byte[expectedBytes];
    indices.add(mainIndex);
  }

  public int length() {
    return length;
  }

  /** Writes, or with no source deletes, unless the document has this version or a later one. */
  public void addVersioned(
      DocumentAddress address, long version, @Nullable Value source, @Nullable String pipeline) {
    begin(address, source);
    if (pipeline != null && source != null) {
      append(PIPELINE);
      append(pipeline);
    }
    append(version == Long.MAX_VALUE ? LAST_VERSION : EXTERNAL);
    append(version);
    end(source);
  }

  /** Writes, or with no source deletes, if the document is still as it was read. */
  public void addIfUnchanged(DocumentAddress address, StoredDocument read, @Nullable Value source) {
    begin(address, source);
    if (read.exists()) {
      append(SEQ_NO);
      append(read.seqNo());
      append(PRIMARY_TERM);
      append(read.primaryTerm());
    } else {
      append(CREATE);
    }
    end(source);
  }

  public Rest.Call send(Rest rest) {
    for (String index : indices) {
      append(GUARD);
      append(index);
      append(GUARD_END);
    }
    return rest.post("/" + Rest.segment(mainIndex) + "/_bulk" + FILTER, bytes, length);
  }

  /** One for each item that was added. */
  public List<Outcome> outcomes(Reply reply) {
    return reply.items("items", count + indices.size(), Bulk::outcome).subList(0, count);
  }

  private static Outcome outcome(JsonParser item) throws IOException {
    int status = 0;
    JsonNode error = null;
    item.nextFieldName();
    item.nextToken();
    for (String name; (name = item.nextFieldName()) != null; ) {
      item.nextToken();
      if (name.equals("status")) {
        status = item.getIntValue();
      } else if (name.equals("error")) {
        error = item.readValueAsTree();
      } else {
        item.skipChildren();
      }
    }
    item.nextToken();
    if (error != null) {
      return new Outcome(false, ServerError.of(status, error));
    }
    return status == HttpStatus.SC_CREATED ? CREATED : APPLIED;
  }

  private void begin(DocumentAddress address, @Nullable Value source) {
    count++;
    append(source == null ? DELETE : INDEX);
    append(address.id());
    if (!address.index().equals(mainIndex)) {
      indices.add(address.index());
      append(IN_INDEX);
      append(address.index());
    }
    if (address.routing() != null) {
      append(ROUTING);
      append(address.routing());
    }
  }

  private void end(@Nullable Value source) {
    append(END);
    if (source == null) {
      return;
    }
    reserve(source.length() + 1);
    System.arraycopy(source.array(), source.offset(), bytes, length, source.length());
    // In JSON a raw line break can only be white space.
    int end = length + source.length();
    for (int at = length; at < end; at++) {
      if (bytes[at] == '\n') {
        bytes[at] = ' ';
      }
    }
    bytes[end] = '\n';
    length = end + 1;
  }

  private void append(String text) {
    byte[] escaped = JsonStringEncoder.getInstance().quoteAsUTF8(text);
    reserve(escaped.length + 2);
    bytes[length++] = '"';
    append(escaped);
    bytes[length++] = '"';
  }

  private void append(long number) {
    reserve(LONGEST_NUMBER);
    length = NumberOutput.outputLong(number, bytes, length);
  }

  private void append(byte[] more) {
    reserve(more.length);
    System.arraycopy(more, 0, bytes, length, more.length);
    length += more.length;
  }

  private void reserve(int more) {
    if (length + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, length + more + Math.min(length, 1 << 18));
    }
  }

  private static byte[] ascii(String text) {
    return text.getBytes(UTF_8);
  }
}
