package io.distributary.source.state;

import static io.distributary.source.state.MySqlMetadataStore.JSON;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads and writes the {@link HoldingTask}s of one connector's rows. */
public record HoldingTasks(MySqlPool pool, String connector) {
  private static final String TABLE = StateTables.DATASETS.quoted();

  /**
   * A row and its holder. The times are the metadata server's.
   *
   * @param writtenMs of the holder's claim or last save
   */
  public record Held(String dataset, HoldingTask holder, long writtenMs, long readAtMs) {
    public boolean isAlive() {
      return readAtMs - writtenMs < holder.silenceMs();
    }

    /** Whether only a failover, or a second connector, explains why {@code server} differs. */
    public boolean isOfAnotherServerThan(SourceServer server) {
      return !server.isSameAs(holder.server());
    }
  }

  private record HolderField(@Nullable HoldingTask holder) {}

  /**
   * The rows of these datasets that have a holder.
   *
   * @throws io.distributary.base.SettingException if one is about an unrelated server
   */
  public List<Held> read(Collection<String> datasets, SourceServer server) {
    return pool.call(
        "read " + StateTables.DATASETS,
        connection ->
            StateTables.exists(connection, StateTables.DATASETS)
                ? read(connection, datasets, server)
                : List.of());
  }

  /** As {@link #read}, and then writes the holder. The caller has locked the rows. */
  void replace(Connection connection, Collection<String> datasets, HoldingTask holder)
      throws SQLException {
    if (datasets.isEmpty()) {
      return;
    }
    read(connection, datasets, holder.server());
    Sql.update(
        connection,
        "UPDATE "
            + TABLE
            + " SET state=JSON_SET(state,'$.holder',JSON_EXTRACT(?,'$'))"
            + where(datasets),
        values(datasets, JSON.valueToTree(holder).toString(), connector));
  }

  /** The text of a row's state. */
  static String withHolder(DatasetState state, @Nullable HoldingTask holder) {
    ObjectNode json = JSON.valueToTree(state);
    if (holder != null) {
      json.set("holder", JSON.valueToTree(holder));
    }
    return json.toString();
  }

  /** Empty if the row has none, or is damaged. */
  static Optional<HoldingTask> in(ResultSet row) throws SQLException {
    try {
      return Optional.ofNullable(JSON.readValue(row.getString("state"), HolderField.class))
          .map(HolderField::holder);
    } catch (JsonProcessingException mayQuoteAKey) {
      return Optional.empty();
    }
  }

  private List<Held> read(Connection connection, Collection<String> datasets, SourceServer server)
      throws SQLException {
    if (datasets.isEmpty()) {
      return List.of();
    }
    // An epoch is the time of its claim.
    String sql =
        "SELECT dataset, GREATEST(epoch, saved_at), %s, state FROM %s%s"
            .formatted(StateTables.NOW_MS, TABLE, where(datasets));
    List<Held> held =
        Sql.query(connection, sql, HoldingTasks::held, values(datasets, connector)).stream()
            .flatMap(Optional::stream)
            .toList();
    held.forEach(row -> row.holder().requireSucceededBy(server, row.dataset()));
    return held;
  }

  private static Optional<Held> held(ResultSet row) throws SQLException {
    String dataset = row.getString(1);
    long writtenMs = row.getLong(2);
    long readAtMs = row.getLong(3);
    return in(row).map(holder -> new Held(dataset, holder, writtenMs, readAtMs));
  }

  private static String where(Collection<String> datasets) {
    return " WHERE connector=? AND dataset IN ("
        + String.join(",", Collections.nCopies(datasets.size(), "?"))
        + ")";
  }

  private static Object[] values(Collection<String> datasets, String... first) {
    List<String> values = new ArrayList<>(List.of(first));
    values.addAll(datasets);
    return values.toArray();
  }
}
