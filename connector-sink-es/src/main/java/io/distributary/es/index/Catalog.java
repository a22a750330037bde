package io.distributary.es.index;

import static io.distributary.protocol.BadRecordException.quote;

import io.distributary.es.client.Json;
import io.distributary.sink.store.StaleStateException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the task knows of the indices that it writes to, so that a batch need not ask. */
public final class Catalog {
  private final Indices indices;
  private final Map<String, Index> described = new HashMap<>();

  /** The identities that the engine was last given, and on which its state rests. */
  private final Map<String, String> identified = new HashMap<>();

  public Catalog(Indices indices) {
    this.indices = indices;
  }

  /** The identity of each of these that exists. */
  public Map<String, String> identify(Collection<String> names) {
    Map<String, String> identities = indices.identities(names);
    for (String name : names) {
      Index known = described.get(name);
      if (known != null && !known.identity().equals(identities.get(name))) {
        forget(name);
      }
      identified.remove(name);
    }
    identified.putAll(identities);
    return identities;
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
        described.put(name, index);
      }
    }
    return index;
  }

  public void createIfMissing(String name) {
    if (find(name) == null) {
      described.put(name, indices.create(name, Json.object(), Json.object()));
    }
  }

  /** Those of these known indices that have since been deleted or replaced. */
  public Set<String> replaced(Set<String> names) {
    Map<String, String> identities = indices.identities(names);
    Set<String> replaced = new HashSet<>();
    for (String name : names) {
      Index known = described.get(name);
      if (known != null && !known.identity().equals(identities.get(name))) {
        replaced.add(name);
      }
    }
    return replaced;
  }

  /** Reads a known index's mappings anew, and says whether they had changed. */
  public boolean reload(String name) {
    Index old = described.remove(name);
    Index fresh = old == null ? null : find(name);
    return old != null && fresh != null && !old.mappings().equals(fresh.mappings());
  }

  public void forget(String name) {
    described.remove(name);
  }

  public static StaleStateException gone(String name) {
    return new StaleStateException("the index " + quote(name) + " was deleted or replaced");
  }
}
