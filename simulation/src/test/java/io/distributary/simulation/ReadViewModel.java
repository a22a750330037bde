package io.distributary.simulation;

import java.util.Map;
import java.util.NavigableMap;

/** A source task's connection for cuts. While no view is open, it reads the present rows. */
final class ReadViewModel {
  private final Models models;
  private Map<String, NavigableMap<Integer, Long>> state;

  ReadViewModel(Models models) {
    this.models = models;
  }

  void open() {
    state = models.database().presentState();
  }

  void close() {
    state = null;
  }

  boolean isOpen() {
    return state != null;
  }

  /** A view may end with its connection, between any two reads. */
  NavigableMap<Integer, Long> rowsOf(TableModel table) {
    if (models.faults().strikes()) {
      close();
    }
    return state == null || models.ignored() == Safeguard.READ_VIEW
        ? table.rows
        : state.get(table.name());
  }
}
