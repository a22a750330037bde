package io.distributary.cli.status;

import io.distributary.source.admin.Replication;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the source server's own replication adds to the age of a dataset, and of its copies. */
record UpstreamDelay(Replication replication, Duration maxDelay) {
  @Nullable Long addedTo(@Nullable Long delayMs) {
    return delayMs == null ? null : delayMs + lagMs();
  }

  HealthVerdict judgeDataset(HealthVerdict own, @Nullable Long ownDelayMs) {
    if (replication.stopped() != null && own.health() != Health.FAILING) {
      return new HealthVerdict(
          own.phase(),
          Health.FAILING,
          "The source server is a replica that has stopped: "
              + replication.stopped()
              + ". Start its replication; or, if it is the primary now, run RESET REPLICA ALL and"
              + " turn read_only off");
    }
    if (own.health() == Health.OK && replication.lagMs() == null) {
      return new HealthVerdict(
          own.phase(),
          Health.OK,
          "The source server may lag behind a primary. To see that, grant REPLICATION CLIENT, or on"
              + " MariaDB SLAVE MONITOR");
    }
    return judgeAge(own, ownDelayMs);
  }

  StatusReport.ReplicaLine judgeCopy(StatusReport.ReplicaLine copy) {
    return copy.with(judgeAge(copy.verdict(), copy.delayMs()), addedTo(copy.delayMs()));
  }

  private HealthVerdict judgeAge(HealthVerdict own, @Nullable Long ownDelayMs) {
    if (own.health() != Health.OK) {
      return own;
    }
    if (replication.stopped() != null) {
      return HealthVerdict.behind(own.phase(), "The source reads a replica that has stopped");
    }
    long delayMs = Objects.requireNonNullElse(ownDelayMs, 0L) + lagMs();
    return lagMs() > 0 && delayMs > maxDelay.toMillis()
        ? HealthVerdict.behind(
            own.phase(),
            "The source reads a replica that is "
                + FigureFormat.duration(lagMs())
                + " behind its primary")
        : own;
  }

  long lagMs() {
    return Objects.requireNonNullElse(replication.lagMs(), 0L);
  }
}
