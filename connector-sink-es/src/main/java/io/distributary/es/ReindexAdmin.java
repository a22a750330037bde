package io.distributary.es;

import io.distributary.base.TimeSource;
import io.distributary.sink.admin.ReplicaStates;
import io.distributary.sink.admin.TargetShape;
import io.distributary.sink.config.SinkConfig;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What an operator does to have a connector's indices rebuilt. The tasks do the work. */
public final class ReindexAdmin implements AutoCloseable {
  private final ElasticsearchStore store;
  private final ReplicaStates states;

  public ReindexAdmin(Map<String, String> settings) {
    SinkConfig config = new SinkConfig(new ElasticsearchStoreType(), settings);
    this.store = ElasticsearchStoreType.openStore(config);
    this.states = new ReplicaStates(store, config.connectorName(), TimeSource.SYSTEM);
  }

  /** The indices that the connector writes to. */
  public List<TargetShape> indices() {
    return states.read().targets();
  }

  /** Why the index cannot be rebuilt, if it cannot. */
  public Optional<String> obstacle(TargetShape index) {
    if (!index.canBeRebuilt()) {
      return Optional.of(
          "it may have documents that no snapshot holds. Only an index that this connector's"
              + " datasets alone own can be rebuilt");
    }
    return store.mayRebuild(index.name())
        ? Optional.empty()
        : Optional.of(
            "the connector's login needs read, write and manage on " + index.name() + "-*");
  }

  /** See {@link ReplicaStates#requestRebuild}. */
  public long request(TargetShape index) {
    return states.requestRebuild(index);
  }

  @Override
  public void close() {
    store.close();
  }
}
