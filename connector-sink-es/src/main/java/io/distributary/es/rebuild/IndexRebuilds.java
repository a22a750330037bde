package io.distributary.es.rebuild;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.base.TimeSource;
import io.distributary.es.client.Rest;
import io.distributary.es.index.Index;
import io.distributary.es.index.IndexBody;
import io.distributary.es.index.IndexCache;
import io.distributary.es.index.IndexCreator;
import io.distributary.es.index.IndexLayout;
import io.distributary.es.index.IndexLayouts;
import io.distributary.es.index.IndexNames;
import io.distributary.es.index.Indices;
import io.distributary.es.rebuild.RebuiltIndices.Lineage;
import io.distributary.protocol.Location;
import io.distributary.sink.config.NameTemplate;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.Reach;
import io.distributary.sink.store.Shapes;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills a new index beside the one that serves, and swaps them.
 *
 * <p>Meanwhile nothing is written under the target's name. The serving index is written through an
 * alias that the swap removes, so a write that was routed and fitted for it cannot reach the new
 * one.
 */
public final class IndexRebuilds {
  // For searches that were under way in the old index.
  private static final long OLD_INDEX_STAYS_MS = 3000;

  /** Where one target's writes go. */
  private static final class Rebuild {
    final Target rebuilt;
    final Target outgoing;
    @Nullable Long swappedAtMs;
    boolean hasHadSchema;

    Rebuild(Target target, long id) {
      this.rebuilt = new Target(target.holds(), "", IndexNames.ofRebuild(target.name(), id));
      this.outgoing = new Target(target.holds(), "", IndexNames.outgoing(target.name()));
    }
  }

  private final Rest rest;
  private final Store state;
  private final Indices indices;
  private final IndexLayouts layouts;
  private final RebuiltIndices rebuiltIndices;
  private final TimeSource time;
  private final Map<String, Rebuild> underWay = new HashMap<>();
  private final Set<String> outgrown = new HashSet<>();

  /** Of {@code state}, only the state documents are used. */
  public IndexRebuilds(
      Rest rest, Store state, Indices indices, IndexLayouts layouts, TimeSource time) {
    this.rest = rest;
    this.state = state;
    this.indices = indices;
    this.layouts = layouts;
    this.rebuiltIndices = new RebuiltIndices(state, indices);
    this.time = time;
  }

  public String identityOf(Index index) {
    return rebuiltIndices.identityOf(index);
  }

  /** Whether the login has the privileges that a rebuild takes, as far as the cluster tells. */
  public boolean mayRebuild(String target) {
    return Stream.of(
            target, IndexNames.ofRebuild(target, time.nowMs()), IndexNames.outgoing(target))
        .allMatch(name -> indices.allows(name, "read", "write", "manage"));
  }

  public void begin(Target target, Shapes shapes) {
    String name = target.name();
    Index serving = indices.describe(name);
    if (serving == null || !shapes.newest().equals(layouts.shapeOf(name))) {
      throw new StaleStateException(
          quote(name) + " was deleted, or another task has other settings");
    }
    IndexBody body = layouts.of(name).body();
    if (body == null) {
      body =
          IndexLayout.hasBody(shapes.serving()) ? IndexBody.EMPTY : IndexBody.usersPartOf(serving);
    }
    rebuiltIndices.deleteUnused(name, shapes.newestId());
    String next = IndexNames.ofRebuild(name, shapes.newestId());
    if (serving.name().equals(next)) {
      return;
    }
    String identity = identityOf(serving);
    // Noted first, so that no crash leaves an index that nothing would delete.
    rebuiltIndices.write(next, new Lineage("", identity, serving.name(), serving.identity()));
    Index created =
        new IndexCreator(indices, layouts)
            .createAsConfigured(next, body, target.holds() == Location.StoreKind.MYSQL);
    rebuiltIndices.write(
        next, new Lineage(created.identity(), identity, serving.name(), serving.identity()));
  }

  /** Returns false if the new index is gone. */
  public boolean use(Target target, Shapes shapes) {
    String name = target.name();
    if (shapes.rebuild() == null) {
      underWay.remove(name);
      return true;
    }
    Rebuild rebuild = new Rebuild(target, shapes.newestId());
    Rebuild known = underWay.get(name);
    if (known != null && known.rebuilt.equals(rebuild.rebuilt)) {
      rebuild = known;
    } else {
      underWay.put(name, rebuild);
      outgrown.remove(name);
    }
    String next = rebuild.rebuilt.name();
    Map<String, Index> found = indices.outline(List.of(name, next));
    Index serving = found.get(name);
    Index rebuilt = found.get(next);
    if (serving == null) {
      throw IndexCache.gone(name);
    }
    Lineage lineage = rebuiltIndices.read(next);
    if (rebuilt == null || lineage == null || !lineage.uuid().equals(rebuilt.identity())) {
      return false;
    }
    layouts.assignForRebuild(next, layoutBehind(serving, shapes.newest()));
    layouts.assignForRebuild(rebuild.outgoing.name(), layoutBehind(serving, shapes.serving()));
    if (!serving.name().equals(next)) {
      new AliasSwap(rest, indices, name).addOutgoing(serving);
    } else if (rebuild.swappedAtMs == null) {
      rebuild.swappedAtMs = time.elapsedMs();
    }
    return true;
  }

  /** Writes that pass the user's alias by must still have its routing. */
  private static IndexLayout layoutBehind(Index serving, String shape) {
    IndexLayout layout = IndexLayout.ofShape(shape);
    String routing = serving.alias().path("index_routing").textValue();
    return routing == null || layout.routing() != null
        ? layout
        : layout.routedBy(new NameTemplate(List.of(routing), List.of()));
  }

  /** Comes after {@link #use}. Returns false while the old index has yet to be deleted. */
  public boolean finish(Target target, Shapes shapes, Permit permit) {
    String name = target.name();
    Rebuild rebuild = Objects.requireNonNull(underWay.get(name));
    String next = rebuild.rebuilt.name();
    Lineage lineage = rebuiltIndices.read(next);
    Index serving = indices.outline(List.of(name)).get(name);
    if (lineage == null || serving == null || !identityOf(serving).equals(lineage.identity())) {
      throw IndexCache.gone(name);
    }
    if (!serving.name().equals(next)) {
      indices.refresh(next);
      state.write(List.of(), List.of(permit.check()));
      new AliasSwap(rest, indices, name).swap(serving, next);
    }
    indices.refresh(next);
    long swappedAtMs = Objects.requireNonNullElse(rebuild.swappedAtMs, time.elapsedMs());
    rebuild.swappedAtMs = swappedAtMs;
    Index old = indices.outline(List.of(lineage.replaces())).get(lineage.replaces());
    if (old != null && old.identity().equals(lineage.replacesUuid())) {
      if (time.elapsedMs() - swappedAtMs < OLD_INDEX_STAYS_MS) {
        return false;
      }
      indices.delete(old.name());
    }
    rebuiltIndices.deleteUnused(name, shapes.newestId());
    return true;
  }

  public void changeInPlace(String name, String fromShape, BooleanSupplier isEmpty) {
    Index index = indices.describe(name);
    if (index != null) {
      new InPlaceChange(indices, index, layouts.of(name)).apply(fromShape, isEmpty);
      new AliasSwap(rest, indices, name).removeOutgoing(index);
    }
    deleteLeftovers(name);
  }

  /** For a target that is not being rebuilt, such as one that was deleted in the middle of that. */
  public void deleteLeftovers(String name) {
    rebuiltIndices.deleteUnused(name, time.nowMs());
  }

  /**
   * Notes what a schema has shown of the target's newest index. If a new one cannot take its first
   * schema, a template of the user's is the cause, and a further one would be no better.
   */
  public void noteSchema(Target target, boolean fits) {
    Rebuild rebuild = underWay.get(target.name());
    if (!fits && (rebuild == null || rebuild.hasHadSchema) && mayRebuild(target.name())) {
      outgrown.add(target.name());
    }
    if (rebuild != null) {
      rebuild.hasHadSchema = true;
    }
  }

  public boolean isOutgrown(Target target) {
    return outgrown.contains(target.name());
  }

  /** The name of the index that is being filled, or else the target's. */
  public Target newest(Target target) {
    Rebuild rebuild = underWay.get(target.name());
    return rebuild == null ? target : rebuild.rebuilt;
  }

  /** What a write to the target goes to. The newest comes last. */
  public List<Target> reached(Target target, Reach reach) {
    Rebuild rebuild = underWay.get(target.name());
    if (rebuild == null) {
      return List.of(target);
    }
    return switch (rebuild.swappedAtMs == null ? reach : Reach.REBUILT) {
      case SERVING -> List.of(rebuild.outgoing);
      case REBUILT -> List.of(rebuild.rebuilt);
      case BOTH -> List.of(rebuild.outgoing, rebuild.rebuilt);
    };
  }

  boolean isIdle() {
    return underWay.isEmpty();
  }

  /** Returns the names that are still in use: these targets', and those of their rebuilds. */
  public Set<String> forgetExcept(Set<String> targets) {
    underWay.keySet().retainAll(targets);
    outgrown.retainAll(targets);
    Set<String> names = new HashSet<>(targets);
    underWay
        .values()
        .forEach(its -> names.addAll(List.of(its.rebuilt.name(), its.outgoing.name())));
    return names;
  }
}
