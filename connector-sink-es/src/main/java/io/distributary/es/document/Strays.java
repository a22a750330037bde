package io.distributary.es.document;

import io.distributary.es.client.Bulk;
import io.distributary.es.client.Rest;
import io.distributary.es.index.Catalog;
import io.distributary.protocol.Action;
import io.distributary.sink.store.Lease;
import io.distributary.sink.store.Write;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a batch leaves in an index that was put in the place of its own while it was under way. It
 * would make a new, empty index look like someone's filled copy, which is not rebuilt. Taking it
 * out loses nothing, since the batch's state is not saved.
 */
final class Strays {
  private final Rest rest;
  private final Catalog catalog;
  private final Documents documents;
  private final List<Write> batch;
  private final Set<String> indices = new HashSet<>();
  private final long versionBefore;

  /** Made before the batch is sent. */
  Strays(Rest rest, Catalog catalog, Documents documents, List<Write> batch) {
    this.rest = rest;
    this.catalog = catalog;
    this.documents = documents;
    this.batch = batch;
    Set<Lease> leases = new HashSet<>();
    for (Write write : batch) {
      indices.add(write.target().name());
      leases.add(write.lease());
    }
    this.versionBefore = leases.stream().mapToLong(Lease::nextVersion).min().orElseThrow();
  }

  /** If an index was replaced, removes the strays from its successor and throws. */
  void requireNone() {
    Set<String> replaced = catalog.replaced(indices);
    if (replaced.isEmpty()) {
      return;
    }
    String index = replaced.iterator().next();
    Bulk deletes = new Bulk(index, 0);
    documents.read(
        batch.stream()
            .filter(
                write -> write.action() == Action.PUT && replaced.contains(write.target().name()))
            .toList(),
        (put, stored) -> {
          if (stored.exists() && stored.version() > versionBefore) {
            deletes.addVersioned(Documents.address(put), put.lease().nextVersion(), null);
          }
        });
    if (deletes.length() > 0) {
      // A delete that fails has met a successor's write, or another deletion of the index.
      deletes.send(rest).await();
    }
    throw Catalog.gone(index);
  }
}
