package io.distributary.es.document;

import io.distributary.es.client.Bulk;
import io.distributary.es.client.DocumentAddress;
import io.distributary.es.client.Reply;
import io.distributary.es.client.Rest;
import io.distributary.es.client.StoredDocument;
import io.distributary.es.index.IndexCache;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Notices that an index was replaced while a batch was under way, and takes back the documents that
 * the batch created in the successor. They would make a new, empty index look like someone's filled
 * copy, which is not rebuilt. The batch's state is not saved, so it comes again.
 *
 * <p>The successor may be another writer's. So a document is removed only if this batch created it
 * and it still has the very version that this batch gave it.
 */
final class StrayDocuments {
  private static final int DOCUMENTS_AT_ONCE = 1000;

  private final Rest rest;
  private final IndexCache indexCache;
  private final Set<String> names = new HashSet<>();
  private final List<SentWrites> sent = new ArrayList<>();

  StrayDocuments(Rest rest, IndexCache indexCache) {
    this.rest = rest;
    this.indexCache = indexCache;
  }

  /** Has the next {@link #check} look at these indices or aliases. */
  void watch(Set<String> written) {
    names.addAll(written);
  }

  void add(SentWrites writes) {
    sent.add(writes);
  }

  /**
   * If a watched index was replaced, removes the strays and throws StaleStateException. An outage
   * leaves all that was added for the next check.
   */
  void check() {
    List<IndexCache.Replaced> replaced = indexCache.recheck(names);
    replaced.forEach(this::removeFrom);
    names.clear();
    sent.clear();
    if (!replaced.isEmpty()) {
      throw IndexCache.gone(replaced.get(0).name());
    }
  }

  private void removeFrom(IndexCache.Replaced index) {
    Map<DocumentAddress, Set<Long>> ownVersions = createdDocuments(index);
    List<DocumentAddress> addresses = List.copyOf(ownVersions.keySet());
    for (int from = 0; from < addresses.size(); from += DOCUMENTS_AT_ONCE) {
      List<DocumentAddress> some =
          addresses.subList(from, Math.min(from + DOCUMENTS_AT_ONCE, addresses.size()));
      List<StoredDocument> stored = StoredDocument.get(rest, some, StoredDocument.Content.NONE);
      Bulk deletes = new Bulk(index.name(), 0);
      for (int i = 0; i < some.size(); i++) {
        StoredDocument document = stored.get(i);
        if (document.exists()
            && ownVersions.getOrDefault(some.get(i), Set.of()).contains(document.version())) {
          deletes.addIfUnchanged(some.get(i), document, null);
        }
      }
      if (deletes.length() > 0) {
        // An item that fails has met another writer's change, or another deletion of the index.
        Reply reply = deletes.send(rest).await();
        if (!reply.isOk()) {
          throw rest.failure("delete documents", reply.error());
        }
      }
    }
  }

  /**
   * The documents that the batch created under this name, with the versions that it gave them.
   * Where the reply was lost, a put counts only in an index that was made anew under the target's
   * own name: behind an alias, it may have overwritten another writer's document.
   */
  private Map<DocumentAddress, Set<Long>> createdDocuments(IndexCache.Replaced index) {
    Map<DocumentAddress, Set<Long>> versions = new HashMap<>();
    for (SentWrites bulk : sent) {
      for (int i = 0; i < bulk.writes().size(); i++) {
        Write write = bulk.writes().get(i);
        if (write.target().name().equals(index.name())) {
          DocumentAddress address = indexCache.layouts().address(write);
          boolean own =
              switch (write.action()) {
                case PUT -> bulk.isAnswered() ? bulk.created(i) : index.madeAnew();
                case PATCH -> versions.containsKey(address);
                default -> false;
              };
          if (own) {
            versions.computeIfAbsent(address, any -> new HashSet<>()).add(bulk.version(i));
          }
        }
      }
    }
    return versions;
  }
}
