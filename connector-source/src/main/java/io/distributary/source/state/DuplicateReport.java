package io.distributary.source.state;

import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.Sql;
import java.util.Optional;

/**
 * A connector's row in {@code distributary.duplicates}. A task that waits for a second connector of
 * its name keeps it fresh, so that both Connect clusters, and {@code status}, can tell.
 */
public record DuplicateReport(MySqlPool pool, String connector) {
  private static final String TABLE = StateTables.DUPLICATES.quoted();

  /** A report ends by itself if its task is killed. */
  private static final long VALID_MS = 15_000;

  public void renew(String message) {
    StateTables.create(pool, StateTables.DUPLICATES);
    String sql =
        "INSERT INTO %s VALUES (?,%s,?) ON DUPLICATE KEY UPDATE seen_at=VALUES(seen_at), message=VALUES(message)"
            .formatted(TABLE, StateTables.NOW_MS);
    StateTables.call(
        pool,
        "write to " + StateTables.DUPLICATES,
        connection -> Sql.update(connection, sql, connector, message));
  }

  public void withdraw() {
    pool.run(
        "write to " + StateTables.DUPLICATES,
        connection -> {
          if (StateTables.exists(connection, StateTables.DUPLICATES)) {
            Sql.update(connection, "DELETE FROM " + TABLE + " WHERE connector=?", connector);
          }
        });
  }

  /** The message, while the report is valid. */
  public Optional<String> read() {
    String sql =
        "SELECT message FROM %s WHERE connector=? AND seen_at>%s-%s"
            .formatted(TABLE, StateTables.NOW_MS, VALID_MS);
    return pool.call(
        "read " + StateTables.DUPLICATES,
        connection ->
            StateTables.exists(connection, StateTables.DUPLICATES)
                ? Sql.query(connection, sql, row -> row.getString(1), connector).stream().findAny()
                : Optional.empty());
  }
}
