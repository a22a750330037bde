package io.distributary.source.state;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.connect.errors.ConnectException;

/** One connector's rows in the metadata table. Only the holder of a row's epoch can save to it. */
public final class StateStore {
  private static final int FORMAT = 1;
  private static final String TABLE = StateTables.DATASETS.quoted();
  private static final String NOW = "FLOOR(UNIX_TIMESTAMP(NOW(3))*1000)";
  private static final String ONE = " WHERE connector=? AND dataset=?";
  private static final String SELECT =
      "SELECT dataset, format, epoch, saved_at, state, connector FROM " + TABLE;
  private static final long ALIVE_MS = Duration.ofMinutes(5).toMillis();
  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private final MySqlPool pool;
  private final String connector;

  /** A row of the table. */
  public record Entry(
      String connector, String dataset, long epoch, long savedMs, DatasetState state) {}

  /** A request is served once the snapshot's id, or the generation, has reached it. */
  public record Requests(long epoch, long snapshot, long repair) {}

  public StateStore(MySqlPool pool, String connector) {
    this.pool = pool;
    this.connector = connector;
  }

  /** Takes the datasets over under new epochs. */
  public Map<String, Entry> claim(List<String> datasets) {
    StateTables.create(pool, StateTables.DATASETS);
    return inTransaction(
        "claim the datasets in " + StateTables.DATASETS,
        connection -> {
          Map<String, Entry> claimed = new HashMap<>();
          for (String dataset : new TreeSet<>(datasets)) {
            Sql.update(
                connection,
                "INSERT INTO "
                    + TABLE
                    + " (connector, dataset, format, epoch, saved_at, state)"
                    + " VALUES (?,?,?,%1$s,%1$s,'{}')".formatted(NOW)
                    + " ON DUPLICATE KEY UPDATE epoch=GREATEST(epoch+1,VALUES(epoch))",
                connector,
                dataset,
                FORMAT);
            claimed.put(
                dataset,
                Sql.query(
                        connection,
                        SELECT + ONE + " FOR UPDATE",
                        StateStore::entry,
                        connector,
                        dataset)
                    .get(0));
          }
          return claimed;
        });
  }

  /** Throws {@link FencedException} if an epoch is no longer the current one. */
  public void save(List<Entry> entries) {
    inTransaction(
        "save progress in " + StateTables.DATASETS,
        connection -> {
          String sql = "UPDATE " + TABLE + " SET state=?, saved_at=" + NOW + ONE + " AND epoch=?";
          for (Entry entry : entries) {
            String state = JSON.valueToTree(entry.state()).toString();
            if (Sql.update(connection, sql, state, connector, entry.dataset(), entry.epoch())
                == 0) {
              throw new FencedException(entry.dataset());
            }
          }
          return true;
        });
  }

  public Map<String, Requests> requests() {
    String sql =
        "SELECT dataset, epoch, snapshot_requested, repair_requested FROM "
            + TABLE
            + " WHERE connector=?";
    Sql.Mapper<Map.Entry<String, Requests>> mapper =
        row ->
            Map.entry(
                row.getString(1), new Requests(row.getLong(2), row.getLong(3), row.getLong(4)));
    return StateTables.call(
            pool,
            "read " + StateTables.DATASETS,
            connection -> Sql.query(connection, sql, mapper, connector))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Returns an id that the snapshot's will reach. With {@code repair} it raises the generation. */
  public long request(Entry dataset, boolean repair) {
    long id = Math.max(clock(), dataset.state().snapshot + 1);
    String sql =
        "UPDATE "
            + TABLE
            + " SET %1$s=GREATEST(%1$s,?)"
                .formatted(repair ? "repair_requested" : "snapshot_requested")
            + ONE;
    pool.call(
        "request a snapshot",
        connection -> Sql.update(connection, sql, id, connector, dataset.dataset()));
    return id;
  }

  /** The server's time, from which ids come, so that they rise even if this table is dropped. */
  public long clock() {
    return pool.call(
            "read the clock",
            connection -> Sql.query(connection, "SELECT " + NOW, row -> row.getLong(1)))
        .get(0);
  }

  /** This connector's rows, by dataset. */
  public List<Entry> entries() {
    return read(" WHERE connector=? ORDER BY dataset");
  }

  /** The rows of other connectors that have saved lately. */
  public List<Entry> liveNeighbours() {
    return read(
        " WHERE connector<>? AND format=" + FORMAT + " AND saved_at>" + NOW + "-" + ALIVE_MS);
  }

  private List<Entry> read(String where) {
    return pool.call(
        "read " + StateTables.DATASETS,
        connection ->
            StateTables.exists(connection, StateTables.DATASETS)
                ? Sql.query(connection, SELECT + where, StateStore::entry, connector)
                : List.of());
  }

  private <T> T inTransaction(String doing, MySqlPool.Work<T> work) {
    return StateTables.call(
        pool,
        doing,
        connection -> {
          // The pool rolls back what is left open.
          connection.setAutoCommit(false);
          T result = work.on(connection);
          connection.commit();
          return result;
        });
  }

  private static Entry entry(ResultSet row) throws SQLException {
    String dataset = row.getString(1);
    if (row.getInt(2) > FORMAT) {
      throw new ConnectException(
          "A later release wrote the state of dataset " + dataset + "; upgrade Distributary");
    }
    try {
      DatasetState state = JSON.readValue(row.getString(5), DatasetState.class);
      return new Entry(row.getString(6), dataset, row.getLong(3), row.getLong(4), state);
    } catch (JsonProcessingException quotesAKey) {
      throw new ConnectException(
          "The state of dataset "
              + dataset
              + " is damaged; delete its row from "
              + StateTables.DATASETS);
    }
  }
}
