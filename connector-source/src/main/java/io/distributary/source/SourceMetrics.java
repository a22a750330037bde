package io.distributary.source;

import io.distributary.base.MetricsRegistration;
import io.distributary.source.admin.Replication;
import io.distributary.source.config.Periodic;
import io.distributary.source.config.SourcePools;
import io.distributary.source.state.DuplicateReport;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at the servers on its own thread. While one does not answer, its figures stay. */
final class SourceMetrics implements SourceMetricsMXBean, AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(SourceMetrics.class);
  private static final long INTERVAL_MS = 5_000;

  private final String connector;
  private final SourcePools pools;
  private final MetricsRegistration registration;
  private final Periodic looks;
  private volatile Replication replication = new Replication(false, null, null);
  private volatile boolean duplicated;

  SourceMetrics(String connector, SourcePools pools) {
    this.connector = connector;
    this.pools = pools;
    this.registration =
        MetricsRegistration.register(this, "source", Map.of("connector", connector));
    this.looks = new Periodic("distributary-metrics-" + connector, INTERVAL_MS, this::look);
  }

  @Override
  public int getReplicationStopped() {
    return replication.stopped() == null ? 0 : 1;
  }

  @Override
  public long getReplicationLagMs() {
    return Objects.requireNonNullElse(replication.lagMs(), -1L);
  }

  @Override
  public int getDuplicated() {
    return duplicated ? 1 : 0;
  }

  @Override
  public void close() {
    looks.close();
    registration.close();
  }

  private void look() {
    Replication present = Replication.of(pools.source());
    if (present.stopped() != null && replication.stopped() == null) {
      log.warn("{} reads a replica that has stopped: {}", connector, present.stopped());
    }
    replication = present;
    Optional<String> duplicate = new DuplicateReport(pools.metadata(), connector).read();
    if (!duplicated) {
      duplicate.ifPresent(log::error);
    }
    duplicated = duplicate.isPresent();
  }
}
