package io.distributary.source.state;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** The table {@code distributary.datasets}. */
public final class MySqlMetadataStore implements MetadataStore {
  private static final int FORMAT = 1;
  private static final int ROWS_A_SAVE = 50;
  private static final String TABLE = StateTables.DATASETS.quoted();
  private static final String NOW = StateTables.NOW_MS;
  private static final String ONE = " WHERE connector=? AND dataset=?";
  private static final String SELECT =
      "SELECT connector, dataset, format, epoch, saved_at, state FROM " + TABLE;
  static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private final MySqlPool pool;
  private final String connector;
  private volatile @Nullable HoldingTask holder;

  /** For an operator's commands. The rows that it saves lose their holder. */
  public MySqlMetadataStore(MySqlPool pool, String connector) {
    this.pool = pool;
    this.connector = connector;
  }

  /** For a task. */
  public MySqlMetadataStore(MySqlPool pool, String connector, HoldingTask holder) {
    this(pool, connector);
    this.holder = holder;
  }

  public GroupSizes groupSizes(String dataset) {
    return new GroupSizes(pool, connector, dataset);
  }

  /** Has later saves say that the task has stopped, so that no other waits for it. */
  public synchronized void markStopped() {
    holder = holder().stopped();
  }

  /** Has later writes say how long this task may be silent, unless it has stopped. */
  public synchronized void allowSilence(long ms) {
    HoldingTask now = holder();
    holder =
        now.silenceMs() == 0 ? now : new HoldingTask(now.task(), now.worker(), ms, now.server());
  }

  public HoldingTask holder() {
    return Objects.requireNonNull(holder);
  }

  @Override
  public Map<String, MetadataRow> claim(List<String> datasets) {
    StateTables.create(pool, StateTables.DATASETS);
    String upsert =
        "INSERT INTO "
            + TABLE
            + " (connector, dataset, format, epoch, saved_at, state)"
            + " VALUES (?,?,?,%1$s,%1$s,'{}')".formatted(NOW)
            + " ON DUPLICATE KEY UPDATE epoch=GREATEST(epoch+1,VALUES(epoch))";
    String select = SELECT + ONE + " FOR UPDATE";
    return StateTables.call(
        pool,
        "claim the datasets in " + StateTables.DATASETS,
        connection -> {
          // The pool rolls back what is left open.
          connection.setAutoCommit(false);
          Map<String, MetadataRow> claimed = new HashMap<>();
          for (String dataset : new TreeSet<>(datasets)) {
            Sql.update(connection, upsert, connector, dataset, FORMAT);
            claimed.put(
                dataset,
                Sql.query(connection, select, MySqlMetadataStore::ownRow, connector, dataset)
                    .get(0));
          }
          if (holder != null) {
            new HoldingTasks(pool, connector).replace(connection, datasets, holder);
          }
          connection.commit();
          return claimed;
        });
  }

  /**
   * Uses no transaction of several statements: a task that froze inside one would keep its rows
   * locked, and its successor could not claim them.
   */
  @Override
  public void save(List<MetadataRow> rows) {
    for (int from = 0; from < rows.size(); from += ROWS_A_SAVE) {
      saveAtOnce(rows.subList(from, Math.min(rows.size(), from + ROWS_A_SAVE)));
    }
  }

  @Override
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
  public long request(MetadataRow row, boolean repair) {
    long id = Math.max(clock(), row.state().snapshot() + 1);
    String sql =
        "UPDATE "
            + TABLE
            + " SET %1$s=GREATEST(%1$s,?)"
                .formatted(repair ? "repair_requested" : "snapshot_requested")
            + ONE;
    pool.call(
        "request a snapshot",
        connection -> Sql.update(connection, sql, id, connector, row.dataset()));
    return id;
  }

  @Override
  public long latestWait() {
    return new WaitRequests(pool, connector).latest();
  }

  @Override
  public long clock() {
    return pool.call(
            "read the clock",
            connection -> Sql.query(connection, "SELECT " + NOW, row -> row.getLong(1)))
        .get(0);
  }

  @Override
  public List<MetadataRow> rows() {
    return read(" WHERE connector=? ORDER BY dataset", MySqlMetadataStore::ownRow);
  }

  @Override
  public List<MetadataRow> otherConnectorsRows() {
    return otherConnectorsRows(holder().server());
  }

  /** A row without a holder is from when metadata could only be on its source's server. */
  public List<MetadataRow> otherConnectorsRows(SourceServer server) {
    Sql.Mapper<Optional<MetadataRow>> ofServer =
        row ->
            HoldingTasks.in(row)
                    .map(other -> server.isSameAs(other.server()))
                    .orElse(server.holdsMetadata())
                ? parse(row)
                : Optional.empty();
    return read(" WHERE connector<>? AND format=" + FORMAT, ofServer).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  private void saveAtOnce(List<MetadataRow> rows) {
    String sql =
        "UPDATE "
            + TABLE
            + " SET state=CASE dataset"
            + " WHEN ? THEN ?".repeat(rows.size())
            + " END, saved_at="
            + NOW
            + " WHERE connector=? AND ("
            + String.join(" OR ", Collections.nCopies(rows.size(), "dataset=? AND epoch=?"))
            + ")";
    List<Object> values = new ArrayList<>();
    rows.forEach(
        row ->
            Collections.addAll(
                values, row.dataset(), HoldingTasks.withHolder(row.state(), holder)));
    values.add(connector);
    rows.forEach(row -> Collections.addAll(values, row.dataset(), row.epoch()));
    int saved =
        StateTables.call(
            pool,
            "save progress in " + StateTables.DATASETS,
            connection -> Sql.update(connection, sql, values.toArray()));
    if (saved < rows.size()) {
      throw new FencedException(rows.stream().map(MetadataRow::dataset).toList());
    }
  }

  private <T> List<T> read(String where, Sql.Mapper<T> mapper) {
    return pool.call(
        "read " + StateTables.DATASETS,
        connection ->
            StateTables.exists(connection, StateTables.DATASETS)
                ? Sql.query(connection, SELECT + where, mapper, connector)
                : List.of());
  }

  private static MetadataRow ownRow(ResultSet row) throws SQLException {
    String dataset = row.getString("dataset");
    if (row.getInt("format") > FORMAT) {
      throw new ConnectException(
          "A later release wrote the state of dataset " + dataset + "; upgrade Distributary");
    }
    return parse(row)
        .orElseThrow(
            () ->
                new ConnectException(
                    "The state of dataset "
                        + dataset
                        + " is damaged; delete its row from "
                        + StateTables.DATASETS));
  }

  /** Empty if the state is damaged. */
  private static Optional<MetadataRow> parse(ResultSet row) throws SQLException {
    try {
      return Optional.of(
          new MetadataRow(
              row.getString("connector"),
              row.getString("dataset"),
              row.getLong("epoch"),
              row.getLong("saved_at"),
              JSON.readValue(row.getString("state"), DatasetState.class)));
    } catch (JsonProcessingException mayQuoteAKey) {
      return Optional.empty();
    }
  }
}
