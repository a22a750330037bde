package io.distributary.mysql.write;

import static io.distributary.mysql.table.Locations.tableOf;
import static java.util.stream.Collectors.joining;

import io.distributary.jdbc.SqlFailure;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.session.StatementForm;
import io.distributary.mysql.state.DisplacedKeys;
import io.distributary.mysql.state.WrittenKeys;
import io.distributary.mysql.table.Table;
import io.distributary.protocol.Action;
import io.distributary.protocol.Key;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.protocol.Value;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Deals with one batch's puts that clash with another row on a unique key.
 *
 * <p>A dataset reorders writes between rows, so a value can arrive while a stale row still holds
 * it. With one partition that row's own put or delete is still to come, and the row can go. But it
 * goes only under a permit, which says that the whole table is the dataset's, or if the dataset is
 * known to have written it. Any other clash makes the put a bad record.
 *
 * <p>Two rows that both exist at the source clash in just the same way. So an evicted row is noted
 * in {@link DisplacedKeys}, unless its own write follows within the batch.
 */
final class Evictions {
  /** Applies a step, or nothing of it and says why. */
  interface Attempt {
    Optional<SqlFailure> of(WriteStep step) throws SQLException;
  }

  private static final String CLASH =
      "another row has the same value in a unique key, or a key that the table's collation"
          + " takes for this one; change or delete that row first";

  private final ReplicaConnection connection;
  private final WrittenKeys writtenKeys;
  private final DisplacedKeys displacedKeys;
  private final List<Write> batch;
  private final Set<Permit> permitsUsed = new HashSet<>();

  /** Where the writes to tables in which rows can clash stand in the batch, among themselves. */
  private final IdentityHashMap<Write, Integer> positions = new IdentityHashMap<>();

  /** The tables in which rows can clash. */
  private final Map<Target, ClashingTable> tables = new HashMap<>();

  /**
   * @param named each key's last put or delete by a dataset in this batch
   * @param writers what {@link WrittenKeys} is to say after the batch
   * @param displaced the dataset that evicted each row that no later write of the batch names
   */
  private record ClashingTable(
      TableSteps steps,
      Map<String, Write> named,
      Map<String, @Nullable Dataset> writers,
      Map<String, Dataset> displaced) {
    ClashingTable(Table table) {
      this(new TableSteps(table.forDatasets()), new HashMap<>(), new HashMap<>(), new HashMap<>());
    }
  }

  Evictions(
      ReplicaConnection connection,
      WrittenKeys writtenKeys,
      DisplacedKeys displacedKeys,
      Map<Target, Table> targets,
      List<Write> batch) {
    this.connection = connection;
    this.writtenKeys = writtenKeys;
    this.displacedKeys = displacedKeys;
    this.batch = batch;
    targets.forEach(
        (target, table) -> {
          if (target.holds() == StoreKind.MYSQL && table.rowsCanCollide()) {
            tables.put(target, new ClashingTable(table));
          }
        });
    if (!tables.isEmpty()) {
      batch.forEach(this::note);
    }
  }

  static boolean isClash(SqlFailure refusal) {
    return refusal.code() == ActionForms.WRONG_ROW || refusal.code() == SqlFailure.DUPLICATE_KEY;
  }

  private void note(Write write) {
    ClashingTable table = tables.get(write.target());
    Dataset dataset = write.dataset();
    String key = write.id();
    if (table == null || dataset == null || key == null || !write.overwrites()) {
      return;
    }
    table.named().put(key, write);
    positions.put(write, positions.size());
    if (write.action() == Action.DELETE) {
      table.writers().put(key, null);
    } else if (write.permit() == null) {
      table.writers().put(key, dataset);
    }
  }

  /**
   * Applies a step that the server has refused, if only stale rows were in its way.
   *
   * @return why the step is a bad record; empty if it was applied
   */
  Optional<String> overcome(WriteStep step, SqlFailure refusal, Attempt attempt)
      throws SQLException {
    Write write = step.write();
    ClashingTable table = tables.get(write.target());
    if (table == null || write.action() != Action.PUT || !isClash(refusal)) {
      return Optional.of(refusal.message());
    }
    Dataset dataset = write.dataset();
    if (dataset == null || dataset.partitions() != 1) {
      return Optional.of(CLASH);
    }
    Permit permit = write.permit();
    if (permit != null) {
      permitsUsed.add(permit);
    }
    connection.execute("SAVEPOINT eviction");
    Optional<String> cause = replaceOwnRows(table, step, dataset, attempt);
    if (cause.isPresent()) {
      connection.execute("ROLLBACK TO SAVEPOINT eviction");
    }
    return cause;
  }

  /**
   * The last step of a batch that has no bad record.
   *
   * @return the permits under which rows were removed
   */
  Set<Permit> finish() throws SQLException {
    displacedKeys.clear(connection, batch);
    for (Map.Entry<Target, ClashingTable> table : tables.entrySet()) {
      writtenKeys.update(connection, tableOf(table.getKey()), table.getValue().writers());
      displacedKeys.add(connection, tableOf(table.getKey()), table.getValue().displaced());
    }
    return permitsUsed;
  }

  /**
   * Does what REPLACE does, but a row at a time, so as to learn each row's key and to stop at one
   * that is someone else's.
   */
  private Optional<String> replaceOwnRows(
      ClashingTable table, WriteStep put, Dataset dataset, Attempt attempt) throws SQLException {
    Write write = put.write();
    TableSteps steps = table.steps();
    StatementForm probe = ActionForms.insertOrNameClash(steps.table(), put.form());
    Set<String> deleted = new HashSet<>();
    Key inTheWay = Objects.requireNonNull(write.key());
    // A key that comes up again cannot be deleted by its text.
    while (deleted.add(inTheWay.text())) {
      Optional<SqlFailure> refusal = attempt.of(steps.delete(write, inTheWay));
      if (refusal.isPresent()) {
        return refusal.map(SqlFailure::message);
      }
      connection.execute("SET " + ActionForms.clashVariable(0) + "=NULL");
      refusal = attempt.of(new WriteStep(write, probe, put.rows()));
      Key clashing = refusal.isPresent() ? clashingKey(steps.table()) : null;
      if (clashing == null) {
        return refusal.map(SqlFailure::message);
      }
      String key = clashing.text();
      Write own = table.named().get(key);
      if (own == null || !dataset.equals(own.dataset())) {
        if (write.permit() == null
            && !writtenKeys.isOwnRow(connection, tableOf(write.target()), key, dataset)) {
          break;
        }
        table.writers().putIfAbsent(key, null);
      }
      if (own == null || positionOf(own) < positionOf(write)) {
        table.displaced().put(key, dataset);
      }
      inTheWay = clashing;
    }
    return Optional.of(CLASH);
  }

  private int positionOf(Write write) {
    return Objects.requireNonNull(positions.get(write));
  }

  /** The key of the row that the last insert met, or null if it failed for another reason. */
  private @Nullable Key clashingKey(Table table) throws SQLException {
    String variables =
        IntStream.range(0, table.key().columns().size())
            .mapToObj(ActionForms::clashVariable)
            .collect(joining(","));
    List<Map<String, Value>> found =
        connection.select(
            "SELECT %s FROM DUAL WHERE %s IS NOT NULL"
                .formatted(variables, ActionForms.clashVariable(0)),
            table.key()::read);
    return found.isEmpty() ? null : Key.of(found.get(0));
  }
}
