package io.distributary.source;

import io.distributary.base.Version;
import io.distributary.source.admin.DatasetStatus;
import io.distributary.source.admin.SourceAdmin;
import io.distributary.source.catalog.DatasetFinder;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.config.SourcePools;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceConnector;
import org.jspecify.annotations.Nullable;

/** Publishes MySQL tables and views as datasets. It spreads them over its tasks. */
public final class DatasetSourceConnector extends SourceConnector {
  private Map<String, String> settings = Map.of();
  private @Nullable SourcePools pools;
  private @Nullable SourceMetrics metrics;

  @Override
  public void start(Map<String, String> given) {
    SourceConfig config = new SourceConfig(given);
    SourceValidator.requireMessagesUntouched(given);
    settings = new HashMap<>(given);
    SourcePools opened = SourcePools.open(config, 1);
    pools = opened;
    metrics = new SourceMetrics(config.name(), opened);
  }

  /** If MySQL is down this throws, and the worker keeps the present tasks and asks again. */
  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return Assignment.spread(
        () ->
            DatasetFinder.list(new SourceConfig(settings), Objects.requireNonNull(pools).source()),
        maxTasks,
        settings);
  }

  /**
   * Positions are kept in MySQL, so Connect shows no offsets. Resetting them, all or those of
   * {@code {"dataset": name}}, has every replica rebuilt from a new generation.
   */
  @Override
  public boolean alterOffsets(
      Map<String, String> given, Map<Map<String, ?>, Map<String, ?>> offsets) {
    if (offsets.values().stream().anyMatch(Objects::nonNull)) {
      throw new ConnectException(
          "A dataset's position cannot be set, since its copies would miss changes; reset it instead");
    }
    try (SourceAdmin admin = new SourceAdmin(given)) {
      Stream<String> datasets =
          offsets.isEmpty()
              ? admin.status().stream().map(DatasetStatus::name)
              : offsets.keySet().stream()
                  .map(partition -> String.valueOf(partition.get("dataset")));
      datasets.forEach(dataset -> admin.requestSnapshot(dataset, true));
    }
    return true;
  }

  @Override
  public Config validate(Map<String, String> given) {
    return SourceValidator.validate(given);
  }

  @Override
  public void stop() {

    if (metrics != null) {
      metrics.close();
    }
    if (pools != null) {
      pools.close();
    }
  }

  @Override
  public ConfigDef config() {
    return SourceConfig.definition();
  }

  @Override
  public Class<? extends Task> taskClass() {
    return DatasetSourceTask.class;
  }

  @Override
  public String version() {
    return Version.current();
  }
}
