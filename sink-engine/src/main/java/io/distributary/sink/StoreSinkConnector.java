package io.distributary.sink;

import io.distributary.base.SettingNames;
import io.distributary.base.TimeSource;
import io.distributary.base.UnavailableException;
import io.distributary.base.Validation;
import io.distributary.base.Version;
import io.distributary.sink.admin.ReplicaStates;
import io.distributary.sink.admin.SinkState;
import io.distributary.sink.config.PerTable;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.input.InputFormats;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.StoreType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkConnector;

/** Every sink's connector. A store's module names its {@link StoreType} and its task. */
public abstract class StoreSinkConnector extends SinkConnector {
  private static final String OFFSET_RESET = "consumer.override.auto.offset.reset";

  private final StoreType storeType;
  private final Class<? extends StoreSinkTask> taskClass;
  private Map<String, String> settings = Map.of();

  protected StoreSinkConnector(StoreType storeType, Class<? extends StoreSinkTask> taskClass) {
    this.storeType = storeType;
    this.taskClass = taskClass;
  }

  @Override
  public final String version() {
    return Version.current();
  }

  @Override
  public final ConfigDef config() {
    return SinkConfig.definition(storeType);
  }

  @Override
  public final Class<? extends Task> taskClass() {
    return taskClass;
  }

  @Override
  public final void start(Map<String, String> given) {
    settings = given;
  }

  @Override
  public final List<Map<String, String>> taskConfigs(int maxTasks) {
    return Collections.nCopies(maxTasks, settings);
  }

  @Override
  public final void stop() {}

  @Override
  public final Config validate(Map<String, String> given) {
    Validation validation = new Validation(config(), given);
    new SettingNames(config().names())
        .reserving("redis", "es")
        .withFamily(PerTable.PREFIX, SinkConfig.tableSettings(storeType))
        .check(given, validation);
    String reset = given.get(OFFSET_RESET);
    if (reset != null && !reset.strip().equalsIgnoreCase("earliest")) {
      validation.refuse(
          OFFSET_RESET,
          "A replica must be able to read from the earliest record. Remove this setting; to skip"
              + " records, use Connect's offsets API");
    }
    if (validation.passedSoFar()) {
      validation.check(
          () -> {
            SinkConfig config = new SinkConfig(storeType, given);
            InputFormats.checkSettings(config);
            try (Store store = storeType.open(config)) {
              store.checkAccess();
            }
          });
    }
    return validation.reply();
  }

  @Override
  public final boolean alterOffsets(Map<String, String> given, Map<TopicPartition, Long> offsets) {
    SinkConfig config = new SinkConfig(storeType, given);
    try (Store store = storeType.open(config)) {
      new ReplicaStates(store, config.connectorName(), TimeSource.SYSTEM).alter(offsets);
      return true;
    } catch (UnavailableException | StaleStateException e) {
      throw new ConnectException("Cannot change the offsets now; try again: " + e.getMessage(), e);
    }
  }

  /** What the store says of the connector that has these settings. */
  public final SinkState readState(Map<String, String> given) {
    return inspect(given, ReplicaStates::read);
  }

  /** The connectors that keep their state where the one with these settings does. */
  public final List<String> connectorsInStore(Map<String, String> given) {
    return inspect(given, ReplicaStates::connectors);
  }

  private <T> T inspect(Map<String, String> given, Function<ReplicaStates, T> question) {
    SinkConfig config = new SinkConfig(storeType, given);
    try (Store store = storeType.open(config)) {
      return question.apply(new ReplicaStates(store, config.connectorName(), TimeSource.SYSTEM));
    }
  }
}
