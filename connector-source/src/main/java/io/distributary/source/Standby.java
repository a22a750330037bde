package io.distributary.source;

import io.distributary.base.SettingException;
import io.distributary.jdbc.MySqlPool;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.state.DuplicateReport;
import io.distributary.source.state.HoldingTask;
import io.distributary.source.state.HoldingTasks;
import io.distributary.source.state.HoldingTasks.Held;
import io.distributary.source.state.SourceServer;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a task from taking its datasets back from a task that is still at work.
 *
 * <p>A task that has just started takes over at once, since that is what a rebalance or a restart
 * asks for. One that has lost its datasets waits until their holder stops or falls silent. Connect
 * soon ends whichever of the two is left over from a rebalance. If both stay, they belong to two
 * Connect clusters, and the one that waits reports that.
 */
final class Standby {
  private static final Logger log = LoggerFactory.getLogger(Standby.class);

  private static final long SILENCE_MARGIN_MS = 3_000;

  /** How many of the holder's silences two tasks may overlap before they count as duplicates. */
  private static final int OVERLAP_IN_SILENCES = 2;

  private static final String WORKER = ManagementFactory.getRuntimeMXBean().getName();

  private final String task = UUID.randomUUID().toString();
  private final String connector;
  private final SourceConfig config;
  private final HoldingTasks holders;
  private final DuplicateReport report;
  private final Set<String> everClaimed = new HashSet<>();
  private boolean reported;

  /** By the metadata server's clock; 0 unless the task waits. */
  private long waitingSinceMs;

  Standby(SourceConfig config, MySqlPool metadata) {
    this.connector = config.name();
    this.config = config;
    this.holders = new HoldingTasks(metadata, connector);
    this.report = new DuplicateReport(metadata, connector);
  }

  /** What this task writes into the rows that it claims. */
  HoldingTask holder(SourceServer server) {
    return new HoldingTask(task, WORKER, silenceMs(1), server);
  }

  /** How long a task with so many datasets may leave a row unwritten. */
  long silenceMs(int datasets) {
    return 2 * config.idleSaveMs(datasets) + SILENCE_MARGIN_MS;
  }

  /** Takes all the datasets that the task lacks, and returns those that it need not wait for. */
  synchronized List<String> claimable(List<String> datasets, SourceServer server) {
    List<Held> rivals = new ArrayList<>();
    for (Held row : holders.read(datasets, server)) {
      if (row.holder().task().equals(task)) {
        everClaimed.add(row.dataset());
      } else if (row.isAlive()
          // Taking over from a running source of another server would replace what the copies hold.
          && (everClaimed.contains(row.dataset()) || row.isOfAnotherServerThan(server))) {
        rivals.add(row);
      }
    }
    rivals.stream()
        .max(Comparator.comparingLong(Held::writtenMs))
        .ifPresentOrElse(rival -> waitFor(rival, server), this::end);
    Set<String> held = rivals.stream().map(Held::dataset).collect(Collectors.toSet());
    return datasets.stream().filter(dataset -> !held.contains(dataset)).toList();
  }

  /** From now on, a row of these that names another task has been taken from this one. */
  synchronized void claimed(List<String> datasets) {
    everClaimed.addAll(datasets);
  }

  /** The task waits no longer. */
  synchronized void end() {
    waitingSinceMs = 0;
    if (reported) {
      report.withdraw();
      reported = false;
    }
  }

  private void waitFor(Held rival, SourceServer server) {
    HoldingTask holder = rival.holder();
    if (waitingSinceMs == 0) {
      waitingSinceMs = rival.readAtMs();
      log.info(
          "A task in the worker {} has dataset {}. This one waits until that has stopped",
          holder.worker(),
          rival.dataset());
    }
    if (rival.writtenMs() - waitingSinceMs > OVERLAP_IN_SILENCES * holder.silenceMs()) {
      if (rival.isOfAnotherServerThan(server)) {
        // Waiting on would replace the copies at the other's next restart.
        throw new SettingException(
            SourceConfig.NAME,
            "the worker %s runs a source of this name on another server, with the same metadata; choose another name"
                .formatted(holder.worker()));
      }
      String message =
          ("Two Connect clusters run a source named %s: the worker %s publishes, and the worker %s"
                  + " waits. Delete one, or give it another name and topic.prefix")
              .formatted(connector, holder.worker(), WORKER);
      if (!reported) {
        log.error(message);
      }
      reported = true;
      report.renew(message);
    }
  }
}
