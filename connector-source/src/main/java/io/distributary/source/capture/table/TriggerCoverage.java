package io.distributary.source.capture.table;

import io.distributary.base.SettingException;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.TableName;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.dataset.Digest;
import io.distributary.source.dataset.WatchedColumns;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Looks for what no trigger reports: TRUNCATE, a swapped table, another server, and the loss of the
 * triggers themselves. Each of those changes a dataset's token, which is saved as its position.
 */
public final class TriggerCoverage {
  /** How often a dataset without its triggers is in doubt. */
  private static final long UNWATCHED_DOUBT_MS = Duration.ofMinutes(1).toMillis();

  private final SourceConfig config;
  private final ServerInfo server;
  private final Triggers triggers;
  private final Map<TableName, Triggers.Installed> installed;

  public TriggerCoverage(SourceConfig config, ServerInfo server, Connection connection)
      throws SQLException {
    this.config = config;
    this.server = server;
    this.triggers = new Triggers(config.name());
    this.installed = config.usesTriggers() ? triggers.installed(connection) : Map.of();
  }

  /** Throws a SettingException if some change to the dataset would go unnoticed. */
  public void requireComplete(String dataset, DatasetLayout layout) {
    for (WatchedColumns watch : layout.watches()) {
      if (!watch.table().engine().equalsIgnoreCase("InnoDB")) {
        throw new SettingException(
            SourceConfig.CAPTURE,
            "capture=table needs InnoDB tables; convert " + watch.table().name());
      }
    }
    if (lacksTriggers(dataset, layout)) {
      throw new SettingException(SourceConfig.CAPTURE, missingTriggers(dataset));
    }
  }

  static String missingTriggers(String dataset) {
    return "the triggers of dataset "
        + dataset
        + " are missing, or connection.user lacks the TRIGGER privilege to see them;"
        + " run the SQL that `distributary triggers` prints, or set "
        + SourceConfig.CAPTURE_WRITER
        + "=application";
  }

  boolean lacksTriggers(String dataset, DatasetLayout layout) {
    return created(dataset, layout).contains("");
  }

  String token(String dataset, DatasetLayout layout, StorageIds storage, long nowMs) {
    List<String> ids =
        layout.watches().stream().flatMap(watch -> storage.of(watch.table().name())).toList();
    long period = lacksTriggers(dataset, layout) ? nowMs / UNWATCHED_DOUBT_MS : 0;
    return "table " + Digest.of(server.identity(), ids, created(dataset, layout), period);
  }

  /** When and where each trigger that the dataset needs was created; empty for a missing one. */
  private List<String> created(String dataset, DatasetLayout layout) {
    return config.usesTriggers()
        ? triggers.of(dataset, layout, server).stream()
            .map(
                trigger ->
                    trigger.isAmong(installed) ? String.valueOf(installed.get(trigger.name())) : "")
            .toList()
        : List.of();
  }
}
