package io.distributary.mysql;

import static io.distributary.mysql.table.Locations.tableOf;
import static java.util.stream.Collectors.groupingBy;

import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.base.TimeSource;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.TableName;
import io.distributary.mysql.schema.CopySchemas;
import io.distributary.mysql.schema.TargetDdl;
import io.distributary.mysql.session.ReplicaConnection;
import io.distributary.mysql.session.ReplicaSession;
import io.distributary.mysql.staging.StagingTable;
import io.distributary.mysql.state.DatasetMarks;
import io.distributary.mysql.state.DisplacedKeys;
import io.distributary.mysql.state.PrivilegeCheck;
import io.distributary.mysql.state.StateTable;
import io.distributary.mysql.state.StateTable.Lock;
import io.distributary.mysql.state.TableIdentities;
import io.distributary.mysql.state.WrittenKeys;
import io.distributary.mysql.table.KeyScan;
import io.distributary.mysql.table.Locations;
import io.distributary.mysql.table.Table;
import io.distributary.mysql.table.TableCache;
import io.distributary.mysql.write.RowComparison;
import io.distributary.mysql.write.TableWriter;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location;
import io.distributary.protocol.Location.StoreKind;
import io.distributary.sink.store.Dataset;
import io.distributary.sink.store.DatasetPartition;
import io.distributary.sink.store.DisplacedRows;
import io.distributary.sink.store.Permit;
import io.distributary.sink.store.RowScan;
import io.distributary.sink.store.StaleStateException;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.TargetColumns;
import io.distributary.sink.store.Write;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** MySQL or MariaDB as a replica. A batch, its offsets and its lease check share a transaction. */
final class MySqlStore implements Store {
  private final ReplicaSession session;
  private final Locations locations;
  private final StateTable state;
  private final TableIdentities identities;
  private final TableCache tables = new TableCache();
  private final TargetDdl ddl;
  private final DatasetMarks marks;
  private final DisplacedKeys displacedKeys;
  private final TableWriter writer;

  MySqlStore(ConnectionSettings settings, TimeSource time) {
    this.session = new ReplicaSession(settings, time);
    String stateDb = session.database().orElse(TableName.STATE_DATABASE);
    if (session.database().isPresent() && new TableName(stateDb, "").isReserved()) {
      throw new SettingException(
          ConnectionSettings.URL, "names a database of the server's or Distributary's; name yours");
    }
    this.locations = new Locations(session.database());
    this.state = new StateTable(stateDb, StateTable.Kind.REPLICA);
    this.identities = new TableIdentities(stateDb);
    this.ddl = new TargetDdl(session, locations, tables, identities, stateDb);
    this.marks = new DatasetMarks(stateDb);
    this.displacedKeys = new DisplacedKeys(stateDb, identities, marks, time);
    WrittenKeys writtenKeys = new WrittenKeys(stateDb, identities, marks);
    this.writer = new TableWriter(locations, tables, identities, writtenKeys, displacedKeys);
  }

  @Override
  public void checkAccess() {
    session.run(
        "keep state in " + state.name(), connection -> PrivilegeCheck.check(connection, state));
  }

  @Override
  public Target resolve(Location location, String name) {
    return session.call(
        "connect", connection -> locations.resolve(connection.server(), location, name));
  }

  @Override
  public boolean writesAtomically() {
    return true;
  }

  @Override
  public void writeTogether(Runnable calls) {
    session.transactTogether("write to the replica", calls);
  }

  @Override
  public void whenCommitted(Runnable action) {
    session.whenCommitted(action);
  }

  @Override
  public boolean writesByKeyOnly() {
    return false;
  }

  @Override
  public void requireWritable(Target target) {
    if (target.holds() == StoreKind.MYSQL && current(target).isEmpty()) {
      throw new BadRecordException(Locations.missingTable(target));
    }
  }

  @Override
  public void forgetTargetsExcept(Set<Target> inUse) {
    Set<TableName> names = inUse.stream().map(Locations::tableOf).collect(Collectors.toSet());
    locations.forgetExcept(inUse);
    identities.forgetExcept(names);
    tables.forgetExcept(names);
  }

  @Override
  public void admit(Target target, Dataset dataset) {
    ServerInfo server = session.call("connect", ReplicaConnection::server);
    TableName name = tableOf(target);
    if (dataset.server().equals(server.identity() + "/" + name.quoted())
        || (dataset.server().startsWith(server.identity())
            && locations.comesFrom(server, target, name))) {
      throw new SettingException(
          ConnectionSettings.URL,
          "leads the dataset %s back into %s, which it comes from; name another database, or set"
                  .formatted(dataset.name(), name)
              + " target.format");
    }
    Table table = describe(target).filter(Table::rowsCanCollide).orElse(null);
    if (table == null) {
      return;
    }
    // The schema that comes first gives a copy's primary key what several partitions need.
    boolean isMended = CopySchemas.isCopy(table) && table.description().uniqueKeys().isEmpty();
    if (dataset.partitions() > 1 && !isMended) {
      throw new ConnectException(
          name
              + " has a second unique key, or a key that ignores letter case or final spaces, and"
              + " the partitions of the dataset "
              + dataset.name()
              + " would race for its values. Let the sink create the table, drop that key, or use"
              + " topic.partitions=1");
    }
    session.run("keep state in " + state.name(), connection -> marks.link(connection, dataset));
  }

  @Override
  public Map<Target, String> identify(Collection<Target> targets) {
    List<TableName> names = targets.stream().map(Locations::tableOf).distinct().toList();
    Map<TableName, String> tokens =
        session.call(
            "look at the target tables", connection -> identities.identify(connection, names));
    Map<Target, String> found = new HashMap<>();
    targets.forEach(target -> found.compute(target, (same, none) -> tokens.get(tableOf(target))));
    return found;
  }

  @Override
  public TargetColumns columns(Target target) {
    if (target.holds() != StoreKind.MYSQL) {
      return TargetColumns.UNTYPED;
    }
    return current(target)
        .map(Table::targetColumns)
        .orElse(new TargetColumns(true, Map.of(), List.of()));
  }

  @Override
  public boolean isEmpty(Target target) {
    return !session
        .call(
            "read " + target,
            connection -> TableIdentities.hasRows(connection, List.of(tableOf(target))))
        .containsValue(true);
  }

  @Override
  public void define(Target target, Entity schema, @Nullable Dataset dataset) {
    ddl.define(target, schema, dataset);
  }

  @Override
  public void follow(Target target, Entity schema, DatasetPartition partition) {
    ddl.follow(target, schema, partition);
  }

  @Override
  public void complete(Target target, DatasetPartition partition) {
    ddl.complete(target, partition);
  }

  @Override
  public boolean hasIndependentRows(Target target) {
    return describe(target).map(Table::hasIndependentRows).orElse(true);
  }

  @Override
  public void write(List<Write> writes, List<StateChange> changes) {
    Map<Target, TableIdentities.Use> uses = TableWriter.uses(writes);
    session.run(
        "prepare the replica's tables",
        connection -> {
          prepare(connection, uses.keySet());
          ddl.allowSets(connection, writes, uses.keySet());
        });
    Map<Boolean, List<StateChange>> byAbsence =
        changes.stream()
            .collect(groupingBy(change -> change.expected() == null && change.onlyCompares()));
    session.transact(
        uses.size() == 1 ? "write to " + uses.keySet().iterator().next() : "write to the replica",
        connection -> {
          change(connection, byAbsence.getOrDefault(false, List.of()));
          if (!writes.isEmpty()) {
            for (Permit used : writer.write(connection, writes, uses)) {
              requireHolds(connection, used, changes);
            }
          }
          // No lock can keep a document absent, so absence is checked after the writes. By then any
          // task that wrote the same rows first has committed, and its document shows.
          change(connection, byAbsence.getOrDefault(true, List.of()));
        });
  }

  private void change(ReplicaConnection connection, List<StateChange> changes) throws SQLException {
    if (!state.change(connection, changes)) {
      throw new StaleStateException("The state in " + state.name() + " was changed or deleted");
    }
  }

  /** If the batch itself replaces the document that gave the permit, it has compared it already. */
  private void requireHolds(ReplicaConnection connection, Permit permit, List<StateChange> changes)
      throws SQLException {
    if (changes.stream()
        .noneMatch(
            change ->
                change.id().equals(permit.stateId())
                    && permit.grantedBy().equals(change.expected()))) {
      change(connection, List.of(permit.check()));
    }
  }

  /** What may need DDL, and so cannot be part of the transaction. */
  private void prepare(ReplicaConnection connection, Collection<Target> targets)
      throws SQLException {
    state.ensureExists(connection);
    List<TableName> unknown = new ArrayList<>();
    for (Target target : targets) {
      TableName name = tableOf(target);
      if (!identities.isKnown(name)) {
        if (target.holds() != StoreKind.MYSQL && tables.current(connection, name).isEmpty()) {
          ddl.ensureStaging(connection, target);
        }
        unknown.add(name);
      }
    }
    identities.identify(connection, unknown);
  }

  @Override
  public List<Write> differing(List<Write> writes) {
    List<Write> differing = new ArrayList<>();
    writes.stream()
        .collect(groupingBy(Write::target))
        .forEach(
            (target, its) ->
                differing.addAll(
                    session.call("read " + target, connection -> differing(connection, its))));
    return differing;
  }

  private List<Write> differing(ReplicaConnection connection, List<Write> writes)
      throws SQLException {
    Target target = writes.get(0).target();
    Table table = tables.current(connection, tableOf(target)).orElse(null);
    if (table == null) {
      return writes.stream().filter(write -> write.action() != Action.DELETE).toList();
    }
    table.requireHolds(target.holds());
    return table.staging().isPresent()
        ? new StagingTable(connection, table).differing(writes)
        : RowComparison.differing(connection, table, writes);
  }

  @Override
  public RowScan scan(Target target, RowScan.Scope scope) {
    Table table = current(target).orElse(null);
    if (table == null) {
      return List::of;
    }
    if (table.key().columns().isEmpty()) {
      throw new ConnectException(target + " has no primary key, so it cannot be swept; add one");
    }
    return new KeyScan(session, table);
  }

  @Override
  public DisplacedRows displacedRows(String targetIdentity, Dataset dataset) {
    return session.call(
        "read " + state.name(),
        connection -> displacedKeys.count(connection, targetIdentity, dataset));
  }

  @Override
  public void forgetDisplaced(
      String targetIdentity, Dataset dataset, Predicate<String> isGone, StateChange leaseCheck) {
    session.transact(
        "keep state in " + state.name(),
        connection -> {
          change(connection, List.of(leaseCheck));
          displacedKeys.forget(connection, targetIdentity, dataset, isGone);
        });
  }

  @Override
  public @Nullable StateDocument read(String id) {
    return read(List.of(id)).get(id);
  }

  @Override
  public Map<String, StateDocument> read(Collection<String> ids) {
    // The lock waits for a commit whose outcome the task did not learn.
    return session.call(
        "read " + state.name(), connection -> state.read(connection, ids, Lock.SHARED));
  }

  @Override
  public Map<String, StateDocument> readAll(String prefix) {
    return readSome(prefix, Integer.MAX_VALUE);
  }

  @Override
  public Map<String, StateDocument> readSome(String prefix, int enough) {
    return session.call(
        "read " + state.name(), connection -> state.readSome(connection, prefix, enough));
  }

  @Override
  public void close() {
    session.close();
  }

  private Optional<Table> current(Target target) {
    return session.call(
        "describe " + target, connection -> tables.current(connection, tableOf(target)));
  }

  private Optional<Table> describe(Target target) {
    return session.call(
        "describe " + target, connection -> tables.recent(connection, tableOf(target)));
  }
}
