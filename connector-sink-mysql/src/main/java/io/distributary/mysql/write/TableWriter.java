package io.distributary.mysql.write;

import static io.distributary.mysql.table.Locations.tableOf;

import io.distributary.jdbc.TableName;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.state.DisplacedKeys;
import io.distributary.mysql.state.TableIdentities;
import io.distributary.mysql.state.TableIdentities.Use;
import io.distributary.mysql.state.TableIdentities.Visit;
import io.distributary.mysql.state.WrittenKeys;
import io.distributary.mysql.table.Locations;
import io.distributary.mysql.table.TableCache;
import io.distributary.mysql.template.Templates;
import io.distributary.protocol.Action;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.RejectedWritesException;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Applies a batch's writes within the caller's transaction. */
public final class TableWriter {
  private static final int WRITES_PER_TABLE = 2_048;

  private final Locations locations;
  private final TableCache tables;
  private final TableIdentities identities;
  private final WrittenKeys writtenKeys;
  private final DisplacedKeys displacedKeys;
  private final Templates templates = new Templates();

  public TableWriter(
      Locations locations,
      TableCache tables,
      TableIdentities identities,
      WrittenKeys writtenKeys,
      DisplacedKeys displacedKeys) {
    this.displacedKeys = displacedKeys;
    this.writtenKeys = writtenKeys;
    this.locations = locations;
    this.tables = tables;
    this.identities = identities;
  }

  /** What the writes do to each of their targets. */
  public static Map<Target, Use> uses(List<Write> writes) {
    Map<Target, Use> uses = new LinkedHashMap<>();
    Write last = null;
    for (Write write : writes) {
      if (last == null
          || last.action() != write.action()
          || !last.target().equals(write.target())) {
        boolean removes =
            write.action() == Action.DELETE
                || write.action() == Action.SQL
                || write.target().holds() != StoreKind.MYSQL;
        uses.merge(
            write.target(),
            new Use(write.dataset() != null, removes),
            (old, now) -> new Use(now.byDataset(), old.mayRemoveRows() || now.mayRemoveRows()));
      }
      last = write;
    }
    return uses;
  }

  /**
   * Throws RejectedWritesException, and the caller rolls back. Once a write is found bad without
   * the server, no more is sent, since the batch will come again.
   *
   * @return the permits under which rows were evicted, for the caller to compare before it commits
   */
  public Set<Permit> write(ReplicaConnection connection, List<Write> writes, Map<Target, Use> uses)
      throws SQLException {
    Map<TableName, Use> byName = new LinkedHashMap<>();
    uses.forEach((target, use) -> byName.put(tableOf(target), use));
    Visit visit = identities.enter(connection, List.copyOf(byName.keySet()));
    BatchSteps batch = new BatchSteps(connection, locations, templates);
    for (Target target : uses.keySet()) {
      TableName name = tableOf(target);
      batch.open(target, visit.found(name) ? tables.current(connection, name).orElse(null) : null);
    }
    Evictions evictions =
        new Evictions(connection, writtenKeys, displacedKeys, batch.tables(), writes);
    StatementSender sender =
        new StatementSender(connection, evictions, new LaxRetry(connection, batch.tables()));
    try {
      int slice = WRITES_PER_TABLE * uses.size();
      for (int from = 0; from < writes.size(); from += slice) {
        send(
            batch.bind(writes.subList(from, Math.min(from + slice, writes.size()))), batch, sender);
      }
      sender.settle();
      send(batch.staged(), batch, sender);
    } finally {
      sender.settle();
    }
    if (!sender.rejections().isEmpty() || !batch.rejections().isEmpty()) {
      throw new RejectedWritesException(
          Stream.concat(sender.rejections().stream(), batch.rejections().stream()).toList());
    }
    identities.leave(connection, visit, byName);
    return evictions.finish();
  }

  private static void send(List<List<WriteStep>> groups, BatchSteps batch, StatementSender sender)
      throws SQLException {
    if (batch.rejections().isEmpty()) {
      sender.send(groups);
    }
  }
}
