package io.distributary.source.capture.table;

import io.distributary.base.TimeSource;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.source.config.SourceConfig;
import io.distributary.source.dataset.DatasetLayout;
import io.distributary.source.state.MetadataRow;
import io.distributary.source.state.StateTables;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The table {@code distributary.changes}. */
public final class MySqlChangeTable implements ChangeTable {
  private static final Logger log = LoggerFactory.getLogger(MySqlChangeTable.class);
  private static final String TABLE = StateTables.CHANGES.quoted();
  private static final int FORMAT = 1;
  private static final int IDS_A_DELETE = 500;

  private final SourceConfig config;
  private final MySqlPool pool;
  private final ServerInfo server;
  private final TimeSource time;
  private StorageIds lastStorage = new StorageIds(List.of());

  public MySqlChangeTable(SourceConfig config, MySqlPool pool, ServerInfo server, TimeSource time) {
    this.config = config;
    this.pool = pool;
    this.server = server;
    this.time = time;
  }

  @Override
  public void create() {
    StateTables.create(pool, StateTables.CHANGES);
  }

  @Override
  public List<ChangeRow> oldest(Set<String> datasets, int limit) {
    String sql =
        "SELECT id, dataset, watch, row_key, format, FLOOR(UNIX_TIMESTAMP(changed_at)*1000) FROM "
            + TABLE
            + " FORCE INDEX (oldest) WHERE connector=? AND dataset IN ("
            + datasets.stream().map(Sql::text).collect(Collectors.joining(","))
            + ") ORDER BY id LIMIT "
            + limit;
    return read(
        connection -> Sql.query(connection, sql, MySqlChangeTable::changeRow, config.name()));
  }

  @Override
  public long lastId() {
    String sql = "SELECT IFNULL(MAX(id),0) FROM " + TABLE;
    return read(connection -> Sql.query(connection, sql, row -> row.getLong(1))).get(0);
  }

  @Override
  public void delete(List<Long> ids, List<MetadataRow> permits) {

    String epochs =
        permits.stream()
            .map(permit -> " WHEN " + Sql.text(permit.dataset()) + " THEN " + permit.epoch())
            .collect(Collectors.joining("", "CASE holder.dataset", " END"));
    for (int from = 0; from < ids.size(); from += IDS_A_DELETE) {
      String sql = deleteSql(ids.subList(from, Math.min(ids.size(), from + IDS_A_DELETE)), epochs);
      StateTables.call(
          pool, "delete from " + StateTables.CHANGES, connection -> Sql.update(connection, sql));
    }
  }

  @Override
  public Map<String, Inspection> inspect(Map<String, DatasetLayout> layouts) {
    String doing = "inspect the tables and triggers";
    StorageIds storage =
        pool.call(doing, connection -> StorageIds.read(connection, server)).orElse(null);
    if (storage == null) {
      log.warn(
          "DDL is waiting for a table of the server. Until it ends, a TRUNCATE or a lost trigger goes unnoticed");
      return Map.of();
    }
    TriggerCoverage coverage =
        pool.call(doing, connection -> new TriggerCoverage(config, server, connection));
    Map<String, Inspection> found = new HashMap<>();
    layouts.forEach(
        (dataset, layout) -> {
          if (!mayBeOmitted(layout, storage)) {
            found.put(
                dataset,
                new Inspection(
                    coverage.token(dataset, layout, storage, time.nowMs()),
                    coverage.lacksTriggers(dataset, layout)));
          }
        });
    lastStorage = storage;
    return found;
  }

  /** On MySQL, ids count as gone only if the next inspection misses them too. */
  private boolean mayBeOmitted(DatasetLayout layout, StorageIds storage) {
    return !server.mariaDb()
        && layout.watches().stream()
            .anyMatch(watch -> storage.hasOnlyLost(watch.table().name(), lastStorage));
  }

  /**
   * The ids are joined, because for an IN list the server may scan the table, and so wait for the
   * rows of open transactions. The join with the metadata reads the epoch under a lock, so no claim
   * can come between that comparison and the delete.
   */
  private static String deleteSql(List<Long> ids, String epochs) {
    return """
        DELETE %1$s FROM (SELECT 0 id FROM DUAL WHERE FALSE UNION ALL SELECT %2$s) done \
        STRAIGHT_JOIN %1$s FORCE INDEX (PRIMARY) ON %1$s.id=done.id \
        STRAIGHT_JOIN %3$s holder FORCE INDEX (PRIMARY) \
        ON holder.connector=%1$s.connector AND holder.dataset=%1$s.dataset \
        WHERE holder.epoch=%4$s"""
        .formatted(
            TABLE,
            ids.stream().map(String::valueOf).collect(Collectors.joining(" UNION ALL SELECT ")),
            StateTables.DATASETS.quoted(),
            epochs);
  }

  private <T> T read(MySqlPool.SqlFunction<T> work) {
    return StateTables.call(pool, "read " + StateTables.CHANGES, work);
  }

  private static ChangeRow changeRow(ResultSet row) throws SQLException {
    if (row.getInt(5) > FORMAT) {
      throw new ConnectException(
          "A later release's trigger wrote to " + StateTables.CHANGES + "; upgrade Distributary");
    }
    // The server ignores trailing spaces when it compares the dataset's name.
    return new ChangeRow(
        row.getLong(1),
        row.getString(2).stripTrailing(),
        row.getString(3),
        row.getBytes(4),
        row.getLong(6));
  }
}
