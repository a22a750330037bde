package io.distributary.source.state;

import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.Sql;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The most rows that each group of a dataset without a key has had in the copies, if more than one.
 * Only this tells which keys to delete once a group has shrunk, also after a restart.
 */
public final class GroupSizes {
  private static final String TABLE = StateTables.GROUP_SIZES.quoted();
  private static final String OWN = " WHERE connector=? AND dataset=?";
  private static final int ROWS_A_DELETE = 10_000;

  /** A snapshot's id is the time of its begin, unless the server's clock has been put back. */
  private static final long CLOCK_MARGIN_MS = 3_600_000;

  private final MySqlPool pool;
  private final String connector;
  private final String dataset;

  /** Creates the table if it is missing. */
  public GroupSizes(MySqlPool pool, String connector, String dataset) {
    this.pool = pool;
    this.connector = connector;
    this.dataset = dataset;
    StateTables.create(pool, StateTables.GROUP_SIZES);
  }

  /** Of those groups that have an entry. */
  public Map<String, Long> most(Collection<String> ids) {
    Map<String, Long> found = new HashMap<>();
    if (!ids.isEmpty()) {
      String sql =
          "SELECT id, most FROM "
              + TABLE
              + OWN
              + ids.stream().map(Sql::text).collect(Collectors.joining(",", " AND id IN (", ")"));
      call(connection ->
              Sql.query(
                  connection,
                  sql,
                  row -> Map.entry(row.getString(1), row.getLong(2)),
                  connector,
                  dataset))
          .forEach(entry -> found.put(entry.getKey(), entry.getValue()));
    }
    return found;
  }

  /** Call it before the rows are sent. A size is never lowered, so it needs no epoch. */
  public void raise(Map<String, Long> sizes) {
    if (sizes.isEmpty()) {
      return;
    }
    String owner = Sql.text(connector) + "," + Sql.text(dataset);
    String rows =
        sizes.entrySet().stream()
            .map(
                size ->
                    "(%s,%s,%s,%s)"
                        .formatted(
                            owner, Sql.text(size.getKey()), size.getValue(), StateTables.NOW_MS))
            .collect(Collectors.joining(","));
    String sql =
        "INSERT INTO "
            + TABLE
            + " (connector, dataset, id, most, seen_at) VALUES "
            + rows
            + " ON DUPLICATE KEY UPDATE most=GREATEST(most,VALUES(most)), seen_at=VALUES(seen_at)";
    call(connection -> Sql.update(connection, sql));
  }

  /**
   * Forgets the groups that have had no duplicate since the last whole snapshot began. The changes
   * that shrank them came before its end, so no task reads them again.
   */
  public void forgetOld() {
    String whole =
        "SELECT CAST(JSON_EXTRACT(state, '$.progress.whole.id') AS SIGNED) FROM "
            + StateTables.DATASETS.quoted()
            + OWN;
    String delete = "DELETE FROM " + TABLE + OWN + " AND seen_at<? LIMIT " + ROWS_A_DELETE;
    for (long beganMs :
        call(
            connection ->
                Sql.query(connection, whole, row -> row.getLong(1), connector, dataset))) {
      int deleted;
      do {
        deleted =
            call(
                connection ->
                    Sql.update(connection, delete, connector, dataset, beganMs - CLOCK_MARGIN_MS));
      } while (deleted == ROWS_A_DELETE);
    }
  }

  private <T> T call(MySqlPool.SqlFunction<T> work) {
    return StateTables.call(pool, "keep count of duplicates in " + StateTables.GROUP_SIZES, work);
  }
}
