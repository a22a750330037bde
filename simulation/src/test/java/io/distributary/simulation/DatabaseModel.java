package io.distributary.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.distributary.base.TimeSource;
import io.distributary.source.capture.table.ChangeTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The source server: its tables, and each commit's trace in the binlog and in the change table. */
final class DatabaseModel {
  /** A binlog event without a key, such as a TRUNCATE. */
  static final int NO_KEY = -1;

  final Map<String, TableModel> tables = new LinkedHashMap<>();
  final List<BinlogEvent> binlog = new ArrayList<>();
  final NavigableMap<Long, ChangeTable.ChangeRow> changeRows = new TreeMap<>();
  final Map<String, Integer> truncations = new HashMap<>();

  /** The rows of each table after each transaction. */
  final List<Map<String, NavigableMap<Integer, Long>>> states = new ArrayList<>();

  private final TimeSource time;
  private long lastValue;
  private int purged;

  record BinlogEvent(TableModel table, int id) {}

  DatabaseModel(List<String> names, TimeSource time) {
    this.time = time;
    names.forEach(name -> tables.put(name, new TableModel(name)));
  }

  void endTransaction() {
    Map<String, NavigableMap<Integer, Long>> state = new HashMap<>();
    tables.forEach((name, table) -> state.put(name, new TreeMap<>(table.rows)));
    states.add(state);
  }

  Map<String, NavigableMap<Integer, Long>> presentState() {
    return states.get(states.size() - 1);
  }

  long lastValue() {
    return lastValue;
  }

  /** Inserts or updates. */
  void put(TableModel table, int id) {
    table.rows.put(id, ++lastValue);
    table.insertedAs.putIfAbsent(id, lastValue);
    log(table, id);
  }

  void delete(TableModel table, int id) {
    table.rows.remove(id);
    table.insertedAs.remove(id);
    log(table, id);
  }

  /** Removes rows without naming them, as dropping a table's partition does. */
  void truncateFrom(TableModel table, int id) {
    table.rows.tailMap(id, true).clear();
    table.insertedAs.keySet().retainAll(table.rows.keySet());
    truncations.merge(table.name(), 1, Integer::sum);
    binlog.add(new BinlogEvent(table, NO_KEY));
    endTransaction();
  }

  void purgeBinlog() {
    purged = binlog.size();
  }

  boolean hasPurged(int position) {
    return position < purged;
  }

  private void log(TableModel table, int id) {
    binlog.add(new BinlogEvent(table, id));
    long rowId = binlog.size();
    changeRows.put(
        rowId,
        new ChangeTable.ChangeRow(
            rowId, table.name(), "", ("{\"id\":" + id + "}").getBytes(UTF_8), time.nowMs()));
  }
}
