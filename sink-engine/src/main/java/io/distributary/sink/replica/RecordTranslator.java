package io.distributary.sink.replica;

import io.distributary.base.SettingException;
import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Entity;
import io.distributary.protocol.Location;
import io.distributary.protocol.Message;
import io.distributary.sink.config.ColumnSelection;
import io.distributary.sink.config.DatasetSettingsCheck;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.config.TableSettings;
import io.distributary.sink.routing.Route;
import io.distributary.sink.routing.TargetRegistry;
import io.distributary.sink.state.SourceLocation;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/** Turns a record into the writes that its store can take, and carries out its schema. */
final class RecordTranslator {
  private final Store store;
  private final TargetRegistry targets;
  private final RouteOpener routes;
  private final WriteBatch batch;
  private final Sweep sweep;
  private final SinkConfig.Format inputFormat;
  private final SinkConfig config;
  private final Map<Route, ColumnSelection> selections = new WeakHashMap<>();
  private final boolean selectsColumns;

  RecordTranslator(
      SinkConfig config,
      Store store,
      TargetRegistry targets,
      RouteOpener routes,
      WriteBatch batch,
      Sweep sweep) {
    this.store = store;
    this.targets = targets;
    this.routes = routes;
    this.batch = batch;
    this.sweep = sweep;
    this.inputFormat = config.inputFormat();
    this.config = config;
    this.selectsColumns = config.tables().all().stream().anyMatch(TableSettings::selectsColumns);
  }

  /** A record's messages are all for one table. A schema among them is carried out at once. */
  List<Write> writesOf(PendingRecord pending) {
    List<Message> messages = pending.record().readMessages();
    if (messages.size() == 1) {
      return writesOf(messages.get(0), pending);
    }
    List<Write> writes = new ArrayList<>(messages.size());
    messages.forEach(message -> writes.addAll(writesOf(message, pending)));
    return writes;
  }

  private List<Write> writesOf(Message message, PendingRecord pending) {
    Replica replica = pending.replica;
    Route route = replica.routes.find(message.location(), pending.record().topic());
    if (route == null) {
      if (isIdleOnUnusedTarget(message, pending)) {
        return List.of();
      }
      route = routes.routeOf(message, pending);
    }
    pending.route = route;
    if (message.action() == Action.SCHEMA) {
      define(route, message.entity(), replica);
      return List.of();
    }
    targets.requireAllowed(route, message.location().rowId());
    if (message.action() == Action.DELETE && awaitsItsTable(route)) {
      return List.of();
    }
    Write write =
        WriteMapper.writeOf(
            message, pending.record().timestamp(), route.target(), route.permit(), replica);
    List<Write> writes = forStore(write, route, pending);
    return selectsColumns ? withoutExcluded(writes, route) : writes;
  }

  private List<Write> forStore(Write write, Route route, PendingRecord pending) {
    Replica replica = pending.replica;
    if (batch.mustEndBefore(write)) {
      batch.flush();
    }
    if (write.id() != null) {
      return List.of(write);
    }
    pending.truncates = truncates(write);
    if (pending.truncates && replica.checkpoint.topicHasOtherPartitions(store)) {
      throw new BadRecordException(
          "a truncate has no order among the events of the topic's other partitions, so it could"
              + " remove rows that were written after it; give the topic one partition");
    }
    if (!store.writesByKeyOnly()) {
      return List.of(write);
    }
    if (pending.truncates) {
      pending.truncates = false;
      batch.flush();
      sweep.truncate(replica, route);
      return List.of();
    }
    return KeyedWrites.of(write, keyOf(route));
  }

  private List<String> keyOf(Route route) {
    List<String> keyFields = keyFields(route.writer().source());
    if (route.state().key().isEmpty() && keyFields.isEmpty()) {
      // The schema may have come on another partition.
      targets.refresh(List.of(route));
    }
    return route.state().key().isEmpty() ? keyFields : route.state().key();
  }

  private List<String> keyFields(SourceLocation source) {
    return config.tables().of(source).keyFields();
  }

  private List<Write> withoutExcluded(List<Write> writes, Route route) {
    ColumnSelection columns = columnsOf(route);
    List<Write> selected = new ArrayList<>(writes.size());
    for (Write write : writes) {
      if (write.id() == null) {
        List<String> key = store.columns(route.target()).key();
        columns.requireKeyNotExcluded(key);
        selected.addAll(SelectedWrites.ofStatement(write, columns, key));
      } else {
        if (write.key() != null && !store.writesByKeyOnly()) {
          columns.requireKeyNotExcluded(write.key().columns().names());
        }
        selected.addAll(SelectedWrites.ofRow(write, columns));
      }
    }
    return selected;
  }

  private ColumnSelection columnsOf(Route route) {
    return selections.computeIfAbsent(
        route, its -> config.columnsOf(its.writer().source().db(), its.writer().source().table()));
  }

  private void define(Route route, Entity given, Replica replica) {
    Entity schema = selectsColumns ? columnsOf(route).selectFromSchema(given) : given;
    if (route.has(schema)) {
      return;
    }
    batch.flush();
    boolean ofDataset = replica.state().dataset() != null;
    if (given instanceof Entity.TableSchema table) {
      if (ofDataset) {
        new DatasetSettingsCheck(config).check(route.writer().source(), table);
      }
      if (selectsColumns && !store.writesByKeyOnly()) {
        columnsOf(route).requireKeyNotExcluded(table.key());
      }
    }
    targets.runWithPermit(
        route,
        () ->
            targets.define(
                route, schema, ofDataset ? WriteMapper.partitionOf(replica, route) : null));
    if (given instanceof Entity.TableSchema table) {
      requireAddressable(route, table.key(), replica);
    }
  }

  /** The remedy may be another key at the source, so a restart goes to the newest snapshot. */
  private void requireAddressable(Route route, List<String> key, Replica replica) {
    SourceLocation source = route.writer().source();
    try {
      config.addressing().requireAddressable(source.location(), route.target(), key);
    } catch (SettingException e) {
      if (replica.state().dataset() != null) {
        long offset = replica.checkpoint.position().offset();
        batch.saveAfter(replica, replica.phase().onTargetWiped(source, offset));
      }
      throw e;
    }
  }

  private boolean truncates(Write write) {
    return inputFormat == SinkConfig.Format.DEBEZIUM && WriteMapper.truncates(write);
  }

  /**
   * Whether the message would change nothing in a target that no sink has joined; it throws if the
   * target cannot take it. Joining leaves state in the store for good, so such a message must not.
   */
  private boolean isIdleOnUnusedTarget(Message message, PendingRecord pending) {
    SourceLocation source = SourceLocation.of(message.location());
    if (message.action() == Action.SCHEMA || pending.replica.hasWritten(source)) {
      return false;
    }
    Target target = targets.targetOf(source, pending.record().topic());
    if (targets.hasState(target)) {
      return false;
    }
    if (message.action() == Action.DELETE
        && deletesMayPrecedeTables()
        && store.identify(List.of(target)).isEmpty()) {
      return true;
    }
    store.requireWritable(target);
    // A MySQL table that has come this far exists, and Redis keys as given have a whole database.
    if (target.name().isEmpty()
        || (target.holds() == Location.StoreKind.MYSQL && !store.writesByKeyOnly())) {
      return false;
    }
    Write write =
        WriteMapper.writeOf(message, pending.record().timestamp(), target, null, pending.replica);
    return !truncates(write)
        && findNoRow(
            write.id() == null ? KeyedWrites.of(write, keyFields(source)) : List.of(write));
  }

  /** Whether each of the writes only acts on a row that exists, and none of those rows does. */
  private boolean findNoRow(List<Write> writes) {
    Map<String, Write> deletes = new HashMap<>();
    for (Write write : writes) {
      if (write.action() != Action.DELETE && write.action() != Action.PATCH) {
        return false;
      }
      deletes.put(write.id(), write.asDelete());
    }
    // An earlier write may reach the same rows under another name, such as an alias.
    if (batch.hasWrites()) {
      batch.flush();
    }
    return store.differing(List.copyOf(deletes.values())).isEmpty();
  }

  private boolean awaitsItsTable(Route route) {
    if (route.state().identity() != null || !deletesMayPrecedeTables()) {
      return false;
    }
    targets.noteCreated(List.of(route));
    return route.state().identity() == null;
  }

  /** A topic of events or rows may start with deletes, which bring no schema to make a table. */
  private boolean deletesMayPrecedeTables() {
    return !store.writesByKeyOnly() && inputFormat != SinkConfig.Format.PROTOCOL;
  }
}
