package io.distributary.source.publish;

import io.distributary.source.dataset.DatasetSpec;
import java.util.List;
import java.util.Set;

/** Which datasets are a task's, and the metrics of each. */
public interface AssignedDatasets {
  /** As they are now. It may be slow, and any thread may call it. */
  List<DatasetSpec> list();

  /** Whether a later {@link #list} can differ. */
  boolean canChange();

  DatasetMetrics metricsOf(String dataset);

  /** Publishes the metrics of these datasets, and of no others. */
  void keepMetricsOf(Set<String> datasets);
}
