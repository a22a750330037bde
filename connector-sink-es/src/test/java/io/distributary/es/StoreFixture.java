package io.distributary.es;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.TimeSource;
import io.distributary.protocol.Action;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.protocol.Value;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.store.Lease;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;

/** The store without the engine, reached directly or through a relay. */
abstract class StoreFixture extends SinkFixture {
  @AutoClose final Relay relay = new Relay();
  @AutoClose final Store relayed = open(relay.settings());
  @AutoClose final Store store = open(SharedNode.settings());

  final Target target = new Target(StoreKind.MYSQL, "", name);
  Lease lease = new Lease(0, TimeSource.SYSTEM);

  static Store open(Map<String, String> settings) {
    ElasticsearchStoreType type = new ElasticsearchStoreType();
    return type.open(new SinkConfig(type, settings));
  }

  Write write(Action action, Object id, String row) {
    Entity entity =
        row == null ? Entity.NONE : Value.parse(row.replace('\'', '"').getBytes(UTF_8)).row();
    return new Write(target, action, entity, id.toString(), null, null, Set.of(), lease, null);
  }

  Write put(Object id, String row) {
    return write(Action.PUT, id, row);
  }

  void apply(Write... writes) {
    store.write(List.of(writes), List.of());
  }

  List<StateChange> advance(int from, int to) {
    return List.of(new StateChange(name, from == 0 ? null : state(from), state(to)));
  }

  static StateDocument state(int revision) {
    return new StateDocument(revision, "{\"n\":" + revision + "}");
  }
}
