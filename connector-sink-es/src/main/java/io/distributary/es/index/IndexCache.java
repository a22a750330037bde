package io.distributary.es.index;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.es.client.DocumentAddress;
import io.distributary.es.client.ServerError;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the task knows of the indices that it writes to, so that a batch need not ask. */
public final class IndexCache {
  /**
   * A name that no longer leads to the index that it led to.
   *
   * @param madeAnew whether the name was, and again is, an index's own rather than an alias
   */
  public record Replaced(String name, boolean madeAnew) {}

  private final Indices indices;
  private final IndexLayouts layouts;
  private final Map<String, Index> described = new HashMap<>();

  /** For each described alias, its index, unless the login has privileges on the alias alone. */
  private final Map<String, Index> behindAlias = new HashMap<>();

  /** The identities that the engine was last given, and on which its state rests. */
  private final Map<String, String> identified = new HashMap<>();

  public IndexCache(Indices indices, IndexLayouts layouts) {
    this.indices = indices;
    this.layouts = layouts;
  }

  /** The outline of each of these that exists, whose identity is expected from here on. */
  public Map<String, Index> identify(Collection<String> names) {
    Map<String, Index> outlines = indices.outline(names);
    Map<String, String> identities = new HashMap<>();
    outlines.forEach((name, index) -> identities.put(name, index.identity()));
    for (String name : names) {
      Index known = described.get(name);
      if (known != null && !known.identity().equals(identities.get(name))) {
        forget(name);
      }
      identified.remove(name);
    }
    identified.putAll(identities);
    return outlines;
  }

  /**
   * The index to write to, or null if there never was one.
   *
   * @throws io.distributary.protocol.BadRecordException if it must not be written to
   */
  public @Nullable Index find(String name) {
    Index index = described.get(name);
    if (index == null) {
      index = indices.describe(name);
      String expected = identified.get(name);
      if (expected != null && (index == null || !expected.equals(index.identity()))) {
        throw gone(name);
      }
      if (index != null) {
        IndexNames.requireWritable(name, index.name());
        if (!index.name().equals(name)
            && !IndexNames.isOutgoing(name)
            && indices.allows(index.name(), "read", "write")) {
          behindAlias.put(name, index);
        }
        described.put(name, index);
      }
    }
    return index;
  }

  /** What {@link #find} has found, without asking the cluster. */
  public @Nullable Index known(String name) {
    return described.get(name);
  }

  public void createIfMissing(String name) {
    if (find(name) == null) {
      described.put(name, new IndexCreator(indices, layouts).forDocuments(name, IndexBody.EMPTY));
    }
  }

  /**
   * Where a write's document lies. An alias is bypassed, so that a request which is under way when
   * the alias is swapped stays in the index that it was meant for. Only producers' writes to an
   * alias that can roll over follow the alias.
   */
  public DocumentAddress address(Write write) {
    String name = write.target().name();
    DocumentAddress byName = layouts.address(write);
    Index index = behindAlias.isEmpty() ? null : behindAlias.get(name);
    if (index == null || (write.dataset() == null && index.canRollOver())) {
      return byName;
    }
    String routing = index.alias().path("index_routing").textValue();
    if (routing == null) {
      return new DocumentAddress(index.name(), byName.id(), byName.routing());
    }
    // A long key or es.routing needs the routing value for itself, and the alias refuses that.
    return byName.routing() == null
        ? new DocumentAddress(index.name(), byName.id(), routing)
        : byName;
  }

  /**
   * Asks the cluster which of these names were deleted or replaced, and takes note of rollovers.
   */
  public List<Replaced> recheck(Set<String> names) {
    Map<String, Index> present = indices.outline(names);
    List<Replaced> replaced = new ArrayList<>();
    for (String name : names) {
      Index known = described.get(name);
      Index now = present.get(name);
      if (known == null) {
        continue;
      }
      if (now == null || !now.identity().equals(known.identity())) {
        replaced.add(
            new Replaced(
                name, now != null && now.name().equals(name) && known.name().equals(name)));
      } else if (now.hasSiblings() != known.hasSiblings()
          || !now.name().equals(known.name())
          || !now.alias().equals(known.alias())) {
        reload(name);
      }
    }
    return replaced;
  }

  /** Reads a known index's mappings anew, and says whether they had changed. */
  public boolean reload(String name) {
    Index old = described.get(name);
    forget(name);
    Index fresh = old == null ? null : find(name);
    return old != null && fresh != null && !old.mappings().equals(fresh.mappings());
  }

  /** Changes a known index's mappings where that lets it take a document that it refused. */
  public void makeFit(String name, List<ServerError> refusals) {
    Index index = described.containsKey(name) ? indices.describe(name) : null;
    if (index != null) {
      new JsonMappings(indices).makeFit(index, refusals);
    }
  }

  public IndexLayouts layouts() {
    return layouts;
  }

  public void forget(String name) {
    described.remove(name);
    behindAlias.remove(name);
  }

  public void forgetExcept(Set<String> inUse) {
    described.keySet().retainAll(inUse);
    behindAlias.keySet().retainAll(inUse);
    identified.keySet().retainAll(inUse);
  }

  public static StaleStateException gone(String name) {
    return new StaleStateException("the index " + quote(name) + " was deleted or replaced");
  }
}
