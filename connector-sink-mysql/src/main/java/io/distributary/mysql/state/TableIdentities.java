package io.distributary.mysql.state;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.state.StateTable.Lock;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells a wiped table from an altered one. The server has no id that survives ALTER and failover
 * but not DROP or TRUNCATE, so each table gets a {@link TableObservation}: a table that is empty
 * although the sink left rows in it has been wiped.
 *
 * <p>Invariant: a transaction of ours that may empty a table locks the observation, then looks at
 * the table, and records an empty one before it commits. Others read the observation before the
 * table, and change it by compare-and-set.
 */
public final class TableIdentities {
  /** What a batch does to a table. */
  public record Use(boolean byDataset, boolean mayRemoveRows) {}

  private final StateTable observations;
  private final StateTable displacedKeys;
  private final Map<TableName, String> given = new HashMap<>();

  public TableIdentities(String stateDb) {
    this.observations = new StateTable(stateDb, StateTable.Kind.IDENTITY);
    this.displacedKeys = new StateTable(stateDb, StateTable.Kind.DISPLACED_KEY);
  }

  /** Outside a transaction. Missing tables are left out. */
  public Map<TableName, String> identify(ReplicaConnection connection, Collection<TableName> tables)
      throws SQLException {
    Map<TableName, String> tokens = new HashMap<>();
    List<TableName> unsettled = List.copyOf(tables);
    while (!unsettled.isEmpty()) {
      Map<TableName, TableObservation> before = read(connection, unsettled, Lock.NONE);
      Map<TableName, Boolean> hasRows = hasRows(connection, unsettled);
      Map<TableName, String> created =
          created(
              connection,
              hasRows.keySet().stream()
                  .filter(
                      table -> needsCreated(before.get(table), hasRows.getOrDefault(table, false)))
                  .toList());
      List<TableName> overtaken = new ArrayList<>();
      for (TableName table : unsettled) {
        TableObservation old = before.get(table);
        Boolean filled = hasRows.get(table);
        TableObservation now = filled == null ? null : judge(old, filled, created.get(table));
        if (!Objects.equals(old, now) && !replace(connection, table, old, now)) {
          overtaken.add(table);
        } else if (now != null) {
          tokens.put(table, now.token());
        }
      }
      unsettled = overtaken;
    }
    given.keySet().removeAll(tables);
    given.putAll(tokens);
    return tokens;
  }

  public void forgetExcept(Set<TableName> inUse) {
    given.keySet().retainAll(inUse);
  }

  public boolean isKnown(TableName table) {
    return given.containsKey(table);
  }

  /** The identity of a table that the transaction has entered. */
  String tokenOf(TableName table) {
    return Objects.requireNonNull(given.get(table));
  }

  /** Throws if this missing table was identified before: creating it would hide the drop. */
  public void requireUnknown(TableName table) {
    if (given.remove(table) != null) {
      throw new StaleStateException(table + " has been dropped");
    }
  }

  /**
   * The first step of a transaction that writes to the tables. From here to its end the server
   * holds back DDL on them. Returns those that exist, for {@link #leave}.
   */
  public Visit enter(ReplicaConnection connection, List<TableName> tables) throws SQLException {
    Map<TableName, TableObservation> before = read(connection, tables, Lock.NONE);
    Map<TableName, Boolean> hasRows = hasRows(connection, tables);
    for (TableName table : tables) {
      TableObservation observation = before.get(table);
      Boolean filled = hasRows.get(table);
      boolean intact =
          (observation == null || filled == null)
              ? filled == null && !isKnown(table)
              : observation.token().equals(given.get(table))
                  && !isWiped(connection, table, observation, filled);
      if (!intact) {
        given.remove(table);
        throw new StaleStateException(table + " has been dropped, emptied or made anew");
      }
    }
    return new Visit(before, hasRows);
  }

  /** The tables as a transaction found them. */
  public static final class Visit {
    private final Map<TableName, TableObservation> observations;
    private final Map<TableName, Boolean> hasRows;

    private Visit(Map<TableName, TableObservation> observations, Map<TableName, Boolean> hasRows) {
      this.observations = observations;
      this.hasRows = hasRows;
    }

    public boolean found(TableName table) {
      return hasRows.containsKey(table);
    }

    private boolean isOutdatedBy(TableName table, Use use) {
      TableObservation observation = observations.get(table);
      return observation != null
          && (use.mayRemoveRows()
              || !observation.filled()
              || observation.ofDataset() != use.byDataset());
    }
  }

  /** The last step before the commit. */
  public void leave(ReplicaConnection connection, Visit visit, Map<TableName, Use> uses)
      throws SQLException {
    List<TableName> tables = new ArrayList<>();
    uses.forEach(
        (table, use) -> {
          if (visit.isOutdatedBy(table, use)) {
            tables.add(table);
          }
        });
    if (tables.isEmpty()) {
      return;
    }
    Map<TableName, TableObservation> locked = read(connection, tables, Lock.EXCLUSIVE);
    Map<TableName, Boolean> hasRows = hasRows(connection, tables);
    for (Map.Entry<TableName, TableObservation> entry : locked.entrySet()) {
      TableName table = entry.getKey();
      TableObservation old = entry.getValue();
      boolean filled = hasRows.getOrDefault(table, false);
      boolean byDataset = Objects.requireNonNull(uses.get(table)).byDataset();
      if (!filled || !old.filled() || old.ofDataset() != byDataset) {
        String created = created(connection, List.of(table)).getOrDefault(table, old.created());
        observations.change(connection, change(table, old, old.next(filled, byDataset, created)));
      }
    }
  }

  /** Keeps the table's identity across the sink's own replacement of it by an empty one. */
  public void expectEmpty(ReplicaConnection connection, TableName table) throws SQLException {
    TableObservation old = read(connection, List.of(table), Lock.NONE).get(table);
    if (old != null && !replace(connection, table, old, old.next(false, true, old.created()))) {
      throw new StaleStateException(table + " is being written by another task");
    }
  }

  /** Whether each table has a row. Missing tables are left out. */
  public static Map<TableName, Boolean> hasRows(
      ReplicaConnection connection, List<TableName> tables) throws SQLException {
    Map<TableName, Boolean> found = new HashMap<>();
    if (tables.isEmpty()) {
      return found;
    }
    try {
      connection.select(
          tables.stream()
              .map(table -> "EXISTS(SELECT 1 FROM " + table.quoted() + ")")
              .collect(joining(",", "SELECT ", "")),
          row -> {
            for (int i = 0; i < tables.size(); i++) {
              found.put(tables.get(i), row.getBoolean(i + 1));
            }
            return found;
          });
    } catch (SQLException e) {
      if (!SqlFailure.isMissingTable(e)) {
        throw e;
      }
      if (tables.size() > 1) {
        found.putAll(hasRows(connection, tables.subList(0, tables.size() / 2)));
        found.putAll(hasRows(connection, tables.subList(tables.size() / 2, tables.size())));
      }
    }
    return found;
  }

  /** The time is costly to look up, and tells nothing of a dataset's table that is as it was. */
  private static boolean needsCreated(@Nullable TableObservation old, boolean filled) {
    return old == null || !old.ofDataset() || old.filled() != filled;
  }

  private static TableObservation judge(
      @Nullable TableObservation old, boolean filled, @Nullable String listed) {
    // MariaDB's listing can miss a table in the last moment of an ALTER.
    String created = listed != null ? listed : old != null ? old.created() : "unknown";
    if (old == null || old.provesWipe(filled, created)) {
      return TableObservation.fresh(filled, created);
    }
    return old.filled() == filled && old.created().equals(created)
        ? old
        : old.next(filled, old.ofDataset(), created);
  }

  private boolean isWiped(
      ReplicaConnection connection, TableName table, TableObservation observation, boolean filled)
      throws SQLException {
    return observation.filled()
        && !filled
        && observation.provesWipe(
            false, created(connection, List.of(table)).getOrDefault(table, observation.created()))
        // If the observation has changed since it was read, another task emptied the table.
        && observation.equals(read(connection, List.of(table), Lock.NONE).get(table));
  }

  private static Map<TableName, String> created(
      ReplicaConnection connection, Collection<TableName> tables) throws SQLException {
    Map<TableName, String> times = new HashMap<>();
    for (List<TableName> ofDb : tables.stream().collect(groupingBy(TableName::db)).values()) {
      String db = ofDb.get(0).db();
      connection
          .select(
              "SELECT TABLE_NAME,CREATE_TIME FROM information_schema.TABLES WHERE TABLE_SCHEMA="
                  + Sql.text(db)
                  + ofDb.stream()
                      .map(table -> Sql.text(table.table()))
                      .collect(joining(",", " AND TABLE_NAME IN (", ")")),
              row -> Map.entry(row.getString(1), String.valueOf(row.getString(2))))
          .forEach(time -> times.put(new TableName(db, time.getKey()), time.getValue()));
    }
    return times;
  }

  private Map<TableName, TableObservation> read(
      ReplicaConnection connection, List<TableName> tables, Lock lock) throws SQLException {
    List<String> ids = tables.stream().map(TableName::quoted).toList();
    Map<String, StateDocument> documents = observations.read(connection, ids, lock);
    Map<TableName, TableObservation> found = new HashMap<>();
    for (TableName table : tables) {
      StateDocument document = documents.get(table.quoted());
      if (document != null) {
        found.put(table, TableObservation.read(document));
      }
    }
    return found;
  }

  private boolean replace(
      ReplicaConnection connection,
      TableName table,
      @Nullable TableObservation old,
      @Nullable TableObservation now)
      throws SQLException {
    observations.ensureExists(connection);
    boolean replaced = observations.change(connection, change(table, old, now));
    if (replaced && old != null && (now == null || !now.token().equals(old.token()))) {
      // They are kept under the identity that has just ended, so nothing would read them again.
      displacedKeys.forEachPage(
          connection, old.token(), page -> displacedKeys.delete(connection, page.keySet()));
    }
    return replaced;
  }

  private static List<StateChange> change(
      TableName table, @Nullable TableObservation old, @Nullable TableObservation now) {
    return List.of(
        new StateChange(
            table.quoted(),
            old == null ? null : old.document(),
            now == null ? null : now.document()));
  }
}
