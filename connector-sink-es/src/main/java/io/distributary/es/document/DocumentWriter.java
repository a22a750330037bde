package io.distributary.es.document;

import io.distributary.base.TimeSource;
import io.distributary.es.client.DocumentAddress;
import io.distributary.es.client.Rest;
import io.distributary.es.client.ServerError;
import io.distributary.es.index.Index;
import io.distributary.es.index.IndexCache;
import io.distributary.es.index.IndexLayout;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.sink.store.RejectedWritesException;
import io.distributary.sink.store.RejectedWritesException.Rejection;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies batches, and checks that their indices stayed the same meanwhile. */
public final class DocumentWriter {
  private final Rest rest;
  private final IndexCache indexCache;
  private final StrayDocuments strays;
  private final RoundSender sender;

  public DocumentWriter(Rest rest, IndexCache indexCache, Documents documents, TimeSource time) {
    this.rest = rest;
    this.indexCache = indexCache;
    this.strays = new StrayDocuments(rest, indexCache);
    this.sender = new RoundSender(rest, indexCache, documents, strays, time);
  }

  /**
   * Applies the writes, to the effect of applying them one at a time.
   *
   * @throws RejectedWritesException once the other writes are applied
   */
  public void write(List<Write> writes, OwnershipCheck ownership) {
    if (writes.isEmpty()) {
      return;
    }
    Map<String, Boolean> takesDataset = targetsOf(writes);
    if (writes.stream().allMatch(write -> write.action() == Action.DELETE)) {
      // This may be a page of a sweep, whose permit is not for a successor of the index.
      strays.watch(takesDataset.keySet());
    }
    // If an outage broke off the last attempt, its indices are still watched and checked here.
    checkIndices(takesDataset);
    List<Rejection> rejections;
    List<Write> admitted;
    do {
      rejections = new ArrayList<>();
      strays.watch(takesDataset.keySet());
      try {
        admitted = admitted(writes, rejections);
        for (List<Write> round : WriteRounds.of(admitted)) {
          sender.send(round, rejections, ownership);
        }
      } catch (StaleStateException e) {
        strays.check();
        throw e;
      }
      checkIndices(takesDataset);
    } while (learnedNewMappings(rejections));
    for (String name : takesDataset.keySet()) {
      Index index = indexCache.known(name);
      if (index != null && index.hasSiblings()) {
        rejections.addAll(RolledOverDocuments.outOfReach(rest, name, index.name(), admitted));
      }
    }
    if (!rejections.isEmpty()) {
      throw new RejectedWritesException(rejections);
    }
  }

  /** The names that are written to, and for each whether a dataset does so. */
  private static Map<String, Boolean> targetsOf(List<Write> writes) {
    Map<String, Boolean> takesDataset = new HashMap<>();
    for (Write write : writes) {
      takesDataset.merge(write.target().name(), write.dataset() != null, Boolean::logicalOr);
    }
    return takesDataset;
  }

  private void checkIndices(Map<String, Boolean> takesDataset) {
    strays.check();
    takesDataset.forEach(
        (name, ofDataset) -> {
          Index index = indexCache.known(name);
          if (ofDataset && index != null) {
            index.requireFitForDataset(name);
          }
        });
  }

  /** Leaves out what cannot be sent, and what has no index to act on. */
  private List<Write> admitted(List<Write> writes, List<Rejection> rejections) {
    List<Write> admitted = new ArrayList<>(writes.size());
    Map<String, Boolean> exists = new HashMap<>();
    Map<String, String> refused = new HashMap<>();
    for (Write write : writes) {
      String name = write.target().name();
      String fault = refused.isEmpty() ? null : refused.get(name);
      fault = fault == null ? fault(write) : fault;
      if (fault == null) {
        try {
          if (write.action() == Action.PUT && !exists.getOrDefault(name, false)) {
            indexCache.createIfMissing(name);
            exists.put(name, true);
          }
          if (exists.computeIfAbsent(name, index -> indexCache.find(index) != null)) {
            admitted.add(write);
          }
        } catch (BadRecordException e) {
          fault = String.valueOf(e.getMessage());
          refused.put(name, fault);
        }
      }
      if (fault != null) {
        rejections.add(new Rejection(write, fault));
      }
    }
    return admitted;
  }

  private @Nullable String fault(Write write) {
    Action action = write.action();
    if (write.id() == null
        || (action != Action.PUT && action != Action.PATCH && action != Action.DELETE)) {
      return "Elasticsearch cannot carry out this " + action.text();
    }
    if (write.target().holds() == StoreKind.ES && !DocumentAddress.fits(write.id())) {
      return "location.id is longer than the " + DocumentAddress.LONGEST_ID + " bytes of an id";
    }
    IndexLayout layout = indexCache.layouts().of(write.target().name());
    if (action == Action.PATCH && layout.pipeline() != null) {
      return "a patch would pass the stored document through es.pipeline a second time; use put";
    }
    return layout.routing() == null ? null : routingFault(write);
  }

  private @Nullable String routingFault(Write write) {
    // The routing value is where a scan finds such a key.
    if (write.action() == Action.PUT && !DocumentAddress.fits(Documents.key(write))) {
      return "with es.routing, a key can have up to " + DocumentAddress.LONGEST_ID + " bytes";
    }
    try {
      indexCache.address(write);
      return null;
    } catch (BadRecordException e) {
      return e.getMessage();
    }
  }

  /** A row may have been refused only because it was fitted to mappings that have since grown. */
  private boolean learnedNewMappings(List<Rejection> rejections) {
    Map<String, List<ServerError>> refusals = sender.takeRefusals();
    boolean learned = false;
    for (String name :
        rejections.stream()
            .map(rejection -> rejection.write().target())
            .filter(target -> target.holds() == StoreKind.MYSQL)
            .map(target -> target.name())
            .distinct()
            .toList()) {
      indexCache.makeFit(name, refusals.getOrDefault(name, List.of()));
      learned |= indexCache.reload(name);
    }
    return learned;
  }
}
