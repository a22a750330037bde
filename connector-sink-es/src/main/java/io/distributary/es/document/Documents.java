package io.distributary.es.document;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.es.client.Rest;
import io.distributary.es.client.RestJson;
import io.distributary.es.client.StoredDocument;
import io.distributary.es.index.Index;
import io.distributary.es.index.IndexCache;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.protocol.Row;
import io.distributary.protocol.Value;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The documents that writes name: where they lie, what they hold, and what they are to hold. */
public final class Documents {
  private static final int MOST_READ_AT_ONCE = 2000;
  private static final int BYTES_READ_AT_ONCE = 2 << 20;
  // The embeddings of semantic_text fields, which come with the vectors. A write makes them anew.
  private static final String EMBEDDINGS = "_inference_fields";

  private final Rest rest;
  private final IndexCache indexCache;
  private final Map<String, RowFitter> fitters = new HashMap<>();

  // Follows the documents' size, which is known only once they are read.
  private int readAtOnce = 16;

  public Documents(Rest rest, IndexCache indexCache) {
    this.rest = rest;
    this.indexCache = indexCache;
  }

  /** Those of these puts and deletes that would change a document. */
  public List<Write> differing(List<Write> writes) {
    List<Write> differing = new ArrayList<>();
    read(
        writes,
        () -> {},
        (write, stored) -> {
          if (differs(write, stored)) {
            differing.add(write);
          }
        });
    return differing;
  }

  public void forgetExcept(Set<String> inUse) {
    fitters.keySet().retainAll(inUse);
  }

  static String key(Write write) {
    return Objects.requireNonNull(write.id());
  }

  /**
   * Hands over each write with its document as it now is, in bounded memory.
   *
   * @param afterRequest runs between each request and the handing over of what it found
   */
  void read(List<Write> writes, Runnable afterRequest, BiConsumer<Write, StoredDocument> reader) {
    StoredDocument.Content content =
        writes.stream()
                .map(write -> write.target().name())
                .distinct()
                .map(indexCache::find)
                .anyMatch(index -> index != null && index.leavesOutVectors())
            ? StoredDocument.Content.SOURCE_WITH_VECTORS
            : StoredDocument.Content.SOURCE;
    for (int from = 0; from < writes.size(); ) {
      List<Write> some = writes.subList(from, Math.min(writes.size(), from + readAtOnce));
      List<StoredDocument> stored =
          StoredDocument.get(rest, some.stream().map(indexCache::address).toList(), content);
      afterRequest.run();
      long bytes = 1;
      for (int i = 0; i < some.size(); i++) {
        bytes += stored.get(i).length();
        reader.accept(some.get(i), stored.get(i));
      }
      long fitting = (long) BYTES_READ_AT_ONCE * some.size() / bytes;
      readAtOnce =
          (int) Math.max(1, Math.min(fitting, Math.min(MOST_READ_AT_ONCE, 4 * readAtOnce)));
      from += some.size();
    }
  }

  @Nullable String pipeline(Write write) {
    return indexCache.layouts().of(write.target().name()).pipeline();
  }

  /** The fields of a put or patch, as the index takes them. */
  Row fields(Write write) {
    Row row = (Row) write.entity();
    Index index =
        write.target().holds() == StoreKind.MYSQL ? indexCache.find(write.target().name()) : null;
    if (index == null) {
      return row;
    }
    RowFitter fitter = fitters.get(write.target().name());
    if (fitter == null || !fitter.isFor(index, write.dataset() != null)) {
      fitter = new RowFitter(index, write.dataset() != null);
      fitters.put(write.target().name(), fitter);
    }
    return fitter.fit(row);
  }

  /** The document after a patch, or null if there is none to patch. */
  @Nullable Value patched(Write patch, StoredDocument stored) {
    Index index = indexCache.find(patch.target().name());
    if (stored.exists() && index != null && !index.keepsWholeSource()) {
      throw new BadRecordException(
          "the index keeps fields out of _source, and a patch would erase them; use put");
    }
    Value source = stored.source();
    if (source == null) {
      return null;
    }
    Map<String, Value> merged = fieldsOf(source);
    merged.putAll(fields(patch).toMap());
    return Value.of(merged);
  }

  private boolean differs(Write write, StoredDocument stored) {
    if (write.action() == Action.DELETE) {
      return stored.exists();
    }
    if (pipeline(write) != null) {
      // Only the cluster knows what the pipeline makes of the row.
      return !stored.exists();
    }
    try {
      Value source = stored.source();
      Value wanted = fields(write).json();
      return source == null
          || !(source.equals(wanted)
              || RestJson.tree(Value.of(fieldsOf(source)))
                  .equals(Documents::compareScalars, RestJson.tree(wanted)));
    } catch (BadRecordException e) {
      return true;
    }
  }

  private static Map<String, Value> fieldsOf(Value source) {
    Map<String, Value> fields = source.row().toMap();
    fields.remove(EMBEDDINGS);
    return fields;
  }

  private static int compareScalars(JsonNode one, JsonNode other) {
    if (one.isNumber() && other.isNumber()) {
      return one.decimalValue().compareTo(other.decimalValue());
    }
    return one.equals(other) ? 0 : 1;
  }
}
