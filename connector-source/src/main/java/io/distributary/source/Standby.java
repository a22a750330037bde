package io.distributary.source;

import io.distributary.base.SettingException;
import io.distributary.jdbc.MySqlPool;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.state.DuplicateReport;
import io.distributary.source.state.RowHolder;
import io.distributary.source.state.RowHolders;
import io.distributary.source.state.RowHolders.Held;
import io.distributary.source.state.SourceServer;
import java.lang.management.ManagementFactory;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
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
  private final List<String> datasets;
  private final long silenceMs;
  private final RowHolders holders;
  private final DuplicateReport report;
  private boolean hasClaimed;
  private boolean reported;

  /** By the metadata server's clock; 0 unless the task waits. */
  private long waitingSinceMs;

  Standby(SourceConfig config, MySqlPool metadata, List<String> datasets) {
    this.connector = config.name();
    this.datasets = datasets;
    this.silenceMs = 2 * config.idleSaveMs(datasets.size()) + SILENCE_MARGIN_MS;
    this.holders = new RowHolders(metadata, connector);
    this.report = new DuplicateReport(metadata, connector);
  }

  /** What this task writes into the rows that it claims, or empty if it must wait. */
  Optional<RowHolder> turn(SourceServer server) {
    List<Held> rows = holders.read(datasets, server);
    hasClaimed |= rows.stream().anyMatch(row -> row.holder().task().equals(task));
    // Taking over from a running source of another server would replace what the copies hold.
    Optional<Held> rival =
        rows.stream()
            .filter(row -> !row.holder().task().equals(task) && row.isAlive())
            .filter(row -> hasClaimed || row.isOfAnotherServerThan(server))
            .max(Comparator.comparingLong(Held::writtenMs));
    if (rival.isPresent()) {
      waitFor(rival.get(), server);
      return Optional.empty();
    }
    end();
    return Optional.of(new RowHolder(task, WORKER, silenceMs, server));
  }

  /** From now on, a row that names another task has been taken from this one. */
  void claimed() {
    hasClaimed = true;
  }

  /** The task waits no longer. */
  void end() {
    waitingSinceMs = 0;
    if (reported) {
      report.withdraw();
      reported = false;
    }
  }

  private void waitFor(Held rival, SourceServer server) {
    RowHolder holder = rival.holder();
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
