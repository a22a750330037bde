package io.distributary.source;

import io.distributary.base.MetricsRegistration;
import io.distributary.base.TimeSource;
import io.distributary.jdbc.MySqlPool;
import io.distributary.source.catalog.DatasetFinder;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetSpec;
import io.distributary.source.publish.AssignedDatasets;
import io.distributary.source.publish.DatasetMetrics;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The datasets that a task's config gives it, and their beans. It outlives sessions. */
final class ConfiguredDatasets implements AssignedDatasets, AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ConfiguredDatasets.class);

  private final SourceConfig config;
  private final LongSupplier retryingMs;
  private final Assignment.@Nullable Share share;
  private final Map<String, Bean> beans = new HashMap<>();

  /** Its own, so that a slow listing keeps no connection from the task's thread. */
  private final MySqlPool listings;

  private volatile Set<String> clashes = Set.of();

  private record Bean(DatasetMetrics metrics, MetricsRegistration registration) {}

  ConfiguredDatasets(SourceConfig config, LongSupplier retryingMs) {
    this.config = config;
    this.retryingMs = retryingMs;
    this.share = Assignment.share(config).orElse(null);
    this.listings = config.pool(1);
    if (share == null) {
      Assignment.list(config).forEach(dataset -> metricsOf(dataset.name()));
    }
  }

  @Override
  public List<DatasetSpec> list() {
    Assignment.Share own = share;
    if (own == null) {
      return Assignment.list(config);
    }
    Set<String> found = new HashSet<>();
    List<DatasetSpec> all =
        DatasetFinder.of(config, listings)
            .all(clash -> found.add(String.valueOf(clash.getMessage())));
    found.stream().filter(clash -> !clashes.contains(clash)).forEach(log::error);
    clashes = found;
    return all.stream().filter(dataset -> own.has(dataset.name())).toList();
  }

  @Override
  public boolean canChange() {
    return share != null;
  }

  @Override
  public DatasetMetrics metricsOf(String dataset) {
    return beans.computeIfAbsent(dataset, this::register).metrics();
  }

  @Override
  public void keepMetricsOf(Set<String> datasets) {
    beans.forEach(
        (dataset, bean) -> {
          if (!datasets.contains(dataset)) {
            bean.registration().close();
          }
        });
    beans.keySet().retainAll(datasets);
    datasets.forEach(this::metricsOf);
  }

  @Override
  public void close() {
    keepMetricsOf(Set.of());
    listings.close();
  }

  private Bean register(String dataset) {
    DatasetMetrics metrics = new DatasetMetrics(retryingMs, TimeSource.SYSTEM);
    return new Bean(
        metrics,
        MetricsRegistration.register(
            metrics, "dataset", Map.of("connector", config.name(), "dataset", dataset)));
  }
}
