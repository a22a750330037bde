package io.distributary.es.index;

import static io.distributary.protocol.BadRecordException.quote;

import com.fasterxml.jackson.databind.JsonNode;
import io.distributary.base.SettingException;
import io.distributary.es.client.DocumentAddress;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Key;
import io.distributary.sink.config.NameTemplate;
import io.distributary.sink.config.PerTable;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.store.Write;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The layout of each name that the task writes to, and so where each document lies. */
public final class IndexLayouts {
  // Elasticsearch takes an empty value for none.
  private static final String EMPTY_ROUTING = "\\e";

  private record Entry(IndexLayout layout, String shape, String table) {}

  private final PerTable<IndexLayout> settings;
  private final Map<String, Entry> ofTargets = new HashMap<>();

  /** The names that a rebuild writes to in place of its target's. No write creates them. */
  private final Map<String, IndexLayout> ofRebuilds = new HashMap<>();

  /** A sweep names rows by their ids alone, so the last page of its scan must tell the rest. */
  private final Map<String, @Nullable String> scannedRouting = new HashMap<>();

  public IndexLayouts(PerTable<IndexLayout> settings) {
    this.settings = settings;
  }

  public List<IndexLayout> configured() {
    return settings.all();
  }

  /** Notes that the location's documents go to this name. */
  public void assign(String name, SourceLocation source, String topic) {
    IndexLayout given = settings.of(source);
    NameTemplate routing = given.routing();
    IndexLayout layout =
        routing == null ? given : given.routedBy(routing.bind(source.db(), source.table(), topic));
    Entry known = ofTargets.get(name);
    if (known == null) {
      ofTargets.put(name, new Entry(layout, layout.shape(), source.toString()));
    } else if (!known.layout.equals(layout)) {
      throw new SettingException(
          !Objects.equals(known.layout.routing(), layout.routing())
              ? IndexLayout.ROUTING
              : Objects.equals(known.layout.body(), layout.body())
                  ? IndexLayout.PIPELINE
                  : IndexBody.SETTING,
          "differs between %s and %s, which share the index %s. Give them the same"
              .formatted(known.table, source, quote(name)));
    }
  }

  public IndexLayout of(String name) {
    IndexLayout ofRebuild = ofRebuilds.isEmpty() ? null : ofRebuilds.get(name);
    if (ofRebuild != null) {
      return ofRebuild;
    }
    Entry entry = ofTargets.get(name);
    return entry == null ? IndexLayout.DEFAULT : entry.layout;
  }

  public String shapeOf(String name) {
    Entry entry = ofTargets.get(name);
    return entry == null ? "" : entry.shape;
  }

  public void assignForRebuild(String name, IndexLayout layout) {
    ofRebuilds.put(name, layout);
  }

  boolean isOfRebuild(String name) {
    return ofRebuilds.containsKey(name);
  }

  public void forgetExcept(Set<String> inUse) {
    ofTargets.keySet().retainAll(inUse);
    ofRebuilds.keySet().retainAll(inUse);
  }

  public void noteScanned(String name, List<JsonNode> hits) {
    scannedRouting.clear();
    if (of(name).routing() != null) {
      hits.forEach(
          hit -> scannedRouting.put(hit.path("_id").asText(), hit.path("_routing").textValue()));
    }
  }

  /**
   * Where the write's document lies under its target's name.
   *
   * @throws BadRecordException if the key lacks a column that the routing needs
   */
  public DocumentAddress address(Write write) {
    String name = write.target().name();
    DocumentAddress plain = DocumentAddress.of(name, Objects.requireNonNull(write.id()));
    NameTemplate routing = of(name).routing();
    if (routing == null) {
      return plain;
    }
    Key key = write.key();
    if (key == null && scannedRouting.containsKey(plain.id())) {
      return plain.routedBy(scannedRouting.get(plain.id()));
    }
    if (key == null && !routing.keyColumns().isEmpty()) {
      throw new BadRecordException(
          IndexLayout.ROUTING + " needs key columns, which only a table's rows have");
    }
    String value = key == null ? routing.toString() : routing.render(key);
    return plain.routedBy(value.isEmpty() ? EMPTY_ROUTING : value);
  }
}
