package io.distributary.sink.replica;

import io.distributary.protocol.Action;
import io.distributary.protocol.BadRecordException;
import io.distributary.protocol.Message;
import io.distributary.sink.config.SinkConfig;
import io.distributary.sink.routing.Route;
import io.distributary.sink.routing.TargetRegistry;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.Write;
import java.util.ArrayList;
import java.util.List;

/** Turns a record into the writes that its store can take, and carries out its schema. */
final class RecordTranslator {
  private final Store store;
  private final TargetRegistry targets;
  private final RouteOpener routes;
  private final WriteBatch batch;
  private final Sweep sweep;
  private final SinkConfig.Format inputFormat;
  private final List<String> keyFields;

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
    this.keyFields = config.keyFields();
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
    Route route = routes.routeOf(message, pending);
    if (message.action() == Action.SCHEMA) {
      if (!route.has(message.entity())) {
        batch.flush();
        targets.define(route, message.entity(), replica.state().dataset());
      }
      return List.of();
    }
    targets.requireAllowed(route, message.location().rowId());
    if (message.action() == Action.DELETE && awaitsItsTable(route)) {
      return List.of();
    }
    Write write = WriteMapper.writeOf(message, pending.record().timestamp(), route, replica);
    if (batch.mustEndBefore(write)) {
      batch.flush();
    }
    if (write.id() != null) {
      return List.of(write);
    }
    pending.truncates = inputFormat == SinkConfig.Format.DEBEZIUM && WriteMapper.truncates(write);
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
    if (route.state().key().isEmpty() && keyFields.isEmpty()) {
      // The schema may have come on another partition.
      targets.refresh(List.of(route));
    }
    return KeyedWrites.of(write, route.state().key().isEmpty() ? keyFields : route.state().key());
  }

  /** A topic of events or rows may start with deletes, which bring no schema to make a table. */
  private boolean awaitsItsTable(Route route) {
    if (route.state().identity() != null
        || store.writesByKeyOnly()
        || inputFormat == SinkConfig.Format.PROTOCOL) {
      return false;
    }
    targets.noteCreated(List.of(route));
    return route.state().identity() == null;
  }
}
