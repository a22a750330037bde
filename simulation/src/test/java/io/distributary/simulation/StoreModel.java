package io.distributary.simulation;

import io.distributary.protocol.Action;
import io.distributary.protocol.Location;
import io.distributary.protocol.Row;
import io.distributary.sink.store.StateChange;
import io.distributary.sink.store.StateDocument;
import io.distributary.sink.store.Target;
import io.distributary.sink.store.Write;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What a store holds: one table, into which every topic is copied, and the sinks' state. */
final class StoreModel {
  static final Target TARGET = new Target(Location.StoreKind.MYSQL, "", "orders");

  final NavigableMap<Integer, Long> rows = new TreeMap<>();

  /** In a versioned store, each row's version, which outlives the row. */
  final Map<Integer, Long> versions = new HashMap<>();

  final NavigableMap<String, StateDocument> states = new TreeMap<>();

  boolean wasScanned;

  private final Observer observer;
  private String identity;
  private int tablesMade;

  /** Sees each change before it is made. */
  interface Observer {
    void deleting(int id, long value, Write delete);

    void saving(String stateId, StateDocument state);

    /** Comes after all the changes of a transaction. */
    void committed();
  }

  StoreModel(Observer observer) {
    this.observer = observer;
  }

  /** Null while the table does not exist. */
  String identity() {
    return identity;
  }

  void createIfMissing() {
    if (identity == null) {
      identity = "table" + ++tablesMade;
    }
  }

  void dropTable() {
    identity = null;
    rows.clear();
    versions.clear();
  }

  /** The row's value after the write, or null. */
  static Long valueOf(Write write) {
    return write.action() == Action.DELETE ? null : ((Row) write.entity()).get("v").longValue();
  }

  void apply(Write write) {
    int id = Integer.parseInt(write.id());
    Long value = valueOf(write);
    if (value != null) {
      rows.put(id, value);
    } else if (rows.containsKey(id)) {
      observer.deleting(id, rows.get(id), write);
      rows.remove(id);
    }
  }

  void endTransaction() {
    observer.committed();
  }

  void save(StateChange change) {
    if (change.replacement() == null) {
      states.remove(change.id());
    } else {
      observer.saving(change.id(), change.replacement());
      states.put(change.id(), change.replacement());
    }
  }
}
