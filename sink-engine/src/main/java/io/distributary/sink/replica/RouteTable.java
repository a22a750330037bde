package io.distributary.sink.replica;

import io.distributary.protocol.Location;
import io.distributary.sink.routing.Route;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.store.Reach;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The routes that one partition has open. */
final class RouteTable {
  // Bounds the memory of a topic that names ever new targets, such as daily indices.
  private static final int MOST_OPEN = 1000;

  private record TopicSource(String topic, SourceLocation source) {}

  private final Map<TopicSource, Route> open = new LinkedHashMap<>();
  private @Nullable Route last;
  private String lastTopic = "";
  private Reach reach = Reach.SERVING;

  @Nullable Route find(Location location, String topic) {
    if (last == null || !last.writer().source().covers(location) || !topic.equals(lastTopic)) {
      last = open.get(new TopicSource(topic, SourceLocation.of(location)));
      lastTopic = topic;
    }
    return last;
  }

  void add(String topic, Route route) {
    if (open.size() == MOST_OPEN) {
      open.remove(open.keySet().iterator().next());
    }
    route.aimAt(reach);
    open.put(new TopicSource(topic, route.writer().source()), route);
  }

  Collection<Route> all() {
    return open.values();
  }

  boolean anyMerged() {
    return open.values().stream().anyMatch(Route::isMerged);
  }

  /** For the routes that are open, and those that open later. */
  void aimAt(Reach other) {
    if (reach != other) {
      reach = other;
      open.values().forEach(route -> route.aimAt(other));
    }
  }

  void clear() {
    open.clear();
    last = null;
  }
}
