package io.distributary.es;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.base.TimeSource;
import io.distributary.es.client.ClusterCheck;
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
import io.distributary.es.index.IndexCreator;
import io.distributary.es.index.IndexLayout;
import io.distributary.es.index.IndexLayouts;
import io.distributary.es.index.IndexNames;
import io.distributary.es.index.IndexSchemas;
import io.distributary.es.index.Indices;
import io.distributary.es.index.MappedColumns;
import io.distributary.es.index.TableMappings;
import io.distributary.es.rebuild.IndexRebuilds;
import io.distributary.es.rebuild.RebuildWrites;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location;
import io.distributary.sink.config.PerTable;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.state.StateFormat;
import io.distributary.sink.state.TargetState;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.DatasetPartition;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.Reach;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.RowScan.RowName;
import io.distributary.sink.store.Shapes;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Elasticsearch has no transactions. So the state is checked before the data and saved after it,
 * every write is harmless to repeat, and versions fence a task that stalls in between.
 */
final class ElasticsearchStore implements Store {
  private static final Logger LOG = LoggerFactory.getLogger(ElasticsearchStore.class);
  private static final int SCAN_PAGE = 5000;

  private final Rest rest;
  private final TimeSource time;
  private final Indices indices;
  private final IndexLayouts layouts;
  private final IndexRebuilds rebuilds;
  private final IndexCache indexCache;
  private final Documents documents;
  private final DocumentWriter writer;
  private final StateIndex state;

  ElasticsearchStore(Rest rest, PerTable<IndexLayout> settings, TimeSource time) {
    this.rest = rest;
    this.time = time;
    this.indices = new Indices(rest);
    this.layouts = new IndexLayouts(settings);
    this.indexCache = new IndexCache(indices, layouts);
    this.documents = new Documents(rest, indexCache);
    this.writer = new DocumentWriter(rest, indexCache, documents, time);
    this.state = new StateIndex(rest, indices);
    this.rebuilds = new IndexRebuilds(rest, this, indices, layouts, time);
  }

  @Override
  public void checkAccess() {
    read(IndexNames.STATE);
    if (!indices.allows(IndexNames.STATE, "read", "write", "manage")) {
      throw rest.failure(
          "keep the sink's state", ServerError.of(HttpStatus.SC_FORBIDDEN, RestJson.object()));
    }
    ClusterCheck check = new ClusterCheck(rest);
    check.refuseServerless();
    layouts.configured().forEach(layout -> layout.requireUsable(check));
  }

  @Override
  public Target resolve(Location location, String name, String topic) {
    Target target = resolve(location, name);
    layouts.assign(target.name(), SourceLocation.of(location), topic);
    return target;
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
    Set<String> names =
        rebuilds.forgetExcept(inUse.stream().map(Target::name).collect(Collectors.toSet()));
    layouts.forgetExcept(names);
    indexCache.forgetExcept(names);
    documents.forgetExcept(names);
  }

  @Override
  public void admit(Target target, Dataset dataset) {
    Index index = indices.describe(target.name());
    if (index != null) {
      index.requireFitForDataset(target.name());
      return;
    }
    String id = StateFormat.id(target);
    StateDocument known = read(id);
    if (known != null
        && StateFormat.read(id, known, TargetState.class).shapesOrDefault().newestId() != 0) {
      rebuilds.deleteLeftovers(target.name());
    }
  }

  @Override
  public Map<Target, String> identify(Collection<Target> targets) {
    Map<String, Index> found = indexCache.identify(targets.stream().map(Target::name).toList());
    Map<Target, String> identities = new HashMap<>();
    for (Target target : targets) {
      Index index = found.get(target.name());
      if (index != null) {
        identities.put(target, rebuilds.identityOf(index));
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
    applySchema(target, schema, dataset != null);
  }

  @Override
  public void follow(Target target, Entity schema, DatasetPartition partition, Reach reach) {
    for (Target reached : rebuilds.reached(target, reach)) {
      if (reached.equals(rebuilds.newest(target))) {
        rebuilds.noteSchema(target, applySchema(reached, schema, true));
      } else {
        try {
          applySchema(reached, schema, true);
        } catch (BadRecordException e) {
          LOG.warn("The index that is being replaced keeps its mappings: {}", e.getMessage());
        }
      }
    }
  }

  /** Returns false if a column's type needs a new index. */
  private boolean applySchema(Target target, Entity schema, boolean fromMySql) {
    indexCache.forget(target.name());
    IndexCreator creator = new IndexCreator(indices, layouts);
    if (schema instanceof Entity.IndexSchema index) {
      new IndexSchemas(creator).apply(target.name(), index);
    }
    return !(schema instanceof Entity.TableSchema table
        && new TableMappings(creator).apply(target.name(), table, fromMySql));
  }

  @Override
  public String shape(Target target) {
    return layouts.shapeOf(target.name());
  }

  @Override
  public boolean needsRebuild(Target target) {
    return rebuilds.isOutgrown(target);
  }

  @Override
  public void beginRebuild(Target target, Shapes shapes) {
    rebuilds.begin(target, shapes);
  }

  @Override
  public boolean useShapes(Target target, Shapes shapes) {
    return rebuilds.use(target, shapes);
  }

  @Override
  public boolean finishRebuild(Target target, Shapes shapes, Permit permit) {
    return rebuilds.finish(target, shapes, permit);
  }

  @Override
  public void reshapeInPlace(Target target, String from) {
    rebuilds.changeInPlace(target.name(), from, () -> isEmpty(target));
    indexCache.forget(target.name());
  }

  boolean mayRebuild(String target) {
    return rebuilds.mayRebuild(target);
  }

  @Override
  public boolean hasIndependentRows(Target target) {
    return true;
  }

  @Override
  public void write(List<Write> writes, List<StateChange> changes) {
    OwnershipCheck ownership = new OwnershipCheck(() -> state.check(changes), time);
    List<StateIndex.Checked> checked = state.check(changes);
    new RebuildWrites(rebuilds).write(writes, sent -> writer.write(sent, ownership));
    state.save(checked);
  }

  @Override
  public List<Write> differing(List<Write> writes) {
    return new RebuildWrites(rebuilds).differing(writes, documents::differing);
  }

  @Override
  public RowScan scan(Target target, RowScan.Scope scope) {
    Target newest = rebuilds.newest(target);
    Scroll ids = ids(newest, SCAN_PAGE);
    return new RowScan() {
      @Override
      public List<RowName> nextPage() {
        List<JsonNode> hits = ids.next();
        layouts.noteScanned(newest.name(), hits);
        return hits.stream().map(hit -> new RowName(key(target, hit), null)).toList();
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
