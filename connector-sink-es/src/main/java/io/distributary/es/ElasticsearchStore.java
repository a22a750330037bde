package io.distributary.es;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.base.TimeSource;
import io.distributary.es.client.DocumentAddress;
import io.distributary.es.client.Rest;
import io.distributary.es.client.RestJson;
import io.distributary.es.client.Scroll;
import io.distributary.es.client.ServerError;
import io.distributary.es.document.DocumentWriter;
import io.distributary.es.document.Documents;
import io.distributary.es.document.OwnershipCheck;
import io.distributary.es.index.Index;
import io.distributary.es.index.IndexCache;
import io.distributary.es.index.IndexNames;
import io.distributary.es.index.IndexSchemas;
import io.distributary.es.index.Indices;
import io.distributary.es.index.MappedColumns;
import io.distributary.es.index.TableMappings;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.RowScan.RowName;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.TargetColumns;
import io.distributary.sink.store.Write;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * Elasticsearch has no transactions. So the state is checked before the data and saved after it,
 * every write is harmless to repeat, and versions fence a task that stalls in between.
 */
final class ElasticsearchStore implements Store {
  private static final int SCAN_PAGE = 5000;

  private final Rest rest;
  private final TimeSource time;
  private final Indices indices;
  private final IndexCache indexCache;
  private final Documents documents;
  private final DocumentWriter writer;
  private final StateIndex state;

  ElasticsearchStore(Rest rest, TimeSource time) {
    this.rest = rest;
    this.time = time;
    this.indices = new Indices(rest);
    this.indexCache = new IndexCache(indices);
    this.documents = new Documents(rest, indexCache);
    this.writer = new DocumentWriter(rest, indexCache, documents, time);
    this.state = new StateIndex(rest, indices);
  }

  @Override
  public void checkAccess() {
    read(IndexNames.STATE);
    if (!indices.allows(IndexNames.STATE, "read", "write", "manage")) {
      throw rest.failure(
          "keep the sink's state", ServerError.of(HttpStatus.SC_FORBIDDEN, RestJson.object()));
    }
  }

  @Override
  public Target resolve(Location location, String name) {
    String index =
        switch (location.store()) {
          case MYSQL -> IndexNames.ofTable(name);
          case ES -> IndexNames.ofIndex(name);
          case REDIS ->
              throw new BadRecordException(
                  "the Elasticsearch sink cannot take a Redis location; send it to a Redis sink");
        };
    // Unlike an index, an alias can have capitals.
    boolean isAlias =
        !name.equals(index)
            && name.toLowerCase(Locale.ROOT).equals(index)
            && indices.describe(name) != null;
    return new Target(location.store(), "", isAlias ? name : index);
  }

  @Override
  public boolean writesAtomically() {
    return false;
  }

  @Override
  public boolean writesByKeyOnly() {
    return true;
  }

  @Override
  public void forgetTargetsExcept(Set<Target> inUse) {
    Set<String> names = inUse.stream().map(Target::name).collect(Collectors.toSet());
    indexCache.forgetExcept(names);
    documents.forgetExcept(names);
  }

  @Override
  public void admit(Target target, Dataset dataset) {
    Index index = indices.describe(target.name());
    if (index != null) {
      index.requireFitForDataset(target.name());
    }
  }

  @Override
  public Map<Target, String> identify(Collection<Target> targets) {
    Map<String, String> uuids = indexCache.identify(targets.stream().map(Target::name).toList());
    Map<Target, String> identities = new HashMap<>();
    for (Target target : targets) {
      String uuid = uuids.get(target.name());
      if (uuid != null) {
        identities.put(target, uuid);
      }
    }
    return identities;
  }

  @Override
  public TargetColumns columns(Target target) {
    Index index = indices.describe(target.name());
    return index == null ? TargetColumns.UNTYPED : MappedColumns.of(index);
  }

  @Override
  public void makeVisible(Target target) {
    Scroll.refresh(rest, target.name());
  }

  @Override
  public boolean isEmpty(Target target) {
    try (Scroll ids = ids(target, 1)) {
      return ids.next().isEmpty();
    }
  }

  @Override
  public void define(Target target, Entity schema, @Nullable Dataset dataset) {
    indexCache.forget(target.name());
    if (schema instanceof Entity.TableSchema table) {
      new TableMappings(indices).apply(target.name(), table, dataset != null);
    } else if (schema instanceof Entity.IndexSchema index) {
      new IndexSchemas(indices).apply(target.name(), index);
    }
  }

  @Override
  public boolean hasIndependentRows(Target target) {
    return true;
  }

  @Override
  public void write(List<Write> writes, List<StateChange> changes) {
    OwnershipCheck ownership = new OwnershipCheck(() -> state.check(changes), time);
    List<StateIndex.Checked> checked = state.check(changes);
    writer.write(writes, ownership);
    state.save(checked);
  }

  @Override
  public List<Write> differing(List<Write> writes) {
    return documents.differing(writes);
  }

  @Override
  public RowScan scan(Target target, RowScan.Scope scope) {
    Scroll ids = ids(target, SCAN_PAGE);
    return new RowScan() {
      @Override
      public List<RowName> nextPage() {
        return ids.next().stream().map(hit -> new RowName(key(target, hit), null)).toList();
      }

      @Override
      public void close() {
        ids.close();
      }
    };
  }

  @Override
  public @Nullable StateDocument read(String id) {
    return read(List.of(id)).get(id);
  }

  @Override
  public Map<String, StateDocument> read(Collection<String> ids) {
    return state.read(ids);
  }

  @Override
  public Map<String, StateDocument> readAll(String prefix) {
    return readSome(prefix, Integer.MAX_VALUE);
  }

  @Override
  public Map<String, StateDocument> readSome(String prefix, int enough) {
    return state.readSome(prefix, enough);
  }

  @Override
  public void close() {
    rest.close();
  }

  private Scroll ids(Target target, int pageSize) {
    ObjectNode search = RestJson.object().put("size", pageSize).put("_source", false);
    search.putArray("sort").add("_doc");
    return new Scroll(rest, target.name(), search);
  }

  private static String key(Target target, JsonNode hit) {
    return new DocumentAddress(
            target.name(), hit.path("_id").asText(), hit.path("_routing").textValue())
        .key();
  }
}
